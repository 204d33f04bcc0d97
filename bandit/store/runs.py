"""Saved runs, and the journal of what people did in each."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from bandit.store import tables
from bandit.store.shelf import Shelf, now
from bandit.store.tables import journal

UNDO_DEPTH = 100


@dataclass(frozen=True)
class RunSummary:
    id: int
    name: str
    updated: datetime
    scenario: str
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
class RunState:
    visits: int
    turns: int
    snapshot: bytes


@dataclass(frozen=True)
class Entry:
    visit: int
    kind: str
    detail: dict[str, Any]


class Runs(Shelf):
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
            return self._insert(connection, {**values, **asdict(state), "revision": 0})

    def get(self, id: int) -> RunRecord:
        c = self.table.c
        undoable = sa.select(sa.func.max(journal.c.id)).where(*_undoable(id)).scalar_subquery()
        columns = c.id, c.name, c.revision, c.scenario, c.seed, c.specs, c.snapshot, undoable
        with self._database.reading() as connection:
            return RunRecord(*self._row(connection, id, *columns))

    def summaries(self) -> list[RunSummary]:
        """The latest first."""
        c = self.table.c
        scenario = c.scenario["name"].as_string()
        query = sa.select(c.id, c.name, c.updated, scenario, c.seed, c.specs, c.visits, c.turns)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(c.updated.desc(), c.id.desc()))
            return [RunSummary(*row) for row in rows]

    def journal(self, id: int, *kinds: str) -> list[Entry]:
        query = sa.select(journal.c.visit, journal.c.kind, journal.c.detail)
        query = query.where(journal.c.run_id == id, journal.c.kind.in_(kinds))
        with self._database.reading() as connection:
            return [Entry(*row) for row in connection.execute(query.order_by(journal.c.id))]

    def snapshot_before(self, entry: int) -> bytes | None:
        with self._database.reading() as connection:
            return connection.scalar(sa.select(journal.c.before).where(journal.c.id == entry))

    def save(self, record: RunRecord, state: RunState, entry: Entry | None = None) -> bool:
        """Saves a change that undo may step over, or take back if it has an `entry`."""
        with self._database.writing() as connection:
            if not self._swap(connection, record, state):
                return False
            if entry is not None:
                self._note(connection, record, entry, record.snapshot)
                self._keep_undoable(connection, record.id, UNDO_DEPTH)
            return True

    def save_for_good(self, record: RunRecord, state: RunState, entry: Entry | None = None) -> bool:
        """Saves a change that undo may neither take back nor step over."""
        with self._database.writing() as connection:
            if not self._swap(connection, record, state):
                return False
            self._keep_undoable(connection, record.id, 0)
            if entry is not None:
                self._note(connection, record, entry, None)
            return True

    def rewind(self, record: RunRecord, state: RunState, first_entry: int = 0) -> bool:
        """Saves an earlier state, and drops the journal from `first_entry` on."""
        with self._database.writing() as connection:
            if not self._swap(connection, record, state):
                return False
            later = journal.c.run_id == record.id, journal.c.id >= first_entry
            connection.execute(journal.delete().where(*later))
            return True

    def _copy(self, connection: sa.Connection, id: int) -> int:
        copy = super()._copy(connection, id)
        names = ["visit", "kind", "detail", "before"]
        entries = sa.select(sa.literal(copy), *(journal.c[name] for name in names))
        entries = entries.where(journal.c.run_id == id).order_by(journal.c.id)
        connection.execute(journal.insert().from_select(["run_id", *names], entries))
        return copy

    def _swap(self, connection: sa.Connection, record: RunRecord, state: RunState) -> bool:
        c = self.table.c
        update = self.table.update().where(c.id == record.id, c.revision == record.revision)
        update = update.values(**asdict(state), revision=c.revision + 1, updated=now())
        return connection.execute(update).rowcount == 1

    def _note(
        self, connection: sa.Connection, record: RunRecord, entry: Entry, before: bytes | None
    ) -> None:
        connection.execute(
            journal.insert().values(run_id=record.id, before=before, **asdict(entry))
        )

    def _keep_undoable(self, connection: sa.Connection, id: int, latest: int) -> None:
        older = sa.select(journal.c.id).where(*_undoable(id)).order_by(journal.c.id.desc())
        update = journal.update().where(journal.c.id.in_(older.offset(latest)))
        connection.execute(update.values(before=None))


def _undoable(run: int) -> tuple[sa.ColumnElement[bool], ...]:
    return journal.c.run_id == run, journal.c.before.is_not(None)
