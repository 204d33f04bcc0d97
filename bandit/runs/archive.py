"""A whole run in one file: a zip of JSON and of snapshots, which are arrays and more JSON.

Nothing in it is code. A plugin is only named, and never loaded on its say-so.
"""

import io
import zipfile
from dataclasses import asdict
from itertools import chain
from typing import Annotated, Any, BinaryIO, Literal

from pydantic import BaseModel, Field

from bandit.environments.scenario import Scenario
from bandit.errors import BanditError, check_whole_number
from bandit.runs import play, views
from bandit.runs.moment import Moment
from bandit.runs.run import Run
from bandit.snapshot import Snapshot
from bandit.store import Store
from bandit.store.runs import Entry, MomentRecord, WholeRun

FORMAT = 1
SUFFIX = ".nbrun"
MOST_BYTES = 2**31

_Count = Annotated[int, Field(ge=0, le=2**53)]


class _Entry(BaseModel):
    visit: _Count
    kind: Literal["answer", "crowd", "publish", "pull", "shift"]
    detail: dict[str, Any]
    undoable: bool


class _Heading(BaseModel):
    format: int


class _Contents(_Heading):
    name: str
    scenario: Scenario
    seed: _Count
    journal: list[_Entry]
    moments: list[tuple[_Count, _Count, bool]]
    """The visit, the turn, and whether a person's turn led to it."""


def export_run(store: Store, id: int) -> bytes:
    run, file = store.runs.whole(id), io.BytesIO()
    contents = _Contents(
        format=FORMAT,
        name=run.name,
        scenario=Scenario.model_validate(run.scenario),
        seed=run.seed,
        journal=[_Entry(**asdict(entry), undoable=bool(before)) for entry, before in run.journal],
        moments=[(moment.visit, moment.turn, moment.by_person) for moment in run.moments],
    )
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("run.json", contents.model_dump_json())
        archive.writestr("now.npz", run.snapshot)
        for number, (_, before) in enumerate(run.journal):
            if before:
                archive.writestr(f"undo/{number}.npz", before)
        for number, moment in enumerate(run.moments):
            archive.writestr(f"moments/{number}.npz", moment.snapshot)
    return file.getvalue()


def import_run(store: Store, file: BinaryIO, name: str) -> int:
    """Nothing is saved unless every part of the file opens."""
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(part.file_size for part in archive.infolist()) > MOST_BYTES:
                raise BanditError(f"It unpacks to over {MOST_BYTES >> 30} GB.")
            run = _unpack(archive)
    except BanditError as error:
        raise BanditError(f"{name} was not imported. {error}") from error
    except Exception as error:  # damage can surface as any error, in any layer
        raise BanditError(
            f"{name} was not imported. It is not an exported run, or it is damaged."
        ) from error
    return store.runs.add_whole(run)


def _unpack(archive: zipfile.ZipFile) -> WholeRun:
    text = archive.read("run.json")
    if _Heading.model_validate_json(text).format > FORMAT:
        raise BanditError("It is from a newer newsbandit. Upgrade to open it.")
    contents = _Contents.model_validate_json(text)
    scenario, seed, now = contents.scenario, contents.seed, archive.read("now.npz")
    journal = [
        (Entry(e.visit, e.kind, e.detail), archive.read(f"undo/{n}.npz") if e.undoable else None)
        for n, e in enumerate(contents.journal)
    ]
    moments = [
        MomentRecord(*when, archive.read(f"moments/{n}.npz"))
        for n, when in enumerate(contents.moments)
    ]
    run = Run.resume(scenario, seed, Snapshot.from_bytes(now))
    others = (Run.resume(scenario, seed, Snapshot.from_bytes(b)) for _, b in journal if b)
    past = (Moment.restore(scenario, seed, Snapshot.from_bytes(m.snapshot)) for m in moments)
    if any(other.names != run.names for other in chain(others, past)):
        raise ValueError("its parts are of different runs")
    whole = WholeRun(
        name=contents.name,
        scenario=scenario.model_dump(mode="json"),
        seed=seed,
        specs=run.names,
        visits=check_whole_number("Its visits", run.visits, 0),
        turns=check_whole_number("Its rounds", run.play_state.turns, 0),
        snapshot=now,
        journal=journal,
        moments=moments,
    )
    _try_out(run, [entry for entry, _ in journal if entry.kind == "answer"])
    return whole


def _try_out(run: Run, answers: list[Entry]) -> None:
    views.curves_table(run)
    views.answers_table(run, answers)
    if not run.refusal:
        play.answer(run, play.offer_round(run), [])
        run.advance(1)
