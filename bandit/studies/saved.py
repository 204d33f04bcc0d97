"""Studies in the database."""

from typing import NamedTuple

from bandit.store import Store
from bandit.studies.drafts import Drafts
from bandit.studies.requests import KINDS, Request
from bandit.studies.results import Finding
from bandit.studies.work import Progress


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
    drafts = Drafts(store)
    result = request.run(progress, drafts=drafts)
    if id is None:
        id = save_study(store, request, result)
    else:
        store.studies.replace_result(id, result.model_dump(mode="json"))
    drafts.discard()
    return id
