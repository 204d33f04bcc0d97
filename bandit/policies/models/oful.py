"""OFUL: disjoint ridge with the radius of a self-normalised bound in place of alpha."""

from typing import Any, NamedTuple, Self

import numpy as np

from bandit.policies.compiled import kernel
from bandit.policies.contract import Arrays, Fit, Shape
from bandit.policies.models.ridge import Ridge
from bandit.policies.numerics.algebra import dot
from bandit.visits import Floats, Ints


@kernel
def proven_radius(gain: Any, ridge: float, delta: float, noise: float, norm: float) -> Any:
    """`gain` is ln det V - d ln ridge, as a number or an array."""
    return noise * np.sqrt(2 * np.log(1 / delta) + gain) + np.sqrt(ridge) * norm


class Oful(NamedTuple):
    """Abbasi-Yadkori, Pal and Szepesvari 2011, Theorem 2, for each article:

        radius = noise sqrt(2 ln(1 / delta) + ln det V - d ln ridge) + sqrt(ridge) norm

    With probability 1 - delta, the true theta stays that close to the estimate, in V's metric,
    at all times. It needs clicks that are linear in the context and never change, |theta| <= norm,
    and sub-Gaussian noise, which for clicks is 1/2. `delta` is not divided among the articles.
    """

    base: Ridge
    gain: Floats
    radii: Floats
    delta: float
    noise: float
    norm: float

    @classmethod
    def create(cls, shape: Shape, delta: float, noise: float, norm: float, ridge: float) -> Self:
        gain, radii = np.zeros((2, shape.slots))
        return cls(Ridge.create(shape, ridge), gain, radii, delta, noise, norm)

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        self.base.score(x, slots, mean, width)

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        self.base.learn(slot, x, reward, q)
        # Learning leaves the old V^-1 q x in u, and ln det V rises by ln(1 + (q width)^2).
        self.gain[slot] += np.log1p(q * dot(x, self.base.u))
        self.radii[slot] = proven_radius(
            self.gain[slot], self.base.ridge[0], self.delta, self.noise, self.norm
        )

    def radius(self, slot: int) -> float:
        return self.radii[slot]

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self.base.admit(slot, article, features)
        self.gain[slot] = 0
        self.radii[slot] = proven_radius(0, self.base.ridge[0], self.delta, self.noise, self.norm)

    def fit(self, slot: int) -> Fit:
        return self.base.fit(slot)

    def refit(self, slots: Ints, rng: np.random.Generator) -> None:
        self.base.refit(slots, rng)

    def largest_context(self, features: Floats) -> float:
        return self.base.largest_context(features)

    def snapshot(self, slots: Ints) -> Arrays:
        return {**self.base.snapshot(slots), "gain": self.gain[slots], "radii": self.radii[slots]}

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.base.restore(slots, arrays)
        self.gain[slots], self.radii[slots] = arrays["gain"], arrays["radii"]
