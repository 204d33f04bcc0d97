"""From a visit's true click probabilities to its outcomes, and to the baselines' click rates."""

import numpy as np
from numba.extending import register_jitable

from bandit.jit import INLINED, cached_jit
from bandit.visits import Floats, Ints

_inlined = register_jitable(**INLINED, error_model="numpy")


@_inlined
def _take_best(first: Floats, second: Floats) -> tuple[int, int]:
    """Strikes out the highest of each, and returns their places. One pass for both is faster."""
    a = b = 0
    most_a = most_b = -np.inf
    for place in range(len(first)):
        a, most_a = (place, first[place]) if first[place] > most_a else (a, most_a)
        b, most_b = (place, second[place]) if second[place] > most_b else (b, most_b)
    first[a] = second[b] = -np.inf
    return a, b


@_inlined
def settle(
    ctr: Floats,
    for_all: Floats,
    for_one: Floats,
    examination: Floats,
    prominence: Floats,
    uniforms: Floats,
    outcomes: Floats,
    baselines: Floats,
) -> None:
    """Writes one visit's `outcomes` and `baselines`. `for_all` has the pool's probabilities for
    the average reader. It is used up, and `for_one` is scratch.

    A story is clicked with its position's examination times its `ctr`. One uniform number decides
    all outcomes at a position (common random numbers), so a reader who would click one story there
    would click any likelier one. `prominence` is `examination` from the highest down, the order in
    which a best page is filled.
    """
    total = random = single = oracle = 0.0
    for place in range(len(ctr)):
        for_one[place] = ctr[place]
        total += ctr[place]
    for position in range(len(examination)):
        q, uniform = examination[position], uniforms[position]
        for place in range(len(ctr)):
            outcomes[position, place] = np.float64(uniform < q * ctr[place])
        usual, best = _take_best(for_all, for_one)
        random += q * total / len(ctr)
        single += prominence[position] * ctr[usual]
        oracle += prominence[position] * ctr[best]
    baselines[0] = random / len(examination)
    baselines[1] = single / len(examination)
    baselines[2] = oracle / len(examination)


@cached_jit
def settle_all(
    true_ctr: Floats, averages: Floats, sizes: Ints, examination: Floats, uniforms: Floats
) -> tuple[Floats, Floats]:
    """Outcomes and baselines, for pools of `sizes`. It uses `averages` up."""
    visits, places = true_ctr.shape
    outcomes, baselines = np.full((visits, len(examination), places), np.nan), np.empty((3, visits))
    prominence, scratch = -np.sort(-examination), np.empty(places)
    for v in range(visits):
        size, looks = sizes[v], (examination, prominence)
        rates = true_ctr[v][:size], averages[v][:size], scratch[:size]
        settle(*rates, *looks, uniforms[v], outcomes[v], baselines[:, v])
    return outcomes, baselines
