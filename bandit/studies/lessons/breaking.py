"""Where LinUCB breaks: a scenario's own `linucb` beside the policy that mends it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from bandit.policies.spec import policy_name
from bandit.studies.compare import compare
from bandit.visits import Floats
from bandit.world.scenario import load_scenario

_WINDOW = 3  # points of the curve


class Race(NamedTuple):
    specs: list[str]
    visits: Floats
    recent: Floats
    """[policy, point]: the CTR of the latest visits."""
    oracle: Floats
    ctr: list[float]


@cache
def race(scenario: str, mender: str, visits: int) -> Race:
    """One short seed, to be drawn while the reader waits."""
    by_name = {policy_name(spec): spec for spec in load_scenario(scenario).line_up}
    result = compare(scenario, [by_name["linucb"], by_name[mender]], visits=visits, seeds=1)
    at = np.array([0, *result.curves.visits], float)
    rates = np.array([*(curve.value for curve in result.curves.ctr), result.curves.oracle], float)
    clicks = np.pad(rates, ((0, 0), (1, 0))) * at
    recent = (clicks[:, _WINDOW:] - clicks[:, :-_WINDOW]) / (at[_WINDOW:] - at[:-_WINDOW])
    return Race(result.specs, at[_WINDOW:], recent[:2], recent[2], rates[:2, -1].tolist())
