"""Random edits: each word is deleted, joined by another or replaced, with some probability."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jaxwm.errors import JaxwmError
from jaxwm.text.prose import Edit, apply_edits

EDITS = ("delete", "insert", "substitute")

_WORD = re.compile(r"(\[UNK\]|<unk>|\w+(?:['’]\w+)*)( ?)")


@dataclass(frozen=True)
class WordEdits:
    """Edits each word with probability `rate`, leaving all else as it is.

    New words are drawn from the attacked texts themselves, at their own frequencies.
    """

    kind: str
    rate: float = 0.05
    seed: int = 0

    def __post_init__(self) -> None:
        if self.kind not in EDITS:
            raise JaxwmError(f"Unknown edit '{self.kind}'; choose from {', '.join(EDITS)}.")
        if not 0 <= self.rate <= 1:
            raise JaxwmError(f"The rate of edits must be between 0 and 1, not {self.rate}.")

    def __call__(self, texts: Sequence[str]) -> list[str]:
        # A stream of its own: `measure` draws its messages from the bare seed.
        rng = np.random.default_rng([self.seed, 1 + EDITS.index(self.kind)])
        pool = [word[1] for text in texts for word in _WORD.finditer(text)]
        results = []
        for text in texts:
            chosen = [word for word in _WORD.finditer(text) if rng.random() < self.rate]
            results.append(apply_edits(text, [self._edit(word, pool, rng) for word in chosen]))
        return results

    def _edit(self, word: re.Match[str], pool: list[str], rng: np.random.Generator) -> Edit:
        if self.kind == "delete":
            return Edit(*word.span(), "")
        start = int(rng.integers(len(pool)))
        others = (pool[n % len(pool)] for n in range(start, start + len(pool)))
        other = next((other for other in others if other != word[1]), word[1])
        return Edit(*word.span(1), f"{other} {word[1]}" if self.kind == "insert" else other)
