"""Variances and intervals of off-policy estimates, which count a learner's own randomness.

A learner's path is random, so it has several replicates. Its estimate pools them. Its variance is
the sampling variance of that pooled estimate, plus the variance between the replicates, plus an
allowance for the logger's randomness, plus what returning readers add. The interval is
Clopper-Pearson on an effective sample size.
"""

from functools import cached_property, partial

import numpy as np
from scipy import special

from bandit.stats import clusters
from bandit.stats.estimates import SIGNIFICANCE, Estimate
from bandit.stats.sums import MeanSums, SnipsSums
from bandit.visits import Floats

# Weights average 1 when the propensities are right, and the logger went everywhere that the
# policy goes.
_LEAST_MEAN_WEIGHT, _MOST_MEAN_WEIGHT = 0.8, 1.1
_PRIOR_EVENTS = 4


class Intervals:
    """For each policy, `caps` limits the effective sample size; `_inherited` uses `unevenness`."""

    def __init__(
        self, sums: SnipsSums, caps: Floats | None = None, unevenness: Floats | None = None
    ) -> None:
        self.sums, self._traffic, self._visits = sums, sums.traffic, sums.by_reader[0, -1]
        self._caps = np.full(len(sums.totals), np.inf) if caps is None else caps
        self._unevenness = np.zeros(len(sums.totals)) if unevenness is None else unevenness
        self._inflations: dict[float, float] = {}

    def effective_clicks(self, p: int) -> float:
        """Going by the weights and the policy's path, whoever the readers were."""
        return self._mean(p) * self._size(p, None)

    def mean_weight(self, p: int) -> tuple[float, float]:
        """With its standard error."""
        mean, moments = self.sums.weights[p].mean() / self._traffic, self.sums.moments[0]
        variances = self._of_terms(mean, moments[p, -1], moments[p, p], self.sums.by_reader[0, p])
        return float(mean), sum(variances) ** 0.5

    def can_judge(self, p: int) -> bool:
        """False when the weights show that the policy often goes where the logger never did, or
        that it foresees the logged choice."""
        mean, error = self.mean_weight(p)
        return mean + 1.96 * error >= _LEAST_MEAN_WEIGHT and mean - 4 * error <= _MOST_MEAN_WEIGHT

    def unseen_share(self, p: int) -> float:
        """How much of the policy's traffic the log has no events for, if that is surely any."""
        mean, error = self.mean_weight(p)
        return 1 - mean if mean + 4 * error < 0.99 else 0.0

    def dispersion(self, variance: float | None = None) -> float:
        """The rewards' variance, or another, over that of clicks with the rewards' mean."""
        mean, square = self.sums.rewards[1:] / self._traffic
        if not 0 < mean < 1:
            return 1.0
        variance = square - mean**2 if variance is None else variance
        measured, events = variance / (mean * (1 - mean)), self.sums.events
        # A few rewards that happen to be alike prove little, so some clicks are counted with them.
        return float(max(1 + (measured - 1) * events / (events + _PRIOR_EVENTS), 0.01))

    def snips(self, p: int) -> Estimate:
        return self._around(p, self._mean(p), *self._limits(p, SIGNIFICANCE))

    def ips(self, p: int) -> Estimate:
        """Its terms are SNIPS's numerator, and so are summed already."""
        sums = self.sums
        moments = sums.moments[1, p, -1], sums.moments[2, p, p]
        return self._of_mean(p, sums.totals[p], moments, sums.by_reader[1, p], self.dispersion())

    def mean_of(self, p: int, terms: MeanSums) -> Estimate:
        dispersion = self.dispersion(terms.residuals[1] / self._traffic)
        moments = terms.moments[0, p], terms.moments[1, p]
        return self._of_mean(p, terms.totals[p], moments, terms.by_reader[p], dispersion)

    def difference(self, a: int, b: int, level: float = SIGNIFICANCE) -> Estimate:
        """a's SNIPS less b's, paired by event, from each one's own limits (Newcombe's method)."""
        mean_a, mean_b = self._mean(a), self._mean(b)
        (down_a, up_a), (down_b, up_b) = self._limits(a, level), self._limits(b, level)
        unseen_a, unseen_b = self.unseen_share(a), self.unseen_share(b)
        reach = partial(_combined, self._correlation(a, b, level))
        return Estimate(
            value=mean_a - mean_b,
            low=mean_a - mean_b - reach(down_a, up_b) - unseen_a * mean_a - unseen_b,
            high=mean_a - mean_b + reach(up_a, down_b) + unseen_a + unseen_b * mean_b,
        )

    def difference_error(self, a: int, b: int, level: float | None = SIGNIFICANCE) -> float:
        """The standard error, which unlike the limits shrinks with the root of the log's length.

        With no `level`, readers are taken never to return.
        """
        variances = (self._mean(p) * (1 - self._mean(p)) / self._size(p, level) for p in (a, b))
        return _combined(self._correlation(a, b, level), *(v**0.5 for v in variances))

    def between_readers(self, a: int, b: int | None = None) -> float:
        """What returning readers add to the variance of a's SNIPS, or of a's less b's."""
        if not len(self._visits):
            return 0.0
        moves, independent = self._jackknife[a], self._covariance(a, a)
        if b is not None:
            moves = moves - self._jackknife[b]
            independent += self._covariance(b, b) - 2 * self._covariance(a, b)
        return _excess(moves, independent)

    @cached_property
    def _jackknife(self) -> list[Floats]:
        weights, totals = self.sums.by_reader
        return list(map(clusters.jackknife, totals, weights))

    def _inflation(self, level: float | None) -> float:
        """Only the readers' part of a variance rests on few clusters, so only it gets a t-test's
        quantile (Banerjee's method). With no `level`, that part is left out."""
        if level is None or not len(self._visits):
            return 0.0
        if level not in self._inflations:
            self._inflations[level] = clusters.inflation(self._visits, level)
        return self._inflations[level]

    def _of_terms(
        self, mean: float, once: float, twice: float, by_reader: Floats
    ) -> tuple[float, float]:
        """The variance of a weighted mean of terms y, from the sums of s^2 y and s^2 y^2, and what
        returning readers add to it."""
        squares = twice - 2 * mean * once + mean**2 * self.sums.moments[0, -1, -1]
        variance = float(max(squares, 0) / self._traffic**2)
        moves = clusters.jackknife(by_reader, self._visits)
        return variance, self._inflation(SIGNIFICANCE) * _excess(moves, variance)

    def _of_mean(
        self,
        p: int,
        totals: Floats,
        moments: tuple[float, float],
        by_reader: Floats,
        dispersion: float,
    ) -> Estimate:
        """Unlike SNIPS, a mean of terms can leave [0, 1]."""
        means = totals / self._traffic
        value = float(means.mean())
        variance, of_readers = self._of_terms(value, *moments, by_reader)
        variance += _between(means) + self._inherited(p)
        rate = min(max(value, 0.0), 1.0)
        size = self._size_for(p, rate, variance, of_readers, dispersion)
        down, up = clopper_pearson(rate, size, SIGNIFICANCE)
        if rate != value:
            down = up = max(down, up, 1.96 * (variance + of_readers) ** 0.5) + abs(rate - value)
        return self._around(p, value, down, up)

    def _correlation(self, a: int, b: int, level: float | None) -> float:
        inflation = self._inflation(level)
        of_a, of_b = (inflation * self.between_readers(p) for p in (a, b))
        shared = (of_a + of_b - inflation * self.between_readers(a, b)) / 2
        spreads = ((self._variance(a) + of_a) * (self._variance(b) + of_b)) ** 0.5
        covariance = self._covariance(a, b) + shared
        return float(np.clip(covariance / spreads, -1, 1)) if spreads else 0.0

    def _around(self, p: int, value: float, down: float, up: float) -> Estimate:
        """Traffic that the log never saw may have had any reward, which widens the interval."""
        unseen = self.unseen_share(p)
        low = max((value - down) * (1 - unseen), min(value, 0.0))
        return Estimate(value=value, low=low, high=min(value + up + unseen, max(value, 1.0)))

    def _mean(self, p: int) -> float:
        return min(self.sums.rate(p) or 0.0, 1.0)

    def _limits(self, p: int, level: float) -> tuple[float, float]:
        return clopper_pearson(self._mean(p), self._size(p, level), level)

    def _covariance(self, a: int, b: int) -> float:
        """Of two pooled SNIPS estimates, over logs of independent events, by the delta method."""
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
        return float(self._unevenness[p] * self.dispersion() * mean * (1 - mean) / self._traffic)

    def _size(self, p: int, level: float | None) -> float:
        of_readers = self._inflation(level) * self.between_readers(p)
        return self._size_for(p, self._mean(p), self._variance(p), of_readers, self.dispersion())

    def _size_for(
        self, p: int, mean: float, variance: float, of_readers: float, dispersion: float
    ) -> float:
        """The effective sample size: that of a binomial sample with both variances.

        Never more than Kish's, from the weights, since a few heavy events that happened not to
        click make the measured variance look small.
        """
        per_click = 1 / (mean * (1 - mean)) if 0 < mean < 1 else 0.0
        by_weights = dispersion / self.sums.effective_traffic(p)
        inverse = max(variance * per_click, by_weights, 1 / self._caps[p])
        return float(1 / (inverse + of_readers * per_click))


def _excess(moves: Floats, independent: float) -> float:
    """How far the jackknife's variance passes that of independent events."""
    return max(float(np.square(moves).sum()) - independent, 0.0)


def _combined(correlation: float, one: float, other: float) -> float:
    """The spread of a difference, from those of its two sides."""
    return float(max(one**2 + other**2 - 2 * correlation * one * other, 0) ** 0.5)


def _between(replicates: Floats) -> float:
    return float(replicates.var(ddof=1)) if len(replicates) > 1 else 0.0


def clopper_pearson(rate: float, size: float, level: float) -> tuple[float, float]:
    """How far the exact binomial limits lie below and above. They hold with few clicks too."""
    clicks = rate * size
    skips = size - clicks
    low = special.betaincinv(clicks, skips + 1, level / 2) if clicks > 0 else 0.0
    high = special.betaincinv(clicks + 1, skips, 1 - level / 2) if skips > 0 else 1.0
    return rate - float(low), float(high) - rate
