"""One ridge regression for each article."""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import kernel
from bandit.policies.contract import Arrays, Fit, Moments, Shape
from bandit.policies.numerics.algebra import (
    LARGEST_PRIOR_WIDTH,
    add_scaled,
    aligned_zeros,
    copy_scaled,
    dot,
    dot_rows,
    pack,
    packed_identity,
    packed_length,
    rank_one_update,
    symmetric_times,
    unpack,
    widths,
)
from bandit.policies.numerics.lanes import (
    LANES,
    multiply_add,
    set_window,
    small_times,
    small_update,
    total,
    window,
)
from bandit.policies.numerics.tables import predict, put, table_for, write
from bandit.visits import Floats, Ints

_VIEWS_WORTH_SOLVING = 1000
_CURRENT, _NO_MORE = -1, -2
_SAVED, _PACKED = ("V", "b", "inverse", "theta"), ("V", "inverse")


@kernel
def tally(sums: Floats, views: float, reward: float, q: float) -> None:
    """Adds to the sums from which the noise follows: a `Fit`'s views, squares and weights."""
    sums[0] += views
    sums[1] += views * np.square(q * reward)
    sums[2] += views * q * q
    sums[3] += views * np.square(q * q)


def tallies_of(rewards: Floats, q: Floats) -> Floats:
    """`tally`'s sums over these views."""
    return np.array([len(q), np.square(q * rewards).sum(), q @ q, q**2 @ q**2])


@kernel
def outdate(model: "Ridge", slot: int) -> None:
    """Leaves the table to be rewritten when it is next read, which may be never."""
    if model.outdated[slot] == _CURRENT:
        model.outdated[slot], model.outdated[-1] = model.outdated[-1], slot


@kernel
def catch_up(model: "Ridge") -> None:
    while model.outdated[-1] != _NO_MORE:
        slot = model.outdated[-1]
        put(model.table, slot, model.theta[slot], model.inverse[slot])
        model.outdated[-1], model.outdated[slot] = model.outdated[slot], _CURRENT


def saved_tallies(sums: Floats) -> Arrays:
    return {"sums": sums[:, :2], "weights": sums[:, 2:]}


def restored_tallies(arrays: Arrays) -> Floats:
    """Without weights, every view had q = 1."""
    return np.hstack([arrays["sums"], arrays.get("weights", arrays["sums"][:, [0, 0]])])


class Ridge(NamedTuple):
    """The disjoint model of Li, Chu, Langford and Schapire 2010, Algorithm 1.

        V = ridge I + sum q^2 x x'     b = sum q r x     theta = V^-1 b
        mean = x'theta                 width = sqrt(x' V^-1 x)

    A view whose examination is q is learned as the context q x (Ermis, Ernst, Stein and Zappella
    2020).

    The paper has ridge = 1 and inverts V at each visit; here Sherman-Morrison updates the inverse.
    Draws are independent between articles, from N(mean, (sigma width)^2): linear Thompson sampling
    (Agrawal and Goyal 2013) with a constant sigma, which gives up that paper's guarantee.
    """

    V: Floats
    b: Floats
    inverse: Floats
    theta: Floats
    sums: Floats  # see `tally`
    ridge: Floats  # one number, which `auto` changes
    table: Floats  # theta and the inverse again, for scoring
    outdated: Ints
    """The slots that the table lags on, each naming the next. The last names the first."""
    found: Floats  # scratch
    u: Floats  # scratch
    pairs: Floats  # scratch

    @classmethod
    def create(cls, shape: Shape, ridge: float) -> Self:
        d, triangle = shape.context, packed_length(shape.context)
        V, inverse = aligned_zeros(2, shape.slots, triangle)
        b, theta = np.zeros((2, shape.slots, d))
        sums = np.zeros((shape.slots, 4))
        scratch = table_for(shape, 2).reshape(2, -1), np.zeros(d), aligned_zeros(triangle)
        table = table_for(shape), np.append(np.full(shape.slots, _CURRENT), _NO_MORE)
        return cls(V, b, inverse, theta, sums, np.full(1, ridge), *table, *scratch)

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        # The two agree to the last bit. The table scores whole groups, whether offered or not,
        # and gains the less the longer the context.
        if len(self.table) and len(x) * (len(self.table) + 1) <= 2 * len(slots):
            catch_up(self)
            predict(self.table, slots, x, self.pairs, self.found, mean, width)
        else:
            dot_rows(self.theta, slots, x, mean)
            widths(self.inverse, slots, x, self.pairs, width)

    def moments(self) -> Moments:
        return self.theta[:, :, None], self.inverse[:, :, None]

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        inverse, theta, V, b = self.inverse[slot], self.theta[slot], self.V[slot], self.b[slot]
        if len(x) <= LANES:  # the same, without leaving the registers
            qx_lanes, weights = q * window(x, 0, 0.0), window(theta, 0, 0.0)
            u_lanes = small_times(inverse, qx_lanes)
            s = 1 + total(qx_lanes * u_lanes)
            set_window(
                theta, 0, multiply_add((reward - total(qx_lanes * weights)) / s, u_lanes, weights)
            )
            small_update(inverse, -1 / s, u_lanes)
            small_update(V, 1.0, qx_lanes)
            set_window(b, 0, multiply_add(reward, qx_lanes, window(b, 0, 0.0)))
            set_window(self.u, 0, u_lanes)
        else:
            u, qx = self.u, self.pairs[: len(x)]
            copy_scaled(qx, q, x)
            symmetric_times(inverse, qx, u)
            s = 1 + dot(qx, u)
            add_scaled(theta, (reward - dot(qx, theta)) / s, u)
            rank_one_update(inverse, -1 / s, u)
            rank_one_update(V, 1.0, qx)
            add_scaled(b, reward, qx)
        tally(self.sums[slot], 1.0, reward, q)
        outdate(self, slot)

    def admit(self, slot: int, article: str, features: Floats) -> None:
        identity = packed_identity(len(self.u))
        self.V[slot] = identity * self.ridge[0]
        self.inverse[slot] = identity / self.ridge[0]
        self.b[slot] = self.theta[slot] = self.sums[slot] = 0
        outdate(self, slot)

    def fit(self, slot: int) -> Fit:
        V, inverse = unpack(self.V[slot]), unpack(self.inverse[slot])
        views, squares, q2, q4 = self.sums[slot]
        gain = max(float(np.linalg.slogdet(V / self.ridge[0])[1]), 0.0)
        theta, b = self.theta[slot].copy(), self.b[slot].copy()
        return Fit(theta, inverse, V, b, self.ridge[0], views, squares, (q2, q4), gain)

    def refit(self, slots: Ints, rng: np.random.Generator) -> None:
        """So that rounding errors do not pile up."""
        self.solve(slots[self.sums[slots, 0] >= _VIEWS_WORTH_SOLVING])

    def relearn(self, slot: int, contexts: Floats, rewards: Floats, q: Floats) -> None:
        """Makes these rows all that an article knows."""
        qx = q[:, None] * contexts
        self.V[slot] = pack(self.ridge[0] * np.eye(len(self.u)) + qx.T @ qx)
        self.b[slot] = rewards @ qx
        self.sums[slot] = tallies_of(rewards, q)
        self.solve(np.array([slot]))

    def solve(self, slots: Ints) -> None:
        V = unpack(self.V[slots])
        inverse = np.linalg.inv(V)
        # The two triangles' errors cancel in x'V^-1 x, so packing just one would lose digits.
        self.inverse[slots] = pack((inverse + inverse.mT) / 2)
        self.theta[slots] = np.linalg.solve(V, self.b[slots, :, None])[..., 0]
        self._mirror(slots)

    def _mirror(self, slots: Ints) -> None:
        write(self.table, slots, self.theta[slots], self.inverse[slots])

    def largest_context(self, features: Floats) -> float:
        return LARGEST_PRIOR_WIDTH * self.ridge[0] ** 0.5

    def snapshot(self, slots: Ints) -> Arrays:
        rows = {name: getattr(self, name)[slots] for name in _SAVED}
        rows |= saved_tallies(self.sums[slots])
        return rows | {name: unpack(rows[name]) for name in _PACKED}

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        for name in _SAVED:
            getattr(self, name)[slots] = pack(arrays[name]) if name in _PACKED else arrays[name]
        self.sums[slots] = restored_tallies(arrays)
        self._mirror(slots)
