"""Where the program's own files are, and how the user's are placed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from bandit.errors import BanditError
from bandit.scratch import draft_folder
from bandit.stopping import uninterrupted

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries app.py, pages/ and data/ in bandit/site/; a checkout has them at its top.
SITE = _PACKAGE / "site" if (_PACKAGE / "site").is_dir() else _PACKAGE.parent
DATA = SITE / "data"
SQLITE_ENDINGS = ("", "-journal", "-wal", "-shm")
"""After a database's name, they name all of its files."""


def database_path() -> Path:
    if named := os.environ.get("NEWSBANDIT_DB"):
        return Path(named).expanduser()
    return platformdirs.user_data_path("newsbandit", appauthor=False) / "newsbandit.db"


@contextmanager
def replacing(path: Path, overwrite: bool = True) -> Iterator[Path]:
    """A draft to write to. It takes the place of `path` only once it is whole."""
    try:
        with draft_folder(path.parent) as folder:
            draft = folder / path.name
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            with uninterrupted:
                if not overwrite:
                    path.touch(exist_ok=False)  # which fails if anyone else got there first
                draft.replace(path)
    except OSError as error:
        raise BanditError(f"Cannot write {path}: {error.strerror or error}.") from error
