"""Ridge regression with an effect that all articles share."""

from typing import NamedTuple, Self

import numpy as np

from bandit.errors import BanditError
from bandit.policies.algebra import (
    LARGEST_PRIOR_WIDTH,
    add_outer,
    add_scaled,
    dot,
    dot_rows,
    pack,
    packed_length,
    rank_one_update,
    symmetric_times,
    times,
    transpose_times,
    unpack,
    widths,
)
from bandit.policies.contract import Arrays, Fit, Shape
from bandit.visits import Flags, Floats, Ints

MOST_SHARED_WEIGHTS = 2048


class Hybrid(NamedTuple):
    """The hybrid model of Li, Chu, Langford and Schapire 2010, Algorithm 2.

        mean = z'beta + x'theta_a,    z = x (outer) v, flattened

    It is one ridge regression, with penalty `shared_ridge` on beta and `ridge` on each theta_a.
    The answers are the paper's, but the form is a Kalman filter's. An article's total weights have
    mean m and covariance C, so scoring costs what it does for the disjoint model:

        mean = x'm    width = sqrt(x'Cx)    C = P + H S H'

    S is beta's covariance, P the article's own V^-1, and H how its weights move with beta.
    Learning touches every article held, and retiring one leaves beta as it is.
    """

    beta: Floats
    S: Floats
    held: Flags
    m: Floats
    C: Floats
    P: Floats
    H: Floats
    V: Floats
    b: Floats
    sums: Floats  # views and squared rewards, from which the residuals follow
    totals: Floats  # the rise in ln det of the whole regression, and the articles in it
    ridge: float
    shared_ridge: float
    short: Floats  # scratch, as long as x
    long: Floats  # scratch, as long as z
    pairs: Floats  # scratch

    @classmethod
    def create(cls, shape: Shape, ridge: float, shared_ridge: float) -> Self:
        d, triangle = shape.context, packed_length(shape.context)
        k = d * shape.features
        if k > MOST_SHARED_WEIGHTS:
            raise BanditError(
                f"{d} context entries times {shape.features} article features make {k:,} shared "
                f"weights, and the hybrid model takes {MOST_SHARED_WEIGHTS:,}. Use fewer of either."
            )
        C, P, V = np.zeros((3, shape.slots, triangle))
        m, b = np.zeros((2, shape.slots, d))
        return cls(
            beta=np.zeros(k),
            S=np.eye(k) / shared_ridge,
            held=np.zeros(shape.slots, np.bool_),
            m=m,
            C=C,
            P=P,
            H=np.zeros((shape.slots, d, k)),
            V=V,
            b=b,
            sums=np.zeros((shape.slots, 2)),
            totals=np.zeros(2),
            ridge=ridge,
            shared_ridge=shared_ridge,
            short=np.zeros((2, d)),
            long=np.zeros((2, k)),
            pairs=np.zeros(triangle),
        )

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        dot_rows(self.m, slots, x, mean)
        widths(self.C, slots, x, self.pairs, width)

    def learn(self, slot: int, x: Floats, reward: float) -> None:
        u, w, h, g = self.short[0], self.short[1], self.long[0], self.long[1]
        symmetric_times(self.P[slot], x, u)
        transpose_times(self.H[slot], x, h)
        times(self.S, h, g)
        own = 1 + dot(x, u)
        s = own + dot(h, g)
        error = reward - dot(x, self.m[slot])
        for other in range(len(self.held)):
            if self.held[other]:
                times(self.H[other], g, w)
                if other == slot:
                    add_scaled(w, 1.0, u)
                add_scaled(self.m[other], error / s, w)
                rank_one_update(self.C[other], -1 / s, w)
        add_scaled(self.beta, error / s, g)
        add_outer(self.S, -1 / s, g, g)
        rank_one_update(self.P[slot], -1 / own, u)
        add_outer(self.H[slot], -1 / own, u, h)
        rank_one_update(self.V[slot], 1.0, x)
        add_scaled(self.b[slot], reward, x)
        self.totals[0] += np.log(s)
        self.totals[1] += self.sums[slot, 0] == 0
        self.sums[slot, 0] += 1
        self.sums[slot, 1] += reward * reward

    def admit(self, slot: int, article: str, features: Floats) -> None:
        d, k = self.m.shape[1], len(features)
        identity = np.eye(d)
        # einsum stays clear of BLAS, whose last bits depend on its number of threads.
        shared = np.einsum("iajb,a,b->ij", self.S.reshape(d, k, d, k), features, features)
        self.m[slot] = np.einsum("ia,a->i", self.beta.reshape(d, k), features)
        self.C[slot] = pack(identity / self.ridge + shared)
        self.P[slot] = pack(identity / self.ridge)
        self.H[slot] = np.kron(identity, features)
        self.V[slot] = pack(identity * self.ridge)
        self.b[slot] = self.sums[slot] = 0
        self.held[slot] = True

    def fit(self, slot: int) -> Fit:
        views, squares = self.sums[slot]
        return Fit(
            theta=self.m[slot].copy(),
            covariance=unpack(self.C[slot]),
            V=unpack(self.V[slot]),
            b=self.b[slot].copy(),
            ridge=self.ridge,
            views=views,
            squares=squares,
            gain=self.totals[0],
            articles=int(self.totals[1] + (views == 0)),
            shared=self.beta.reshape(self.m.shape[1], -1).copy(),
        )

    def retire(self, slot: int) -> None:
        self.held[slot] = False

    def largest_context(self, features: Floats) -> float:
        longest = float(np.square(features).sum(axis=1).max())
        return LARGEST_PRIOR_WIDTH / (1 / self.ridge + longest / self.shared_ridge) ** 0.5

    def snapshot(self, slots: Ints) -> Arrays:
        return {
            "beta": self.beta.copy(),
            "S": self.S.copy(),
            "totals": self.totals.copy(),
            **{name: getattr(self, name)[slots] for name in ("m", "H", "b", "sums")},
            **{name: unpack(getattr(self, name)[slots]) for name in "CPV"},
        }

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.beta[:] = arrays["beta"]
        self.S[:] = arrays["S"]
        self.totals[:] = arrays["totals"]
        for name in ("m", "H", "b", "sums"):
            getattr(self, name)[slots] = arrays[name]
        for name in "CPV":
            getattr(self, name)[slots] = pack(arrays[name])
        self.held[slots] = True
