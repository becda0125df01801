"""Writing over a mark with a second marker."""

from collections.abc import Sequence

import numpy as np

from jaxwm.schemes.interface import BatchAttack, Scheme

_STREAM = 4  # Apart from the owner's messages and from the word edits of the same seed.


def remarking(second: Scheme, seed: int = 0) -> BatchAttack:
    """Marks each text again with a random message of the attacker's."""

    def attack(texts: Sequence[str]) -> list[str]:
        rng = np.random.default_rng([seed, _STREAM])
        messages = [tuple(rng.integers(2, size=64 + len(text)).tolist()) for text in texts]
        return [marked.text for marked in second.embed(texts, messages)]

    return attack
