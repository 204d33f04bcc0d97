"""Hybrid ridge that sets its own priors and its own exploration."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import moments
from bandit.policies.contract import Arrays, Fit, Moments, Shape
from bandit.policies.models.hybrid import Hybrid, has_changed
from bandit.policies.numerics.algebra import (
    LARGEST_PRIOR_WIDTH,
    add_outer,
    add_scaled,
    dot,
    pack,
    set_rows,
    unpack,
)
from bandit.visits import Floats, Ints

_DEVIATIONS = 2.0
_OWN_SPREAD = 0.4
_SHARED_SPREAD = 0.5
_GUESS_WEIGHT = 5.0
_FIRST_RIDGE = 10.0  # until the first refit has clicks to go by
_ROUNDS = 2  # each refit starts from the last one's answer

_OUTCOMES, _CLICKS, _CONTEXT_SQUARES, _PRODUCT_SQUARES = range(4)
_SAVED = ("tallies", "retired", "retired_spread", "spreads", "alpha")


class Auto(NamedTuple):
    """Hybrid LinUCB as a Bayesian regression, whose priors are estimated from the clicks so far.

    With c the clicks per view, a click's variance is s^2 = c (1 - c). With m the clicks per
    examined view:

    - the shared effect starts at whatever predicts m for everyone, not at 0;
    - a penalty is s^2 / t^2, where t^2 is the variance of those weights. That is estimated by
      MacKay's rule (1992): the weights' squares over how many of them the data determine. A first
      guess, that they move a click probability by about half of m, counts as five more weights;
    - alpha = 2 s, which makes a bonus two posterior standard deviations.

    Each refit rebuilds the regression from its sums under the new priors. A retired article's part
    stays as it was under the priors of its day. Where features change, the sums of `Hybrid`'s e
    depend on no prior, so they join that part at once.
    """

    base: Hybrid
    x_sums: Floats  # what b would be if every click probability were 1
    tallies: Floats
    examined: Floats  # the sum of q
    retired: Floats  # the shared effect's normal equations: a matrix, then for rewards and for ones
    retired_spread: Floats  # the squares of retired articles' own weights, and their count
    spreads: Floats  # t^2 for own and shared weights, as multiples of the first guess
    alpha: Floats

    @classmethod
    def create(cls, shape: Shape) -> Self:
        base = Hybrid.create(shape, _FIRST_RIDGE, _FIRST_RIDGE)
        retired = np.zeros((len(base.beta), len(base.beta) + 2))
        x_sums = np.zeros((shape.slots, shape.context))
        counts = np.zeros(4), np.zeros(1)
        return cls(base, x_sums, *counts, retired, np.zeros(2), np.ones(2), np.zeros(1))

    @property
    def features(self) -> Floats:
        return self.base.features

    @property
    def first_features(self) -> Floats:
        return self.base.first_features

    def describe(self, slots: Ints, features: Floats) -> None:
        set_rows(self.base.features, slots, features)

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        self.base.score(x, slots, mean, width)

    def moments(self) -> Moments | None:
        return moments(self.base)

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        self.base.learn(slot, x, reward, q)
        if has_changed(self.base, slot):
            qe = self.base.e  # as `learn` left it
            add_outer(self.retired, 1.0, qe, qe)
            for i in range(len(qe)):
                self.retired[i, -2] += reward * qe[i]
                self.retired[i, -1] += q * qe[i]
        add_scaled(self.x_sums[slot], q * q, x)
        v, square = self.base.features[slot], dot(x, x)
        self.tallies[_OUTCOMES] += 1
        self.examined[0] += q
        self.tallies[_CLICKS] += reward
        self.tallies[_CONTEXT_SQUARES] += square
        self.tallies[_PRODUCT_SQUARES] += square * dot(v, v)

    def radius(self, slot: int) -> float:
        return self.alpha[0]

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self.base.admit(slot, article, features)
        self.x_sums[slot] = 0

    def retire(self, slot: int) -> None:
        if self.base.own.sums[slot, 0]:
            self.retired[:] += self._equations(np.array([slot]))
            self.retired_spread[:] += self._own_spread(np.array([slot]))
        self.base.retire(slot)

    def refit(self, slots: Ints, rng: np.random.Generator) -> None:
        base, shown = self.base, slots[self.base.own.sums[slots, 0] > 0]
        outcomes, clicks, *squares = self.tallies
        rate = (min(clicks, self.examined[0]) + 1) / (self.examined[0] + 10)
        ctr = (clicks + 1) / (outcomes + 10)
        noise, identity = ctr * (1 - ctr), np.eye(len(base.beta))
        # Dividing by a typical |x|^2 or |z|^2 turns a click probability's variance into a weight's.
        sizes = np.array([total / outcomes if total else 1.0 for total in squares])
        guesses = (np.array([_OWN_SPREAD, _SHARED_SPREAD]) * min(rate, 1 - rate)) ** 2 / sizes
        for _ in range(_ROUNDS if outcomes else 0):
            # A probability cannot have a variance above a quarter.
            ridge, shared_ridge = noise / np.minimum(self.spreads * guesses, 0.25 / sizes)
            self._set_ridge(slots, ridge)
            equations = self.retired + self._equations(shown)
            matrix, rewards, ones = equations[:, :-2], equations[:, -2], equations[:, -1]
            start = rate * np.linalg.solve(matrix + 1e-3 * sizes[1] * identity, ones)
            S = np.linalg.inv(matrix + shared_ridge * identity)
            base.beta[:] = S @ (rewards + shared_ridge * start)
            base.set_shared_covariance((S + S.T) / 2)
            own = self.retired_spread + self._own_spread(shown)
            shared = np.square(base.beta - start).sum(), (S * matrix).sum()
            sums, counts = np.array([own, shared]).T
            self.spreads[:] = (sums / guesses + _GUESS_WEIGHT) / (counts + _GUESS_WEIGHT)
        for slot in slots:
            base.work_out(slot)
        self.alpha[0] = _DEVIATIONS * noise**0.5

    def _set_ridge(self, slots: Ints, ridge: float) -> None:
        own = self.base.own
        own.V[slots] += (ridge - own.ridge[0]) * pack(np.eye(len(own.u)))
        own.ridge[0] = ridge
        own.solve(slots)

    def _equations(self, slots: Ints) -> Floats:
        """What articles say of the shared effect, once their own weights are allowed for."""
        own, v, k = self.base.own, self.first_features[slots], len(self.base.beta)
        shrunk = own.ridge[0] * unpack(own.inverse[slots])
        grams = own.ridge[0] * (np.eye(len(own.u)) - shrunk)
        matrix = np.einsum("nij,na,nb->iajb", grams, v, v).reshape(k, k)
        sides = (np.einsum("nij,nj,na->ia", shrunk, s[slots], v) for s in (own.b, self.x_sums))
        equations = np.column_stack([matrix, *(side.ravel() for side in sides)])
        if (D := self.base.departures(slots)) is not None:
            PD = np.einsum("nij,njk->nik", unpack(own.inverse[slots]), D)
            cross = own.ridge[0] * np.einsum("na,nik->iak", v, PD).reshape(k, k)
            equations[:, :k] += cross + cross.T
            sums = np.dstack([D, own.b[slots], self.x_sums[slots]])
            equations -= np.einsum("nij,nik->jk", PD, sums)
        return equations

    def _own_spread(self, slots: Ints) -> Floats:
        """The sum of the squares of articles' own weights, and how many the data determine."""
        own, v = self.base.own, self.first_features[slots]
        d, k, ridge = len(own.u), v.shape[1], own.ridge[0]
        learned = np.eye(d) - ridge * unpack(own.inverse[slots])
        effects = np.einsum("ia,na->ni", self.base.beta.reshape(d, k), v)
        weights = own.theta[slots] - np.einsum("nij,nj->ni", learned, effects)
        doubts = np.einsum("iajb,na,nb->nij", self.base.shared_covariance.reshape(d, k, d, k), v, v)
        shared = ridge * np.einsum("nij,nij->", learned @ doubts, learned)
        if (D := self.base.departures(slots)) is not None:
            PD = np.einsum("nij,njk->nik", unpack(own.inverse[slots]), D)
            weights -= np.einsum("nik,k->ni", PD, self.base.beta)
            fixed = np.einsum("nij,na->nija", learned, v).reshape(PD.shape)
            doubts = np.einsum("nij,jk->nik", PD, self.base.shared_covariance)
            shared += ridge * np.einsum("nik,nik->", doubts, 2 * fixed + PD)
        return np.array([np.square(weights).sum(), np.einsum("nii->", learned) - shared])

    def expect(self, held: int, offered: int) -> None:
        self.base.expect(held, offered)

    def fit(self, slot: int) -> Fit:
        return self.base.fit(slot)

    def largest_context(self, features: Floats) -> float:
        return LARGEST_PRIOR_WIDTH / max(float(np.abs(features).max()), 1.0)

    def snapshot(self, slots: Ints) -> Arrays:
        shared = {name: getattr(self, name).copy() for name in _SAVED}
        shared |= {"ridge": self.base.own.ridge.copy(), "examined": self.examined.copy()}
        return self.base.snapshot(slots) | {"x_sums": self.x_sums[slots]} | shared

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.base.restore(slots, arrays)
        self.x_sums[slots], self.base.own.ridge[:] = arrays["x_sums"], arrays["ridge"]
        for name in _SAVED:
            getattr(self, name)[:] = arrays[name]
        self.examined[:] = arrays.get("examined", self.tallies[_OUTCOMES])
