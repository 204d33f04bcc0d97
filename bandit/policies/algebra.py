"""Small linear algebra for the kernels.

A symmetric matrix is kept *packed*: its lower triangle, row by row. That halves the work, keeps it
exactly symmetric, and makes x'Mx one dot product with `pair_products(x)`.
"""

import math

import numpy as np

from bandit.policies.compiled import kernel
from bandit.visits import Floats, Ints

# A rank-one update of an inverse loses about 1e-16 times the square of the prior width that a
# context has. Holding each entry's share of that width to this keeps ten digits.
LARGEST_PRIOR_WIDTH = 1e3


def packed_length(size: int) -> int:
    return size * (size + 1) // 2


def pack(matrices: Floats) -> Floats:
    rows, columns = np.tril_indices(matrices.shape[-1])
    return matrices[..., rows, columns]


def unpack(packed: Floats) -> Floats:
    size = math.isqrt(2 * packed.shape[-1])
    rows, columns = np.tril_indices(size)
    matrices = np.empty((*packed.shape[:-1], size, size))
    matrices[..., rows, columns] = matrices[..., columns, rows] = packed
    return matrices


@kernel
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def add_scaled(target: Floats, scale: float, u: Floats) -> None:
    """target += scale u"""
    for i in range(len(u)):
        target[i] += scale * u[i]


@kernel
def dot_rows(matrix: Floats, rows: Ints, u: Floats, out: Floats) -> None:
    """out = matrix[rows] u

    Four rows at a time share their loads of u. The last group repeats its final row, so that every
    row is summed in the same order and equal articles tie exactly.
    """
    last = len(rows) - 1
    for first in range(0, len(rows), 4):
        second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a, b = matrix[rows[first]], matrix[rows[second]]
        c, d = matrix[rows[third]], matrix[rows[fourth]]
        sum_a = sum_b = sum_c = sum_d = 0.0
        for i in range(len(u)):
            sum_a += a[i] * u[i]
            sum_b += b[i] * u[i]
            sum_c += c[i] * u[i]
            sum_d += d[i] * u[i]
        out[first], out[second], out[third], out[fourth] = sum_a, sum_b, sum_c, sum_d


@kernel
def pair_products(x: Floats, out: Floats) -> None:
    """Writes the packed x x' with its off-diagonal entries doubled."""
    at = 0
    for i in range(len(x)):
        row = out[at : at + i + 1]
        for j in range(i):
            row[j] = 2 * x[i] * x[j]
        row[i] = x[i] * x[i]
        at += i + 1


@kernel
def widths(packed: Floats, slots: Ints, x: Floats, scratch: Floats, out: Floats) -> None:
    """out = sqrt(x'Mx) for the packed matrix M in each of `slots`."""
    pair_products(x, scratch)
    dot_rows(packed, slots, scratch, out)
    for place in range(len(slots)):
        out[place] = np.sqrt(out[place])


@kernel
def symmetric_times(packed: Floats, x: Floats, out: Floats) -> None:
    """out = M x"""
    at = 0
    for i in range(len(x)):
        row = packed[at : at + i + 1]
        total = row[i] * x[i]
        for j in range(i):
            total += row[j] * x[j]
            out[j] += row[j] * x[i]
        out[i] = total
        at += i + 1


@kernel
def rank_one_update(packed: Floats, scale: float, u: Floats) -> None:
    """M += scale u u'"""
    at = 0
    for i in range(len(u)):
        add_scaled(packed[at : at + i + 1], scale * u[i], u[: i + 1])
        at += i + 1


@kernel
def times(matrix: Floats, u: Floats, out: Floats) -> None:
    """out = matrix u"""
    for i in range(len(out)):
        out[i] = dot(matrix[i], u)


@kernel
def transpose_times(matrix: Floats, u: Floats, out: Floats) -> None:
    """out = matrix' u"""
    for j in range(len(out)):
        out[j] = 0.0
    for i in range(len(u)):
        add_scaled(out, u[i], matrix[i])


@kernel
def add_outer(matrix: Floats, scale: float, u: Floats, v: Floats) -> None:
    """matrix += scale u v'"""
    for i in range(len(u)):
        add_scaled(matrix[i], scale * u[i], v)
