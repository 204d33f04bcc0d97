"""Clicks over views for each article and kind of reader."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import kernel
from bandit.policies.contract import Arrays, Shape
from bandit.policies.models.counts import score_counts
from bandit.visits import Floats, Ints


@kernel
def strongest(x: Floats) -> int:
    """The largest entry. A last entry of 1 is the constant, unless all the others are 0."""
    best, anything = 0, False
    for entry in range(len(x) - 1):
        anything |= x[entry] != 0
        if x[entry] > x[best]:
            best = entry
    constant = x[-1] == 1 and anything
    return len(x) - 1 if x[-1] > x[best] and not constant else best


class SegmentCounts(NamedTuple):
    """The "seg" rows of Li, Chu, Langford and Schapire 2010: `Counts`, kept apart for each
    reader's strongest segment. The paper clusters readers; here the context's entries are the
    segments.
    """

    clicks: Floats
    views: Floats

    @classmethod
    def create(cls, shape: Shape) -> Self:
        return cls(*np.zeros((2, shape.slots, shape.context)))

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        segment = strongest(x)
        score_counts(self.clicks[:, segment], self.views[:, segment], slots, mean, width)

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        segment = strongest(x)
        self.clicks[slot, segment] += reward
        self.views[slot, segment] += q

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self.clicks[slot] = self.views[slot] = 0

    def snapshot(self, slots: Ints) -> Arrays:
        return {"clicks": self.clicks[slots], "views": self.views[slots]}

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.clicks[slots], self.views[slots] = arrays["clicks"], arrays["views"]
