"""The one compiled loop, and its two steps for callers that take a visit at a time."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bandit.policies.algebra import dot
from bandit.policies.compiled import SOURCE_HASH, entry_point, kernel
from bandit.policies.contract import Model
from bandit.policies.rules import Rule, best_of, bonus, pick, spread_choice
from bandit.visits import Flags, Floats, Ints

BROKEN = -1
"""Stands for the choice when a score was not a number."""


class Traffic(NamedTuple):
    """A block of visits with one policy's slots in place of its articles."""

    contexts: Floats
    pools: Ints
    pool_sizes: Ints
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


@kernel
def _decide(
    model: Model, rule: Rule, rng: np.random.Generator, x: Floats, slots: Ints, sheet: Floats
) -> int:
    """Chooses a place, and leaves the means, widths and chances in the rows of `sheet`."""
    mean, width, shares = sheet[0][: len(slots)], sheet[1][: len(slots)], sheet[2][: len(slots)]
    model.score(x, slots, mean, width)
    sound = spread_choice(rule, model, slots, mean, width, rng, shares)
    return pick(shares, rng) if sound else BROKEN


@kernel
def _worth_of_best(mean: Floats, worth: Floats) -> float:
    best, ties = best_of(mean)
    total = 0.0
    for place in range(len(mean)):
        total += worth[place] * (mean[place] == best)
    return total / ties


def _entry_points(source_hash: int) -> tuple[Callable[..., Any], ...]:
    """Each function names `source_hash`, which makes it a part of the key in Numba's cache."""

    @entry_point
    def walk(
        model: Model,
        rule: Rule,
        rng: np.random.Generator,
        traffic: Traffic,
        first: int,
        most_lessons: int,
        sheet: Floats,
        choices: Choices,
    ) -> tuple[int, int]:
        """Serves visits from `first` on. Returns where it stopped and how many it learned from."""
        _ = source_hash
        lessons = 0
        for visit in range(first, len(traffic.contexts)):
            x, pool = traffic.contexts[visit], traffic.pool_of[visit]
            size = traffic.pool_sizes[pool]
            slots, worth = traffic.pools[pool][:size], traffic.worth[visit][:size]
            chosen = _decide(model, rule, rng, x, slots, sheet)
            if chosen == BROKEN:
                return BROKEN, lessons
            choices.chosen[visit] = chosen
            choices.probability[visit] = sheet[2, chosen]
            choices.expected[visit] = dot(worth, sheet[2])
            choices.deployed[visit] = _worth_of_best(sheet[0][:size], worth)
            # Learning only from known outcomes is all that replay adds to simulation.
            reward = traffic.outcomes[visit, chosen]
            if traffic.teaches[visit] and not np.isnan(reward):
                model.learn(slots[chosen], x, reward)
                lessons += 1
                if lessons == most_lessons:
                    return visit + 1, lessons
        return len(traffic.contexts), lessons

    @entry_point
    def decide(
        model: Model, rule: Rule, rng: np.random.Generator, x: Floats, slots: Ints, sheet: Floats
    ) -> int:
        """One choice. The fourth row of `sheet` gets the bonuses."""
        _ = source_hash
        chosen = _decide(model, rule, rng, x, slots, sheet)
        for place in range(len(slots)):
            sheet[3, place] = bonus(rule, model, slots[place], sheet[1, place])
        return chosen

    @entry_point
    def teach(model: Model, slot: int, x: Floats, reward: float) -> None:
        _ = source_hash
        model.learn(slot, x, reward)

    return walk, decide, teach


walk, decide, teach = _entry_points(SOURCE_HASH)
