"""The one compiled loop, and its steps for callers who learn later than they choose."""

from typing import Any, NamedTuple

import numpy as np

from bandit.engine.boxes import Box, opened, step
from bandit.policies.compiled import (
    always_compiled,
    describe,
    kernel,
    learn_in_pool,
    moments,
    radius,
)
from bandit.policies.contract import Model
from bandit.policies.look_ahead import UNSURE, Ahead, forget, leaders_at, revise
from bandit.policies.numerics.lanes import LANES, everywhere, if_equal, multiply_add, total, window
from bandit.policies.rules import (
    BROKEN,
    OPTIMISM,
    Rule,
    add_bonuses,
    best_below,
    best_of,
    choose_lead,
    fill_page,
)
from bandit.visits import Floats, Ints

EMPTY = -1
"""Stands for the place at a position that the pool is too small to fill."""
MEAN, WIDTH, SCORE, BONUS, NOTHING, SHARES = range(6)
"""The rows of scratch. NOTHING stays 0. From SHARES on there is one for each position."""


def _scratch(positions: int, places: int) -> Floats:
    return np.zeros((SHARES + positions, -(-places // LANES) * LANES))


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

    @classmethod
    def blank(cls, rows: int, context: int, features: int, pool_mean: int) -> "Updates":
        tails = (context,), (features,), (), (), (pool_mean,), ()
        return cls(np.empty(rows, np.int64), *(np.empty((rows, *tail)) for tail in tails))

    def part(self, rows: Any) -> "Updates":
        return Updates(*(column[rows] for column in self))


class Requests(NamedTuple):
    """Readers who are offered one pool, and room for their pages."""

    contexts: Floats
    slots: Ints
    scratch: Floats
    pages: Ints
    probability: Floats

    @classmethod
    def blank(cls, contexts: Floats, slots: Ints, positions: int) -> "Requests":
        shape, scratch = (len(contexts), positions), _scratch(positions, len(slots))
        return cls(contexts, slots, scratch, np.empty(shape, np.int64), np.empty(shape))


Chooser = Box[tuple[Model, Rule, np.random.Generator]]
Block = Box[tuple[Traffic, Floats, Ahead, Choices]]
"""With the scratch between them."""


def block_for(shares: bool, rule: Rule, traffic: Traffic, choices: Choices) -> Block:
    """`shares` is whether the policy's learning about one article moves the others."""
    _, positions, places = traffic.outcomes.shape
    is_plain = rule.kind == OPTIMISM and not rule.floor and not len(traffic.pair_features)
    ahead = Ahead.blank(traffic.contexts.shape[1], is_plain and positions == 1, shares)
    return Box((traffic, _scratch(positions, places), ahead, choices))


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
    # Whole rows are quicker to write than rows that end part way through the lanes.
    model.score(x, slots, scratch[MEAN], scratch[WIDTH])
    mean, width = scratch[MEAN][:size], scratch[WIDTH][:size]
    scores, shares = scratch[SCORE], scratch[SHARES]
    return choose_lead(rule, model, learned, x, slots, mean, width, rng, scores, shares)


@always_compiled
def _average(values: Floats, shares: Floats) -> float:
    sums = everywhere(0.0)
    for start in range(0, len(shares), LANES):
        sums = multiply_add(window(values, start, 0.0), window(shares, start, 0.0), sums)
    return total(sums)


@always_compiled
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
            sums, own = everywhere(0.0), values[position]
            for start in range(0, len(mean), LANES):
                sums = sums + if_equal(
                    window(mean, start, np.nan), level, window(own, start, 0.0), 0.0
                )
            out[position] = total(sums) / ties


@step
def run_visits(
    chooser: Chooser, block: Block, first: int, end: int, learned: int, most_learned: int
) -> tuple[int, int]:
    """Serves visits `first` to `end`. Returns where it stopped, and the new `learned`."""
    (model, rule, rng), (traffic, scratch, ahead, choices) = opened(chooser), opened(block)
    forget(ahead, first)
    for visit in range(first, end):
        x, pool = traffic.contexts[visit], traffic.pool_of[visit]
        size = traffic.pool_sizes[pool]
        slots, values = traffic.pools[pool][:size], traffic.values[visit]
        filled = min(len(traffic.examination), size)
        page, probability = choices.chosen[visit][:filled], choices.probability[visit]
        if len(traffic.pair_features):
            describe(model, slots, traffic.pair_features[visit])
        alpha = rule.strength * radius(model, slots[0])
        lead, favourite = leaders_at(
            ahead, moments(model), alpha, slots, traffic.contexts, traffic.pool_of, visit
        )
        if lead != UNSURE:
            page[0], probability[0], choices.deployed[visit, 0] = lead, 1.0, values[0, favourite]
        else:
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
                own[place]
                if probability[position] == 1
                else _average(own, scratch[SHARES + position][:size])
            )
            reward = choices.reward[visit, position] = traffic.outcomes[visit, position, place]
            # Learning only from known outcomes is all that replay adds to simulation.
            if not np.isnan(reward):
                q, odds = traffic.examination[position], size * probability[position]
                for _ in range(traffic.learns[visit, position]):
                    pool_mean = traffic.pool_means[visit]
                    learn_in_pool(model, slots[place], x, reward, q, pool_mean, odds)
                    learned += 1
                    revise(ahead, moments(model), alpha, slots[place], place, visit)
        if learned >= most_learned:
            return visit + 1, learned
    return end, learned


@step
def decide(
    chooser: Chooser,
    requests: Box[Requests],
    learned: int,
    size: int,
    k: int,
    explains: bool,
    limit: float,
) -> int:
    """Writes each reader's page of `k`, from the first `size` slots. Returns BROKEN, or else, if it
    `explains`, whether the last page explores, whose bonuses it then leaves in the scratch.
    A context with an entry beyond `limit` is BROKEN too, before anything is drawn for it."""
    model, rule, rng = opened(chooser)
    contexts, slots, scratch, pages, probabilities = opened(requests)
    explores = False
    for visit in range(len(contexts)):
        if not _is_within(contexts[visit], limit):
            return BROKEN
        page, probability = pages[visit][:k], probabilities[visit]
        page[0], probability[0], depth = _score_and_lead(
            model, rule, rng, learned, contexts[visit], slots[:size], scratch
        )
        if page[0] == BROKEN:
            return BROKEN
        if k > 1 or explains:
            scores = scratch[SCORE][:size]
            explores = fill_page(scores, depth, rng, page, probability, scratch[SHARES:])
    if explains:
        add_bonuses(rule, model, slots[:size], scratch[NOTHING], scratch[WIDTH], scratch[BONUS])
    return int(explores)


@step
def update(chooser: Chooser, updates: Box[Updates], first: int, end: int, limit: float) -> bool:
    """Learns these rows, unless it meets a context with an entry beyond `limit`. Where they have
    no features, articles keep those last described."""
    model = opened(chooser)[0]
    slots, contexts, features, rewards, q, pool_means, odds = opened(updates)
    for row in range(first, end):
        x, pool_mean = contexts[row], pool_means[row]
        if not _is_within(x, limit):
            return False
        if features.shape[1]:
            describe(model, slots[row : row + 1], features[row : row + 1])
        learn_in_pool(model, slots[row], x, rewards[row], q[row], pool_mean, odds[row])
    return True


@step
def collect(
    block: Block, delayed: Box[tuple[Ints, Ints, Floats, Updates]], first: int, end: int
) -> int:
    """Writes the known outcomes of these visits as updates, and returns how many they are, or -1
    if there is no room."""
    (traffic, _, _, choices), (learns, pools, features, out) = opened(block), opened(delayed)
    row = 0
    for visit in range(first, end):
        for position in range(len(traffic.examination)):
            pool, place = traffic.pool_of[visit], choices.chosen[visit, position]
            reward, probability = choices.reward[visit, position], choices.probability[visit]
            for _ in range(0 if np.isnan(reward) else learns[visit, position]):
                if row == len(out.slots):
                    return -1
                out.slots[row], out.rewards[row] = traffic.pools[pool, place], reward
                out.examination[row] = traffic.examination[position]
                out.odds[row] = traffic.pool_sizes[pool] * probability[position]
                _copy(out.contexts[row], traffic.contexts[visit])
                _copy(out.pool_means[row], traffic.pool_means[visit])
                if len(traffic.pair_features):
                    _copy(out.features[row], traffic.pair_features[visit, place])
                else:
                    _copy(out.features[row], features[pools[pool, place]])
                row += 1
    return row


@kernel
def _is_within(x: Floats, limit: float) -> bool:
    within = True
    for i in range(len(x)):
        within &= abs(x[i]) <= limit
    return within


@kernel
def _copy(target: Floats, source: Floats) -> None:
    for i in range(len(target)):
        target[i] = source[i]
