"""The parts of a text that are tested, and the share of alpha that each may spend.

The trials depend on the slots alone, so for any innocent owner the union bound holds: their
shares sum to at most 1.
"""

import itertools
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from jaxwm.evidence.scores import scorable
from jaxwm.evidence.slots import FULL_WEIGHT, Slot, distinct

_WINDOWS_SHARE = Fraction(1, 4)
_RUNS_SHARE = Fraction(1, 4)
_FEWEST_CHOICES = 24  # Fewer cannot reach the usual alpha, so a window of them would waste it.
_LONGEST_RUN = 8  # One edit voids a run.


class Trial(NamedTuple):
    terms: np.ndarray  # Ascending, into a reading's slots and then its runs. No identity twice.
    share: Fraction


class Reading:
    """A text's scorable slots, and the trials to run on them.

    The first trial is the whole text. Windows find a mark inside other text. Runs find one whose
    paragraphs or sentences were mixed with those of other copies.

    Args:
      slots: In the order of the text.
      divisions: Ways in which a mixer might cut the text up, each with a label for every slot.
        Neighbours with one label would be copied together. Only for slots with known `fitting`.
    """

    def __init__(self, slots: Sequence[Slot], divisions: Sequence[Sequence[Hashable]] = ()) -> None:
        self.slots = scorable(slots)
        self.runs: list[list[int]] = []  # Indices into `slots`.
        self._earlier = _earlier_occurrences(self.slots)
        parts = list(self._window_trials())
        for labels in divisions:
            kept = [label for slot, label in zip(slots, labels, strict=True) if scorable([slot])]
            parts += self._run_trials(kept, _RUNS_SHARE / len(divisions))
        rest = 1 - sum((trial.share for trial in parts), Fraction(0))
        self.trials = [Trial(self._window(0, len(self.slots)), rest), *parts]

    def capacity(self) -> int:
        """About how many bits of evidence a mark leaves in a text like this, at best."""
        return _choices(distinct(self.slots), bits=True)

    def _window(self, start: int, end: int) -> np.ndarray:
        return start + np.flatnonzero(self._earlier[start:end] < start)

    def _window_trials(self) -> Iterator[Trial]:
        count = len(self.slots)
        sizes = list(_window_sizes(count, _choices(self.slots)))
        for size in sizes:
            starts = [*range(0, count - size, size // 4), count - size]
            for start in starts:
                share = _WINDOWS_SHARE / (len(sizes) * len(starts))
                yield Trial(self._window(start, start + size), share)

    def _run_trials(self, labels: Sequence[Hashable], share: Fraction) -> Iterator[Trial]:
        counted = self._window(0, len(self.slots)).tolist()
        groups = itertools.groupby(counted, key=labels.__getitem__)
        runs = [run for _, group in groups for run in _cut(list(group))]
        if 1 < len(runs) < len(counted):
            first = len(self.slots) + len(self.runs)
            self.runs += runs
            yield Trial(first + np.arange(len(runs)), share)


def _choices(slots: Sequence[Slot], bits: bool = False) -> int:
    """The expected number of free choices, or the bits in them."""
    sixteenths = 0
    for slot in slots:
        if slot.fitting is None:
            sixteenths += slot.weight
        elif bits:
            sixteenths += (len(slot.fitting) ** FULL_WEIGHT).bit_length() - 1
        else:
            sixteenths += FULL_WEIGHT
    return sixteenths // FULL_WEIGHT


def _window_sizes(count: int, choices: int) -> Iterator[int]:
    """Sizes that grow by half, up to three quarters of the text."""
    size = _FEWEST_CHOICES * count // choices if choices else count + 1
    while 4 * size <= 3 * count:
        yield size
        size += size // 2


def _earlier_occurrences(slots: Sequence[Slot]) -> np.ndarray:
    """For each slot, the index of the last one before it with its identity, or -1."""
    last: dict[bytes, int] = {}
    earlier = np.empty(len(slots), np.int64)
    for index, slot in enumerate(slots):
        earlier[index] = last.get(slot.identity, -1)
        last[slot.identity] = index
    return earlier


def _cut(run: list[int]) -> list[list[int]]:
    """Cuts a run into the fewest pieces of about equal length that are short enough."""
    pieces = -(-len(run) // _LONGEST_RUN)
    return [run[len(run) * i // pieces : len(run) * (i + 1) // pieces] for i in range(pieces)]
