"""IF: watermarking through invariant features (Yoo et al., ACL 2023).

A sentence's gaps are filled in every way that leaves the gaps where they were. The message says
which of those sentences is published.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

from jaxwm.schemes.baselines.infill import Infill, cut, fill, may_replace
from jaxwm.schemes.baselines.sentencewise import Sentencewise
from jaxwm.schemes.interface import Bits, Marked
from jaxwm.text.prose import Span

_TOP_K = 4  # How many words each gap chooses among.


@dataclass(frozen=True)
class InvariantFeatures(Sentencewise):
    anchors: Callable[[str], list[Span]]
    infill: Infill

    def write(self, sentence: str, message: Bits) -> Marked:
        gaps = self.anchors(sentence)
        for words, code in self._codebook(sentence, gaps).items():
            if code == tuple(message[: len(code)]):
                return Marked(fill(cut(sentence, gaps), words), code)
        return Marked(sentence, ())

    def read(self, sentence: str) -> Bits:
        gaps = self.anchors(sentence)
        present, book = [sentence[slice(*gap)] for gap in gaps], self._codebook(sentence, gaps)
        if not book:
            return ()
        return book[max(book, key=lambda words: sum(map(str.__eq__, words, present)))]

    def _codebook(self, sentence: str, gaps: list[Span]) -> dict[tuple[str, ...], Bits]:
        """The bits of each filling whose gaps a reader would find again, if there are two."""
        if not gaps:
            return {}
        frame = cut(sentence, gaps)
        options = [
            [other for other in fillers if may_replace(sentence[slice(*gap)], other)][:_TOP_K]
            for gap, fillers in zip(gaps, self.infill(frame), strict=True)
        ]
        filled = {words: fill(frame, words) for words in itertools.product(*options)}
        stable = [words for words, text in filled.items() if cut(text, self.anchors(text)) == frame]
        return dict(zip(stable, prefix_code(len(stable)), strict=True)) if len(stable) > 1 else {}


def prefix_code(count: int) -> list[Bits]:
    """The truncated binary code: every long message starts with exactly one of its words.

    A fixed width would leave some messages with no sentence, or waste sentences.
    """
    width = count.bit_length() - 1
    short = 2 ** (width + 1) - count
    numbers = [(n, width) if n < short else (n + short, width + 1) for n in range(count)]
    return [tuple(n >> shift & 1 for shift in reversed(range(size))) for n, size in numbers]
