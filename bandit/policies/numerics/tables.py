"""Articles' means m and packed covariances C side by side, for contexts too short to fill the
vector registers by themselves. A table's entries are those of m, and then those of C."""

import numpy as np

from bandit.policies.compiled import kernel
from bandit.policies.contract import Shape
from bandit.policies.numerics.algebra import aligned_zeros, packed_length, pair_products
from bandit.policies.numerics.lanes import (
    LANES,
    gather,
    load,
    multiply_add,
    root,
    set_window,
    store,
    weighted_sum,
)
from bandit.visits import Floats, Ints

_LONGEST_CONTEXT = 16
_unsigned = np.uintp


def table_for(shape: Shape, entries: int | None = None) -> Floats:
    """It has no groups if the context is long."""
    groups = -(-shape.slots // LANES) if shape.context <= _LONGEST_CONTEXT else 0
    return aligned_zeros(groups, entries or shape.context + packed_length(shape.context), LANES)


def write(table: Floats, slots: Ints | int, *parts: Floats) -> None:
    if len(table):
        table[slots // LANES, :, slots % LANES] = np.hstack(parts)


def read(table: Floats, slots: Ints | int) -> Floats:
    """[slot, entry]"""
    return table[slots // LANES, :, slots % LANES].copy()


@kernel
def put(table: Floats, slot: int, m: Floats, C: Floats) -> None:
    """`write`, for one article."""
    group, lane = _unsigned(slot) // _unsigned(LANES), _unsigned(slot) % _unsigned(LANES)
    for i in range(_unsigned(len(m) if len(table) else 0)):
        table[group, i, lane] = m[i]
    for at in range(_unsigned(len(C) if len(table) else 0)):
        table[group, _unsigned(len(m)) + at, lane] = C[at]


@kernel
def predict(
    table: Floats, slots: Ints, x: Floats, pairs: Floats, found: Floats, mean: Floats, width: Floats
) -> None:
    """mean = x'm and width = sqrt(x'Cx), with `pairs` and `found` as scratch."""
    pair_products(x, pairs)
    few = len(slots) < len(table)
    for turn in range(len(slots) if few else len(table)):
        group = slots[turn] // LANES if few else turn
        store(found, 0, group, weighted_sum(table, group, 0, x))
        store(found, 1, group, root(weighted_sum(table, group, len(x), pairs)))
    for start in range(0, len(slots), LANES):
        set_window(mean, start, gather(found[0], slots, start))
        set_window(width, start, gather(found[1], slots, start))


def columns_in_lanes(matrix: Floats) -> Floats:
    """A table whose slots are the matrix's columns."""
    table = aligned_zeros(-(-matrix.shape[1] // LANES), len(matrix), LANES)
    write(table, np.arange(matrix.shape[1]), matrix.T)
    return table


@kernel
def times(matrix: Floats, u: Floats, out: Floats) -> None:
    """out = M'u, where M and `out` have their columns in lanes."""
    for group in range(len(matrix)):
        store(out, group, 0, weighted_sum(matrix, group, 0, u))


@kernel
def subtract_square(matrix: Floats, u: Floats, u_in_lanes: Floats) -> None:
    """M -= u u', which keeps it exactly symmetric."""
    for group in range(len(matrix)):
        part = -1.0 * load(u_in_lanes, group, 0)
        for row in range(_unsigned(len(u))):
            store(matrix, group, row, multiply_add(u[row], part, load(matrix, group, row)))
