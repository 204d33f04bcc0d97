"""Importance-weighted click rates, and intervals that count a learner's own randomness.

A *track* is one way of weighting a log's events: the logger's own (all ones), or a policy's, with
w = its chance of the logged article / the propensity. A learner's path is random, so it is replayed
several times. Its rate pools the replays, and its variance is the sampling variance of that pooled
rate, plus the variance between the replays, plus an allowance for the logger's luck.
"""

from functools import partial

import numpy as np
from scipy import special

from bandit.stats.estimates import SIGNIFICANCE, Estimate
from bandit.visits import Floats

# Weights average 1 when the logger went everywhere that the policy goes.
_LEAST_MEAN_WEIGHT = 0.8
_PRIOR_EVENTS = 4


class WeightedRates:
    """Running sums for several tracks, whose size does not depend on the log's."""

    def __init__(self, tracks: int, repeats: int) -> None:
        self.events = 0
        self._weight, self._earned, self._squares = np.zeros((3, tracks, repeats))
        self._moments = np.zeros((3, tracks, tracks))  # sum of w w' r^k, w the mean over repeats
        self.most_trials = np.full(tracks, np.inf)
        """A further cap on how many plain trials each track's interval may stand for."""
        self.unevenness = np.zeros(tracks)
        """For a learner, how unevenly the log taught it: see `_inherited`."""
        self._rewards = np.zeros(2)  # sums of r and r^2

    def add(self, weights: Floats, rewards: Floats) -> None:
        """`weights` is [track, repeat, event]."""
        self.events += len(rewards)
        self._weight += weights.sum(axis=2)
        self._squares += np.einsum("tre,tre->tr", weights, weights)
        pooled = weights.mean(axis=1)
        self._moments[0] += np.einsum("ae,be->ab", pooled, pooled)
        paid = np.flatnonzero(rewards)  # most rewards are 0, and add nothing to the other sums
        pooled, rewards = pooled[:, paid], rewards[paid]
        self._earned += (weights[:, :, paid] * rewards).sum(axis=2)
        for power in (1, 2):
            self._moments[power] += np.einsum("ae,be->ab", pooled * rewards**power, pooled)
            self._rewards[power - 1] += (rewards**power).sum()

    def rate(self, track: int) -> float | None:
        """sum w r / sum w, or None if no event has any weight."""
        weight = self._weight[track].sum()
        return float(self._earned[track].sum() / weight) if weight else None

    def effective_events(self, track: int) -> float:
        """(sum w)^2 / sum w^2, as a mean over the replays."""
        squares = np.where(self._squares[track] > 0, self._squares[track], np.inf)
        return float((self._weight[track] ** 2 / squares).mean())

    def effective_clicks(self, track: int) -> float:
        return self._mean(track) * self._trials(track)

    def mean_weight(self, track: int) -> tuple[float, float]:
        """With its standard error."""
        mean = self._weight[track].mean() / self.events
        variance = max(self._moments[0, track, track] / self.events - mean**2, 0)
        return float(mean), float(variance / self.events) ** 0.5

    def can_judge(self, track: int) -> bool:
        """False when the weights show that the policy often goes where the logger never did."""
        if self.rate(track) is None:
            return False
        mean, error = self.mean_weight(track)
        return mean + 1.96 * error >= _LEAST_MEAN_WEIGHT

    def unseen_share(self, track: int) -> float:
        """How much of the policy's traffic the log has no events for, if that is surely any."""
        mean, error = self.mean_weight(track)
        return 1 - mean if mean + 4 * error < 0.99 else 0.0

    def dispersion(self, variance: float | None = None) -> float:
        """The rewards' variance, or another, over that of clicks with the rewards' mean."""
        mean, square = self._rewards / self.events
        if not 0 < mean < 1:
            return 1.0
        variance = square - mean**2 if variance is None else variance
        measured = variance / (mean * (1 - mean))
        # A few rewards that happen to be alike prove little, so some clicks are counted with them.
        return float(max(1 + (measured - 1) * self.events / (self.events + _PRIOR_EVENTS), 0.01))

    def estimate(self, track: int, risk: float = SIGNIFICANCE) -> Estimate:
        mean = self._mean(track)
        return self._around(track, mean, *_reaches(mean, self._trials(track), risk))

    def ips(self, track: int) -> Estimate:
        """The mean of w r."""
        return self.mean_of_terms(
            track, self._earned[track], self._moments[2, track, track], self.dispersion()
        )

    def mean_of_terms(
        self, track: int, sums: Floats, squares: float, dispersion: float
    ) -> Estimate:
        """The mean of a term for each event, which unlike a rate can leave [0, 1].

        `sums` has each replay's total, and `squares` sums the squares of the pooled terms.
        """
        means = sums / self.events
        value = float(means.mean())
        variance = max(squares / self.events - value**2, 0) / self.events + _between(means)
        variance += self._inherited(track)
        rate = min(max(value, 0.0), 1.0)
        trials = self._trials_for(track, rate, variance, dispersion)
        down, up = _reaches(rate, trials, SIGNIFICANCE)
        if rate != value:
            down = up = max(down, up, 1.96 * variance**0.5) + abs(rate - value)
        return self._around(track, value, down, up)

    def difference(self, a: int, b: int, risk: float = SIGNIFICANCE) -> Estimate:
        """a's rate less b's, paired by event, from each one's own limits (Newcombe's method)."""
        mean_a, mean_b = self._mean(a), self._mean(b)
        down_a, up_a = _reaches(mean_a, self._trials(a), risk)
        down_b, up_b = _reaches(mean_b, self._trials(b), risk)
        unseen_a, unseen_b = self.unseen_share(a), self.unseen_share(b)
        reach = partial(_combined, self._correlation(a, b))
        return Estimate(
            value=mean_a - mean_b,
            low=mean_a - mean_b - reach(down_a, up_b) - unseen_a * mean_a - unseen_b,
            high=mean_a - mean_b + reach(up_a, down_b) + unseen_a + unseen_b * mean_b,
        )

    def difference_error(self, a: int, b: int) -> float:
        """The standard error, which unlike the limits shrinks with the root of the log's length."""
        errors = ((self._mean(t) * (1 - self._mean(t)) / self._trials(t)) ** 0.5 for t in (a, b))
        return _combined(self._correlation(a, b), *errors)

    def _correlation(self, a: int, b: int) -> float:
        spreads = (self._variance(a) * self._variance(b)) ** 0.5
        return float(np.clip(self._covariance(a, b) / spreads, -1, 1)) if spreads else 0.0

    def _around(self, track: int, value: float, down: float, up: float) -> Estimate:
        """Traffic that the log never saw may have earned anything, which widens the interval."""
        unseen = self.unseen_share(track)
        return Estimate(
            value=value,
            low=max((value - down) * (1 - unseen), min(value, 0.0)),
            high=min(value + up + unseen, max(value, 1.0)),
        )

    def _mean(self, track: int) -> float:
        return min(self.rate(track) or 0.0, 1.0)

    def _covariance(self, a: int, b: int) -> float:
        """Of two pooled rates, over logs, by the delta method."""
        mean_a, mean_b = self._mean(a), self._mean(b)
        plain, once, twice = self._moments[:, a, b]
        products = twice - (mean_a + mean_b) * once + mean_a * mean_b * plain
        return float(products / (self._weight[a].mean() * self._weight[b].mean()))

    def _variance(self, track: int) -> float:
        matched = self._weight[track] > 0
        rates = self._earned[track, matched] / self._weight[track, matched]
        return max(self._covariance(track, track), 0.0) + _between(rates) + self._inherited(track)

    def _inherited(self, track: int) -> float:
        """A learner is taught mostly the logger's favourites, and tends to adopt them. Which those
        were is luck that every replay shares, so their spread misses it. It is allowed for as the
        variance that the log's unevenness adds to the rate of an average article."""
        mean = self._mean(track)
        return float(self.unevenness[track] * self.dispersion() * mean * (1 - mean) / self.events)

    def _trials(self, track: int) -> float:
        return self._trials_for(track, self._mean(track), self._variance(track), self.dispersion())

    def _trials_for(self, track: int, mean: float, variance: float, dispersion: float) -> float:
        """How many plain trials would give this variance.

        Never more than the weights allow, since a few heavy events that happened not to click
        make the measured variance look small.
        """
        by_weights = dispersion * self._moments[0, track, track] / self._weight[track].mean() ** 2
        measured = variance / (mean * (1 - mean)) if 0 < mean < 1 else 0.0
        return float(min(1 / max(measured, by_weights), self.most_trials[track]))


class DoublyRobust:
    """Running sums of q(chosen) + w (r - q(logged)), for the first tracks of `rates`."""

    def __init__(self, rates: WeightedRates, tracks: int, repeats: int) -> None:
        self._rates = rates
        self._sums, self._squares = np.zeros((tracks, repeats)), np.zeros(tracks)
        self._errors = 0.0

    def add(self, weights: Floats, rewards: Floats, q_chosen: Floats, q_logged: Floats) -> None:
        """`weights` and `q_chosen` are [track, repeat, event]."""
        errors = rewards - q_logged
        terms = q_chosen + weights * errors
        self._sums += terms.sum(axis=2)
        self._squares += np.square(terms.mean(axis=1)).sum(axis=1)
        self._errors += float(np.square(errors).sum())

    def estimate(self, track: int) -> Estimate:
        rates = self._rates
        dispersion = rates.dispersion(self._errors / rates.events)
        return rates.mean_of_terms(track, self._sums[track], self._squares[track], dispersion)


def _combined(correlation: float, one: float, other: float) -> float:
    """The spread of a difference, from those of its two sides."""
    return float(max(one**2 + other**2 - 2 * correlation * one * other, 0) ** 0.5)


def _between(replays: Floats) -> float:
    return float(replays.var(ddof=1)) if len(replays) > 1 else 0.0


def _reaches(rate: float, trials: float, risk: float) -> tuple[float, float]:
    """How far Clopper and Pearson's limits lie below and above. They hold with few clicks too."""
    clicks = rate * trials
    skips = trials - clicks
    low = special.betaincinv(clicks, skips + 1, risk / 2) if clicks > 0 else 0.0
    high = special.betaincinv(clicks + 1, skips, 1 - risk / 2) if skips > 0 else 1.0
    return rate - float(low), float(high) - rate
