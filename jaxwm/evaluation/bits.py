"""How well bits come back, and the ownership test of the paper's Table 3."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from jaxwm.evaluation.intervals import Estimate, rate, share
from jaxwm.schemes.interface import Bits

TEST_BITS = 20  # Five segments of four bits.
TEST_ALPHA = 0.05


def bit_accuracy(sent: Sequence[Bits], read: Sequence[Bits]) -> Estimate:
    """The share of bits read correctly. A missing or surplus bit is an error."""
    return share(_correct(sent, read), np.maximum(_lengths(sent), _lengths(read)))


def bit_agreement(sent: Sequence[Bits], read: Sequence[Bits]) -> Estimate:
    """Accuracy over the bits both sent and read, for which chance is 0.5 in every scheme."""
    return share(_correct(sent, read), np.minimum(_lengths(sent), _lengths(read)))


def accuracy_per_bit(sent: Sequence[Bits], read: Sequence[Bits]) -> list[float] | None:
    """The accuracy of each position, if every text carries the same number of bits."""
    if len(set(_lengths(sent))) != 1:
        return None
    return np.mean([_matches(*pair) for pair in zip(sent, read, strict=True)], axis=0).tolist()


def verification_rate(sent: Sequence[Bits], read: Sequence[Bits]) -> Estimate:
    """How often 20 consecutive bits agree more than chance allows, in a one-sided binomial test.

    That takes 15 matches, which chance gives 2.07% of the time. A missing bit is a mismatch.
    """
    stream = [match for pair in zip(sent, read, strict=True) for match in _matches(*pair)]
    groups = np.reshape(stream[: len(stream) - len(stream) % TEST_BITS], (-1, TEST_BITS))
    return rate(stats.binom.sf(groups.sum(axis=1) - 1, TEST_BITS, 0.5) < TEST_ALPHA)


def _matches(sent: Bits, read: Bits) -> list[bool]:
    return [n < len(read) and bool(read[n] == bit) for n, bit in enumerate(sent)]


def _correct(sent: Sequence[Bits], read: Sequence[Bits]) -> list[int]:
    return [sum(_matches(*pair)) for pair in zip(sent, read, strict=True)]


def _lengths(messages: Sequence[Bits]) -> list[int]:
    return [len(bits) for bits in messages]
