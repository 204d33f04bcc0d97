"""Importance-weighted click rates, and intervals that count a learner's own randomness.

A *track* is one way of weighting a log's events: the logger's own (all ones), or a policy's, with
w = its chance of the logged article / the propensity. A learner's path is random, so it is replayed
several times. Its rate pools the replays, and its variance is the sampling variance of that pooled
rate plus the variance between the replays.
"""

import numpy as np
from scipy import special

from bandit.studies.estimates import RISK, Estimate
from bandit.visits import Floats

# Weights average 1 when the logger went everywhere that the policy goes.
_LEAST_MEAN_WEIGHT = 0.8


class WeightedRates:
    """Running sums for several tracks, whose size does not depend on the log's."""

    def __init__(self, tracks: int, repeats: int) -> None:
        self.events = 0
        self._weight, self._earned, self._squares = np.zeros((3, tracks, repeats))
        self._moments = np.zeros((3, tracks, tracks))  # sum of w w' r^k, w the mean over repeats
        self.most_trials = np.full(tracks, np.inf)
        """A further cap on how many plain trials each track's interval may stand for."""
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

    def covered(self, track: int) -> bool:
        """False when the weights show that the policy often goes where the logger never did."""
        mean, error = self._mean_weight(track)
        return mean + 1.96 * error >= _LEAST_MEAN_WEIGHT

    def unseen_share(self, track: int) -> float:
        """How much of the policy's traffic the log has no events for, if that is surely any."""
        mean, error = self._mean_weight(track)
        return 1 - mean if mean + 4 * error < 0.99 else 0.0

    def _mean_weight(self, track: int) -> tuple[float, float]:
        mean = self._weight[track].mean() / self.events
        variance = max(self._moments[0, track, track] / self.events - mean**2, 0)
        return float(mean), float(variance / self.events) ** 0.5

    def effective_clicks(self, track: int) -> float:
        return self._mean(track) * self._trials(track)

    def estimate(self, track: int, risk: float = RISK) -> Estimate:
        low, high = self._limits(track, risk)
        return Estimate(value=self._mean(track), low=low, high=high)

    def difference(self, a: int, b: int, risk: float = RISK) -> Estimate:
        """a's rate less b's, paired by event, from each one's own limits (Newcombe's method)."""
        spreads = (self._variance(a) * self._variance(b)) ** 0.5
        correlation = np.clip(self._covariance(a, b) / spreads, -1, 1) if spreads else 0.0
        (low_a, high_a), (low_b, high_b) = self._limits(a, risk), self._limits(b, risk)
        mean_a, mean_b = self._mean(a), self._mean(b)

        def reach(one: float, other: float) -> float:
            return float(max(one**2 + other**2 - 2 * correlation * one * other, 0) ** 0.5)

        return Estimate(
            value=mean_a - mean_b,
            low=mean_a - mean_b - reach(mean_a - low_a, high_b - mean_b),
            high=mean_a - mean_b + reach(high_a - mean_a, mean_b - low_b),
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
        between = float(rates.var(ddof=1)) if len(rates) > 1 else 0.0
        return max(self._covariance(track, track), 0.0) + between

    def _trials(self, track: int) -> float:
        """How many plain trials would give this variance.

        Never more than the weights allow, since a few heavy events that happened not to click
        make the measured variance look small.
        """
        mean, (total, squares) = self._mean(track), self._rewards
        # 1 for clicks, and less for rewards that lie between 0 and 1.
        most = total - total**2 / self.events
        dispersion = max((squares - total**2 / self.events) / most, 0.01) if most > 0 else 1.0
        by_weights = dispersion * self._moments[0, track, track] / self._weight[track].mean() ** 2
        measured = self._variance(track) / (mean * (1 - mean)) if 0 < mean < 1 else 0.0
        return float(min(1 / max(measured, by_weights), self.most_trials[track]))

    def _limits(self, track: int, risk: float) -> tuple[float, float]:
        """Clopper and Pearson's limits, which stay honest with few clicks or none."""
        trials = self._trials(track)
        clicks = self._mean(track) * trials
        skips = trials - clicks
        low = special.betaincinv(clicks, skips + 1, risk / 2) if clicks > 0 else 0.0
        high = special.betaincinv(clicks + 1, skips, 1 - risk / 2) if skips > 0 else 1.0
        return float(low), float(high)
