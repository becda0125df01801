"""Where in a text a finding's evidence lies. This explains a p-value and never changes one."""

import functools
from typing import NamedTuple

import numpy as np

from jaxwm.evidence.scores import odds, points
from jaxwm.evidence.search import Finding
from jaxwm.evidence.tails import Odds, Sum
from jaxwm.evidence.targets import Targets
from jaxwm.evidence.trials import Reading
from jaxwm.text.prose import Span


class Passage(NamedTuple):
    """The stretch that agrees best with an owner.

    Attributes:
      span: From its first slot to its last.
      agreeing: The slots in it that earn more than an innocent owner's average.
      others: The rest of its slots.
      expected: How many of them all would agree for an innocent owner.
    """

    span: Span
    agreeing: tuple[Span, ...]
    others: tuple[Span, ...]
    expected: int


def locate(reading: Reading, key: bytes, finding: Finding) -> Passage:
    earned = points(reading.slots, Targets(key, [finding.owner]))[:, 0]
    mean, variance, agrees_by_chance = np.array([_summary(odds(s)) for s in reading.slots]).T
    if finding.trial is None:  # A mix is spread over the whole text.
        start, end = 0, len(earned)
    else:
        window = reading.trials[finding.trial].terms
        # The log likelihood ratio of a mark as strong as the window's, in the normal limit.
        strength = (earned - mean)[window].sum() / variance[window].sum()
        start, end = _heaviest_stretch(earned - mean - strength * variance / 2)
    spans = [slot.span for slot in reading.slots]
    return Passage(
        span=(spans[start][0], spans[end - 1][1]),
        agreeing=tuple(spans[i] for i in range(start, end) if earned[i] > mean[i]),
        others=tuple(spans[i] for i in range(start, end) if earned[i] <= mean[i]),
        expected=round(agrees_by_chance[start:end].sum()),
    )


@functools.cache
def _summary(term: Odds) -> tuple[float, float, float]:
    """A term's mean, variance and chance of earning more than the mean."""
    one = Sum([term])
    return float(one.mean), float(one.variance), float(one.tail(int(one.mean) + 1))


def _heaviest_stretch(gains: np.ndarray) -> tuple[int, int]:
    totals = np.concatenate([[0], np.cumsum(gains)])
    end = 1 + int((totals[1:] - np.minimum.accumulate(totals[:-1])).argmax())
    return int(totals[:end].argmin()), end
