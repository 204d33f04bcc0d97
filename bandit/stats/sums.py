"""Running sums of estimators' terms, whose size does not depend on the log's.

Terms are multiplied by their events' sample weights s. They become squares and products event by
event, and are also added up by reader. A *pooled* term is its mean over the replicates.
"""

from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from bandit.jit import cached_jit
from bandit.stats import clusters
from bandit.stats.estimators import Terms
from bandit.visits import Floats, Ints


class Design(NamedTuple):
    """How some events were sampled. See `Events` for both fields."""

    weights: Floats
    readers: Ints | None = None

    def part(self, rows: Any) -> "Design":
        return Design(self.weights[rows], None if self.readers is None else self.readers[rows])


class MeanSums(NamedTuple):
    totals: Floats
    """[policy, replicate]"""
    moments: Floats
    """[k - 1, policy]: of s^2 y^k, for the pooled terms y."""
    residuals: Floats
    """The sums of s, and of s times the squared residual."""
    by_reader: Floats
    """[policy, cluster]: of s y. It has no clusters unless readers return."""

    @classmethod
    def zeros(cls, policies: int, replicates: int, clustered: bool = False) -> Self:
        by_reader = np.zeros((policies, clusters.CLUSTERS if clustered else 0))
        totals, moments = np.zeros((policies, replicates)), np.zeros((2, policies))
        return cls(totals, moments, np.zeros(2), by_reader)

    def add(self, terms: Terms, design: Design) -> None:
        s = design.weights
        self.totals[:] += np.einsum("pre,e->pr", terms.values, s)
        pooled = np.einsum("pre->pe", terms.values) * (s / terms.values.shape[1])
        self.moments[:] += (pooled * s).sum(axis=1), np.square(pooled).sum(axis=1)
        self.residuals[:] += s.sum(), (s * np.square(terms.residuals)).sum()
        if design.readers is not None:
            self.by_reader[:] += clusters.summed(design.readers, pooled)


class SnipsSums(NamedTuple):
    """For self-normalised IPS (Swaminathan and Joachims 2015): sum w r / sum w.

    The last policy is the logging one, whose importance weights w are all 1.
    """

    totals: Floats
    """[policy, replicate]: of s w r. The next two are of s w and of its square."""
    weights: Floats
    squared_weights: Floats
    unsampled_squares: Floats
    """[policy]: of s w^2 with pooled weights, which estimates the whole traffic's sum of w^2."""
    moments: Floats
    """[k, policy, policy]: of s^2 w w' r^k with pooled weights, for the delta method."""
    rewards: Floats
    """How many there were, and the sums of s r and s r^2."""
    by_reader: Floats
    """[k, policy, cluster]: of s w r^k. It has no clusters unless readers return."""

    @classmethod
    def zeros(cls, policies: int, replicates: int, clustered: bool = False) -> Self:
        totals, weights, squares = np.zeros((3, policies, replicates))
        moments = np.zeros((3, policies, policies))
        by_reader = np.zeros((2, policies, clusters.CLUSTERS if clustered else 0))
        return cls(totals, weights, squares, np.zeros(policies), moments, np.zeros(3), by_reader)

    def add(self, weights: Floats, rewards: Floats, design: Design) -> None:
        """`weights` is [policy, replicate, event], without the logging policy."""
        w, r, s = (np.require(one, float, ["C", "W"]) for one in (weights, rewards, design.weights))
        policies, replicates = self.totals.shape
        assert w.shape == (policies - 1, replicates, len(r)) and s.shape == r.shape
        pooled = np.zeros((policies, len(r)))
        pooled[-1] = 1
        _add_snips(self, w, r, s, pooled)
        self.rewards[:] += len(r), (s * r).sum(), (s * r * r).sum()
        if design.readers is not None:
            self.by_reader[0] += clusters.summed(design.readers, s * pooled)
            self.by_reader[1] += clusters.summed(design.readers, s * r * pooled)

    @property
    def events(self) -> int:
        return int(self.rewards[0])

    @property
    def traffic(self) -> float:
        """The sum of the sample weights: how many visits the events stand for."""
        return float(self.weights[-1, 0])

    def rate(self, p: int) -> float | None:
        """The estimate, or None if no event has any weight."""
        weight = self.weights[p].sum()
        return float(self.totals[p].sum() / weight) if weight else None

    def effective_events(self, p: int) -> float:
        """Kish's effective sample size, (sum w)^2 / sum w^2, as a mean over the replicates."""
        squares = np.where(self.squared_weights[p] > 0, self.squared_weights[p], np.inf)
        return float((self.weights[p] ** 2 / squares).mean())

    def effective_traffic(self, p: int) -> float:
        """Kish's size for the pooled weights, had no event been sampled away."""
        return float(self.weights[p].mean() ** 2 / self.unsampled_squares[p])


@partial(cached_jit, fastmath={"contract", "reassoc", "nsz"})
def _add_snips(sums: SnipsSums, w: Floats, r: Floats, s: Floats, pooled: Floats) -> None:
    """Adds to the sums that have a row for each policy. `pooled` is 0 but for the logger's row."""
    (policies, replicates), moments = sums.totals.shape, sums.moments
    for p in range(policies):
        for replicate in range(replicates):
            own = w[p, replicate] if p < len(w) else pooled[p]
            total = weight = square = 0.0
            for e in range(len(r)):
                total += s[e] * own[e] * r[e]
                weight += s[e] * own[e]
                square += s[e] * own[e] * s[e] * own[e]
            sums.totals[p, replicate] += total
            sums.weights[p, replicate] += weight
            sums.squared_weights[p, replicate] += square
            if p < len(w):
                for e in range(len(r)):
                    pooled[p, e] += own[e] * (1 / replicates)
    for a in range(policies):
        for b in range(a + 1):
            alone = plain = once = twice = 0.0
            for e in range(len(r)):
                product = s[e] * pooled[a, e] * pooled[b, e]
                alone += product
                plain += s[e] * product
                once += s[e] * product * r[e]
                twice += s[e] * product * r[e] * r[e]
            sums.unsampled_squares[a] += alone * (a == b)
            moments[0, a, b] = moments[0, b, a] = moments[0, a, b] + plain
            moments[1, a, b] = moments[1, b, a] = moments[1, a, b] + once
            moments[2, a, b] = moments[2, b, a] = moments[2, a, b] + twice
