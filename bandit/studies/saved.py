"""Studies in the database."""

from typing import NamedTuple

from bandit.execution.task_cache import TaskCache
from bandit.execution.threads import Progress
from bandit.store import Store
from bandit.studies.requests import KINDS, Request
from bandit.studies.results import Finding


class Study(NamedTuple):
    id: int
    name: str
    request: Request
    result: Finding


def save_study(store: Store, request: Request, result: Finding) -> int:
    dumps = request.model_dump(mode="json"), result.model_dump(mode="json")
    return store.studies.add(result.title, request.kind, *dumps)


def load_study(store: Store, id: int) -> Study:
    record = store.studies.get(id)
    request = KINDS[record.kind].model_validate(record.request)
    return Study(id, record.name, request, request.result_type.model_validate(record.result))


def run_study(store: Store, request: Request, progress: Progress, id: int | None = None) -> int:
    """Runs and saves a study, as a new one or in the place of the result that has `id`."""
    task_cache = TaskCache(store)
    result = request.run(progress, task_cache=task_cache)
    if id is None:
        id = save_study(store, request, result)
    else:
        store.studies.replace_result(id, result.model_dump(mode="json"))
    task_cache.discard()
    return id
