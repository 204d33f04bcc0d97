"""Finding the run that a command names, or making it."""

from collections.abc import Mapping, Sequence
from typing import Any

from bandit.environments.loading import load_scenario
from bandit.errors import BanditError
from bandit.policies.spec import parse_line_up
from bandit.runs.saved import SavedRun
from bandit.store import Store


def open_or_create(
    store: Store,
    name: str,
    scenario: str | None,
    settings: Mapping[str, Any],
    policies: Sequence[str] | None,
    seed: int | None,
) -> SavedRun:
    """What is left out comes from the saved run, and what is given must agree with it."""
    if (id := store.runs.id_of(name)) is not None:
        saved = SavedRun(store, id)
    else:
        chosen = load_scenario(scenario or "today", settings)
        saved = SavedRun.create(store, name, chosen, policies, seed or 0, number_if_taken=False)
    record, run = saved.load()
    own = run.scenario
    if policies and run.refusal:
        raise BanditError(run.refusal)
    if load_scenario(scenario or own, settings).model_dump() != own.model_dump():
        differs = f"its own copy of the scenario {own.name}, whose settings differ from these"
    elif seed not in (None, record.seed):
        differs = f"seed {record.seed}"
    elif policies and [s.canonical for s in parse_line_up(policies)] != [
        s.canonical for s in run.specs
    ]:
        differs = f"the policies {', '.join(run.names)}"
    else:
        return saved
    raise BanditError(
        f"The run {name!r} was started with {differs}. "
        "Leave that out to continue it, or choose another name."
    )
