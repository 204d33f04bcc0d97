"""One lasso that all articles share, fitted to doubly robust pseudo-rewards."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import kernel
from bandit.policies.contract import Arrays, Shape
from bandit.policies.numerics.algebra import (
    LARGEST_PRIOR_WIDTH,
    add_outer,
    add_scaled,
    dot,
    dot_rows,
    outer,
    set_rows,
    shared_length,
)
from bandit.policies.numerics.coordinate_descent import descend, due, rate
from bandit.policies.rules import favour_best
from bandit.visits import Floats, Ints

_SHARED = ("gram", "b", "beta", "outcomes", "fitted")


@kernel
def _weigh(model: "DoublyRobustLasso", x: Floats) -> None:
    """Writes the weight of each article feature for this reader."""
    k = len(model.tastes)
    for j in range(k):
        model.tastes[j] = 0.0
    for i in range(len(x)):
        add_scaled(model.tastes, x[i], model.beta[i * k : (i + 1) * k])


@kernel
def _epsilon(model: "DoublyRobustLasso") -> float:
    if model.outcomes[0] < model.uniform:
        return 1.0
    return min(model.lambda1 * rate(model.outcomes[0] + 1, len(model.beta)), 1.0)


class DoublyRobustLasso(NamedTuple):
    """The Doubly-Robust Lasso Bandit of Kim and Paik 2019, on z = x (outer) v, flattened.

    It explores for `uniform` outcomes, and then with probability lambda1 sqrt((ln t + ln d) / t). A
    choice of article a among K, with probability p, adds the row

        zbar'beta + (r - z_a'beta) / (K p)     regressed on zbar, the pool's mean z

    with the penalty lambda2 sqrt((ln t + ln d) / t). So it can only tell articles apart if the pool
    changes between visits. Departures: p counts both ways of being chosen, and a pseudo-reward is
    clipped to +/- `clip`. There is no width. A view whose examination is q is learned as the
    context q x.
    """

    features: Floats  # scratch
    gram: Floats
    b: Floats
    beta: Floats
    outcomes: Floats
    fitted: Floats
    lambda1: float
    lambda2: float
    uniform: float
    clip: float
    tastes: Floats  # scratch
    z: Floats  # scratch

    @classmethod
    def create(
        cls, shape: Shape, lambda1: float, lambda2: float, uniform: float, clip: float
    ) -> Self:
        k = shared_length(shape)
        b, beta, z = np.zeros((3, k))
        outcomes, fitted = np.zeros((2, 1))
        features, tastes = np.zeros((shape.slots, shape.features)), np.zeros(shape.features)
        settings = lambda1, lambda2, uniform, clip
        return cls(features, np.zeros((k, k)), b, beta, outcomes, fitted, *settings, tastes, z)

    def describe(self, slots: Ints, features: Floats) -> None:
        set_rows(self.features, slots, features)

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        _weigh(self, x)
        dot_rows(self.features, slots, self.tastes, mean)
        for place in range(len(slots)):
            width[place] = 0.0

    def share_out(self, x: Floats, slots: Ints, mean: Floats, width: Floats, out: Floats) -> None:
        favour_best(mean, _epsilon(self), out)

    def learn_in_pool(
        self, slot: int, x: Floats, reward: float, q: float, pool_mean: Floats, odds: float
    ) -> None:
        _weigh(self, x)
        surprise = reward - q * dot(self.features[slot], self.tastes)
        pseudo = min(max(q * dot(pool_mean, self.tastes) + surprise / odds, -self.clip), self.clip)
        outer(x, pool_mean, self.z)
        add_outer(self.gram, q * q, self.z, self.z)
        add_scaled(self.b, q * pseudo, self.z)
        self.outcomes[0] += 1
        t = self.outcomes[0]
        if due(t, self.fitted[0]):
            self.fitted[0] = t
            descend(self.gram, self.b, t * self.lambda2 * rate(t, len(self.z)), self.beta, self.z)

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        self.learn_in_pool(slot, x, reward, q, self.features[slot], 1.0)

    def remark(self, x: Floats, slots: Ints) -> str:
        return (
            f"It shows a random story with chance {_epsilon(self):.0%}, which falls as it learns, "
            f"and otherwise the highest estimate. Its lasso keeps {np.count_nonzero(self.beta)} of "
            f"{len(self.beta)} weights."
        )

    def admit(self, slot: int, article: str, features: Floats) -> None:
        """An article has no state of its own."""

    def largest_context(self, features: Floats) -> float:
        return LARGEST_PRIOR_WIDTH / max(float(np.abs(features).max()), 1.0)

    def snapshot(self, slots: Ints) -> Arrays:
        return {name: getattr(self, name).copy() for name in _SHARED}

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        for name in _SHARED:
            getattr(self, name)[:] = arrays[name]
