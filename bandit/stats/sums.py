"""Running sums of estimators' terms, whose size does not depend on the log's.

Terms are multiplied by their events' sample weights s. They become squares and products event by
event, and are also added up by reader. A *pooled* term is its mean over the replicates.
"""

from typing import Any, NamedTuple, Self

import numpy as np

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
        pooled = terms.values.mean(axis=1) * s
        self.moments[:] += (pooled * s).sum(axis=1), np.square(pooled).sum(axis=1)
        self.residuals[:] += s.sum(), (s * np.square(terms.residuals)).sum()
        if design.readers is not None:
            self.by_reader[:] += clusters.summed(design.readers, pooled)


class SnipsSums(NamedTuple):
    """The last policy is the logging one, whose importance weights w are all 1."""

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

    def add(self, terms: Terms, design: Design) -> None:
        (values, rewards, importance), (s, readers) = terms, design
        assert importance is not None
        weights = importance if (s == 1).all() else importance * s
        self.rewards[0] += len(rewards)
        self.weights[:] += np.einsum("pre->pr", weights)
        self.squared_weights[:] += np.einsum("pre,pre->pr", weights, weights)
        pooled = np.einsum("pre->pe", weights) / weights.shape[1]
        self.unsampled_squares[:] += np.einsum("pe,pe->p", pooled, pooled / s)
        self.moments[0] += np.einsum("ae,be->ab", pooled, pooled)
        if readers is not None:
            self.by_reader[0] += clusters.summed(readers, pooled)
            self.by_reader[1] += clusters.summed(readers, pooled * rewards)
        nonzero = np.flatnonzero(rewards != 0)  # most are 0, and add nothing to the other sums
        pooled, rewards, s = pooled.take(nonzero, axis=1), rewards[nonzero], s[nonzero]
        self.totals[:] += (values.take(nonzero, axis=2) * s).sum(axis=2)
        for power in (1, 2):
            self.moments[power] += np.einsum("ae,be->ab", pooled * rewards**power, pooled)
            self.rewards[power] += (s * rewards**power).sum()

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
