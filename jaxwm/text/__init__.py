"""Corpora and tokens; documents as prose spans over untouched bytes."""
