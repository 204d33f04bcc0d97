"""Finding LinUCB's choice for several coming readers at once, each in a lane of its own.

Each article's weights are then read once for all of them, and no maximum is taken across lanes.
It is only a short cut: a visit whose leaders are in any doubt is scored on its own.
"""

from typing import NamedTuple, Self

import numpy as np

from bandit.policies.compiled import kernel
from bandit.policies.contract import Moments
from bandit.policies.numerics.algebra import aligned_zeros, is_sparse, packed_length
from bandit.policies.numerics.lanes import (
    LANES,
    Lanes,
    everywhere,
    if_equal,
    if_less,
    larger,
    load,
    matches,
    multiply_add,
    root,
    store,
    weighted_sum,
)
from bandit.visits import Floats, Ints

UNSURE = -1
_LONGEST_CONTEXT = 64
_MARGIN = 1e-6  # far more than the rounding by which the two ways of scoring differ
_WORTH_IT = LANES // 2  # visits that a look must settle, or the pause before the next doubles
_LONGEST_PAUSE = 512

_BEST, _PLACE, _REST = range(3)
_FIRST, _END, _SETTLED, _PAUSE = range(4)
_unsigned = np.uintp
_Four = tuple[Lanes, ...]
_Leader = tuple[Lanes, Lanes, Lanes]


class Ahead(NamedTuple):
    terms: Floats
    """[term, reader]: x, and then its `pair_products`. Empty if there is no looking ahead."""
    by_score: Floats
    """[row, reader]: the best, its place, and a bound on all the rest."""
    by_mean: Floats
    counts: Ints
    """The visits from _FIRST to _END are in view."""
    shares: bool
    """Whether learning about one article moves the others."""

    @classmethod
    def blank(cls, context: int, possible: bool, shares: bool) -> Self:
        terms = context + packed_length(context) if possible and context <= _LONGEST_CONTEXT else 0
        rows, counts = aligned_zeros(6 + terms, LANES), np.array([0, 0, LANES, 1])
        return cls(rows[6:], rows[:3], rows[3:6], counts, shares)


@kernel
def _plus_term(sums: _Four, entries: tuple[Floats, ...], terms: Floats, at: np.uintp) -> _Four:
    term, (a, b, c, d) = load(terms, 0, at), entries
    return (
        multiply_add(a[at], term, sums[0]),
        multiply_add(b[at], term, sums[1]),
        multiply_add(c[at], term, sums[2]),
        multiply_add(d[at], term, sums[3]),
    )


@kernel
def _four_sums(table: Floats, slots: tuple[int, ...], terms: Floats) -> _Four:
    """Of the terms, weighted by each article's entries. Each has two running sums, for speed."""
    lanes, zero = table.shape[2] - 1, everywhere(0.0)
    shift = 3 if lanes else 0
    entries = (
        table[_unsigned(slots[0] >> shift), :, _unsigned(slots[0] & lanes)],
        table[_unsigned(slots[1] >> shift), :, _unsigned(slots[1] & lanes)],
        table[_unsigned(slots[2] >> shift), :, _unsigned(slots[2] & lanes)],
        table[_unsigned(slots[3] >> shift), :, _unsigned(slots[3] & lanes)],
    )
    odd = even = zero, zero, zero, zero
    if table.shape[1] % 2:
        odd = _plus_term(odd, entries, terms, _unsigned(0))
    for at in range(table.shape[1] % 2, table.shape[1], 2):
        even = _plus_term(even, entries, terms, _unsigned(at))
        odd = _plus_term(odd, entries, terms, _unsigned(at + 1))
    return odd[0] + even[0], odd[1] + even[1], odd[2] + even[2], odd[3] + even[3]


@kernel
def _four_from(slots: Ints, at: int) -> tuple[int, ...]:
    last = len(slots) - 1
    return slots[at], slots[min(at + 1, last)], slots[min(at + 2, last)], slots[min(at + 3, last)]


@kernel
def _headroom(least: float | None, m: Floats, slots: Ints, terms: Floats) -> Lanes:
    if least is None:
        return everywhere(1.0)
    best = everywhere(0.0)
    for at in range(0, len(slots), 4):
        a, b, c, d = _four_sums(m, _four_from(slots, at), terms)
        best = larger(best, larger(larger(a, b), larger(c, d)))
    return larger(multiply_add(-1.0, best, 1.0), everywhere(least))


@kernel
def _ranked(leader: _Leader, place: int, value: Lanes) -> _Leader:
    """With one more place's value taken in. A NaN leaves the rest unbounded."""
    best, at, rest = leader
    beaten = if_less(best, value, best, if_equal(value, value, value, np.inf))
    return larger(best, value), if_less(best, value, np.float64(place), at), larger(rest, beaten)


@kernel
def _keep(rows: Floats, leader: _Leader) -> None:
    store(rows, _BEST, 0, leader[_BEST])
    store(rows, _REST, 0, leader[_REST])
    # Places seldom change, so the processor starts on the next visit without waiting for them.
    if matches(leader[_PLACE], load(rows, _PLACE, 0))[0] < LANES:
        store(rows, _PLACE, 0, leader[_PLACE])


@kernel
def _look(
    ahead: Ahead, moments: Moments, alpha: float, least: float | None, slots: Ints, contexts: Floats
) -> None:
    (m, C), terms, d = moments, ahead.terms, contexts.shape[1]
    for reader in range(_unsigned(len(contexts))):
        for i in range(_unsigned(d)):
            terms[i, reader] = contexts[reader, i]
    at = d
    for i in range(d):
        for j in range(i + 1):
            store(terms, 0, at, (2.0 - (i == j)) * load(terms, 0, i) * load(terms, 0, j))
            at += 1
    alphas = alpha * _headroom(least, m, slots, terms)
    by_score = by_mean = everywhere(-np.inf), everywhere(0.0), everywhere(-np.inf)
    for at in range(0, len(slots), 4):
        four = _four_from(slots, at)
        means, squares = _four_sums(m, four, terms), _four_sums(C, four, terms[d:])
        for place in range(at, min(at + 4, len(slots))):
            by_score = _ranked(by_score, place, multiply_add(alphas, root(squares[0]), means[0]))
            by_mean = _ranked(by_mean, place, means[0])
            means, squares = means[1:] + means[:1], squares[1:] + squares[:1]
    _keep(ahead.by_score, by_score)
    _keep(ahead.by_mean, by_mean)


@kernel
def _sure(rows: Floats, reader: int) -> int:
    lane = _unsigned(reader)
    best = rows[_BEST, lane]
    is_clear = best - rows[_REST, lane] > _MARGIN * (1 + abs(best))
    return int(rows[_PLACE, lane]) if is_clear else UNSURE


@kernel
def leaders_at(
    ahead: Ahead,
    moments: Moments | None,
    alpha: float,
    least_headroom: float | None,
    slots: Ints,
    contexts: Floats,
    pool_of: Ints,
    visit: int,
) -> tuple[int, int]:
    """The places of the best score and of the best estimate, or UNSURE for both."""
    if moments is None:
        return UNSURE, UNSURE
    counts = ahead.counts
    if visit >= counts[_END]:
        paid = counts[_SETTLED] >= _WORTH_IT
        if not len(ahead.terms) or (not paid and visit < counts[_END] + counts[_PAUSE]):
            return UNSURE, UNSURE
        counts[_PAUSE] = 1 if paid else min(2 * counts[_PAUSE], _LONGEST_PAUSE)
        counts[_FIRST], counts[_END], counts[_SETTLED], end = visit, visit, 0, visit + 1
        while end < min(visit + LANES, len(pool_of)) and pool_of[end] == pool_of[visit]:
            end += 1
        if end - visit < _WORTH_IT or not len(moments[0]) or is_sparse(contexts[visit]):
            return UNSURE, UNSURE
        counts[_END] = end
        _look(ahead, moments, alpha, least_headroom, slots, contexts[visit:end])
    reader = visit - counts[_FIRST]
    lead, favourite = _sure(ahead.by_score, reader), _sure(ahead.by_mean, reader)
    if lead == UNSURE or favourite == UNSURE:
        return UNSURE, UNSURE
    counts[_SETTLED] += 1
    return lead, favourite


@kernel
def forget(ahead: Ahead, visit: int) -> None:
    """Drops what was found for this visit and later ones."""
    ahead.counts[_END] = min(ahead.counts[_END], visit)


@kernel
def _rank_again(rows: Floats, place: int, value: Lanes) -> None:
    at = load(rows, _PLACE, 0)
    best = if_equal(at, np.float64(place), -np.inf, load(rows, _BEST, 0))
    _keep(rows, _ranked((best, at, load(rows, _REST, 0)), place, value))


@kernel
def revise(
    ahead: Ahead, moments: Moments | None, alpha: float, slot: int, place: int, visit: int
) -> None:
    """Allows for what was learned about this article at this visit."""
    if moments is None:
        return
    if ahead.shares:
        forget(ahead, visit + 1)
    elif visit + 1 < ahead.counts[_END]:
        m, C = moments[0][slot, :, 0], moments[1][slot, :, 0]
        mean, square = weighted_sum(ahead.terms, 0, 0, m), weighted_sum(ahead.terms, 0, len(m), C)
        _rank_again(ahead.by_score, place, multiply_add(alpha, root(square), mean))
        _rank_again(ahead.by_mean, place, mean)
