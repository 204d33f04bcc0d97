"""The one place where a scenario becomes an environment."""

from typing import Any

from bandit.environments.news.simulator import Simulator
from bandit.environments.protocol import Environment
from bandit.environments.resampler import Resampler
from bandit.environments.scenario import Scenario


def make_environment(
    scenario: Scenario, seed: int, replicate: int = 0, saved: dict[str, Any] | None = None
) -> Environment:
    """At its first visit, or at that of `saved`, an earlier `Environment.snapshot`."""
    kind = Resampler if scenario.data else Simulator
    return kind(scenario, seed, replicate, saved)
