"""Rules: how a model's estimates and widths become a choice."""

from typing import NamedTuple

import numpy as np

from bandit.policies.compiled import draw, kernel, radius, share_out
from bandit.policies.contract import Model
from bandit.visits import Floats, Ints

GREEDY, OPTIMISM, SAMPLING, INVERSE_GAP, OWN = range(5)


class Rule(NamedTuple):
    kind: int
    strength: float


def greedy(epsilon: float = 0.0) -> Rule:
    """The best estimate or, with chance `epsilon`, any offered article."""
    return Rule(GREEDY, epsilon)


def optimism(alpha: float = 1.0) -> Rule:
    """The best estimate plus `alpha` widths."""
    return Rule(OPTIMISM, alpha)


def sampling(sigma: float = 1.0) -> Rule:
    """The best draw from each article's posterior, whose spread is `sigma` widths."""
    return Rule(SAMPLING, sigma)


def inverse_gap(gamma: float) -> Rule:
    """Of K articles, one that trails the best estimate by g has chance 1 / (K + gamma sqrt(t) g)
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
def best_of(scores: Floats) -> tuple[float, int]:
    """The highest score and how many have it. A NaN among them leaves none."""
    best = -np.inf
    for place in range(len(scores)):
        best = max(best, scores[place])
    ties = broken = 0
    for place in range(len(scores)):
        ties += scores[place] == best
        broken += np.isnan(scores[place])
    return best, 0 if broken else ties


@kernel
def favour_best(scores: Floats, epsilon: float, shares: Floats) -> bool:
    """Shares `epsilon` among all and the rest among the best. False if a score is not a number."""
    best, ties = best_of(scores)
    anyone = epsilon / len(scores)
    leader = anyone + (1 - epsilon) / max(ties, 1)
    for place in range(len(scores)):
        shares[place] = leader if scores[place] == best else anyone
    return ties > 0


@kernel
def _share_by_gap(mean: Floats, gamma: float, shares: Floats) -> bool:
    best, ties = best_of(mean)
    rest = 1.0
    for place in range(len(mean)):
        if mean[place] != best:
            shares[place] = 1 / (len(mean) + gamma * (best - mean[place]))
            rest -= shares[place]
    for place in range(len(mean)):
        if mean[place] == best:
            shares[place] = rest / max(ties, 1)
    return ties > 0


@kernel
def spread_choice(
    rule: Rule,
    model: Model,
    outcomes: int,
    x: Floats,
    slots: Ints,
    mean: Floats,
    width: Floats,
    rng: np.random.Generator,
    shares: Floats,
) -> bool:
    """Writes each article's chance of being chosen, and says whether the scores were numbers.

    Under sampling these are the chances given this visit's draws.
    """
    if rule.kind == OWN:
        share_out(model, x, slots, mean, width, shares)
        return best_of(mean)[1] > 0
    if rule.kind == INVERSE_GAP:
        return _share_by_gap(mean, rule.strength * np.sqrt(outcomes), shares)
    scores = shares
    if rule.kind == SAMPLING:
        for place in range(len(slots)):
            scores[place] = draw(
                model, slots[place], mean[place], rule.strength * width[place], rng
            )
    else:
        for place in range(len(slots)):
            scores[place] = mean[place] + bonus(rule, model, slots[place], width[place])
    return favour_best(scores, rule.strength if rule.kind == GREEDY else 0.0, shares)


@kernel
def pick(shares: Floats, rng: np.random.Generator) -> int:
    """One place, drawn with the chances in `shares`."""
    luck = rng.random()
    chosen = 0
    for place in range(len(shares)):
        if shares[place] > 0:
            chosen = place
            luck -= shares[place]
            if luck < 0:
                break
    return chosen
