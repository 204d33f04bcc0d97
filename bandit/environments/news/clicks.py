"""Who is offered what, and who would click it."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from bandit.environments import outcomes as outcome
from bandit.jit import INLINED, cached_jit
from bandit.policies.compiled import KERNEL_SOURCES
from bandit.visits import Floats, Ints


class Appeal(NamedTuple):
    """What decides the click probabilities of the pool's stories."""

    numbers: Floats
    """[row, story]. The rows are its base, its arrival, its fade for each visit, its fresh
    probability averaged over readers, and then its weight for each segment."""
    ideals: Floats
    """[story, ideal reader, segment]"""
    niche: float
    niche_width: float


@cached_jit
def draw_offers(uniforms: Floats, stories: int) -> Ints:
    """[visit, place]: an even draw of distinct stories, by the first steps of a shuffle."""
    offers, deck = np.empty(uniforms.shape, np.int64), np.arange(stories)
    for visit in range(len(uniforms)):
        for place in range(uniforms.shape[1]):
            other = place + int(uniforms[visit, place] * (stories - place))
            offers[visit, place], deck[other] = deck[other], deck[place]
        for place in range(uniforms.shape[1]):  # so that no visit depends on the one before
            other = place + int(uniforms[visit, place] * (stories - place))
            deck[other] = other
    return offers


@register_jitable(**INLINED)
def _nearness(x: Floats, ideals: Floats, width: float) -> float:
    """1 at the nearest of `ideals`, and falling away like a bell."""
    least = np.inf
    for ideal in ideals:
        distance = 0.0
        for segment in range(len(ideal)):
            distance += np.square(x[segment] - ideal[segment])
        least = min(least, distance)
    return np.exp(-least / (2 * width * width))


@cached_jit
def mean_nearness(readers: Floats, ideals: Floats, width: float) -> Floats:
    means = np.zeros(len(ideals))
    for story in range(len(ideals)):
        for x in readers:
            means[story] += _nearness(x, ideals[story], width) / len(readers)
    return means


@partial(cached_jit, depends_on=[Path(outcome.__file__), *KERNEL_SOURCES])
def click_probabilities(
    contexts: Floats,
    start: int,
    appeal: Appeal,
    pools: Ints,
    examination: Floats,
    prominence: Floats,
    uniforms: Floats,
    true_ctr: Floats,
    outcomes: Floats,
    baselines: Floats,
) -> None:
    """probability = freshness x (base + weights'x + niche x nearness), for visits from `start`.

    `pools` is the whole pool once, or an offer for each visit. Each visit is computed on its own,
    which a matrix product would not promise.
    """
    numbers, ideals, niche, niche_width = appeal
    places, looks = pools.shape[1], (examination, prominence)
    whole = places == numbers.shape[1]
    # The sums vectorise only over stories that lie side by side, so an offer is gathered first.
    offered = numbers if whole else np.empty((len(numbers), places))
    base, arrived, fade_per_visit, average = offered[0], offered[1], offered[2], offered[3]
    weights, for_all, for_one = offered[4:], np.empty(places), np.empty(places)
    for visit in range(len(contexts)):
        x, ctr, pool = contexts[visit], true_ctr[visit], pools[0 if whole else visit]
        for row in range(0 if whole else len(numbers)):
            for place in range(places):
                offered[row, place] = numbers[row, pool[place]]
        for place in range(places):
            ctr[place] = base[place]
        for segment in range(len(weights)):
            for place in range(places):
                ctr[place] += x[segment] * weights[segment, place]
        for place in range(places if niche else 0):
            ctr[place] += niche * _nearness(x, ideals[pool[place]], niche_width)
        for place in range(places):
            freshness = 1 - fade_per_visit[place] * (start + visit - arrived[place])
            ctr[place] = min(max(ctr[place], 0.0), 1.0) * freshness
            for_all[place] = average[place] * freshness
        rates = ctr, for_all, for_one
        outcome.settle(*rates, *looks, uniforms[visit], outcomes[visit], baselines[:, visit])
