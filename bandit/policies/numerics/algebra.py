"""Small linear algebra for the kernels.

A symmetric matrix is kept *packed*: its lower triangle, row by row. That halves the work, keeps it
exactly symmetric, and makes x'Mx one dot product with `pair_products(x)`.
"""

import math
from functools import cache

import numpy as np

from bandit.errors import BanditError
from bandit.policies.compiled import always_compiled, kernel
from bandit.policies.contract import Shape
from bandit.policies.numerics.lanes import (
    LANES,
    everywhere,
    load,
    multiply_add,
    root,
    set_window,
    small_times,
    small_update,
    total,
    window,
)
from bandit.visits import Floats, Ints

# A rank-one update of an inverse loses about 1e-16 times the square of the prior width that a
# context has. Holding each entry's share of that width to this keeps ten digits.
LARGEST_PRIOR_WIDTH = 1e3
MOST_SHARED_WEIGHTS = 2048

# In the hottest loops an index is unsigned, which spares each use the test for a negative one.
_unsigned = np.uintp
_ONE = _unsigned(1)
_SMALL = LANES * (LANES + 1) // 2  # the entries of a matrix's first rows, which go in lanes


def shared_length(shape: Shape) -> int:
    """How many products there are of a context's entries and an article's features."""
    d, k = shape.context, shape.features
    if d * k > MOST_SHARED_WEIGHTS:
        raise BanditError(
            f"{d} context entries times {k} article features make {d * k:,} shared weights, and "
            f"the limit is {MOST_SHARED_WEIGHTS:,}. Use fewer of either."
        )
    return d * k


def packed_length(size: int) -> int:
    return size * (size + 1) // 2


def aligned_zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line, from which long rows are read a sixth faster."""
    spare = np.zeros(math.prod(shape) + 8)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start + math.prod(shape)].reshape(shape)


_triangle = cache(np.tril_indices)


def pack(matrices: Floats) -> Floats:
    rows, columns = _triangle(matrices.shape[-1])
    return matrices[..., rows, columns]


@cache
def packed_identity(size: int) -> Floats:
    return pack(np.eye(size))


def unpack(packed: Floats) -> Floats:
    size = math.isqrt(2 * packed.shape[-1])
    rows, columns = _triangle(size)
    matrices = np.empty((*packed.shape[:-1], size, size))
    matrices[..., rows, columns] = matrices[..., columns, rows] = packed
    return matrices


@kernel
def dot(a: Floats, b: Floats) -> float:
    sums = 0.0
    for i in range(len(a)):
        sums += a[i] * b[i]
    return sums


@kernel
def add_scaled(target: Floats, scale: float, u: Floats) -> None:
    """target += scale u"""
    for i in range(len(u)):
        target[i] += scale * u[i]


@always_compiled
def dot_rows(matrix: Floats, rows: Ints, u: Floats, out: Floats) -> None:
    """out = matrix[rows] u

    Four rows at a time share their loads of u. The last group repeats its final row, so that every
    row is summed in the same order and equal articles tie exactly.
    """
    last, whole = _unsigned(len(rows) - 1), len(u) // LANES
    rest = window(u, whole * LANES, 0.0)
    for start in range(0, len(rows), 4):
        first, second = _unsigned(start), min(_unsigned(start + 1), last)
        third, fourth = min(_unsigned(start + 2), last), min(_unsigned(start + 3), last)
        a, b = matrix[_unsigned(rows[first])], matrix[_unsigned(rows[second])]
        c, d = matrix[_unsigned(rows[third])], matrix[_unsigned(rows[fourth])]
        sum_a = sum_b = sum_c = sum_d = everywhere(0.0)
        for run in range(whole):
            part = load(u, 0, run)
            sum_a = multiply_add(part, load(a, 0, run), sum_a)
            sum_b = multiply_add(part, load(b, 0, run), sum_b)
            sum_c = multiply_add(part, load(c, 0, run), sum_c)
            sum_d = multiply_add(part, load(d, 0, run), sum_d)
        sum_a = multiply_add(rest, window(a, whole * LANES, 0.0), sum_a)
        sum_b = multiply_add(rest, window(b, whole * LANES, 0.0), sum_b)
        sum_c = multiply_add(rest, window(c, whole * LANES, 0.0), sum_c)
        sum_d = multiply_add(rest, window(d, whole * LANES, 0.0), sum_d)
        out[first], out[second] = total(sum_a), total(sum_b)
        out[third], out[fourth] = total(sum_c), total(sum_d)


@kernel
def pair_products(x: Floats, out: Floats) -> None:
    """Writes the packed x x' with its off-diagonal entries doubled."""
    at = _unsigned(0)
    for i in range(_unsigned(len(x))):
        twice = 2 * x[i]
        for j in range(i):
            out[at + j] = twice * x[j]
        out[at + i] = x[i] * x[i]
        at += i + _ONE


@kernel
def is_sparse(x: Floats) -> bool:
    """Whether it pays to skip its zeros, as it does for one-hot categories."""
    used = 0
    for i in range(len(x) if len(x) > 16 else 0):
        used += x[i] != 0
    return len(x) > 16 and 5 * used < len(x)


@always_compiled
def widths(packed: Floats, slots: Ints, x: Floats, scratch: Floats, out: Floats) -> None:
    """out = sqrt(x'Mx) for the packed matrix M in each of `slots`."""
    if is_sparse(x):
        for place in range(len(slots)):
            out[place] = 0.0
        used = 0
        for i in range(len(x)):
            if x[i]:
                scratch[used], used = i, used + 1
                for place in range(len(slots)):
                    row, total = packed[slots[place]][i * (i + 1) // 2 :], 0.0
                    for j in scratch[:used]:
                        total += row[_unsigned(j)] * x[_unsigned(j)]
                    out[place] += x[i] * (2 * total - row[i] * x[i])
    else:
        pair_products(x, scratch)
        dot_rows(packed, slots, scratch, out)
    for start in range(0, len(slots), LANES):
        set_window(out, start, root(window(out, start, 0.0)))


@always_compiled
def symmetric_times(packed: Floats, x: Floats, out: Floats) -> None:
    """out = M x"""
    if is_sparse(x):
        for i in range(len(x)):
            out[i] = 0.0
        for j in range(len(x)):
            if x[j]:
                add_scaled(out, x[j], packed[j * (j + 1) // 2 :][:j])
                for i in range(j, len(x)):
                    out[i] += x[j] * packed[i * (i + 1) // 2 + j]
        return
    at = _SMALL
    set_window(out, 0, small_times(packed[:at], window(x, 0, 0.0)))
    for i in range(LANES, len(x)):
        row = packed[at : at + i + 1]
        total = row[i] * x[i]
        for j in range(i):
            total += row[j] * x[j]
            out[j] += row[j] * x[i]
        out[i] = total
        at += i + 1


@always_compiled
def rank_one_update(packed: Floats, scale: float, u: Floats) -> None:
    """M += scale u u'"""
    at = _unsigned(_SMALL)
    small_update(packed[:at], scale, window(u, 0, 0.0))
    for i in range(_unsigned(LANES), _unsigned(len(u))):
        factor = scale * u[i]
        for j in range(i + _ONE if factor else _unsigned(0)):
            packed[at + j] += factor * u[j]
        at += i + _ONE


@kernel
def outer(u: Floats, v: Floats, out: Floats) -> None:
    """out = u v', flattened"""
    for i in range(len(u)):
        copy_scaled(out[i * len(v) :], u[i], v)


@kernel
def add_outer(matrix: Floats, scale: float, u: Floats, v: Floats) -> None:
    """matrix += scale u v'"""
    for i in range(len(u)):
        add_scaled(matrix[i], scale * u[i], v)


@kernel
def add_to_diagonal(packed: Floats, size: int, amount: float) -> None:
    for i in range(size):
        packed[i * (i + 3) // 2] += amount


@kernel
def copy_scaled(target: Floats, scale: float, u: Floats) -> None:
    """target = scale u"""
    for i in range(len(u)):
        target[i] = scale * u[i]


@kernel
def set_rows(matrix: Floats, rows: Ints, values: Floats) -> None:
    """matrix[rows] = values"""
    for at in range(len(rows)):
        for j in range(matrix.shape[1]):
            matrix[rows[at], j] = values[at, j]


@kernel
def solve_lower(factor: Floats, u: Floats) -> None:
    """u = L^-1 u, for a packed triangle L whose diagonal is kept as reciprocals."""
    at = _unsigned(0)
    for i in range(_unsigned(len(u))):
        total = u[i]
        for j in range(i):
            total -= factor[at + j] * u[j]
        u[i] = total * factor[at + i]
        at += i + _ONE


@kernel
def factorise(packed: Floats, size: int) -> None:
    """Cholesky, in place: M becomes the L of `solve_lower` for which M = L L'."""
    at = 0
    for i in range(size):
        row = packed[at : at + i]
        solve_lower(packed, row)
        packed[at + i] = 1 / np.sqrt(packed[at + i] - dot(row, row))
        at += i + 1


@kernel
def invert(packed: Floats, factor: Floats, u: Floats, out: Floats) -> None:
    """out = M^-1, with `factor` and `u` as scratch."""
    copy_scaled(factor, 1.0, packed)
    factorise(factor, len(u))
    for at in range(len(out)):
        out[at] = 0.0
    # M^-1 is the sum of u u' over the rows u of L^-1, each found by back substitution.
    for i in range(len(u)):
        for j in range(i + 1):
            u[j] = j == i
        for j in range(i, -1, -1):
            at = j * (j + 1) // 2
            u[j] *= factor[at + j]
            add_scaled(u, -u[j], factor[at : at + j])
        rank_one_update(out, 1.0, u[: i + 1])
