"""Opening the file, bringing its schema up to date, and transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa

from bandit.errors import BanditError
from bandit.paths import replacing
from bandit.store.tables import APPLICATION_ID, REVISION

MIGRATIONS = "bandit.store:migrations"
_WAIT_SECONDS = 30
_alembic_lock = threading.Lock()  # Alembic keeps its context in a global

_FOREIGN = "is not a newsbandit database"
_DAMAGED = "is damaged. Put a backup in its place, or move it away to start afresh"
_CAUSES = {
    sqlite3.SQLITE_NOTADB: _FOREIGN,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "cannot be written or read. Check that its disk is there and not full",
    sqlite3.SQLITE_READONLY: "or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. It must be a file, in a folder you may change",
    sqlite3.SQLITE_BUSY: "is locked by another program",
}


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            exists = self.path.exists()
        except OSError as error:
            raise BanditError(f"Cannot make the folder of {path}: {error.strerror}.") from error
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(self.path)),
            # Left to itself the driver begins transactions late, and concurrent updates are lost.
            connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None},
        )
        sa.event.listen(self._engine, "connect", _enforce_foreign_keys)
        with self._explaining():
            revision = self._look_over() if exists else None
            if revision != REVISION:
                self._migrate(revision)
            # SQLite does not wait for this lock. Another process that is opening the file switches.
            with self._engine.connect() as connection, suppress(sa.exc.OperationalError):
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def reading(self) -> AbstractContextManager[sa.Connection]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sa.Connection]:
        """Takes the write lock at once, so what is read inside still holds at the commit."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        with self._explaining(), self._engine.begin() as connection:
            connection.exec_driver_sql(begin)
            yield connection

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.DBAPIError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
            raise self._refusal(_CAUSES.get(code, f"cannot be used ({cause})")) from error

    def _refusal(self, cause: str) -> BanditError:
        return BanditError(
            f"{self.path} {cause}. It was left as it is. NEWSBANDIT_DB can name another file."
        )

    def _connect(self, mode: str) -> closing[sqlite3.Connection]:
        address = f"file:{quote(str(self.path), safe='')}?mode={mode}"
        return closing(sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True))

    def _look_over(self, mode: str = "ro") -> str | None:
        """The schema's version, or None if the file is empty. Nothing is written to find out."""
        try:
            with self._connect(mode) as connection:
                connection.execute("BEGIN")
                return self._revision(connection)
        except sqlite3.OperationalError as error:
            # A first start that was killed leaves a journal, which only a writer can roll back.
            if mode == "ro" and error.sqlite_errorcode == sqlite3.SQLITE_READONLY_ROLLBACK:
                return self._look_over("rw")
            raise

    def _revision(self, connection: sqlite3.Connection) -> str | None:
        def ask(query: str) -> Any:
            return (connection.execute(query).fetchone() or [None])[0]

        owner = ask("PRAGMA application_id")
        if not owner and not ask("SELECT 1 FROM sqlite_master"):
            return None
        if owner != APPLICATION_ID:
            raise self._refusal(_FOREIGN)
        revision: str | None = ask("SELECT * FROM alembic_version")
        if revision and revision > REVISION:
            raise self._refusal("is from a newer newsbandit. Upgrade to open it")
        if not revision or ask("PRAGMA quick_check(1)") != "ok":
            raise self._refusal(_DAMAGED)
        return revision

    def _migrate(self, revision: str | None) -> None:
        from alembic import command
        from alembic.config import Config

        with _alembic_lock, self.writing() as connection:
            if revision:
                self._back_up(revision)
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", MIGRATIONS)
            command.upgrade(config, "head")
            connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")

    def _back_up(self, revision: str) -> None:
        """Under the write lock, so that the copy lacks nothing."""
        with self._connect("ro") as original:
            if self._revision(original) != revision:  # another process has just migrated it
                return
            backup = self.path.with_name(f"{self.path.name}.schema-{revision}.backup")
            with replacing(backup) as draft, closing(sqlite3.connect(draft)) as copy:
                original.backup(copy)


def _enforce_foreign_keys(connection: sqlite3.Connection, record: Any) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
