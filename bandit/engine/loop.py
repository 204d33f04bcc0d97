"""The one compiled loop, and its two steps for callers that take a visit at a time."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bandit.policies.algebra import dot
from bandit.policies.compiled import SOURCE_HASH, entry_point, kernel, learn_in_pool
from bandit.policies.contract import Model
from bandit.policies.rules import BROKEN, Rule, best_of, bonus, choose
from bandit.visits import Flags, Floats, Ints


class Traffic(NamedTuple):
    """A block of visits with one policy's slots in place of its articles."""

    contexts: Floats
    pools: Ints
    pool_sizes: Ints
    pool_means: Floats
    pool_of: Ints
    outcomes: Floats
    worth: Floats
    teaches: Flags


class Choices(NamedTuple):
    """What a policy did at each visit of a block."""

    chosen: Ints
    """The place in the pool."""
    probability: Floats
    """The chance that the choice had."""
    expected: Floats
    """The visit's worth, averaged over what the policy might have chosen."""
    deployed: Floats
    """The worth of the best estimate, with exploration off and ties averaged."""


class Lessons(NamedTuple):
    """Outcomes to learn from, a row each. See `learn_in_pool` for the last two."""

    slots: Ints
    contexts: Floats
    rewards: Floats
    pool_means: Floats
    odds: Floats

    def part(self, rows: Any) -> "Lessons":
        return Lessons(*(column[rows] for column in self))


class Steps(NamedTuple):
    walk: Callable[..., tuple[int, int]]
    decide: Callable[..., tuple[int, float]]
    teach: Callable[..., None]


@kernel
def _score_and_choose(
    model: Model,
    rule: Rule,
    rng: np.random.Generator,
    learned: int,
    x: Floats,
    slots: Ints,
    sheet: Floats,
) -> tuple[int, float]:
    """What `choose` answers. The rows of `sheet` get the means, the widths and its `shares`."""
    mean, width, shares = sheet[0][: len(slots)], sheet[1][: len(slots)], sheet[2][: len(slots)]
    model.score(x, slots, mean, width)
    return choose(rule, model, learned, x, slots, mean, width, rng, shares)


@kernel
def _worth_of_best(mean: Floats, worth: Floats) -> float:
    best, ties, leader = best_of(mean)
    if ties == 1:
        return worth[leader]
    total = 0.0
    for place in range(len(mean)):
        total += worth[place] * (mean[place] == best)
    return total / ties


@kernel
def _walk(
    model: Model,
    rule: Rule,
    rng: np.random.Generator,
    traffic: Traffic,
    first: int,
    end: int,
    learned: int,
    most_learned: int,
    sheet: Floats,
    choices: Choices,
) -> tuple[int, int]:
    """Serves visits `first` to `end`. Returns where it stopped, and the new `learned`."""
    for visit in range(first, end):
        x, pool = traffic.contexts[visit], traffic.pool_of[visit]
        size = traffic.pool_sizes[pool]
        slots, worth = traffic.pools[pool][:size], traffic.worth[visit][:size]
        chosen, chance = _score_and_choose(model, rule, rng, learned, x, slots, sheet)
        if chosen == BROKEN:
            return BROKEN, learned
        choices.chosen[visit] = chosen
        choices.probability[visit] = chance
        choices.expected[visit] = worth[chosen] if chance == 1 else dot(worth, sheet[2])
        choices.deployed[visit] = _worth_of_best(sheet[0][:size], worth)
        # Learning only from known outcomes is all that replay adds to simulation.
        reward = traffic.outcomes[visit, chosen]
        if traffic.teaches[visit] and not np.isnan(reward):
            odds = size * chance
            learn_in_pool(model, slots[chosen], x, reward, traffic.pool_means[pool], odds)
            learned += 1
            if learned == most_learned:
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
    sheet: Floats,
) -> tuple[int, float]:
    """One choice. The fourth row of `sheet` gets the bonuses."""
    choice = _score_and_choose(model, rule, rng, learned, x, slots, sheet)
    for place in range(len(slots)):
        sheet[3, place] = bonus(rule, model, slots[place], sheet[1, place])
    return choice


@kernel
def _teach(model: Model, lessons: Lessons) -> None:
    for row in range(len(lessons.slots)):
        slot, x, reward = lessons.slots[row], lessons.contexts[row], lessons.rewards[row]
        learn_in_pool(model, slot, x, reward, lessons.pool_means[row], lessons.odds[row])


def _entry_points(source_hash: int) -> Steps:
    """Each function names `source_hash`, which makes it a part of the key in Numba's cache.

    They spell their arguments out, since `*arguments` costs Numba 0.1 ms a call.
    """

    def walk(
        model: Model,
        rule: Rule,
        rng: np.random.Generator,
        traffic: Traffic,
        first: int,
        end: int,
        learned: int,
        most_learned: int,
        sheet: Floats,
        choices: Choices,
    ) -> tuple[int, int]:
        _ = source_hash
        return _walk(model, rule, rng, traffic, first, end, learned, most_learned, sheet, choices)

    def decide(
        model: Model,
        rule: Rule,
        rng: np.random.Generator,
        learned: int,
        x: Floats,
        slots: Ints,
        sheet: Floats,
    ) -> tuple[int, float]:
        _ = source_hash
        return _decide(model, rule, rng, learned, x, slots, sheet)

    def teach(model: Model, lessons: Lessons) -> None:
        _ = source_hash
        _teach(model, lessons)

    return Steps(entry_point(walk), entry_point(decide), entry_point(teach))


COMPILED = _entry_points(SOURCE_HASH)
UNCOMPILED = Steps(_walk, _decide, _teach)
"""The same code as plain Python, for plugins."""
