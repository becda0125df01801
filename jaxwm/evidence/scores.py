"""Points for agreeing with an owner's targets, and their distribution for an innocent owner."""

import functools
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from jaxwm.evidence.slots import Slot, distinct
from jaxwm.evidence.tails import Odds, Sum
from jaxwm.evidence.targets import Targets

# What earns points together: one slot, or several with known `fitting` that must all agree.
Term = tuple[Slot, ...]


def scorable(slots: Iterable[Slot]) -> list[Slot]:
    """The slots that can earn points."""
    return [s for s in slots if (s.weight if s.fitting is None else len(s.fitting) > 1)]


def points(term: Term, targets: Targets) -> np.ndarray:
    """What a term earns for each owner.

    Where the fitting members are known, the marker took the best of them, so only that counts.
    Otherwise it took the best of an unknown few, and points rise evenly with the rank.
    """
    slot = term[0]
    if slot.fitting is None:
        beaten = targets.beaten(slot.identity, range(slot.size), slot.value)
        return _ladder(slot.size, slot.weight).take(beaten)
    agrees = np.logical_and.reduce([_is_best(slot, targets) for slot in term])
    return agrees * np.int32(odds(term)[-1][0])


def odds(term: Term) -> Odds:
    """The distribution of `points` over keys."""
    if term[0].fitting is None:
        return _ladder_odds(term[0].size, term[0].weight)
    ways = math.prod(len(slot.fitting or ()) for slot in term)
    # 4 log2(ways + 1): the likelihood ratio's weight if half of the terms come from the owner.
    return ((0, ways - 1), (((ways + 1) ** 4).bit_length(), 1))


def p_value(slots: Sequence[Slot], key: bytes, owner: int) -> Fraction:
    """The chance over keys that these slots agree so well with one owner; not corrected."""
    terms = [(slot,) for slot in distinct(scorable(slots))]
    targets = Targets(key, [owner])
    return Sum(map(odds, terms)).tail(sum(int(points(term, targets)[0]) for term in terms))


def _is_best(slot: Slot, targets: Targets) -> np.ndarray:
    members = slot.fitting or ()
    return targets.beaten(slot.identity, members, slot.value) == len(members) - 1


@functools.cache
def _ladder(size: int, weight: int) -> np.ndarray:
    """Points by the number of members beaten: from 0 to twice the weight."""
    return ((4 * weight * np.arange(size) + size - 1) // (2 * (size - 1))).astype(np.int32)


@functools.cache
def _ladder_odds(size: int, weight: int) -> Odds:
    return tuple(Counter(_ladder(size, weight).tolist()).items())
