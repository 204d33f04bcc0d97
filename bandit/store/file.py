"""The SQLite file itself: connecting to it, judging it, and copying it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa

from bandit.errors import BanditError
from bandit.paths import SQLITE_ENDINGS
from bandit.store.tables import APPLICATION_ID

_WAIT_SECONDS = 30
_NO_LOCKS = "win32-none" if os.name == "nt" else "unix-none"
_CANNOT_WRITE = sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR

FOREIGN, DAMAGED = "is not a newsbandit database", "is damaged"
_UNSOUND = {sqlite3.SQLITE_NOTADB: FOREIGN, sqlite3.SQLITE_CORRUPT: DAMAGED}
_CAUSES = {
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "cannot be written or read. Check that its disk is there and not full",
    sqlite3.SQLITE_READONLY: "cannot be changed: it or its folder is read-only, or its disk full",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. It must be a file, in a folder you may change",
    sqlite3.SQLITE_BUSY: "is locked by another program",
    sqlite3.SQLITE_TOOBIG: "holds at most 1 GB of one run or study, and this one has outgrown that",
}


class Unsound(BanditError):
    """The file's content is at fault, and not its disk or its permissions."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(
            f"{path} {cause}. It was left as it is. `newsbandit restore BACKUP --force` puts a "
            "backup in its place, or NEWSBANDIT_DB can name another file."
        )
        self.cause = cause


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except (sa.exc.DBAPIError, sqlite3.Error) as error:
        cause = getattr(error, "orig", error)
        if (code := _code(cause)) in _UNSOUND:
            raise Unsound(path, _UNSOUND[code]) from error
        raise BanditError(
            f"{path} {_CAUSES.get(code, f'cannot be used ({cause})')}. It was left as it is. "
            "NEWSBANDIT_DB can name another file."
        ) from error


def connect(path: Path, mode: str = "rw") -> sqlite3.Connection:
    """Where nothing can be written, the connection still reads."""
    try:
        return _connect(path, f"mode={mode}")
    except sqlite3.OperationalError as error:
        # A write that was killed leaves a journal, which only a writer can roll back.
        if mode == "ro" and error.sqlite_errorcode == sqlite3.SQLITE_READONLY_ROLLBACK:
            return connect(path)
        if _code(error) not in _CANNOT_WRITE or beside(path, "-journal").exists():
            raise
    # A file in WAL mode needs an index beside it, unless that is kept in memory.
    if beside(path, "-wal").exists():
        return _connect(path, f"mode=ro&vfs={_NO_LOCKS}", "EXCLUSIVE")
    return _connect(path, "mode=ro&immutable=1")


def _connect(path: Path, options: str, locking: str = "NORMAL") -> sqlite3.Connection:
    # Left to itself the driver begins transactions late, and concurrent updates are lost.
    connection = sqlite3.connect(_uri(path, options), _WAIT_SECONDS, isolation_level=None, uri=True)
    try:
        for pragma in f"locking_mode = {locking}", "foreign_keys = ON", "secure_delete = FAST":
            connection.execute(f"PRAGMA {pragma}")
        ask(connection, "PRAGMA schema_version")  # the first reading, which may fail
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def ask(connection: sqlite3.Connection, query: str) -> Any:
    return (connection.execute(query).fetchone() or [None])[0]


def look_over(path: Path, newest: str) -> str | None:
    """The schema's version, or None if the file is empty. The file is not written to.

    SQLite applies any WAL that lies beside a file, even one left by a file that was since copied
    over. Such a WAL is moved aside.
    """
    if beside(path, "-wal").exists() and _has_stale_wal(path, newest):
        stale = free_name(path, "stale")
        for ending in "-wal", "-shm":
            with suppress(OSError):
                beside(path, ending).rename(beside(stale, ending))
    with explaining(path), closing(connect(path, "ro")) as connection:
        return _revision(connection, path, newest)


def _has_stale_wal(path: Path, newest: str) -> bool:
    """If the file is sound alone, and either uses no WAL or is damaged by this one."""
    try:
        with explaining(path), closing(_connect(path, "mode=ro&immutable=1")) as alone:
            _revision(alone, path, newest)
        with path.open("rb") as file:
            if file.read(19)[18:] == b"\1":  # the header's mark of a rollback journal
                return True
    except (BanditError, OSError):
        return False
    try:
        with explaining(path), closing(connect(path, "ro")) as together:
            _revision(together, path, newest)
    except Unsound as error:
        return error.cause == DAMAGED
    return False


def _revision(connection: sqlite3.Connection, path: Path, newest: str) -> str | None:
    connection.execute("BEGIN")
    owner = ask(connection, "PRAGMA application_id")
    if not owner and not ask(connection, "SELECT 1 FROM sqlite_master"):
        return None
    if owner != APPLICATION_ID:
        raise Unsound(path, FOREIGN)
    try:
        revision = ask(connection, "SELECT CAST(version_num AS TEXT) FROM alembic_version")
        if revision and revision > newest:
            raise Unsound(path, "is from a newer newsbandit. Upgrade to open it")
        if revision and ask(connection, "PRAGMA quick_check(1)") == "ok":
            return str(revision)
    except sqlite3.OperationalError as error:
        if _code(error) != sqlite3.SQLITE_ERROR:  # which is a missing table, or garbled text
            raise
    raise Unsound(path, DAMAGED)


def copy(path: Path, new: Path) -> None:
    """All that is committed, as one compact file. Raises OSError if that cannot be written."""
    with explaining(path), closing(connect(path, "ro")) as connection:
        try:
            connection.execute("VACUUM INTO ?", [_uri(new, "mode=rwc")])
        except sqlite3.OperationalError as error:
            if _code(error) in (sqlite3.SQLITE_FULL, *_CANNOT_WRITE):
                raise OSError(str(error)) from error
            raise


def beside(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)


def free_name(path: Path, label: str) -> Path:
    """NAME.label-N, where neither it nor any of SQLite's files for it exist."""
    names = (beside(path, f".{label}-{number}") for number in count(1))
    return next(n for n in names if not any(os.path.lexists(f"{n}{e}") for e in SQLITE_ENDINGS))


def _uri(path: Path, options: str) -> str:
    return f"file:{quote(os.fsencode(path), safe='')}?{options}"


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
