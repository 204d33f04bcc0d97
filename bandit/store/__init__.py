"""The SQLite database: plain records in, plain records out."""

from pathlib import Path

from bandit.paths import database_path
from bandit.store.database import Database
from bandit.store.pieces import Pieces
from bandit.store.runs import Runs
from bandit.store.studies import Studies


class Store:
    """Opens the database, making it if need be. Safe to share between threads."""

    def __init__(self, path: Path | None = None) -> None:
        database = Database(path or database_path())
        self.path = database.path
        self.runs = Runs(database)
        self.pieces = Pieces(database)
        self.studies = Studies(database)
