"""The SQLite database: plain records in, plain records out."""

from contextlib import closing
from pathlib import Path

from bandit.paths import database_path, replacing
from bandit.store import file
from bandit.store.database import Database
from bandit.store.runs import Runs
from bandit.store.studies import Studies
from bandit.store.task_results import TaskResults


class Store:
    """Opens the database, making it if need be. Safe to share between threads."""

    def __init__(self, path: Path | None = None) -> None:
        database = Database(path or database_path())
        self.path = database.path
        self.runs = Runs(database)
        self.task_results = TaskResults(database)
        self.studies = Studies(database)
        self.task_results.trim()
        database.compact()

    def back_up(self, out: Path, overwrite: bool = False) -> None:
        """Writes the whole database to `out`, as it is at one moment."""
        with replacing(out, overwrite) as draft:
            file.copy(self.path, draft)

    def backup_bytes(self) -> bytes:
        """The content of a backup."""
        with file.explaining(self.path), closing(file.connect(self.path, "ro")) as connection:
            connection.execute("BEGIN")
            return connection.serialize()
