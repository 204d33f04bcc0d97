"""From a visit's true click probabilities to its outcomes, and to the baselines' click rates."""

import numpy as np

from bandit.policies.compiled import entry_point, kernel
from bandit.policies.rules import best_of
from bandit.visits import Floats, Ints


@kernel
def _take_best(rates: Floats) -> int:
    """Strikes out the highest, and returns its place."""
    place = min(best_of(rates)[2], len(rates) - 1)
    rates[place] = -np.inf
    return place


@kernel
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
        usual, best = _take_best(for_all), _take_best(for_one)
        random += q * total / len(ctr)
        single += prominence[position] * ctr[usual]
        oracle += prominence[position] * ctr[best]
    baselines[0] = random / len(examination)
    baselines[1] = single / len(examination)
    baselines[2] = oracle / len(examination)


@entry_point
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
