"""Ridge regression with an effect that all articles share."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import kernel, large_kernel
from bandit.policies.contract import Arrays, Fit, Moments, Shape
from bandit.policies.models.ridge import Ridge, catch_up
from bandit.policies.numerics.algebra import (
    LARGEST_PRIOR_WIDTH,
    add_outer,
    add_scaled,
    aligned_zeros,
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
from bandit.policies.numerics.lanes import LANES, everywhere, load, multiply_add, store
from bandit.policies.numerics.tables import (
    columns_in_lanes,
    predict,
    read,
    subtract_square,
    table_for,
    times,
    write,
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
    u, h, e = model.short[0], model.h, model.e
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
    u, h = model.short[0], model.h
    symmetric_times(model.own.inverse[slot], x, u)
    outer(u, model.first_features[slot], h)
    copy_scaled(h, model.own.ridge[0], h)
    if len(model.D):
        _depart(model, slot, x)
    times(model.S, h, model.g_in_lanes)


@kernel
def _moved_by(model: "Hybrid", slot: int, g: Floats, out: Floats) -> None:
    """out = H g"""
    v, pull = model.first_features[slot], model.short[2]
    for i in range(len(pull)):
        pull[i] = model.own.ridge[0] * dot(v, g[i * len(v) : (i + 1) * len(v)])
    symmetric_times(model.own.inverse[slot], pull, out)


@kernel
def _move_in_lanes(model: "Hybrid", slot: int, g: Floats, error: float, s: float) -> None:
    """For every article at once: w = H g, m += w error / s and C -= w w' / s."""
    catch_up(model.own)
    u, v, own, work = model.short[0], model.feature_table, model.own.table, model.lanes
    d, k, ridge, zero = len(u), v.shape[1], model.own.ridge[0], everywhere(0.0)
    for group in range(len(model.table)):
        for i in range(d):
            pull = zero
            for j in range(k):
                pull = multiply_add(g[i * k + j], load(v, group, j), pull)
            store(work, 0, i, ridge * pull)
        for i in range(d):
            w, at = zero, d + i * (i + 1) // 2
            for j in range(d):
                w = multiply_add(load(own, group, at), load(work, 0, j), w)
                at += 1 if j < i else j + 1  # along row i of P, and then down its column
            store(work, 1, i, w)
        for i in range(d if group == slot // LANES else 0):
            work[1, i, slot % LANES] += u[i]
        table, at = model.table, d
        for i in range(d):
            w = load(work, 1, i)
            store(table, group, i, multiply_add(error / s, w, load(table, group, i)))
            w = -1 / s * w
            for j in range(i + 1):
                store(table, group, at, multiply_add(w, load(work, 1, j), load(table, group, at)))
                at += 1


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
    S: Floats  # with its columns in lanes
    m: Floats
    C: Floats
    table: Floats  # m and C instead, if the context is short
    feature_table: Floats
    lanes: Floats  # scratch
    held: Flags
    on_demand: Flags  # once set, m and C are no longer kept
    totals: Floats  # the rise in ln det of the whole regression, and the articles in it
    surprise: Floats  # one number: the latest reward less its prediction
    shared_ridge: float
    short: Floats  # scratch, as long as x
    h: Floats  # scratch, as long as z. So for the next two
    e: Floats
    g: Floats
    g_in_lanes: Floats  # the same memory

    @classmethod
    def create(cls, shape: Shape, ridge: float, shared_ridge: float) -> Self:
        d, k = shape.context, shared_length(shape)
        rows = 0 if len(table := table_for(shape)) else shape.slots
        g = columns_in_lanes(np.zeros((1, k)))
        return cls(
            own=Ridge.create(shape, ridge),
            features=np.zeros((shape.slots, shape.features)),
            first_features=np.zeros((shape.slots, shape.features)),
            D=np.zeros((shape.slots if shape.changing else 0, d, k)),
            beta=np.zeros(k),
            S=columns_in_lanes(np.eye(k) / shared_ridge),
            m=np.zeros((rows, d)),
            C=np.zeros((rows, packed_length(d))),
            table=table,
            feature_table=table_for(shape, shape.features),
            lanes=aligned_zeros(2, d, LANES),
            held=np.zeros(shape.slots, np.bool_),
            on_demand=np.zeros(1, np.bool_),
            totals=np.zeros(2),
            surprise=np.zeros(1),
            shared_ridge=shared_ridge,
            short=np.zeros((4, d)),
            h=np.zeros(k),
            e=np.zeros(k),
            g=g.reshape(-1)[:k],
            g_in_lanes=g,
        )

    @property
    def shared_covariance(self) -> Floats:
        return read(self.S, np.arange(len(self.beta)))

    def set_shared_covariance(self, S: Floats) -> None:
        write(self.S, np.arange(len(self.beta)), S)

    def describe(self, slots: Ints, features: Floats) -> None:
        set_rows(self.features, slots, features)

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        on_demand = self.on_demand[0]
        for place in range(len(slots) if len(self.D) else 0):
            on_demand |= has_changed(self, slots[place])
        if not on_demand and len(self.table):
            predict(self.table, slots, x, self.own.pairs, self.own.found, mean, width)
            return
        if not on_demand:
            dot_rows(self.m, slots, x, mean)
            widths(self.C, slots, x, self.own.pairs, width)
            return
        u, h, g = self.short[0], self.h, self.g
        for place in range(len(slots)):
            _reach(self, slots[place], x)
            mean[place] = dot(x, self.own.theta[slots[place]]) + dot(h, self.beta)
            width[place] = np.sqrt(dot(x, u) + dot(h, g))

    def moments(self) -> Moments:
        rows, d = 0 if self.on_demand[0] or len(self.D) else len(self.held), self.m.shape[1]
        if len(self.table):
            return self.table[:rows, :d], self.table[:rows, d:]
        return self.m[:rows, :, None], self.C[:rows, :, None]

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        u, w, qx, h, g = self.short[0], self.short[1], self.short[3], self.h, self.g
        copy_scaled(qx, q, x)
        _reach(self, slot, qx)
        s = 1 + dot(qx, u) + dot(h, g)
        error = reward - dot(qx, self.own.theta[slot]) - dot(h, self.beta)
        if has_changed(self, slot):
            add_outer(self.D[slot], 1.0, qx, self.e)
            self.on_demand[0] = True
        if not self.on_demand[0]:
            _move_in_lanes(self, slot, g, error, s)
        for other in range(0 if self.on_demand[0] else len(self.m)):
            if self.held[other]:
                _moved_by(self, other, g, w)
                if other == slot:
                    add_scaled(w, 1.0, u)
                add_scaled(self.m[other], error / s, w)
                rank_one_update(self.C[other], -1 / s, w)
        add_scaled(self.beta, error / s, g)
        copy_scaled(g, 1 / np.sqrt(s), g)
        subtract_square(self.S, g, self.g_in_lanes)
        self.surprise[0] = error
        self.totals[0] += np.log(s)
        self.totals[1] += self.own.sums[slot, 0] == 0
        self.own.learn(slot, x, reward, q)

    def expect(self, held: int, offered: int) -> None:
        self.on_demand[0] |= held > _CATALOGUE_POOLS * max(offered, 8)

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self.own.admit(slot, article, features)
        self.first_features[slot], self.held[slot] = features, True
        self.D[slot : slot + 1] = 0
        write(self.feature_table, slot, features)
        if not self.on_demand[0]:
            effect, variance = self._shared_part(slot)  # ridge P is the identity, as yet
            self._keep(slot, effect, unpack(self.own.inverse[slot]) + variance)

    def work_out(self, slot: int) -> None:
        if not self.on_demand[0]:
            self._keep(slot, *self.posterior(slot))

    def _keep(self, slots: Ints | int, m: Floats, C: Floats) -> None:
        write(self.table, slots, m, pack(C))
        if len(self.m):
            self.m[slots], self.C[slots] = m, pack(C)

    def _kept(self, slots: Ints | int) -> tuple[Floats, Floats]:
        if len(self.m):
            return self.m[slots].copy(), unpack(self.C[slots])
        m, C = np.split(read(self.table, slots), [self.m.shape[1]], axis=-1)
        return m.copy(), unpack(C)

    def _shared_part(self, slot: int) -> tuple[Floats, Floats]:
        """The mean and covariance of (I kron v') beta. It runs outside refits, so it avoids BLAS,
        whose last bits depend on its threads."""
        v, d = self.first_features[slot], len(self.own.u)
        S = self.shared_covariance.reshape(d, len(v), d, len(v))
        effect = np.einsum("ia,a->i", self.beta.reshape(d, len(v)), v)
        return effect, np.einsum("iajb,a,b->ij", S, v, v)

    def posterior(self, slot: int) -> tuple[Floats, Floats]:
        """m and C for fixed features."""
        P, (effect, variance) = unpack(self.own.inverse[slot]), self._shared_part(slot)
        shrunk = self.own.ridge[0] * P
        return self.own.theta[slot] + shrunk @ effect, P + shrunk @ variance @ shrunk

    def _changed_posterior(self, slot: int) -> tuple[Floats, Floats]:
        P, v, v0 = unpack(self.own.inverse[slot]), self.features[slot], self.first_features[slot]
        H = np.kron(self.own.ridge[0] * P, v0) + np.kron(np.eye(len(P)), v - v0)
        H -= np.einsum("ij,jk->ik", P, self.D[slot])
        shared_variance = np.einsum(
            "ik,jk->ij", np.einsum("ij,jk->ik", H, self.shared_covariance), H
        )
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
            theta, covariance = self._kept(slot)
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
        kept = {} if self.on_demand[0] else dict(zip("mC", self._kept(slots), strict=True))
        shared = {
            "beta": self.beta.copy(),
            "S": self.shared_covariance,
            "totals": self.totals.copy(),
        }
        if (D := self.departures(slots)) is not None:
            kept["changing_D"] = D
        return self.own.snapshot(slots) | {"features": self.first_features[slots]} | shared | kept

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.own.restore(slots, arrays)
        self.first_features[slots], self.held[slots] = arrays["features"], True
        write(self.feature_table, slots, arrays["features"])
        if "changing_D" in arrays:
            self.D[slots] = arrays["changing_D"]
        self.beta[:], self.totals[:] = arrays["beta"], arrays["totals"]
        self.set_shared_covariance(arrays["S"])
        self.on_demand[0] = "m" not in arrays
        if "m" in arrays:
            self._keep(slots, arrays["m"], arrays["C"])
