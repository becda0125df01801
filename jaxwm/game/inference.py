"""Runs a network over any number of texts of any length, in a few fixed shapes."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np

from jaxwm.errors import JaxwmError
from jaxwm.game.batches import Batch, pack
from jaxwm.game.networks import Networks, Params
from jaxwm.nets.hardware import keep_compiled_programs

MAX_TOKENS = 4096
_TOKENS_PER_CALL = 3072


class Batched:
    """Compiles `function(params, batch, *extras)`, and calls it on a few texts at a time."""

    def __init__(self, networks: Networks, params: Params, function: Callable[..., Any]) -> None:
        keep_compiled_programs()
        self._networks, self._params = networks, jax.device_put(params)
        self._function = jax.jit(function)

    def pack(self, texts: Sequence[np.ndarray]) -> Batch:
        """Pads to the training length, doubled as often as the longest text needs."""
        config = self._networks.config
        length, longest = config.data.max_length, max(map(len, texts), default=0)
        if longest > MAX_TOKENS:
            raise JaxwmError(f"A text has {longest:,} tokens, and the limit is {MAX_TOKENS:,}.")
        while length < longest:
            length *= 2
        return pack(texts, length, self._networks.vocabulary, config.must_copy)

    def __call__(self, batch: Batch, *extras: Any) -> np.ndarray:
        """Each of `extras` has a row per text."""
        count, length = batch.ids.shape
        size = max(1, _TOKENS_PER_CALL // length)
        parts = []
        for start in range(0, count, size):
            rows = np.minimum(np.arange(start, start + size), count - 1)
            inputs = jax.tree.map(lambda array, rows=rows: array[rows], (batch, *extras))
            parts.append(np.asarray(self._function(self._params, *inputs)))
        return np.concatenate(parts)[:count] if parts else np.zeros((0, length))


def content_seeds(texts: Sequence[np.ndarray], salts: Sequence[Any]) -> np.ndarray:
    """A seed per text, so that its sample does not depend on the texts that come with it."""
    digests = [
        hashlib.sha256(text.tobytes() + repr(salt).encode()).digest()[:4]
        for text, salt in zip(texts, salts, strict=True)
    ]
    return np.frombuffer(b"".join(digests), "<u4")
