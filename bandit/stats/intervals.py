"""Variances and intervals of off-policy estimates, which count a learner's own randomness.

A learner's path is random, so it has several replicates. Its estimate pools them. Its variance is
the sampling variance of that pooled estimate, plus the variance between the replicates, plus an
allowance for the logger's randomness. The interval is Clopper-Pearson on an effective sample size.
"""

from functools import partial

import numpy as np
from scipy import special

from bandit.stats.estimates import SIGNIFICANCE, Estimate
from bandit.stats.sums import MeanSums, SnipsSums
from bandit.visits import Floats

# Weights average 1 when the logger went everywhere that the policy goes.
_LEAST_MEAN_WEIGHT = 0.8
_PRIOR_EVENTS = 4


class Intervals:
    """For each policy, `caps` limits the effective sample size; `_inherited` uses `unevenness`."""

    def __init__(
        self, sums: SnipsSums, caps: Floats | None = None, unevenness: Floats | None = None
    ) -> None:
        self.sums, self._events = sums, sums.events
        self._caps = np.full(len(sums.totals), np.inf) if caps is None else caps
        self._unevenness = np.zeros(len(sums.totals)) if unevenness is None else unevenness

    def effective_clicks(self, p: int) -> float:
        return self._mean(p) * self._size(p)

    def mean_weight(self, p: int) -> tuple[float, float]:
        """With its standard error."""
        mean = self.sums.weights[p].mean() / self._events
        variance = max(self.sums.moments[0, p, p] / self._events - mean**2, 0)
        return float(mean), float(variance / self._events) ** 0.5

    def can_judge(self, p: int) -> bool:
        """False when the weights show that the policy often goes where the logger never did."""
        mean, error = self.mean_weight(p)
        return mean + 1.96 * error >= _LEAST_MEAN_WEIGHT

    def unseen_share(self, p: int) -> float:
        """How much of the policy's traffic the log has no events for, if that is surely any."""
        mean, error = self.mean_weight(p)
        return 1 - mean if mean + 4 * error < 0.99 else 0.0

    def dispersion(self, variance: float | None = None) -> float:
        """The rewards' variance, or another, over that of clicks with the rewards' mean."""
        _, mean, square = self.sums.rewards / self._events
        if not 0 < mean < 1:
            return 1.0
        variance = square - mean**2 if variance is None else variance
        measured = variance / (mean * (1 - mean))
        # A few rewards that happen to be alike prove little, so some clicks are counted with them.
        return float(max(1 + (measured - 1) * self._events / (self._events + _PRIOR_EVENTS), 0.01))

    def snips(self, p: int) -> Estimate:
        mean = self._mean(p)
        return self._around(p, mean, *_clopper_pearson(mean, self._size(p), SIGNIFICANCE))

    def ips(self, p: int) -> Estimate:
        """Its terms are SNIPS's numerator, and so are summed already."""
        return self._of_mean(p, self.sums.totals[p], self.sums.moments[2, p, p], self.dispersion())

    def mean_of(self, p: int, terms: MeanSums) -> Estimate:
        dispersion = self.dispersion(terms.residuals[1] / self._events)
        return self._of_mean(p, terms.totals[p], terms.squares[p], dispersion)

    def difference(self, a: int, b: int, level: float = SIGNIFICANCE) -> Estimate:
        """a's SNIPS less b's, paired by event, from each one's own limits (Newcombe's method)."""
        mean_a, mean_b = self._mean(a), self._mean(b)
        down_a, up_a = _clopper_pearson(mean_a, self._size(a), level)
        down_b, up_b = _clopper_pearson(mean_b, self._size(b), level)
        unseen_a, unseen_b = self.unseen_share(a), self.unseen_share(b)
        reach = partial(_combined, self._correlation(a, b))
        return Estimate(
            value=mean_a - mean_b,
            low=mean_a - mean_b - reach(down_a, up_b) - unseen_a * mean_a - unseen_b,
            high=mean_a - mean_b + reach(up_a, down_b) + unseen_a + unseen_b * mean_b,
        )

    def difference_error(self, a: int, b: int) -> float:
        """The standard error, which unlike the limits shrinks with the root of the log's length."""
        errors = ((self._mean(p) * (1 - self._mean(p)) / self._size(p)) ** 0.5 for p in (a, b))
        return _combined(self._correlation(a, b), *errors)

    def _of_mean(self, p: int, totals: Floats, squares: float, dispersion: float) -> Estimate:
        """Unlike SNIPS, a mean of terms can leave [0, 1]."""
        means = totals / self._events
        value = float(means.mean())
        variance = max(squares / self._events - value**2, 0) / self._events + _between(means)
        variance += self._inherited(p)
        rate = min(max(value, 0.0), 1.0)
        size = self._size_for(p, rate, variance, dispersion)
        down, up = _clopper_pearson(rate, size, SIGNIFICANCE)
        if rate != value:
            down = up = max(down, up, 1.96 * variance**0.5) + abs(rate - value)
        return self._around(p, value, down, up)

    def _correlation(self, a: int, b: int) -> float:
        spreads = (self._variance(a) * self._variance(b)) ** 0.5
        return float(np.clip(self._covariance(a, b) / spreads, -1, 1)) if spreads else 0.0

    def _around(self, p: int, value: float, down: float, up: float) -> Estimate:
        """Traffic that the log never saw may have had any reward, which widens the interval."""
        unseen = self.unseen_share(p)
        low = max((value - down) * (1 - unseen), min(value, 0.0))
        return Estimate(value=value, low=low, high=min(value + up + unseen, max(value, 1.0)))

    def _mean(self, p: int) -> float:
        return min(self.sums.rate(p) or 0.0, 1.0)

    def _covariance(self, a: int, b: int) -> float:
        """Of two pooled SNIPS estimates, over logs, by the delta method."""
        mean_a, mean_b = self._mean(a), self._mean(b)
        plain, once, twice = self.sums.moments[:, a, b]
        products = twice - (mean_a + mean_b) * once + mean_a * mean_b * plain
        return float(products / (self.sums.weights[a].mean() * self.sums.weights[b].mean()))

    def _variance(self, p: int) -> float:
        matched = self.sums.weights[p] > 0
        rates = self.sums.totals[p, matched] / self.sums.weights[p, matched]
        return max(self._covariance(p, p), 0.0) + _between(rates) + self._inherited(p)

    def _inherited(self, p: int) -> float:
        """A learner sees mostly the logger's favourites, and tends to adopt them. Which those were
        is random but common to all replicates, so their spread misses it. It is allowed for as the
        variance that the log's unevenness adds to the rate of an average article."""
        mean = self._mean(p)
        return float(self._unevenness[p] * self.dispersion() * mean * (1 - mean) / self._events)

    def _size(self, p: int) -> float:
        return self._size_for(p, self._mean(p), self._variance(p), self.dispersion())

    def _size_for(self, p: int, mean: float, variance: float, dispersion: float) -> float:
        """The effective sample size: that of a binomial sample with this variance.

        Never more than Kish's, from the weights, since a few heavy events that happened not to
        click make the measured variance look small.
        """
        by_weights = dispersion * self.sums.moments[0, p, p] / self.sums.weights[p].mean() ** 2
        measured = variance / (mean * (1 - mean)) if 0 < mean < 1 else 0.0
        return float(min(1 / max(measured, by_weights), self._caps[p]))


def _combined(correlation: float, one: float, other: float) -> float:
    """The spread of a difference, from those of its two sides."""
    return float(max(one**2 + other**2 - 2 * correlation * one * other, 0) ** 0.5)


def _between(replicates: Floats) -> float:
    return float(replicates.var(ddof=1)) if len(replicates) > 1 else 0.0


def _clopper_pearson(rate: float, size: float, level: float) -> tuple[float, float]:
    """How far the exact binomial limits lie below and above. They hold with few clicks too."""
    clicks = rate * size
    skips = size - clicks
    low = special.betaincinv(clicks, skips + 1, level / 2) if clicks > 0 else 0.0
    high = special.betaincinv(clicks + 1, skips, 1 - level / 2) if skips > 0 else 1.0
    return rate - float(low), float(high) - rate
