"""Estimates with 95% intervals, the paired t-test, and Holm's correction for many tests."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from pydantic import BaseModel
from scipy import special

from bandit.visits import Floats

SIGNIFICANCE = 0.05
"""The probability that an interval misses, and that any of a study's verdicts is a false one."""


class Estimate(BaseModel, frozen=True):
    value: float
    low: float | None = None
    high: float | None = None

    def limits(self, style: str) -> str:
        """Empty if there is no interval."""
        return "" if self.low is None else f"{self.low:{style}} to {self.high:{style}}"

    def text(self, style: str = ".2%", unit: str = "") -> str:
        value, limits = f"{self.value:{style}}{unit}", self.limits(style)
        return f"{value} ({limits})" if limits else value

    def scaled(self, factor: float, offset: float = 0.0) -> "Estimate":
        value = offset + factor * self.value
        if self.low is None or self.high is None:
            return Estimate(value=value)
        low, high = sorted((offset + factor * self.low, offset + factor * self.high))
        return Estimate(value=value, low=low, high=high)


def pairs_of(count: int) -> list[tuple[int, int]]:
    return list(combinations(range(count), 2))


def margin(samples: Floats) -> Floats:
    """Half the width of Student's interval for the mean along the first axis."""
    count = len(samples)
    spread = samples.std(axis=0, ddof=1) / count**0.5
    return np.asarray(special.stdtrit(count - 1, 1 - SIGNIFICANCE / 2) * spread)


def as_one_more(samples: Floats) -> Floats:
    """Spread about their mean, so that the interval and test for a mean become those for a further
    sample: a prediction interval. More draws from a posterior do not make its doubt any less."""
    mean = samples.mean(axis=0)
    return np.asarray(mean + (samples - mean) * (len(samples) + 1) ** 0.5)


def mean_estimate(samples: Floats, floor: float = -np.inf, ceiling: float = np.inf) -> Estimate:
    value = float(samples.mean())
    if len(samples) < 2:
        return Estimate(value=value)
    half = float(margin(samples))
    return Estimate(value=value, low=max(value - half, floor), high=min(value + half, ceiling))


def p_value(differences: Floats) -> float:
    """Of the paired t-test that the mean difference is zero."""
    if len(differences) < 2 or np.abs(differences).max() < 1e-12:  # rounding is no difference
        return 1.0
    error = differences.std(ddof=1) / len(differences) ** 0.5
    if error == 0:
        return 0.0
    return float(2 * special.stdtr(len(differences) - 1, -abs(differences.mean()) / error))


def holm(p_values: Sequence[float]) -> list[bool]:
    """Holm's step-down: which tests reject, at a family-wise error rate of `SIGNIFICANCE`."""
    passed = [False] * len(p_values)
    for rank, at in enumerate(np.argsort(p_values)):
        if p_values[at] > SIGNIFICANCE / (len(p_values) - rank):
            break
        passed[at] = True
    return passed


def inverted_p_value(rejects: Callable[[float], bool], tests: int) -> float:
    """The least level at which a test `rejects`, of those that `holm` tries among `tests`, or 1.

    So rounded up, it gets the same answer from `holm` as the exact p-value would.
    """
    if not rejects(SIGNIFICANCE):
        return 1.0
    levels = [SIGNIFICANCE / left for left in range(tests, 0, -1)]
    # Most gaps are plain or are nothing, so the ends are tried before the search.
    return levels[0 if rejects(levels[0]) else bisect_left(levels, True, key=rejects)]
