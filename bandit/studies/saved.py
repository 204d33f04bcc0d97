"""Studies as requests that can be saved with their results and made again."""

from typing import ClassVar, NamedTuple

from pydantic import BaseModel

from bandit.store import Store
from bandit.studies.compare import compare
from bandit.studies.compare_result import Comparison
from bandit.studies.replay_request import ReplayRequest
from bandit.studies.replay_result import Replay
from bandit.studies.work import Progress
from bandit.world.scenario import Scenario


class CompareRequest(BaseModel):
    kind: ClassVar[str] = "compare"
    result_type: ClassVar[type[Comparison]] = Comparison

    scenario: Scenario
    policies: list[str]
    visits: int
    seeds: int
    seed: int = 0
    learn_share: float = 1.0

    def run(self, progress: Progress, jobs: int | None = None) -> Comparison:
        return compare(**dict(self), jobs=jobs, progress=progress)


Request = CompareRequest | ReplayRequest
_REQUESTS: dict[str, type[Request]] = {"compare": CompareRequest, "replay": ReplayRequest}


class Study(NamedTuple):
    id: int
    name: str
    request: Request
    result: Comparison | Replay


def save_study(store: Store, request: Request, result: Comparison | Replay) -> int:
    name = (
        f"Compare on {result.scenario}"
        if isinstance(result, Comparison)
        else f"Replay of {result.log}"
    )
    dumps = request.model_dump(mode="json"), result.model_dump(mode="json")
    return store.studies.add(name, request.kind, *dumps)


def load_study(store: Store, id: int) -> Study:
    record = store.studies.get(id)
    request = _REQUESTS[record.kind].model_validate(record.request)
    return Study(id, record.name, request, request.result_type.model_validate(record.result))


def run_study(
    store: Store, request: Request, progress: Progress, replacing: int | None = None
) -> int:
    """Runs and saves a study, as a new one or in the place of an earlier result."""
    result = request.run(progress)
    if replacing is None:
        return save_study(store, request, result)
    store.studies.replace_result(replacing, result.model_dump(mode="json"))
    return replacing
