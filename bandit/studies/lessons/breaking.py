"""Where LinUCB breaks: a scenario's own `linucb` beside the policy that mends it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from bandit.engine.learner import Learner
from bandit.environments.factory import make_environment
from bandit.environments.loading import load_scenario
from bandit.policies.spec import parse_spec, policy_name
from bandit.visits import Floats, at_places

_POINTS = 30


class Breakdown(NamedTuple):
    specs: list[str]
    visits: Floats
    ctr: Floats
    """[policy, point]: the expected CTR since the point before."""
    oracle: Floats
    bonuses: Floats
    """[policy, point]: the mean over stories and segments."""


@cache
def race(scenario: str, mender: str, visits: int) -> Breakdown:
    """One short seed, to be drawn while the reader waits."""
    environment = make_environment(load_scenario(scenario), 0)
    by_name = {policy_name(spec): spec for spec in environment.scenario.line_up}
    specs = [by_name["linucb"], by_name[mender]]
    learners = [Learner(parse_spec(spec), *environment.lengths) for spec in specs]
    readers = environment.audience.context(np.eye(environment.scenario.segments)[:5])
    step = visits // _POINTS
    clicks, bonuses = np.zeros((3, _POINTS)), np.zeros((2, _POINTS))
    for point in range(_POINTS):
        for block, baselines in environment.blocks((point + 1) * step):
            expected = [
                at_places(block.truth, one.run_block(block).chosen[:, 0]) for one in learners
            ]
            clicks[:, point] += np.sum([*expected, baselines[-1]], axis=1)
        looks = [[one.peek(x, *environment.offer()).bonus for x in readers] for one in learners]
        bonuses[:, point] = np.mean(looks, axis=(1, 2))
    ends = step * np.arange(1.0, _POINTS + 1)
    return Breakdown(specs, ends, clicks[:2] / step, clicks[2] / step, bonuses)
