"""BERT's likeliest words for the gaps in a text."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from jaxwm.errors import JaxwmError
from jaxwm.nets.masked_lm import MaskedLM
from jaxwm.text.prose import Span

TOP = 32
MOST_GAPS = 7

# A text with gaps, as the pieces around them: n gaps have n + 1 pieces.
Frame = tuple[str, ...]
# For each gap of a frame, the likeliest pieces, best first.
Infill = Callable[[Frame], list[list[str]]]

_LENGTHS = (28, 56, 128, 512)


def cut(text: str, gaps: Sequence[Span]) -> Frame:
    """The frame that is left when the sorted spans `gaps` are taken out."""
    edges = [0, *itertools.chain(*gaps), len(text)]
    return tuple(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def fill(frame: Frame, words: Sequence[str]) -> str:
    """The text with one word in each gap."""
    return "".join(piece + word for piece, word in zip(frame, [*words, ""], strict=True))


def is_plain(word: str) -> bool:
    """Whether a token is free of punctuation, which also rules out continuation pieces."""
    return word.isascii() and word.isalnum()


def may_replace(word: str, other: str) -> bool:
    """Whether `other` is plain and starts in the case of `word`, which keeps sentences apart."""
    return is_plain(other) and other[0].islower() == word[0].islower()


def encode(lm: MaskedLM, frame: Frame) -> tuple[list[int], list[int]]:
    """The frame's ids, with special tokens, and the positions of its gaps."""
    tokenizer = lm.tokenizer
    ids, gaps = [tokenizer.cls_token_id], []
    for piece in tokenizer(list(frame), add_special_tokens=False)["input_ids"]:
        ids += [*piece, tokenizer.mask_token_id]
        gaps.append(len(ids) - 1)
    return [*ids[:-1], tokenizer.sep_token_id], gaps[:-1]


def padded(rows: Sequence[Sequence[int]], width: int, value: int = 0) -> np.ndarray:
    """Rows of any lengths in one array."""
    return np.array([[*row, *[value] * (width - len(row))] for row in rows], np.int32)


@dataclass(frozen=True)
class BertInfill:
    """An `Infill`. A frame too long for the model gets no words.

    Frames are read one at a time. Rounding can depend on the rest of a batch, and the reader must
    repeat the writer's choices exactly.
    """

    lm: MaskedLM

    def __post_init__(self) -> None:
        if self.lm.tokenizer.mask_token != "[MASK]":
            raise JaxwmError(f"CALS and IF need BERT's word pieces, which '{self.lm.name}' lacks.")

    def __call__(self, frame: Frame) -> list[list[str]]:
        tokenizer = self.lm.tokenizer
        pieces, gaps = encode(self.lm, frame)
        length = next((n for n in _LENGTHS if len(pieces) <= n), None)
        if length is None or not gaps:
            return [[] for _ in gaps]
        ids = padded([pieces], length, tokenizer.pad_token_id)
        separators = ids == tokenizer.sep_token_id
        segments = (separators.cumsum(axis=1) > separators).astype(np.int32)
        logits = np.asarray(self.lm.logits(ids, padded([gaps], MOST_GAPS), segments))
        best = np.argsort(-logits[0, : len(gaps)], kind="stable")[:, :TOP]
        return [tokenizer.convert_ids_to_tokens(top) for top in best.tolist()]
