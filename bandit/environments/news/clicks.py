"""Who is offered what, and who would click it."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bandit.environments import outcomes as outcome
from bandit.jit import cached_jit
from bandit.visits import Floats, Ints


class Appeal(NamedTuple):
    """What decides the click probabilities of the pool's stories."""

    base: Floats
    """[story]"""
    weights: Floats
    """[segment, story]"""
    ideals: Floats
    """[story, ideal reader, segment]"""
    niche: float
    niche_width: float
    arrived: Floats
    fade_per_visit: Floats
    average: Floats
    """[story]: a fresh story's probability, averaged over readers."""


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


@cached_jit
def _nearness(x: Floats, ideals: Floats, width: float) -> float:
    """1 at the nearest of `ideals`, and falling away like a bell."""
    least = np.inf
    for ideal in ideals:
        distance = 0.0
        for segment in range(len(ideal)):
            distance += (x[segment] - ideal[segment]) ** 2
        least = min(least, distance)
    return np.exp(-least / (2 * width**2))


@cached_jit
def mean_nearness(readers: Floats, ideals: Floats, width: float) -> Floats:
    means = np.zeros(len(ideals))
    for story in range(len(ideals)):
        for x in readers:
            means[story] += _nearness(x, ideals[story], width) / len(readers)
    return means


@partial(cached_jit, depends_on=[Path(outcome.__file__)])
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
    base, weights, ideals, niche, niche_width, arrived, fade_per_visit, average = appeal
    (segments, stories), places = weights.shape, pools.shape[1]
    for_all, for_one = np.empty(places), np.empty(places)
    for visit in range(len(contexts)):
        pool = min(visit, len(pools) - 1)
        for place in range(places):
            true_ctr[visit, place] = base[pools[pool, place]]
        for segment in range(segments):
            entry = contexts[visit, segment]
            if places == stories:  # the same sum, in a form that vectorises
                for place in range(places):
                    true_ctr[visit, place] += entry * weights[segment, place]
            else:
                for place in range(places):
                    true_ctr[visit, place] += entry * weights[segment, pools[pool, place]]
        if niche:
            for place in range(places):
                near = _nearness(contexts[visit], ideals[pools[pool, place]], niche_width)
                true_ctr[visit, place] += niche * near
        for place in range(places):
            story = pools[pool, place]
            freshness = 1 - fade_per_visit[story] * (start + visit - arrived[story])
            true_ctr[visit, place] = min(max(true_ctr[visit, place], 0.0), 1.0) * freshness
            for_all[place] = average[story] * freshness
        rates, looks = (true_ctr[visit], for_all, for_one), (examination, prominence)
        outcome.settle(*rates, *looks, uniforms[visit], outcomes[visit], baselines[:, visit])
