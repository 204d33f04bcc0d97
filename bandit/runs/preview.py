"""A look ahead at a run that has had no readers yet, which leaves the saved run as it is."""

import time

from bandit.environments.scenario import Scenario
from bandit.runs.run import Run
from bandit.runs.saved import SavedRun


def first_crowd(scenario: Scenario) -> int:
    """Enough visits for the policies to have learned something: about six hours' worth."""
    return min(max(scenario.visits_per_day // 4, 1000), 20_000)


def preview(saved: SavedRun, seconds: float = 2.0) -> Run:
    """The run as it will be after its first crowd, or after as much of it as `seconds` allow."""
    _, run = saved.load()
    crowd, deadline = first_crowd(run.scenario), time.monotonic() + seconds
    for until in (crowd // part for part in (100, 20, 5, 2, 1)):
        run.advance(until - run.visits)
        if time.monotonic() > deadline:
            break
    return run
