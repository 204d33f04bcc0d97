"""The one compiled loop, and its two steps for callers that take a visit at a time."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bandit.policies.compiled import describe, entry_point, kernel, learn_in_pool
from bandit.policies.contract import Model
from bandit.policies.numerics.algebra import dot
from bandit.policies.rules import BROKEN, Rule, best_below, best_of, bonus, choose_lead, fill_page
from bandit.visits import Floats, Ints

EMPTY = -1
"""Stands for the place at a position that the pool is too small to fill."""
MEAN, WIDTH, SCORE, BONUS, SHARES = range(5)
"""The rows of scratch. From SHARES on there is one for each position."""


class Traffic(NamedTuple):
    """A block of visits with one policy's slots in place of its articles."""

    contexts: Floats
    pools: Ints
    pool_sizes: Ints
    pool_of: Ints
    pool_means: Floats
    pair_features: Floats
    """Empty where features are fixed, or the model reads none."""
    examination: Floats
    outcomes: Floats
    values: Floats
    learns: Ints
    """[visit, position]: how many times its outcome is learned."""


class Choices(NamedTuple):
    """What a policy did in a block. Each is [visit, position], and the last four are 0, 0, 0 and
    NaN at an empty position."""

    chosen: Ints
    """The place in the pool, or EMPTY."""
    probability: Floats
    """The probability that this article had of being at this position."""
    expected: Floats
    """The position's values, averaged over what the policy might have put there."""
    deployed: Floats
    """The same with exploration off: articles in the order of their estimates, ties averaged."""
    reward: Floats
    """The chosen article's outcome, or NaN where that is unknown."""

    @classmethod
    def blank(cls, visits: int, positions: int) -> "Choices":
        shape = visits, positions
        probability, expected, deployed = np.zeros((3, *shape))
        return cls(np.full(shape, EMPTY), probability, expected, deployed, np.full(shape, np.nan))


class Updates(NamedTuple):
    """Outcomes to learn from, a row each. See `learn_in_pool` for `pool_means` and `odds`."""

    slots: Ints
    contexts: Floats
    features: Floats
    rewards: Floats
    examination: Floats
    pool_means: Floats
    odds: Floats

    def part(self, rows: Any) -> "Updates":
        return Updates(*(column[rows] for column in self))


class Kernels(NamedTuple):
    run_visits: Callable[..., tuple[int, int]]
    decide: Callable[..., int]
    update: Callable[..., None]


@kernel
def _score_and_lead(
    model: Model,
    rule: Rule,
    rng: np.random.Generator,
    learned: int,
    x: Floats,
    slots: Ints,
    scratch: Floats,
) -> tuple[int, float, float]:
    """What `choose_lead` answers."""
    size = len(slots)
    mean, width = scratch[MEAN][:size], scratch[WIDTH][:size]
    scores, shares = scratch[SCORE][:size], scratch[SHARES][:size]
    model.score(x, slots, mean, width)
    return choose_lead(rule, model, learned, x, slots, mean, width, rng, scores, shares)


@kernel
def _deploy(mean: Floats, values: Floats, out: Floats) -> None:
    """Writes each position's value for the page of the best estimates."""
    level, ties, leader = best_of(mean)
    ranked = ties
    for position in range(len(out)):
        if position == ranked:
            level, ties, leader = best_below(mean, level)
            ranked += ties
        if ties == 1:
            out[position] = values[position, leader]
        else:
            total = 0.0
            for place in range(len(mean)):
                total += values[position, place] * (mean[place] == level)
            out[position] = total / ties


@kernel
def _run_visits(
    model: Model,
    rule: Rule,
    rng: np.random.Generator,
    traffic: Traffic,
    first: int,
    end: int,
    learned: int,
    most_learned: int,
    scratch: Floats,
    choices: Choices,
) -> tuple[int, int]:
    """Serves visits `first` to `end`. Returns where it stopped, and the new `learned`."""
    for visit in range(first, end):
        x, pool = traffic.contexts[visit], traffic.pool_of[visit]
        size = traffic.pool_sizes[pool]
        slots, values = traffic.pools[pool][:size], traffic.values[visit]
        filled = min(len(traffic.examination), size)
        page, probability = choices.chosen[visit][:filled], choices.probability[visit]
        if len(traffic.pair_features):
            describe(model, slots, traffic.pair_features[visit])
        page[0], probability[0], depth = _score_and_lead(
            model, rule, rng, learned, x, slots, scratch
        )
        if page[0] == BROKEN:
            return BROKEN, learned
        if filled > 1:
            fill_page(scratch[SCORE][:size], depth, rng, page, probability, scratch[SHARES:])
        _deploy(scratch[MEAN][:size], values, choices.deployed[visit][:filled])
        for position in range(filled):
            place, own = page[position], values[position][:size]
            choices.expected[visit, position] = (
                own[place] if probability[position] == 1 else dot(own, scratch[SHARES + position])
            )
            reward = choices.reward[visit, position] = traffic.outcomes[visit, position, place]
            # Learning only from known outcomes is all that replay adds to simulation.
            if not np.isnan(reward):
                q, odds = traffic.examination[position], size * probability[position]
                for _ in range(traffic.learns[visit, position]):
                    pool_mean = traffic.pool_means[visit]
                    learn_in_pool(model, slots[place], x, reward, q, pool_mean, odds)
                    learned += 1
        if learned >= most_learned:
            return visit + 1, learned
    return end, learned


@kernel
def _decide(
    model: Model,
    rule: Rule,
    rng: np.random.Generator,
    learned: int,
    x: Floats,
    slots: Ints,
    scratch: Floats,
    page: Ints,
    probability: Floats,
) -> int:
    """Writes one page, and the bonuses. Returns BROKEN, or else whether the page explores."""
    page[0], probability[0], depth = _score_and_lead(model, rule, rng, learned, x, slots, scratch)
    if page[0] == BROKEN:
        return BROKEN
    for place in range(len(slots)):
        scratch[BONUS, place] = bonus(rule, model, slots[place], scratch[WIDTH, place])
    return int(fill_page(scratch[SCORE], depth, rng, page, probability, scratch[SHARES:]))


@kernel
def _update(model: Model, updates: Updates) -> None:
    slots, contexts, features, rewards, q, pool_means, odds = updates
    for row in range(len(slots)):
        x, pool_mean = contexts[row], pool_means[row]
        describe(model, slots[row : row + 1], features[row : row + 1])
        learn_in_pool(model, slots[row], x, rewards[row], q[row], pool_mean, odds[row])


# The entry points spell their arguments out, since `*arguments` costs Numba 0.1 ms a call.


@entry_point
def run_visits(
    model: Model,
    rule: Rule,
    rng: np.random.Generator,
    traffic: Traffic,
    first: int,
    end: int,
    learned: int,
    most_learned: int,
    scratch: Floats,
    choices: Choices,
) -> tuple[int, int]:
    return _run_visits(
        model, rule, rng, traffic, first, end, learned, most_learned, scratch, choices
    )


@entry_point
def decide(
    model: Model,
    rule: Rule,
    rng: np.random.Generator,
    learned: int,
    x: Floats,
    slots: Ints,
    scratch: Floats,
    page: Ints,
    probability: Floats,
) -> int:
    return _decide(model, rule, rng, learned, x, slots, scratch, page, probability)


@entry_point
def update(model: Model, updates: Updates) -> None:
    _update(model, updates)


COMPILED = Kernels(run_visits, decide, update)
UNCOMPILED = Kernels(_run_visits, _decide, _update)
"""The same code as plain Python, for plugins."""
