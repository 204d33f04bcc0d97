"""Rules: how a model's estimates and widths become a choice."""

from typing import NamedTuple

import numpy as np

from bandit.policies.compiled import draw, kernel, radius, share_out
from bandit.policies.contract import Model
from bandit.visits import Floats, Ints

GREEDY, OPTIMISM, SAMPLING, INVERSE_GAP, OWN = range(5)
BROKEN = -1
"""Stands for the choice when a score was not a number."""


class Rule(NamedTuple):
    kind: int
    strength: float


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


@kernel
def bonus(rule: Rule, model: Model, slot: int, width: float) -> float:
    if rule.kind != OPTIMISM:
        return 0.0
    # An article of which nothing is known comes first, even where the radius is still zero.
    return width if width == np.inf else rule.strength * radius(model, slot) * width


@kernel
def best_of(scores: Floats) -> tuple[float, int, int]:
    """The highest score, how many have it, and its place if that is one. A NaN leaves none.

    Nothing here branches on a score, since a wrong guess costs the processor more than the sums.
    """
    best = scores[0]
    for place in range(1, len(scores)):
        best = scores[place] if scores[place] > best else best
    ties = numbers = places = 0
    for place in range(len(scores)):
        ties += scores[place] == best
        places += place * (scores[place] == best)
        numbers += scores[place] <= best
    return best, ties if numbers == len(scores) else 0, places


@kernel
def favour_best(scores: Floats, epsilon: float, shares: Floats) -> None:
    """Shares `epsilon` among all, and the rest among the best."""
    best, ties, _ = best_of(scores)
    anyone = epsilon / len(scores)
    leader = anyone + (1 - epsilon) / max(ties, 1)
    for place in range(len(scores)):
        shares[place] = leader if scores[place] == best else anyone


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


@kernel
def _pick(shares: Floats, rng: np.random.Generator) -> int:
    """One place, drawn with the probabilities in `shares`."""
    uniform = rng.random()
    chosen = 0
    for place in range(len(shares)):
        if shares[place] > 0:
            chosen = place
            uniform -= shares[place]
            if uniform < 0:
                break
    return chosen


@kernel
def choose(
    rule: Rule,
    model: Model,
    outcomes: int,
    x: Floats,
    slots: Ints,
    mean: Floats,
    width: Floats,
    rng: np.random.Generator,
    shares: Floats,
) -> tuple[int, float]:
    """A place, or BROKEN, and the probability that it had. Under 1, `shares` has every place's.

    Under sampling these are the probabilities given this visit's draws.
    """
    scores = shares
    if rule.kind == SAMPLING:
        for place in range(len(slots)):
            spread = rule.strength * width[place]
            scores[place] = draw(model, slots[place], mean[place], spread, rng)
    else:
        for place in range(len(slots)):
            scores[place] = mean[place] + bonus(rule, model, slots[place], width[place])
    _, ties, leader = best_of(scores)
    if not ties:
        return BROKEN, 0.0
    if rule.kind == OWN:
        share_out(model, x, slots, mean, width, shares)
    elif rule.kind == INVERSE_GAP:
        _share_by_gap(mean, rule.strength * np.sqrt(outcomes), shares)
    elif rule.kind == GREEDY:
        favour_best(scores, rule.strength, shares)
    elif ties > 1:
        favour_best(scores, 0.0, shares)
    else:
        return leader, 1.0
    chosen = _pick(shares, rng)
    return chosen, shares[chosen]
