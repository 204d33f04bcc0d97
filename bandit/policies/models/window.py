"""Ridge regression on the latest outcomes only."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.contract import Arrays, Fit, Shape
from bandit.policies.models.ridge import Ridge, outdate, tally
from bandit.policies.numerics.algebra import add_scaled, invert, rank_one_update, symmetric_times
from bandit.policies.numerics.experience import NOBODY, Experience, oldest, remember
from bandit.visits import Floats, Ints


class Window(NamedTuple):
    """Disjoint ridge on the last `window` outcomes, counted over all articles.

    This is SW-UCB (Cheung, Simchi-Levi and Zhu 2019) with a constant alpha. Taking a row out of the
    inverse would be unstable, so it is taken out of V, which is then inverted afresh.
    """

    base: Ridge
    past: Experience

    @classmethod
    def create(cls, shape: Shape, window: float, ridge: float) -> Self:
        return cls(Ridge.create(shape, ridge), Experience.create(int(window), shape.context))

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        self.base.score(x, slots, mean, width)

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        base, past, row = self.base, self.past, oldest(self.past)
        owner, old_x, old_reward = past.owners[row], past.contexts[row], past.rewards[row]
        if owner != NOBODY:
            old_q = past.examination[row]
            rank_one_update(base.V[owner], -old_q * old_q, old_x)
            add_scaled(base.b[owner], -old_q * old_reward, old_x)
            tally(base.sums[owner], -1.0, old_reward, old_q)
            invert(base.V[owner], base.pairs, base.u, base.inverse[owner])
            symmetric_times(base.inverse[owner], base.b[owner], base.theta[owner])
            outdate(base, owner)
        base.learn(slot, x, reward, q)
        remember(past, slot, x, reward, q)

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self.base.admit(slot, article, features)

    def retire(self, slot: int) -> None:
        if self.base.sums[slot, 0]:
            self.past.disown(slot)

    def fit(self, slot: int) -> Fit:
        return self.base.fit(slot)

    def refit(self, slots: Ints, rng: np.random.Generator) -> None:
        """Adding and taking away leaves rounding errors in V."""
        past = self.past
        for slot, rows in zip(slots, past.rows_of(slots), strict=True):
            self.base.relearn(slot, past.contexts[rows], past.rewards[rows], past.examination[rows])

    def largest_context(self, features: Floats) -> float:
        return self.base.largest_context(features)

    def snapshot(self, slots: Ints) -> Arrays:
        return self.base.snapshot(slots) | self.past.snapshot(slots)

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.base.restore(slots, arrays)
        self.past.restore(slots, arrays)
