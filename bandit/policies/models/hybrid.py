"""Ridge regression with an effect that all articles share."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import kernel, large_kernel
from bandit.policies.contract import Arrays, Fit, Shape
from bandit.policies.models.ridge import Ridge
from bandit.policies.numerics.algebra import (
    LARGEST_PRIOR_WIDTH,
    add_outer,
    add_scaled,
    copy_scaled,
    dot,
    dot_rows,
    outer,
    pack,
    packed_length,
    rank_one_update,
    set_rows,
    shared_length,
    symmetric_times,
    unpack,
    widths,
)
from bandit.visits import Flags, Floats, Ints

_CATALOGUE_POOLS = 8  # holding more articles than this many pools, it works on those offered only


@kernel
def has_changed(model: "Hybrid", slot: int) -> bool:
    """Whether the article's features now differ from its first."""
    if len(model.D):
        for j in range(model.features.shape[1]):
            if model.features[slot, j] != model.first_features[slot, j]:
                return True
    return False


@kernel
def _depart(model: "Hybrid", slot: int, x: Floats) -> None:
    """Writes e = x (outer) (v - v0), and adds e - D'u to h."""
    u, h, e = model.short[0], model.long[0], model.long[2]
    v, v0 = model.features[slot], model.first_features[slot]
    for i in range(len(x)):
        for j in range(len(v)):
            e[i * len(v) + j] = change = x[i] * (v[j] - v0[j])
            h[i * len(v) + j] += change
    for i in range(len(x)):
        add_scaled(h, -u[i], model.D[slot, i])


@large_kernel
def _reach(model: "Hybrid", slot: int, x: Floats) -> None:
    """Writes u = P x, h = H'x and g = S h."""
    u, h, g = model.short[0], model.long[0], model.long[1]
    symmetric_times(model.own.inverse[slot], x, u)
    outer(u, model.first_features[slot], h)
    copy_scaled(h, model.own.ridge[0], h)
    if len(model.D):
        _depart(model, slot, x)
    symmetric_times(model.S, h, g)


@kernel
def _moved_by(model: "Hybrid", slot: int, g: Floats, out: Floats) -> None:
    """out = H g"""
    v, pull = model.first_features[slot], model.short[2]
    for i in range(len(pull)):
        pull[i] = model.own.ridge[0] * dot(v, g[i * len(v) : (i + 1) * len(v)])
    symmetric_times(model.own.inverse[slot], pull, out)


class Hybrid(NamedTuple):
    """The hybrid model of Li, Chu, Langford and Schapire 2010, Algorithm 2.

        mean = z'beta + x'theta_a,    z = x (outer) v, flattened

    It is one ridge regression, with penalty `shared_ridge` on beta and `ridge` on each theta_a.
    The answers are the paper's, but the form is a Kalman filter's. With S for beta's covariance,
    and t and P for an article's disjoint estimate and V^-1, its total weights have mean m and
    covariance C:

        m = t + H beta     C = P + H S H'     H = ridge P (I kron v')
        mean = x'm         width = sqrt(x'Cx)

    Keeping m and C up to date makes scoring as cheap as for the disjoint model, but learning then
    touches every article held. With a large catalogue they are worked out for each score instead.
    Retiring an article leaves beta as it is.

    That H holds while an article's features v are its first, v0. Where they change, the paper's
    B = sum q^2 x z' is kept as D, its departure from what v0 would have given:

        e = x (outer) (v - v0)     D = sum q^2 x e'
        H = ridge P (I kron v0') + I kron (v - v0)' - P D

    m and C then depend on the visit, so they are worked out for each score.
    """

    own: Ridge
    features: Floats  # scratch
    first_features: Floats
    D: Floats  # empty until features change
    beta: Floats
    S: Floats
    m: Floats
    C: Floats
    held: Flags
    on_demand: Flags  # once set, m and C are no longer kept
    totals: Floats  # the rise in ln det of the whole regression, and the articles in it
    shared_ridge: float
    short: Floats  # scratch, as long as x
    long: Floats  # scratch, as long as z

    @classmethod
    def create(cls, shape: Shape, ridge: float, shared_ridge: float) -> Self:
        d, k = shape.context, shared_length(shape)
        return cls(
            own=Ridge.create(shape, ridge),
            features=np.zeros((shape.slots, shape.features)),
            first_features=np.zeros((shape.slots, shape.features)),
            D=np.zeros((shape.slots if shape.changing else 0, d, k)),
            beta=np.zeros(k),
            S=pack(np.eye(k)) / shared_ridge,
            m=np.zeros((shape.slots, d)),
            C=np.zeros((shape.slots, packed_length(d))),
            held=np.zeros(shape.slots, np.bool_),
            on_demand=np.zeros(1, np.bool_),
            totals=np.zeros(2),
            shared_ridge=shared_ridge,
            short=np.zeros((4, d)),
            long=np.zeros((3, k)),
        )

    def describe(self, slots: Ints, features: Floats) -> None:
        set_rows(self.features, slots, features)

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        on_demand = self.on_demand[0]
        for place in range(len(slots) if len(self.D) else 0):
            on_demand |= has_changed(self, slots[place])
        if not on_demand:
            dot_rows(self.m, slots, x, mean)
            widths(self.C, slots, x, self.own.pairs, width)
            return
        u, h, g = self.short[0], self.long[0], self.long[1]
        for place in range(len(slots)):
            _reach(self, slots[place], x)
            mean[place] = dot(x, self.own.theta[slots[place]]) + dot(h, self.beta)
            width[place] = np.sqrt(dot(x, u) + dot(h, g))

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        u, w, qx, h, g = self.short[0], self.short[1], self.short[3], self.long[0], self.long[1]
        copy_scaled(qx, q, x)
        _reach(self, slot, qx)
        s = 1 + dot(qx, u) + dot(h, g)
        error = reward - dot(qx, self.own.theta[slot]) - dot(h, self.beta)
        if has_changed(self, slot):
            add_outer(self.D[slot], 1.0, qx, self.long[2])
            self.on_demand[0] = True
        for other in range(0 if self.on_demand[0] else len(self.held)):
            if self.held[other]:
                _moved_by(self, other, g, w)
                if other == slot:
                    add_scaled(w, 1.0, u)
                add_scaled(self.m[other], error / s, w)
                rank_one_update(self.C[other], -1 / s, w)
        add_scaled(self.beta, error / s, g)
        rank_one_update(self.S, -1 / s, g)
        self.totals[0] += np.log(s)
        self.totals[1] += self.own.sums[slot, 0] == 0
        self.own.learn(slot, x, reward, q)

    def expect(self, held: int, offered: int) -> None:
        self.on_demand[0] |= held > _CATALOGUE_POOLS * max(offered, 8)

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self.own.admit(slot, article, features)
        self.first_features[slot], self.held[slot] = features, True
        self.D[slot : slot + 1] = 0
        self.work_out(slot)

    def work_out(self, slot: int) -> None:
        if not self.on_demand[0]:
            self.m[slot], covariance = self.posterior(slot)
            self.C[slot] = pack(covariance)

    def posterior(self, slot: int) -> tuple[Floats, Floats]:
        """m and C for fixed features. einsum avoids BLAS, whose last bits depend on its threads."""
        P, v = unpack(self.own.inverse[slot]), self.first_features[slot]
        d, k, shrunk = len(P), len(v), self.own.ridge[0] * P
        effect = np.einsum("ia,a->i", self.beta.reshape(d, k), v)
        shared_variance = np.einsum("iajb,a,b->ij", unpack(self.S).reshape(d, k, d, k), v, v)
        shared_variance = np.einsum(
            "ij,kj->ik", np.einsum("ij,jk->ik", shrunk, shared_variance), shrunk
        )
        return self.own.theta[slot] + np.einsum("ij,j->i", shrunk, effect), P + shared_variance

    def _changed_posterior(self, slot: int) -> tuple[Floats, Floats]:
        P, v, v0 = unpack(self.own.inverse[slot]), self.features[slot], self.first_features[slot]
        H = np.kron(self.own.ridge[0] * P, v0) + np.kron(np.eye(len(P)), v - v0)
        H -= np.einsum("ij,jk->ik", P, self.D[slot])
        shared_variance = np.einsum("ik,jk->ij", np.einsum("ij,jk->ik", H, unpack(self.S)), H)
        return self.own.theta[slot] + np.einsum("ij,j->i", H, self.beta), P + shared_variance

    def departures(self, slots: Ints) -> Floats | None:
        """D, unless these articles have only learned with their first features."""
        return D if len(self.D) and (D := self.D[slots]).any() else None

    def fit(self, slot: int) -> Fit:
        own = self.own.fit(slot)
        if has_changed(self, slot) or self.D[slot : slot + 1].any():
            theta, covariance = self._changed_posterior(slot)
        elif self.on_demand[0]:
            theta, covariance = self.posterior(slot)
        else:
            theta, covariance = self.m[slot].copy(), unpack(self.C[slot])
        return own._replace(
            theta=theta,
            covariance=covariance,
            gain=self.totals[0],
            articles=int(self.totals[1] + (own.views == 0)),
            shared=self.beta.reshape(len(theta), -1).copy(),
        )

    def retire(self, slot: int) -> None:
        self.held[slot] = False

    def largest_context(self, features: Floats) -> float:
        longest = float(np.vecdot(features, features).max())
        return LARGEST_PRIOR_WIDTH / (1 / self.own.ridge[0] + longest / self.shared_ridge) ** 0.5

    def snapshot(self, slots: Ints) -> Arrays:
        kept = {} if self.on_demand[0] else {"m": self.m[slots], "C": unpack(self.C[slots])}
        shared = {"beta": self.beta.copy(), "S": unpack(self.S), "totals": self.totals.copy()}
        if (D := self.departures(slots)) is not None:
            kept["changing_D"] = D
        return self.own.snapshot(slots) | {"features": self.first_features[slots]} | shared | kept

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.own.restore(slots, arrays)
        self.first_features[slots], self.held[slots] = arrays["features"], True
        if "changing_D" in arrays:
            self.D[slots] = arrays["changing_D"]
        self.beta[:], self.totals[:] = arrays["beta"], arrays["totals"]
        self.S[:] = pack(arrays["S"])
        self.on_demand[0] = "m" not in arrays
        if "m" in arrays:
            self.m[slots], self.C[slots] = arrays["m"], pack(arrays["C"])
