"""Who is offered what, and who would click it."""

from typing import NamedTuple

import numpy as np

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


@cached_jit
def _take_best(first: Floats, second: Floats) -> tuple[int, int]:
    """Strikes out the highest of each, and returns their places. One pass for both is faster."""
    a = b = 0
    most_a = most_b = -np.inf
    for place in range(len(first)):
        a, most_a = (place, first[place]) if first[place] > most_a else (a, most_a)
        b, most_b = (place, second[place]) if second[place] > most_b else (b, most_b)
    first[a] = second[b] = -np.inf
    return a, b


@cached_jit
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

    `pools` is the whole pool once, or an offer for each visit. A story is clicked with its
    position's examination times that probability. One uniform number decides all outcomes at a
    position (common random numbers), so a reader who would click one story there would click any
    likelier one. Each visit is computed on its own, which a matrix product would not promise.
    `prominence` is `examination` from the highest down, the order in which a best page is filled.
    """
    base, weights, ideals, niche, niche_width, arrived, fade_per_visit, average = appeal
    (segments, stories), places = weights.shape, pools.shape[1]
    positions, for_all, for_one = len(examination), np.empty(places), np.empty(places)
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
        total = 0.0
        for place in range(places):
            story = pools[pool, place]
            freshness = 1 - fade_per_visit[story] * (start + visit - arrived[story])
            ctr = min(max(true_ctr[visit, place], 0.0), 1.0) * freshness
            true_ctr[visit, place] = for_one[place] = ctr
            for_all[place] = average[story] * freshness
            total += ctr
        random = single = oracle = 0.0
        for position in range(positions):
            q, uniform = examination[position], uniforms[visit, position]
            for place in range(places):
                outcomes[visit, position, place] = np.float64(uniform < q * true_ctr[visit, place])
            usual, best = _take_best(for_all, for_one)
            random += q * total / places
            single += prominence[position] * true_ctr[visit, usual]
            oracle += prominence[position] * true_ctr[visit, best]
        baselines[0, visit] = random / positions
        baselines[1, visit] = single / positions
        baselines[2, visit] = oracle / positions
