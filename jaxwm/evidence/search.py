"""Finds the owners whose targets a reading agrees with beyond chance."""

import functools
import math
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from jaxwm.evidence.scores import odds, points
from jaxwm.evidence.tails import Odds, Sum
from jaxwm.evidence.targets import Targets
from jaxwm.evidence.trials import Reading

_SCORES_HELD = 2**25  # Trials times owners.
_OWNERS_AT_ONCE = 2**17
_TERMS_AT_ONCE = 32
_TRIALS_COMPARED = 3  # Once an owner is found, further trials could only sharpen the p-value.
_UNIT = 256  # Means and variances are fixed-point, so that every comparison is of integers.


class Finding(NamedTuple):
    owner: int
    chance: Fraction  # Corrected for the reading's trials, not for the number of owners.
    trial: int


class Search:
    """Runs a reading's trials for any key and owners."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._odds = [odds(term) for term in reading.terms]
        moments = np.array([_moments(each) for each in self._odds], np.int64).reshape(-1, 2)
        self._moments = [moments[trial.terms].sum(axis=0).tolist() for trial in reading.trials]
        self._chances: dict[tuple[int, int], Fraction] = {}

    def find(self, key: bytes, owners: np.ndarray, level: Fraction) -> Iterator[Finding]:
        """The owners whose chance is at most `level`, which any innocent one is that rarely."""
        floors = np.array([self._floor(trial, level) for trial in range(len(self._moments))])
        step = max(1, min(_OWNERS_AT_ONCE, _SCORES_HELD // len(floors)))
        for start in range(0, len(owners), step):
            targets = Targets(key, owners[start : start + step])
            scores = self._scores(targets)
            promising = scores >= floors[:, None]
            for column in np.flatnonzero(promising.any(axis=0)):
                trials = np.flatnonzero(promising[:, column]).tolist()
                chance, trial = self._best(trials, scores[:, column].tolist(), level)
                if chance <= level:
                    yield Finding(int(targets.owners[column]), chance, trial)

    def whole_chance(self, key: bytes, owner: int) -> Fraction:
        """One owner's chance from the first trial, the whole text. `find` gives at most this."""
        return self._chance(0, int(self._scores(Targets(key, [owner]))[0, 0]))

    def _scores(self, targets: Targets) -> np.ndarray:
        """Shape [trials, owners]. Sums of a few small integers are exact in float32."""
        scores = np.zeros((len(self._moments), len(targets.owners)), np.int32)
        earned = np.zeros((_TERMS_AT_ONCE, len(targets.owners)), np.float32)
        for start, trials, counted in self._blocks:
            for row, term in enumerate(self._reading.terms[start : start + _TERMS_AT_ONCE]):
                earned[row] = points(term, targets)
            scores[trials] += (counted @ earned).astype(np.int32)
        return scores

    @functools.cached_property
    def _blocks(self) -> list[tuple[int, list[int], np.ndarray]]:
        """For each block of terms: its start, the trials that touch it, and what they count."""
        rows: dict[int, dict[int, np.ndarray]] = defaultdict(dict)
        for index, trial in enumerate(self._reading.trials):
            if len(trial.terms):
                first, last = trial.terms[[0, -1]] // _TERMS_AT_ONCE
                counted = np.zeros((last - first + 1, _TERMS_AT_ONCE), np.float32)
                counted.flat[trial.terms - first * _TERMS_AT_ONCE] = 1
                for block, row in enumerate(counted, first):
                    rows[block * _TERMS_AT_ONCE][index] = row
        return [(start, list(row), np.stack(list(row.values()))) for start, row in rows.items()]

    def _floor(self, trial: int, level: Fraction) -> int:
        """A score below which the tail is not worth computing: about 0.6 of the z needed."""
        mean, variance = self._moments[trial]
        bits = int(self._reading.trials[trial].share ** -1 / level).bit_length()
        return (mean + math.isqrt(variance * _UNIT * max(0, bits - 3) // 2)) // _UNIT

    def _best(self, trials: list[int], scores: list[int], level: Fraction) -> tuple[Fraction, int]:
        def promise(trial: int) -> tuple[bool, int]:
            mean, variance = self._moments[trial]
            return trial == 0, (scores[trial] * _UNIT - mean) ** 2 // (variance + 1)

        tried: list[tuple[Fraction, int]] = []
        for trial in sorted(trials, key=promise, reverse=True):
            tried.append((self._chance(trial, scores[trial]), trial))
            if len(tried) >= _TRIALS_COMPARED and min(tried)[0] <= level:
                break
        return min(tried)

    def _chance(self, trial: int, score: int) -> Fraction:
        if (trial, score) not in self._chances:
            terms, share = self._reading.trials[trial]
            total = Sum(self._odds[term] for term in terms.tolist())
            self._chances[trial, score] = total.tail(score) / share
        return self._chances[trial, score]


@functools.cache
def _moments(term: Odds) -> tuple[int, int]:
    one = Sum([term])
    return int(one.mean * _UNIT), int(one.variance * _UNIT)
