"""Studies in the database."""

from collections.abc import Callable
from typing import Any, NamedTuple

from bandit.execution.task_cache import TaskCache
from bandit.execution.threads import Progress
from bandit.results.common import StudyResult
from bandit.results.drafts import Watch
from bandit.store import Store
from bandit.studies.requests import KINDS, Request


class Study(NamedTuple):
    id: int
    name: str
    request: Request
    result: StudyResult


def load_study(store: Store, id: int) -> Study:
    record = store.studies.get(id)
    request = KINDS[record.kind].model_validate(record.request)
    return Study(id, record.name, request, request.result_type.model_validate(record.result))


def finish(
    store: Store | None, request: Request, progress: Progress, **executor: Any
) -> tuple[StudyResult, Callable[[Store, int | None], int]]:
    """Runs a study, resuming from `store`. Returns its result, and a function that saves it."""
    task_cache = TaskCache(store)
    result = request.run(progress, task_cache=task_cache, **executor)

    def save(store: Store, id: int | None) -> int:
        dump = result.model_dump(mode="json")
        if id is None:
            id = store.studies.add(
                result.title, request.kind, request.model_dump(mode="json"), dump
            )
        else:
            store.studies.replace_result(id, dump)
        task_cache.discard()
        return id

    return result, save


def run_study(
    store: Store,
    request: Request,
    progress: Progress,
    id: int | None = None,
    watch: Watch | None = None,
) -> int:
    """Runs and saves a study, as a new one or in the place of the result that has `id`."""
    _, save = finish(store, request, progress, **({"watch": watch} if request.has_drafts else {}))
    return save(store, id)
