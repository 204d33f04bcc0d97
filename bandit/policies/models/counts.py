"""Clicks over views for each article, whoever the reader is."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import always_compiled
from bandit.policies.contract import Arrays, Shape
from bandit.policies.numerics.lanes import LANES, gather, if_equal, root, set_window
from bandit.visits import Floats, Ints


@always_compiled
def score_counts(clicks: Floats, views: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
    for start in range(0, len(slots), LANES):
        n = gather(views, slots, start)
        set_window(mean, start, if_equal(n, 0.0, 0.0, gather(clicks, slots, start) / n))
        set_window(width, start, 1.0 / root(n))


class Counts(NamedTuple):
    """mean = clicks / n and width = 1 / sqrt(n), as in Li, Chu, Langford and Schapire 2010.

    A view adds its examination q to n. An unseen article has mean 0 and an infinite width.
    With `growing`, the radius is sqrt(2 ln t) after t outcomes, which is UCB1 (Auer, Cesa-Bianchi
    and Fischer 2002). Draws come from Beta(1 + clicks, 1 + n - clicks).
    """

    clicks: Floats
    views: Floats
    outcomes: Floats  # t, which retiring an article does not lower
    confidence: Floats  # the radius, which saves a logarithm for each article scored
    growing: bool

    @classmethod
    def create(cls, shape: Shape, growing: bool = False) -> Self:
        return cls(np.zeros(shape.slots), np.zeros(shape.slots), np.zeros(1), np.ones(1), growing)

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        score_counts(self.clicks, self.views, slots, mean, width)

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        self.clicks[slot] += reward
        self.views[slot] += q
        self.outcomes[0] += 1
        if self.growing:
            self.confidence[0] = np.sqrt(2 * np.log(self.outcomes[0]))

    def radius(self, slot: int) -> float:
        return self.confidence[0]

    def draw(self, slot: int, mean: float, spread: float, rng: np.random.Generator) -> float:
        if np.isnan(mean):  # the sampler would never return
            return mean
        clicks = self.clicks[slot]  # which can pass n, where q < 1
        return rng.beta(1 + clicks, 1 + max(self.views[slot], clicks) - clicks)

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self.clicks[slot] = self.views[slot] = 0

    def snapshot(self, slots: Ints) -> Arrays:
        return {
            "clicks": self.clicks[slots],
            "views": self.views[slots],
            "outcomes": self.outcomes.copy(),
            "radius": self.confidence.copy(),
        }

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.clicks[slots] = arrays["clicks"]
        self.views[slots] = arrays["views"]
        self.outcomes[:] = arrays["outcomes"]
        self.confidence[:] = arrays["radius"]
