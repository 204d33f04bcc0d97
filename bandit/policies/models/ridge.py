"""One ridge regression for each article."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.contract import Arrays, Fit, Shape
from bandit.policies.numerics.algebra import (
    LARGEST_PRIOR_WIDTH,
    add_scaled,
    aligned_zeros,
    dot,
    dot_rows,
    pack,
    packed_length,
    rank_one_update,
    symmetric_times,
    unpack,
    widths,
)
from bandit.visits import Floats, Ints

_VIEWS_WORTH_SOLVING = 1000
_SAVED, _PACKED = ("V", "b", "inverse", "theta", "sums"), ("V", "inverse")


class Ridge(NamedTuple):
    """The disjoint model of Li, Chu, Langford and Schapire 2010, Algorithm 1.

        V = ridge I + sum x x'     b = sum r x     theta = V^-1 b
        mean = x'theta             width = sqrt(x' V^-1 x)

    The paper has ridge = 1 and inverts V at each visit; here Sherman-Morrison updates the inverse.
    Draws are independent between articles, from N(mean, (sigma width)^2): linear Thompson sampling
    (Agrawal and Goyal 2013) with a constant sigma, which gives up that paper's guarantee.
    """

    V: Floats
    b: Floats
    inverse: Floats
    theta: Floats
    sums: Floats  # views and squared rewards, from which the residuals follow
    ridge: Floats  # one number, which `Auto` changes
    u: Floats  # scratch
    pairs: Floats  # scratch

    @classmethod
    def create(cls, shape: Shape, ridge: float) -> Self:
        d, triangle = shape.context, packed_length(shape.context)
        V, inverse = aligned_zeros(2, shape.slots, triangle)
        b, theta = np.zeros((2, shape.slots, d))
        sums = np.zeros((shape.slots, 2))
        return cls(
            V, b, inverse, theta, sums, np.full(1, ridge), np.zeros(d), aligned_zeros(triangle)
        )

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        dot_rows(self.theta, slots, x, mean)
        widths(self.inverse, slots, x, self.pairs, width)

    def learn(self, slot: int, x: Floats, reward: float) -> None:
        u = self.u
        symmetric_times(self.inverse[slot], x, u)
        s = 1 + dot(x, u)
        add_scaled(self.theta[slot], (reward - dot(x, self.theta[slot])) / s, u)
        rank_one_update(self.inverse[slot], -1 / s, u)
        rank_one_update(self.V[slot], 1.0, x)
        add_scaled(self.b[slot], reward, x)
        self.sums[slot, 0] += 1
        self.sums[slot, 1] += reward * reward

    def admit(self, slot: int, article: str, features: Floats) -> None:
        identity = pack(np.eye(len(self.u)))
        self.V[slot] = identity * self.ridge[0]
        self.inverse[slot] = identity / self.ridge[0]
        self.b[slot] = self.theta[slot] = self.sums[slot] = 0

    def fit(self, slot: int) -> Fit:
        V, (views, squares) = unpack(self.V[slot]), self.sums[slot]
        gain = max(float(np.linalg.slogdet(V / self.ridge[0])[1]), 0.0)
        theta, b = self.theta[slot].copy(), self.b[slot].copy()
        return Fit(theta, unpack(self.inverse[slot]), V, b, self.ridge[0], views, squares, gain)

    def refit(self, slots: Ints, rng: np.random.Generator) -> None:
        """So that rounding errors do not pile up."""
        self.solve(slots[self.sums[slots, 0] >= _VIEWS_WORTH_SOLVING])

    def relearn(self, slot: int, contexts: Floats, rewards: Floats) -> None:
        """Makes these rows all that an article knows."""
        self.V[slot] = pack(self.ridge[0] * np.eye(len(self.u)) + contexts.T @ contexts)
        self.b[slot] = rewards @ contexts
        self.sums[slot] = len(rewards), rewards @ rewards
        self.solve(np.array([slot]))

    def solve(self, slots: Ints) -> None:
        V = unpack(self.V[slots])
        inverse = np.linalg.inv(V)
        # The two triangles' errors cancel in x'V^-1 x, so packing just one would lose digits.
        self.inverse[slots] = pack((inverse + inverse.mT) / 2)
        self.theta[slots] = np.linalg.solve(V, self.b[slots, :, None])[..., 0]

    def largest_context(self, features: Floats) -> float:
        return LARGEST_PRIOR_WIDTH * self.ridge[0] ** 0.5

    def snapshot(self, slots: Ints) -> Arrays:
        rows = {name: getattr(self, name)[slots] for name in _SAVED}
        return rows | {name: unpack(rows[name]) for name in _PACKED}

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        for name in _SAVED:
            getattr(self, name)[slots] = pack(arrays[name]) if name in _PACKED else arrays[name]
