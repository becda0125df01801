"""Marking and scanning many documents: streamed, resumable, and split by shard."""
