"""Putting a backup's runs and studies in the place of the database's own."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from bandit.errors import BanditError
from bandit.paths import SQLITE_ENDINGS, replacing
from bandit.scratch import scratch_folder
from bandit.stopping import uninterrupted
from bandit.store import file
from bandit.store.database import Database
from bandit.store.tables import REVISION, journal, moments, runs, studies

_counters = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


def restore(backup: Path, path: Path, overwrite: bool) -> Path | None:
    """Returns where the database that was at `path` is kept, if there was one.

    The rows are replaced in one transaction, so whoever has the database open can go on.
    """
    path = Path(os.path.realpath(path))
    kept, first_id = file.free_name(path, "replaced") if os.path.lexists(path) else None, 0
    with _checked_copy(backup) as source:
        if kept and not overwrite:
            raise BanditError(
                f"There is a database at {path}. Give --force to replace it: it will be kept as "
                f"{kept.name}."
            )
        try:
            database = Database(path)
        except file.Unsound:
            if not kept:
                raise
            database = _set_aside(path, kept)
            first_id = int(time.time())  # its counters are lost, and none can have got this far
        with source.reading() as old, database.writing(readable=True) as new:
            if kept and not first_id:
                with replacing(kept, overwrite=False) as draft:
                    file.copy(path, draft)
            _replace_rows(old, new, first_id)
    database.compact()
    return kept


@contextmanager
def _checked_copy(backup: Path) -> Iterator[Database]:
    """A copy can be recovered and migrated, and the backup is never written to."""
    with tempfile.TemporaryDirectory(dir=scratch_folder()) as folder:
        copy = Path(folder) / "backup"
        try:
            if not backup.is_file():
                raise BanditError(f"There is no file at {backup}.")
            for ending in SQLITE_ENDINGS:
                if (part := file.beside(backup.resolve(), ending)).exists():
                    shutil.copyfile(part, file.beside(copy, ending))
            if file.look_over(copy, REVISION) is None:
                raise file.Unsound(copy, file.FOREIGN)
            source = Database(copy)
            _read_through(source)
        except file.Unsound as error:
            raise BanditError(f"Nothing was restored: {backup} {error.cause}.") from None
        except OSError as error:
            raise BanditError(f"Cannot copy {backup} to {folder}: {error.strerror}.") from None
        yield source


def _read_through(source: Database) -> None:
    """SQLite's own check does not look inside a cell."""
    with source.reading() as connection:
        try:
            for table in runs, journal, moments, studies:
                for _ in connection.execute(table.select()):
                    pass
        except (sa.exc.DBAPIError, ValueError, TypeError, RecursionError):
            raise file.Unsound(source.path, file.DAMAGED) from None


def _set_aside(path: Path, kept: Path) -> Database:
    with uninterrupted:
        try:
            for ending in reversed(SQLITE_ENDINGS):
                if (part := file.beside(path, ending)).exists():
                    part.rename(file.beside(kept, ending))
        except OSError as error:
            raise BanditError(f"Cannot move {path} aside: {error.strerror}.") from None
    return Database(path)


def _replace_rows(old: sa.Connection, new: sa.Connection, first_id: int) -> None:
    """Tabs hold ids, so none may come to mean another run or study."""
    # A change that began before the restore must find its run's revision gone.
    revisions = (new.scalar(sa.select(sa.func.max(runs.c.revision))) or 0) + 1
    shifts = {table: _clear(old, new, table, first_id) for table in (runs, studies)}
    for table in runs, studies, journal, moments:
        for row in old.execute(table.select().order_by(table.c.id)):
            values = row._asdict()
            if table in shifts:
                values["id"] += shifts[table]
            else:
                values |= {"id": None, "run_id": row.run_id + shifts[runs]}
            if table is runs:
                values["revision"] += revisions
            new.execute(table.insert(), values)


def _clear(old: sa.Connection, new: sa.Connection, table: sa.Table, first_id: int) -> int:
    """Empties `table`, and returns what to add to the backup's ids: 0, unless they clash."""
    own = _counters.c.name == table.name
    theirs, ours = (c.scalar(sa.select(_counters.c.seq).where(own)) or 0 for c in (old, new))
    query = sa.select(table.c.id, table.c.created)
    created = dict(new.execute(query).all())
    shift = ours if any(created.get(id, when) != when for id, when in old.execute(query)) else 0
    new.execute(table.delete())
    new.execute(_counters.delete().where(own))
    new.execute(_counters.insert().values(name=table.name, seq=max(theirs + shift, ours, first_id)))
    return shift
