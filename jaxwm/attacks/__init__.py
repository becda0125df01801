"""Attacks: functions from texts to texts."""
