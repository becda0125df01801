"""A toy scheme and texts for it."""

import re

import numpy as np
import pytest

from jaxwm.schemes.interface import Marked


class Spelling:
    """Each "grey" or "gray" carries a bit."""

    def embed(self, texts, messages):
        return [self._mark(text, bits) for text, bits in zip(texts, messages, strict=True)]

    def _mark(self, text, bits):
        stream = iter(bits)
        marked, count = re.subn("gr[ae]y", lambda _: ("grey", "gray")[next(stream)], text)
        return Marked(marked, bits[:count])

    def extract(self, texts, side_info):
        return [tuple(int(v == "a") for v in re.findall("gr([ae])y", text)) for text in texts]


@pytest.fixture
def spelling():
    return Spelling()


@pytest.fixture
def texts():
    """200 texts of 12 words, four of which carry a bit."""
    rng = np.random.default_rng(7)
    nouns = ["cat", "dog", "wall", "sky", "coat", "stone"]
    return [" ".join(f"the grey {noun}" for noun in rng.choice(nouns, 4)) for _ in range(200)]
