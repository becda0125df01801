"""Watermarking schemes, behind one text-in, text-out interface."""
