"""Tokens, and sentence boundaries that a swap of words in the same case cannot move."""

import re

# A word or a punctuation mark, whatever the spacing. An unknown-word marker is one word.
TOKEN = re.compile(r"(\[UNK\]|<unk>|\w+|[^\w\s])")

_BOUNDARY = re.compile(r"(?<=[.!?]\s)(?=[^a-z\s])")


def split_sentences(text: str) -> list[str]:
    """The text's sentences, each with the space that follows it, so that they join up again."""
    return _BOUNDARY.split(text) if text else []
