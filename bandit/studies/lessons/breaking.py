"""Where LinUCB breaks: a scenario's own `linucb` beside the policy that mends it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from bandit.engine.learner import Learner
from bandit.policies.spec import parse_spec, policy_name
from bandit.visits import Floats, at_places
from bandit.world.scenario import load_scenario
from bandit.world.world import World

_POINTS = 30


class Race(NamedTuple):
    specs: list[str]
    visits: Floats
    ctr: Floats
    """[policy, point]: the expected CTR since the point before."""
    oracle: Floats
    bonuses: Floats
    """[policy, point]: the mean over stories and segments."""


@cache
def race(scenario: str, mender: str, visits: int) -> Race:
    """One short seed, to be drawn while the reader waits."""
    world = World(load_scenario(scenario), 0)
    by_name = {policy_name(spec): spec for spec in world.scenario.line_up}
    specs = [by_name["linucb"], by_name[mender]]
    learners = [Learner(parse_spec(spec), *world.lengths) for spec in specs]
    readers = world.audience.context(np.eye(world.scenario.segments)[:5])
    step = visits // _POINTS
    clicks, bonuses = np.zeros((3, _POINTS)), np.zeros((2, _POINTS))
    for point in range(_POINTS):
        for block, yardsticks in world.stretches((point + 1) * step):
            earned = [at_places(block.worth, one.walk(block).chosen) for one in learners]
            clicks[:, point] += np.sum([*earned, yardsticks[-1]], axis=1)
        looks = [[one.peek(x, *world.offer()).bonus for x in readers] for one in learners]
        bonuses[:, point] = np.mean(looks, axis=(1, 2))
    ends = step * np.arange(1.0, _POINTS + 1)
    return Race(specs, ends, clicks[:2] / step, clicks[2] / step, bonuses)
