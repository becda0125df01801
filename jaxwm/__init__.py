"""Multi-bit watermarks for English text."""
