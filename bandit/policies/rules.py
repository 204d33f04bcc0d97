"""Rules: how a model's estimates and widths become a page."""

from typing import NamedTuple

import numpy as np

from bandit.policies.compiled import (
    always_compiled,
    draw,
    kernel,
    least_floor,
    least_headroom,
    radius,
    share_out,
)
from bandit.policies.contract import Model
from bandit.policies.numerics.lanes import (
    LANES,
    everywhere,
    highest,
    if_equal,
    larger,
    matches,
    multiply_add,
    set_window,
    total,
    window,
)
from bandit.visits import Floats, Ints

GREEDY, OPTIMISM, SAMPLING, INVERSE_GAP, OWN = range(5)
BROKEN = -1
"""Stands for the result when a score was not a number."""


class Rule(NamedTuple):
    kind: int
    strength: float
    floor: float = 0.0
    """The share of pages that are wholly random, whatever the rule would have chosen."""


def greedy(epsilon: float = 0.0) -> Rule:
    """The best estimate or, with probability `epsilon`, any offered article."""
    return Rule(GREEDY, epsilon)


def optimism(alpha: float = 1.0) -> Rule:
    """The best estimate plus `alpha` widths."""
    return Rule(OPTIMISM, alpha)


def sampling(sigma: float = 1.0) -> Rule:
    """The best draw from each article's posterior, whose spread is `sigma` widths."""
    return Rule(SAMPLING, sigma)


def inverse_gap(gamma: float) -> Rule:
    """Of K articles, one that trails the best by g has probability 1 / (K + gamma sqrt(t) g)
    after t outcomes, and the best takes the rest (SquareCB: Foster and Rakhlin 2020)."""
    return Rule(INVERSE_GAP, gamma)


def own() -> Rule:
    """The model's `share_out` decides."""
    return Rule(OWN, 0.0)


@always_compiled
def _add_widths(mean: Floats, alpha: float, width: Floats, out: Floats) -> None:
    for start in range(0, len(mean), LANES):
        w = window(width, start, 0.0)
        # An article of which nothing is known comes first, even where alpha is still zero.
        score = if_equal(w, np.inf, w, multiply_add(alpha, w, window(mean, start, 0.0)))
        set_window(out, start, score)


@kernel
def _headroom(least: float | None, mean: Floats) -> float:
    if least is None:
        return 1.0
    return min(max(1 - best_of(mean)[0], least), 1.0)


@kernel
def add_bonuses(
    rule: Rule, model: Model, slots: Ints, mean: Floats, width: Floats, to: Floats, out: Floats
) -> None:
    optimistic = len(slots) * (rule.kind == OPTIMISM)
    alpha = rule.strength * _headroom(least_headroom(model), mean[: len(slots)])
    _add_widths(to, alpha * radius(model, slots[0]), width[:optimistic], out)
    for place in range(optimistic if hasattr(model, "radii") else 0):
        out[place] = to[place] + alpha * radius(model, slots[place]) * width[place]


@always_compiled
def best_of(scores: Floats) -> tuple[float, int, int]:
    """The highest score, how many have it, and the first such place. A NaN leaves none.

    Nothing here branches on a score, since a wrong guess costs the processor more than the sums.
    """
    tops = everywhere(-np.inf)
    for start in range(0, len(scores), LANES):
        tops = larger(tops, window(scores, start, -np.inf))
    best, ties, place, broken = highest(tops), 0, len(scores), False
    for start in range(0, len(scores), LANES):
        part = window(scores, start, -np.inf)
        count, lane = matches(part, best)
        ties, place = ties + count, min(place, start + lane if count else place)
        broken |= matches(part, part)[0] < LANES
    return best, 0 if broken else min(ties, len(scores)), place


@kernel
def best_below(scores: Floats, ceiling: float) -> tuple[float, int, int]:
    """`best_of` the scores under `ceiling`."""
    best = -np.inf
    for place in range(len(scores)):
        best = max(best, scores[place] if scores[place] < ceiling else -np.inf)
    ties = places = 0
    for place in range(len(scores)):
        ties += scores[place] == best
        places += place * (scores[place] == best)
    return best, ties, places


@always_compiled
def _favour(scores: Floats, best: float, ties: int, epsilon: float, shares: Floats) -> None:
    """Shares `epsilon` among all, and the rest among the best."""
    anyone = epsilon / len(scores)
    leader = anyone + (1 - epsilon) / max(ties, 1)
    for start in range(0, len(scores), LANES):
        set_window(shares, start, if_equal(window(scores, start, 0.0), best, leader, anyone))


@kernel
def favour_best(scores: Floats, epsilon: float, shares: Floats) -> None:
    best, ties, _ = best_of(scores)
    _favour(scores, best, ties, epsilon, shares)


@kernel
def _share_by_gap(mean: Floats, gamma: float, shares: Floats) -> None:
    best, ties, _ = best_of(mean)
    rest = 1.0
    for place in range(len(mean)):
        if mean[place] != best:
            shares[place] = 1 / (len(mean) + gamma * (best - mean[place]))
            rest -= shares[place]
    for place in range(len(mean)):
        if mean[place] == best:
            shares[place] = rest / ties


@always_compiled
def _pick(shares: Floats, uniform: float) -> tuple[int, float]:
    """The place in whose share `uniform` falls, and how deep in it."""
    chosen = start = 0
    while start + LANES < len(shares):
        passed = total(window(shares, start, 0.0))
        if passed > uniform - 1e-9:  # so that rounding cannot pass over the last share
            break
        uniform, start = uniform - passed, start + LANES
    for place in range(start, len(shares)):
        if shares[place] > 0:
            chosen = place
            uniform -= shares[place]
            if uniform < 0:
                break
    return chosen, -uniform


@kernel
def choose_lead(
    rule: Rule,
    model: Model,
    outcomes: int,
    x: Floats,
    slots: Ints,
    mean: Floats,
    width: Floats,
    rng: np.random.Generator,
    scores: Floats,
    shares: Floats,
) -> tuple[int, float, float]:
    """The place for the first position, or BROKEN; its probability; and `_pick`'s depth.

    Under a probability of 1, `shares` has every place's. Under sampling these are the
    probabilities given this visit's draws. It and `scores` may be longer than the pool.
    """
    size, floor = len(slots), max(rule.floor, least_floor(model))
    if rule.kind == SAMPLING:
        for place in range(size):
            spread = rule.strength * width[place]
            scores[place] = draw(model, slots[place], mean[place], spread, rng)
    else:
        add_bonuses(rule, model, slots, mean, width, mean, scores)
    best, ties, leader = best_of(scores[:size])
    if not ties:
        return BROKEN, 0.0, 0.0
    if rule.kind == OWN:
        share_out(model, x, slots, mean, width, shares[:size])
    elif rule.kind == INVERSE_GAP:
        _share_by_gap(mean, rule.strength * np.sqrt(outcomes), shares)
    elif rule.kind == GREEDY or ties > 1 or floor:
        _favour(scores[:size], best, ties, rule.strength if rule.kind == GREEDY else 0.0, shares)
    else:
        return leader, 1.0, 0.0
    if floor:
        for place in range(size):
            shares[place] += floor * (1 / size - shares[place])
    chosen, depth = _pick(shares[:size], rng.random())
    return chosen, shares[chosen], depth


@kernel
def _is_among(place: int, places: Ints) -> bool:
    found = False
    for at in range(len(places)):
        found |= places[at] == place
    return found


@kernel
def fill_page(
    scores: Floats,
    depth: float,
    rng: np.random.Generator,
    page: Ints,
    probability: Floats,
    shares: Floats,
) -> bool:
    """Follows the lead in `page[0]` with distinct places. Returns whether the page explores.

    The *favourites* are the likeliest leads. Each other lead a begins an exploring page, with its
    whole probability e_a. So does a favourite, with the least probability that any lead has. An
    exploring page goes on uniformly at random, and any other by score, with ties in random order.
    With E for the sum of e, a's probability at each later position is therefore exactly

        (E - e_a) / (K - 1) + (1 - E) [a's score ranks there] / the number with that score

    which for epsilon-greedy is a wholly random page with probability epsilon. Wherever a
    position's `probability` is under 1, its row of `shares` has every place's.
    """
    size, lead = len(scores), page[0]
    leads, most, least, ties, exploring = shares[0][:size], 1.0, 0.0, 1, 0.0
    if probability[0] == 1:
        for place in range(size):
            leads[place] = place == lead
        scores[lead] = np.inf
    else:
        most, ties, _ = best_of(leads)
        least = most * (ties < size)
        for place in range(size):
            least = min(least, leads[place])
        for place in range(size):
            exploring += least if leads[place] == most else leads[place]
            scores[place] = np.inf if leads[place] == most else scores[place]
    explores = leads[lead] < most or 0 < depth <= least or 1 < ties == size
    level, leader, ranked = np.inf, lead, ties
    for position in range(1, len(page)):
        if position == ranked:
            level, ties, leader = best_below(scores, level)
            ranked += ties
        page[position], probability[position] = leader, 1.0
        if exploring or ties > 1:
            row = shares[position]
            for place in range(size):
                stray = exploring - (least if leads[place] == most else leads[place])
                row[place] = stray / (size - 1) + (1 - exploring) * (scores[place] == level) / ties
            place = lead if explores or ties > 1 else leader
            while _is_among(place, page[:position]) or not (explores or scores[place] == level):
                place = int(rng.random() * size)
            page[position], probability[position] = place, row[place]
    return explores
