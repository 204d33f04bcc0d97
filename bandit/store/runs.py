"""Saved runs, and the journal of what people did in each."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from bandit.store import tables
from bandit.store.repository import Repository, now
from bandit.store.tables import journal, moments

UNDO_DEPTH = 100
_UNDO_BYTES = 100_000_000  # a run with large models can be undone less far
_WHOLE = ("name", "scenario", "seed", "specs", "visits", "turns", "snapshot")


@dataclass(frozen=True)
class RunSummary:
    id: int
    name: str
    updated: datetime
    scenario: str
    fitted: bool
    seed: int
    specs: list[str]
    visits: int
    turns: int


@dataclass(frozen=True)
class RunRecord:
    id: int
    name: str
    revision: int
    """Counts the saves, so that one based on a stale reading can be turned away."""
    scenario: dict[str, Any]
    seed: int
    specs: list[str]
    snapshot: bytes
    undoable: int | None
    """The journal entry that undo would take back."""


@dataclass(frozen=True)
class MomentRecord:
    visit: int
    turn: int
    by_person: bool
    snapshot: bytes


@dataclass(frozen=True)
class RunState:
    visits: int
    turns: int
    snapshot: bytes
    new_moments: Sequence[MomentRecord] = ()
    kept_visits: Collection[int] = ()
    """Moments of simulated traffic at any other visit are dropped."""
    kept_turns: Collection[int] = ()
    """And so are a person's at any other turn."""

    def columns(self) -> dict[str, Any]:
        return {"visits": self.visits, "turns": self.turns, "snapshot": self.snapshot}


@dataclass(frozen=True)
class Entry:
    visit: int
    kind: str
    detail: dict[str, Any]


@dataclass(frozen=True)
class WholeRun:
    """All that is kept of a run."""

    name: str
    scenario: dict[str, Any]
    seed: int
    specs: list[str]
    visits: int
    turns: int
    snapshot: bytes
    journal: list[tuple[Entry, bytes | None]]
    """Each entry with the snapshot that undoing it brings back."""
    moments: list[MomentRecord]


class Runs(Repository):
    """Each method that changes a run returns False, and does nothing, if `record` is stale."""

    table = tables.runs
    noun = "run"

    def add(
        self,
        name: str,
        scenario: dict[str, Any],
        seed: int,
        specs: list[str],
        state: RunState,
        number_if_taken: bool,
    ) -> int:
        """Returns the id of the new run or, unless `number_if_taken`, of the one so named."""
        with self._database.writing() as connection:
            if number_if_taken:
                name = self._free_name(connection, name)
            elif taken := self._id_of(connection, name.strip()):
                return taken
            values = {"name": name, "scenario": scenario, "seed": seed, "specs": specs}
            id = self._insert(connection, {**values, **state.columns(), "revision": 0})
            _update_moments(connection, id, state)
            return id

    def add_whole(self, run: WholeRun) -> int:
        """Its name is numbered if it is taken."""
        values = {key: getattr(run, key) for key in _WHOLE}
        with self._database.writing() as connection:
            name = self._free_name(connection, run.name)
            id = self._insert(connection, {**values, "name": name, "revision": 0})
            for entry, before in run.journal:
                self._note(connection, id, entry, before)
            for moment in run.moments:
                connection.execute(moments.insert().values(run_id=id, **asdict(moment)))
            return id

    def whole(self, id: int) -> WholeRun:
        j, m = journal.c, moments.c
        entries = sa.select(j.visit, j.kind, j.detail, j.before).where(j.run_id == id)
        past = sa.select(m.visit, m.turn, m.by_person, m.snapshot).where(m.run_id == id)
        with self._database.reading() as connection:
            return WholeRun(
                **self._row(connection, id, *(self.table.c[key] for key in _WHOLE))._asdict(),
                journal=[(Entry(*r[:3]), r[3]) for r in connection.execute(entries.order_by(j.id))],
                moments=[MomentRecord(*row) for row in connection.execute(past.order_by(m.id))],
            )

    def get(self, id: int) -> RunRecord:
        c = self.table.c
        undoable = sa.select(sa.func.max(journal.c.id)).where(*_undoable(id)).scalar_subquery()
        columns = c.id, c.name, c.revision, c.scenario, c.seed, c.specs, c.snapshot, undoable
        with self._database.reading() as connection:
            return RunRecord(*self._row(connection, id, *columns))

    def summaries(self) -> list[RunSummary]:
        c = self.table.c
        fitted = sa.func.json_type(c.scenario, "$.data").is_not(None)
        columns = c.scenario["name"].as_string(), fitted, c.seed, c.specs, c.visits, c.turns
        return [RunSummary(*row) for row in self._latest_first(*columns)]

    def journal(self, id: int, *kinds: str) -> list[Entry]:
        query = sa.select(journal.c.visit, journal.c.kind, journal.c.detail)
        query = query.where(journal.c.run_id == id, journal.c.kind.in_(kinds))
        return [Entry(*row) for row in self._read(query.order_by(journal.c.id))]

    def moments(self, id: int) -> list[tuple[int, int, int]]:
        """The id, visit and turn of each saved moment, the earliest first."""
        c = moments.c
        query = sa.select(c.id, c.visit, c.turn).where(c.run_id == id).order_by(c.visit, c.turn)
        return [(id, visit, turn) for id, visit, turn in self._read(query)]

    def moment(self, id: int) -> bytes | None:
        """None if it has been thinned away since it was listed."""
        with self._database.reading() as connection:
            return connection.scalar(sa.select(moments.c.snapshot).where(moments.c.id == id))

    def snapshot_before(self, entry: int) -> bytes | None:
        with self._database.reading() as connection:
            return connection.scalar(sa.select(journal.c.before).where(journal.c.id == entry))

    def save(
        self, record: RunRecord, state: RunState, entry: Entry | None = None, final: bool = False
    ) -> bool:
        """Undo takes back a change that has an `entry`, skips others, and stops at a `final`."""
        with self._database.writing() as connection:
            if not self._swap(connection, record, state):
                return False
            if entry is not None:
                self._note(connection, record.id, entry, None if final else record.snapshot)
            if entry is not None or final:
                fitting = min(max(_UNDO_BYTES // len(record.snapshot), 1), UNDO_DEPTH)
                self._keep_undoable(connection, record.id, 0 if final else fitting)
            return True

    def rewind(self, record: RunRecord, state: RunState, first_entry: int = 0) -> bool:
        """Saves an earlier state, and drops the journal from `first_entry` on."""
        with self._database.writing() as connection:
            if not self._swap(connection, record, state):
                return False
            later = journal.c.run_id == record.id, journal.c.id >= first_entry
            connection.execute(journal.delete().where(*later))
            return True

    def duplicate(self, id: int) -> int:
        run = self.whole(id)
        return self.add_whole(replace(run, name=f"{run.name} copy"))

    def _swap(self, connection: sa.Connection, record: RunRecord, state: RunState) -> bool:
        c = self.table.c
        update = self.table.update().where(c.id == record.id, c.revision == record.revision)
        update = update.values(**state.columns(), revision=c.revision + 1, updated=now())
        if connection.execute(update).rowcount == 0:
            return False
        _update_moments(connection, record.id, state)
        return True

    def _note(
        self, connection: sa.Connection, run: int, entry: Entry, before: bytes | None
    ) -> None:
        connection.execute(journal.insert().values(run_id=run, before=before, **asdict(entry)))

    def _keep_undoable(self, connection: sa.Connection, id: int, latest: int) -> None:
        older = sa.select(journal.c.id).where(*_undoable(id)).order_by(journal.c.id.desc())
        update = journal.update().where(journal.c.id.in_(older.offset(latest)))
        connection.execute(update.values(before=None))


def _undoable(run: int) -> tuple[sa.ColumnElement[bool], ...]:
    return journal.c.run_id == run, journal.c.before.is_not(None)


def _update_moments(connection: sa.Connection, run: int, state: RunState) -> None:
    c = moments.c
    kept = sa.case(
        (c.by_person, c.turn.in_(state.kept_turns)), else_=c.visit.in_(state.kept_visits)
    )
    undone = (c.visit > state.visits) | (c.turn > state.turns)
    replaced = sa.tuple_(c.visit, c.turn).in_([(m.visit, m.turn) for m in state.new_moments])
    connection.execute(moments.delete().where(c.run_id == run, undone | replaced | ~kept))
    if state.new_moments:
        rows = [{**asdict(moment), "run_id": run} for moment in state.new_moments]
        connection.execute(moments.insert(), rows)
