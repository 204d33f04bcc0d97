import pytest

from bandit.environments.loading import load_scenario
from bandit.runs.saved import SavedRun
from bandit.snapshot import Snapshot
from bandit.store import Store


@pytest.fixture
def store():
    return Store()


@pytest.fixture
def saved(store):
    return SavedRun.create(store, "mine", load_scenario("front-page"))


@pytest.fixture
def contents():
    """All that a run holds, in a form that can be compared exactly."""

    def flat(snapshot):
        arrays = {name: (array.shape, array.tobytes()) for name, array in snapshot.arrays.items()}
        return snapshot.facts, arrays, {name: flat(part) for name, part in snapshot.parts.items()}

    return lambda run: flat(Snapshot.from_bytes(run.state().snapshot))
