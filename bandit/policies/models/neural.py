"""Ridge regression on what a network has learned to see in a reader."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import kernel
from bandit.policies.contract import Arrays, Shape
from bandit.policies.models.ridge import Ridge
from bandit.policies.numerics import network
from bandit.policies.numerics.algebra import LARGEST_PRIOR_WIDTH, dot
from bandit.policies.numerics.experience import NOBODY, Experience, remember
from bandit.visits import Floats, Ints

_MOST_ROWS = 2**15
_MOST_NUMBERS = 2**20
_MOST_STEPS = 1000


@kernel
def _apply(layer: Floats, x: Floats, out: Floats) -> None:
    for unit in range(len(layer)):
        out[unit] = max(dot(x, layer[unit]) + layer[unit, len(x)], 0.0)


@kernel
def _embed(model: "Neural", x: Floats) -> None:
    _apply(model.first, x, model.hidden)
    _apply(model.second, model.hidden, model.z)


class Neural(NamedTuple):
    """Disjoint LinUCB on z, the last hidden layer of a ReLU network and a constant.

    This is the neural-linear method (Riquelme, Tucker and Snoek 2018) with optimism, as in Xu, Wen,
    Zhao and Gu 2020. The network is trained on the latest outcomes, each time that their count
    doubles. z then means something new, so every regression is made again from those outcomes
    alone. z is scaled to a typical length of 1, so that alpha means what it does for LinUCB.
    """

    base: Ridge
    past: Experience
    first: Floats
    second: Floats
    hidden: Floats  # scratch
    z: Floats  # scratch, whose last entry stays 1

    @classmethod
    def create(cls, shape: Shape, units: float, ridge: float) -> Self:
        last, d = int(units), shape.context
        return cls(
            base=Ridge.create(shape._replace(context=last + 1), ridge),
            past=Experience.create(min(_MOST_ROWS, _MOST_NUMBERS // d), d),
            first=np.zeros((2 * last, d + 1)),
            second=np.zeros((last, 2 * last + 1)),
            hidden=np.zeros(2 * last),
            z=np.ones(last + 1),
        )

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        _embed(self, x)
        self.base.score(self.z, slots, mean, width)

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        _embed(self, x)
        self.base.learn(slot, self.z, reward, q)
        remember(self.past, slot, x, reward, q)

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self.base.admit(slot, article, features)

    def retire(self, slot: int) -> None:
        if self.base.sums[slot, 0]:
            self.past.disown(slot)

    def refit(self, slots: Ints, rng: np.random.Generator) -> None:
        layers, past = (self.first, self.second), self.past
        if not past.outcomes[0]:
            for layer in layers:
                layer[:] = network.random_layer(rng, layer.shape)
            self.second[:] /= len(self.second) ** 0.5
            return
        shown = past.places(slots)
        kept = np.flatnonzero(shown != NOBODY)
        rows = past.contexts[kept], shown[kept], past.rewards[kept], past.examination[kept]
        steps = min(len(kept) // 8, _MOST_STEPS)
        network.train(layers, self.base.theta[slots], rows, steps, rng)
        z = network.activations(layers, past.contexts[: len(shown)])[-1]
        length = np.sqrt(np.square(z[kept, :-1]).sum(axis=1).mean()) or 1.0
        self.second[:] /= length
        z[:, :-1] /= length
        for slot, own in zip(slots, past.rows_of(slots), strict=True):
            self.base.relearn(slot, z[own], past.rewards[own], past.examination[own])

    def largest_context(self, features: Floats) -> float:
        return LARGEST_PRIOR_WIDTH * self.base.ridge[0] ** 0.5

    def snapshot(self, slots: Ints) -> Arrays:
        layers = {"first": self.first.copy(), "second": self.second.copy()}
        return self.base.snapshot(slots) | self.past.snapshot(slots) | layers

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.base.restore(slots, arrays)
        self.past.restore(slots, arrays)
        self.first[:], self.second[:] = arrays["first"], arrays["second"]
