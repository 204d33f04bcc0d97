"""Opening the database, bringing its schema up to date, and transactions.

It has a rollback journal and not a WAL, so the file alone holds every commit. Each transaction has
a connection of its own, so nothing is open in between and a restored file is seen at once.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from bandit.errors import BanditError
from bandit.paths import replacing
from bandit.stopping import uninterrupted
from bandit.store import file
from bandit.store.tables import APPLICATION_ID, REVISION

MIGRATIONS = "bandit.store:migrations"
_alembic_lock = threading.Lock()  # Alembic keeps its context in a global


class Database:
    def __init__(self, path: Path) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self.path = path.resolve()  # SQLite keeps its journal beside a link's target
            exists = self.path.exists()
        except (OSError, RuntimeError) as error:
            raise BanditError(f"Cannot make the folder of {path}: {error}.") from error
        self._engine = sa.create_engine(
            "sqlite://", creator=lambda: file.connect(self.path), poolclass=sa.NullPool
        )
        revision = file.look_over(self.path, REVISION) if exists else None
        if revision is None:
            with file.explaining(self.path), closing(file.connect(self.path, "rwc")) as connection:
                connection.execute("PRAGMA auto_vacuum = FULL")
        if revision != REVISION:
            self._migrate(revision)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Writers wait for it, so keep it short."""
        with file.explaining(self.path), self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self, readable: bool = False) -> Iterator[sa.Connection]:
        """Takes the write lock at once, so what is read inside still holds at the commit.

        If `readable`, others can read the file until the first change. Otherwise all the waiting
        for them is done at the start, while a signal can still stop the process.
        """
        with file.explaining(self.path), self._engine.connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if readable else "BEGIN EXCLUSIVE")
            with uninterrupted:
                try:
                    yield connection
                    connection.commit()
                finally:
                    connection.rollback()
                with suppress(sa.exc.OperationalError):  # for a file that `compact` has to leave
                    connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def compact(self) -> None:
        """Takes a file out of WAL mode, and makes it shrink from now on as rows are deleted.

        If it is in use or cannot be written, that is left for the next time.
        """
        with suppress(sqlite3.Error), closing(file.connect(self.path)) as connection, uninterrupted:
            connection.execute("PRAGMA busy_timeout = 0")
            if not file.ask(connection, "PRAGMA auto_vacuum"):
                with suppress(sqlite3.Error):
                    connection.executescript("PRAGMA auto_vacuum = FULL; VACUUM")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            connection.execute("PRAGMA journal_mode = DELETE")

    def _migrate(self, revision: str | None) -> None:
        from alembic import command
        from alembic.config import Config

        with _alembic_lock, self.writing(readable=True) as connection:
            # Under the write lock the copy lacks nothing, unless another process has just migrated.
            version = sa.text("SELECT version_num FROM alembic_version")
            if revision and connection.scalar(version) == revision:
                with replacing(file.beside(self.path, f".schema-{revision}.backup")) as draft:
                    file.copy(self.path, draft)
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", MIGRATIONS)
            command.upgrade(config, "head")
            connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
