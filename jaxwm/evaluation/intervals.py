"""Estimates with 95% intervals. A text is the unit that was sampled, never a bit or a token."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

T = TypeVar("T")


@dataclass(frozen=True)
class Estimate:
    """A figure from `n` samples. What the sample is too small to give is None."""

    value: float | None = None
    interval: tuple[float, float] | None = None
    n: int = 0

    @classmethod
    def from_row(cls, row: dict[str, Any], key: str) -> "Estimate":
        """The inverse of `as_row`, for one key."""
        interval = row.get("intervals", {}).get(key)
        n = row.get("samples", {}).get(key, row.get("sample_size", 0))
        return cls(row.get(key), (interval[0], interval[1]) if interval else None, n)


def as_row(estimates: dict[str, Estimate]) -> dict[str, Any]:
    """Each value under its own key, beside `intervals` and `samples`."""
    return {
        **{key: e.value for key, e in estimates.items()},
        "intervals": {key: list(e.interval) for key, e in estimates.items() if e.interval},
        "samples": {key: e.n for key, e in estimates.items()},
    }


def evenly_spaced(items: Sequence[T], size: int) -> list[T]:
    """A sample of at most `size` that spans all of `items`."""
    size = min(size, len(items))
    return [items[n * len(items) // size] for n in range(size)]


def ratio(parts: ArrayLike, wholes: ArrayLike) -> Estimate:
    """sum(parts) / sum(wholes), with Student's interval for a ratio of clustered counts."""
    top, bottom = np.asarray(parts, float), np.asarray(wholes, float)
    n = len(top)
    if not bottom.sum():
        return Estimate()
    value = float(top.sum() / bottom.sum())
    if n < 2:
        return Estimate(value, None, n)
    error = np.std(top - value * bottom, ddof=1) / (bottom.mean() * n**0.5)
    margin = float(stats.t.ppf(0.975, n - 1) * error)
    return Estimate(value, (value - margin, value + margin), n)


def mean(values: ArrayLike) -> Estimate:
    """The mean, with Student's interval."""
    return ratio(values, np.ones_like(values, float))


def rate(events: ArrayLike) -> Estimate:
    """The share of independent trials that succeeded, with Wilson's interval."""
    happened = np.asarray(events, bool)
    if not happened.size:
        return Estimate()
    return Estimate(float(happened.mean()), _wilson(happened.sum(), happened.size), happened.size)


def share(parts: ArrayLike, wholes: ArrayLike) -> Estimate:
    """A `ratio` within [0, 1]. Wilson's interval is its floor: no errors is not certainty."""
    estimate = ratio(parts, wholes)
    if estimate.interval is None:
        return estimate
    low, high = _wilson(np.asarray(parts).sum(), np.asarray(wholes).sum())
    low, high = min(low, estimate.interval[0]), max(high, estimate.interval[1])
    return Estimate(estimate.value, (max(low, 0.0), min(high, 1.0)), estimate.n)


def _wilson(successes: int, trials: int) -> tuple[float, float]:
    low, high = stats.binomtest(int(successes), int(trials)).proportion_ci(method="wilson")
    return float(low), float(high)
