"""Running sums of estimators' terms, whose size does not depend on the log's.

Only here do terms become squares and products, so only here are events taken as independent.
A *pooled* term is its mean over the replicates.
"""

from typing import NamedTuple, Self

import numpy as np

from bandit.stats.estimators import Terms
from bandit.visits import Floats


class MeanSums(NamedTuple):
    totals: Floats
    """[policy, replicate]"""
    squares: Floats
    """[policy]: of the pooled terms."""
    residuals: Floats
    """How many there were, and the sum of their squares."""

    @classmethod
    def zeros(cls, policies: int, replicates: int) -> Self:
        return cls(np.zeros((policies, replicates)), np.zeros(policies), np.zeros(2))

    @property
    def events(self) -> int:
        return int(self.residuals[0])

    def add(self, terms: Terms) -> None:
        self.totals[:] += terms.values.sum(axis=2)
        self.squares[:] += np.square(terms.values.mean(axis=1)).sum(axis=1)
        self.residuals[:] += len(terms.residuals), np.square(terms.residuals).sum()


class SnipsSums(NamedTuple):
    totals: Floats
    """[policy, replicate]: of w r. The next two are of w and of w^2."""
    weights: Floats
    squared_weights: Floats
    moments: Floats
    """[k, policy, policy]: of w w' r^k with pooled weights, for the delta method."""
    rewards: Floats
    """[k]: of r^k."""

    @classmethod
    def zeros(cls, policies: int, replicates: int) -> Self:
        totals, weights, squares = np.zeros((3, policies, replicates))
        return cls(totals, weights, squares, np.zeros((3, policies, policies)), np.zeros(3))

    def add(self, terms: Terms) -> None:
        values, rewards, weights = terms
        assert weights is not None
        self.rewards[0] += len(rewards)
        self.weights[:] += weights.sum(axis=2)
        self.squared_weights[:] += np.einsum("pre,pre->pr", weights, weights)
        pooled = weights.mean(axis=1)
        self.moments[0] += np.einsum("ae,be->ab", pooled, pooled)
        nonzero = np.flatnonzero(rewards)  # most rewards are 0, and add nothing to the other sums
        pooled, rewards = pooled[:, nonzero], rewards[nonzero]
        self.totals[:] += values[:, :, nonzero].sum(axis=2)
        for power in (1, 2):
            self.moments[power] += np.einsum("ae,be->ab", pooled * rewards**power, pooled)
            self.rewards[power] += (rewards**power).sum()

    @property
    def events(self) -> int:
        return int(self.rewards[0])

    def rate(self, p: int) -> float | None:
        """The estimate, or None if no event has any weight."""
        weight = self.weights[p].sum()
        return float(self.totals[p].sum() / weight) if weight else None

    def effective_events(self, p: int) -> float:
        """Kish's effective sample size, (sum w)^2 / sum w^2, as a mean over the replicates."""
        squares = np.where(self.squared_weights[p] > 0, self.squared_weights[p], np.inf)
        return float((self.weights[p] ** 2 / squares).mean())
