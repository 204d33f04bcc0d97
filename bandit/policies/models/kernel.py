"""Kernel ridge regression, at a bounded cost."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import kernel
from bandit.policies.contract import Arrays, Shape
from bandit.policies.models.ridge import Ridge
from bandit.policies.numerics.algebra import (
    copy_scaled,
    dot,
    pack,
    packed_length,
    solve_lower,
    unpack,
)
from bandit.visits import Floats, Ints

# A context of which the landmarks miss less than this share would waste a place among them.
_NOVELTY = 1e-3


@kernel
def _similarity(model: "KernelRidge", x: Floats, y: Floats) -> float:
    distance = product = 0.0
    for i in range(len(x)):
        distance += np.square(x[i] - y[i])
        product += x[i] * y[i]
    gaussian = np.exp(-distance / (2 * np.square(model.length)))
    return (1 - model.linear) * gaussian + model.linear * product


@kernel
def _embed(model: "KernelRidge", x: Floats) -> float:
    """Writes z, and returns how much of k(x, x) it misses."""
    used = model.used[0]
    for at in range(len(model.z)):
        model.z[at] = _similarity(model, x, model.points[at]) if at < used else 0.0
    solve_lower(model.factor, model.z[:used])
    return max(_similarity(model, x, x) - dot(model.z, model.z), 0.0)


class KernelRidge(NamedTuple):
    """KernelUCB (Valko, Korda, Munos, Flaounas and Cristianini 2013) for each article, with
    Nystrom's approximation. G = L L' holds the kernel between the landmarks, and k(x) that from x:

        k(x, y) = (1 - linear) exp(-|x - y|^2 / (2 length^2)) + linear x'y
        z = L^-1 k(x)     mean = z'theta     width^2 = z'V^-1 z + (k(x, x) - |z|^2) / ridge

    The last term keeps the width large far from every landmark. The landmarks are the first novel
    contexts learned. A new one adds an entry to z that is 0 for the earlier ones, so nothing has to
    be learned again, and until the places run out the regression is the exact one.
    """

    base: Ridge
    points: Floats
    factor: Floats
    used: Ints
    length: float
    linear: float
    z: Floats  # scratch

    @classmethod
    def create(
        cls, shape: Shape, length: float, landmarks: float, linear: float, ridge: float
    ) -> Self:
        most = int(landmarks)
        return cls(
            base=Ridge.create(shape._replace(context=most), ridge),
            points=np.zeros((most, shape.context)),
            factor=np.zeros(packed_length(most)),
            used=np.zeros(1, np.int64),
            length=length,
            linear=linear,
            z=np.zeros(most),
        )

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        unseen = _embed(self, x) / self.base.ridge[0]
        self.base.score(self.z, slots, mean, width)
        for place in range(len(slots)):
            width[place] = np.sqrt(np.square(width[place]) + unseen)

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        missed, at = _embed(self, x), self.used[0]
        if at < len(self.z) and missed > _NOVELTY * _similarity(self, x, x):
            self.z[at] = np.sqrt(missed)
            row = self.factor[at * (at + 1) // 2 :]
            copy_scaled(row, 1.0, self.z[:at])
            row[at] = 1 / self.z[at]
            copy_scaled(self.points[at], 1.0, x)
            self.used[0] += 1
        self.base.learn(slot, self.z, reward, q)

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self.base.admit(slot, article, features)

    def refit(self, slots: Ints, rng: np.random.Generator) -> None:
        self.base.refit(slots, rng)

    def largest_context(self, features: Floats) -> float:
        return self.base.largest_context(features) / max(self.linear**0.5, 1e-100)

    def snapshot(self, slots: Ints) -> Arrays:
        landmarks = self.points[: self.used[0]].copy()
        factor = np.tril(unpack(self.factor))
        return self.base.snapshot(slots) | {"landmarks": landmarks, "factor": factor}

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.base.restore(slots, arrays)
        self.used[0] = len(arrays["landmarks"])
        self.points[: self.used[0]], self.factor[:] = arrays["landmarks"], pack(arrays["factor"])
