"""Who would click what."""

import numba
import numpy as np

from bandit.visits import Floats

YARDSTICKS = ("random", "best_single", "oracle")


@numba.njit(cache=True, nogil=True, error_model="numpy")
def click_chances(
    contexts: Floats,
    start: int,
    appeal: Floats,
    arrived: Floats,
    fade_per_visit: Floats,
    average_appeal: Floats,
    luck: Floats,
    chances: Floats,
    outcomes: Floats,
    yardsticks: Floats,
) -> None:
    """chance = freshness x sum over segments of membership x appeal, for visits from `start`.

    `appeal` is [segment, story]. One number of `luck` decides all of a visit's outcomes, so a
    reader who would click one story would click any that is likelier. Each visit is computed on
    its own, which a matrix product would not promise.
    """
    segments, stories = appeal.shape
    for visit in range(len(contexts)):
        for story in range(stories):
            chances[visit, story] = 0.0
        for segment in range(segments):
            membership = contexts[visit, segment]
            for story in range(stories):
                chances[visit, story] += membership * appeal[segment, story]
        total = best = single = 0.0
        best_on_average = -1.0
        for story in range(stories):
            freshness = 1 - fade_per_visit[story] * (start + visit - arrived[story])
            chance = chances[visit, story] * freshness
            chances[visit, story] = chance
            outcomes[visit, story] = np.float64(luck[visit] < chance)
            total += chance
            best = max(best, chance)
            if average_appeal[story] * freshness > best_on_average:
                best_on_average, single = average_appeal[story] * freshness, chance
        yardsticks[0, visit] = total / stories
        yardsticks[1, visit] = single
        yardsticks[2, visit] = best
