"""Opening the file, bringing its schema up to date, and transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from bandit.errors import BanditError
from bandit.store.tables import APPLICATION_ID, REVISION

_WAIT_SECONDS = 30
_alembic_lock = threading.Lock()  # Alembic keeps its context in a global


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BanditError(f"Cannot make the folder of {path}: {error.strerror}.") from error
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(self.path)),
            # Left to itself the driver begins transactions late, and concurrent updates are lost.
            connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None},
        )
        sa.event.listen(self._engine, "connect", _enforce_foreign_keys)
        # Nothing is written until the file is known to be ours.
        with self.reading() as connection:
            revision = self._revision(connection)
        if revision != REVISION:
            self._migrate()
        # SQLite does not wait for this lock. If another process is opening the file, it switches.
        with self._engine.connect() as connection, suppress(sa.exc.OperationalError):
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def reading(self) -> AbstractContextManager[sa.Connection]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sa.Connection]:
        """Takes the write lock at once, so what is read inside still holds at the commit."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except sa.exc.DBAPIError as error:
            raise BanditError(
                f"Cannot use the database {self.path}: {error.orig}. "
                "NEWSBANDIT_DB can name another file."
            ) from error

    def _revision(self, connection: sa.Connection) -> str | None:
        """The file's schema version, or None if it is empty."""
        owner = connection.exec_driver_sql("PRAGMA application_id").scalar()
        if not owner and not connection.exec_driver_sql("SELECT 1 FROM sqlite_master").first():
            return None
        if owner != APPLICATION_ID:
            raise BanditError(
                f"{self.path} is not a newsbandit database, and was left as it is. "
                "NEWSBANDIT_DB can name another file."
            )
        revision: str = connection.exec_driver_sql("SELECT * FROM alembic_version").scalar_one()
        if revision > REVISION:
            raise BanditError(f"{self.path} is from a newer newsbandit. Upgrade to open it.")
        return revision

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        with _alembic_lock, self.writing() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "bandit.store:migrations")
            command.upgrade(config, "head")
            connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")


def _enforce_foreign_keys(connection: sqlite3.Connection, record: Any) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
