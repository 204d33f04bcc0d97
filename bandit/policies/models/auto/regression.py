"""Hybrid's regression, with the sums that let it be solved again under other priors."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.contract import Arrays, Shape
from bandit.policies.models.auto.evidence import Sample
from bandit.policies.models.hybrid import Hybrid
from bandit.policies.models.ridge import tallies_of
from bandit.policies.numerics.algebra import pack, unpack
from bandit.visits import Floats, Ints

_FIRST_RIDGE = 1.0  # until the first refit has outcomes to go by


class Weights(NamedTuple):
    """Each is [article or article feature, entry]."""

    departures: Floats
    """From the prior's mean."""
    determined: Floats
    """The share of a weight's prior variance that the data have removed."""

    @property
    def totals(self) -> Floats:
        return np.array([np.square(self.departures).sum(), self.determined.sum()])


class Regression(NamedTuple):
    """A retired article's part stays as it was under the priors of its day. Where features change,
    the sums of `Hybrid`'s e depend on no prior, so they join that part at once."""

    base: Hybrid
    x_sums: Floats  # what b would be if every click probability were 1
    retired: Floats  # the shared effect's normal equations: a matrix, then for rewards and for ones

    @classmethod
    def create(cls, shape: Shape) -> Self:
        base = Hybrid.create(shape, _FIRST_RIDGE, _FIRST_RIDGE)
        retired = np.zeros((len(base.beta), len(base.beta) + 2))
        return cls(base, np.zeros((shape.slots, shape.context)), retired)

    @property
    def ridge(self) -> float:
        return float(self.base.own.ridge[0])

    def shown(self, slots: Ints) -> Ints:
        return slots[self.base.own.sums[slots, 0] > 0]

    def grams(self, slots: Ints) -> Floats:
        """V without the ridge."""
        return unpack(self.base.own.V[slots] - self.ridge * self._identity)

    def solve(self, slots: Ints, ridge: float, shared_ridge: float, rate: float) -> Weights:
        """The shared effect's prior mean is whatever predicts `rate` for everyone. Returns the
        shared weights, and leaves it to `Hybrid.work_out` to bring the scores up to date."""
        base, own = self.base, self.base.own
        own.V[slots] += (ridge - self.ridge) * self._identity
        own.ridge[0] = ridge
        own.solve(slots)
        equations = self.retired + self._equations(self.shown(slots))
        matrix, rewards, ones = equations[:, :-2], equations[:, -2], equations[:, -1]
        identity = np.eye(len(matrix))
        start = rate * np.linalg.solve(
            matrix + (1e-5 * np.trace(matrix) / len(matrix) + 1e-12) * identity, ones
        )
        S = np.linalg.inv(matrix + shared_ridge * identity)
        base.beta[:] = S @ (rewards + shared_ridge * start)
        base.set_shared_covariance((S + S.T) / 2)
        parts = base.beta - start, 1 - shared_ridge * np.diag(S)
        return Weights(*(part.reshape(len(own.u), -1).T for part in parts))

    def own_weights(self, slots: Ints) -> Weights:
        base, own, v = self.base, self.base.own, self.base.first_features[slots]
        d, k, P, S = len(own.u), v.shape[1], unpack(own.inverse[slots]), base.shared_covariance
        learned = np.eye(d) - self.ridge * P
        weights = own.theta[slots] - np.matvec(learned, v @ base.beta.reshape(d, k).T)
        by_features = S.reshape(d, k, d, k).transpose(1, 3, 0, 2).reshape(k * k, d * d)
        doubts = (_products(v) @ by_features).reshape(-1, d, d)
        shared = np.vecdot(learned @ doubts, learned)
        if (D := base.departures(slots)) is not None:
            PD = P @ D
            weights -= PD @ base.beta
            fixed = np.einsum("nij,na->nija", learned, v).reshape(PD.shape)
            shared += np.vecdot(PD @ S, 2 * fixed + PD)
        return Weights(weights, np.einsum("nii->ni", learned) - self.ridge * shared)

    def reweigh(self, slots: Ints, ratios: Floats, share: float = 1.0) -> None:
        """As if each entry had been `ratios` times as large, and each outcome `share` of one. It
        must then be solved again."""
        own, D, ridge = self.base.own, self.base.D, self.ridge * self._identity
        shared = np.repeat(ratios, self.base.features.shape[1])
        own.V[slots] = (own.V[slots] - ridge) * pack(share * np.outer(ratios, ratios)) + ridge
        own.b[slots] *= share * ratios
        own.sums[slots] *= share
        self.x_sums[slots] *= share * ratios
        self.retired[:] *= share * np.outer(shared, np.append(shared, [1, 1]))
        if len(D):
            D[slots] *= share * np.outer(ratios, shared)

    def add(self, sample: Sample, entries: Floats, share: float) -> None:
        """Counts each of these outcomes as `share` of one more. It must then be solved again."""
        own = self.base.own
        for slot, part in zip(sample.slots, sample.parts(), strict=True):
            r, q = sample.rewards[part], sample.examination[part]
            qz = q[:, None] * entries[part]
            own.V[slot] += share * pack(qz.T @ qz)
            own.b[slot] += share * r @ qz
            own.sums[slot] += share * tallies_of(r, q)
            self.x_sums[slot] += share * q @ qz

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self.base.admit(slot, article, features)
        self.x_sums[slot] = 0

    def retire(self, slot: int) -> None:
        if self.base.own.sums[slot, 0]:
            self.retired[:] += self._equations(np.array([slot]))
        self.base.retire(slot)

    def snapshot(self, slots: Ints) -> Arrays:
        shared = {"ridge": self.base.own.ridge.copy(), "retired": self.retired.copy()}
        return self.base.snapshot(slots) | {"x_sums": self.x_sums[slots]} | shared

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.base.restore(slots, arrays)
        self.x_sums[slots], self.base.own.ridge[:] = arrays["x_sums"], arrays["ridge"]
        self.retired[:] = arrays["retired"]

    @property
    def _identity(self) -> Floats:
        return pack(np.eye(self.x_sums.shape[1]))

    def _equations(self, slots: Ints) -> Floats:
        """What articles say of the shared effect, once their own weights are allowed for."""
        own, v, size = self.base.own, self.base.first_features[slots], len(self.base.beta)
        d, k, P = len(own.u), v.shape[1], unpack(own.inverse[slots])
        grams = self.ridge * (np.eye(d) - self.ridge * P).reshape(-1, d * d)
        matrix = (grams.T @ _products(v)).reshape(d, d, k, k).transpose(0, 2, 1, 3)
        sides = (self.ridge * np.matvec(P, sums[slots]).T @ v for sums in (own.b, self.x_sums))
        equations = np.column_stack([matrix.reshape(size, size), *map(np.ravel, sides)])
        if (D := self.base.departures(slots)) is not None:
            PD = P @ D
            cross = self.ridge * np.einsum("na,nik->iak", v, PD).reshape(size, size)
            equations[:, :size] += cross + cross.T
            sums = np.dstack([D, own.b[slots], self.x_sums[slots]])
            equations -= PD.reshape(-1, size).T @ sums.reshape(-1, size + 2)
        return equations


def _products(v: Floats) -> Floats:
    """Each row's v v', flattened."""
    return (v[:, :, None] * v[:, None]).reshape(len(v), v.shape[1] ** 2)
