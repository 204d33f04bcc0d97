"""The one compiled loop, and its two steps for callers that take a visit at a time."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bandit.policies.compiled import entry_point, kernel, learn_in_pool
from bandit.policies.contract import Model
from bandit.policies.numerics.algebra import dot
from bandit.policies.rules import BROKEN, Rule, best_of, bonus, choose
from bandit.visits import Floats, Ints


class Traffic(NamedTuple):
    """A block of visits with one policy's slots in place of its articles."""

    contexts: Floats
    pools: Ints
    pool_sizes: Ints
    pool_means: Floats
    pool_of: Ints
    outcomes: Floats
    values: Floats
    learns: Ints
    """[visit]: how many times its outcome is learned."""


class Choices(NamedTuple):
    """What a policy did at each visit of a block."""

    chosen: Ints
    """The place in the pool."""
    probability: Floats
    """The probability that the choice had."""
    expected: Floats
    """The visit's values, averaged over what the policy might have chosen."""
    deployed: Floats
    """The value of the best estimate, with exploration off and ties averaged."""


class Updates(NamedTuple):
    """Outcomes to learn from, a row each. See `learn_in_pool` for the last two."""

    slots: Ints
    contexts: Floats
    rewards: Floats
    pool_means: Floats
    odds: Floats

    def part(self, rows: Any) -> "Updates":
        return Updates(*(column[rows] for column in self))


class Kernels(NamedTuple):
    run_visits: Callable[..., tuple[int, int]]
    decide: Callable[..., tuple[int, float]]
    update: Callable[..., None]


@kernel
def _score_and_choose(
    model: Model,
    rule: Rule,
    rng: np.random.Generator,
    learned: int,
    x: Floats,
    slots: Ints,
    scratch: Floats,
) -> tuple[int, float]:
    """What `choose` answers. The rows of `scratch` get the means, the widths and its `shares`."""
    mean, width, shares = (
        scratch[0][: len(slots)],
        scratch[1][: len(slots)],
        scratch[2][: len(slots)],
    )
    model.score(x, slots, mean, width)
    return choose(rule, model, learned, x, slots, mean, width, rng, shares)


@kernel
def _value_of_best(mean: Floats, values: Floats) -> float:
    best, ties, leader = best_of(mean)
    if ties == 1:
        return values[leader]
    total = 0.0
    for place in range(len(mean)):
        total += values[place] * (mean[place] == best)
    return total / ties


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
        slots, values = traffic.pools[pool][:size], traffic.values[visit][:size]
        chosen, probability = _score_and_choose(model, rule, rng, learned, x, slots, scratch)
        if chosen == BROKEN:
            return BROKEN, learned
        choices.chosen[visit] = chosen
        choices.probability[visit] = probability
        choices.expected[visit] = values[chosen] if probability == 1 else dot(values, scratch[2])
        choices.deployed[visit] = _value_of_best(scratch[0][:size], values)
        # Learning only from known outcomes is all that replay adds to simulation.
        reward = traffic.outcomes[visit, chosen]
        if traffic.learns[visit] and not np.isnan(reward):
            odds = size * probability
            for _ in range(traffic.learns[visit]):
                learn_in_pool(model, slots[chosen], x, reward, traffic.pool_means[pool], odds)
            learned += traffic.learns[visit]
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
) -> tuple[int, float]:
    """One choice. The fourth row of `scratch` gets the bonuses."""
    choice = _score_and_choose(model, rule, rng, learned, x, slots, scratch)
    for place in range(len(slots)):
        scratch[3, place] = bonus(rule, model, slots[place], scratch[1, place])
    return choice


@kernel
def _update(model: Model, updates: Updates) -> None:
    for row in range(len(updates.slots)):
        slot, x, reward = updates.slots[row], updates.contexts[row], updates.rewards[row]
        learn_in_pool(model, slot, x, reward, updates.pool_means[row], updates.odds[row])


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
) -> tuple[int, float]:
    return _decide(model, rule, rng, learned, x, slots, scratch)


@entry_point
def update(model: Model, updates: Updates) -> None:
    _update(model, updates)


COMPILED = Kernels(run_visits, decide, update)
UNCOMPILED = Kernels(_run_visits, _decide, _update)
"""The same code as plain Python, for plugins."""
