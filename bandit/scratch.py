"""Temporary files that do not outlive their process.

Each process has a folder, and holds a lock beside it for as long as it lives. The folder goes when
the process ends or, if it was killed, at the next `sweep`.
"""

import atexit
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from bandit.errors import BanditError
from bandit.stopping import clean_ups, cleaning_up, uninterrupted

if TYPE_CHECKING:
    from filelock import BaseFileLock

_PREFIX, _DRAFT = "newsbandit-scratch-", ".draft-"
_EARLIER_PREFIX = "newsbandit-upload-"  # in the paths of studies that 0.2 saved


def scratch_folder() -> Path:
    """This process's own folder, which no other user can read."""
    try:
        with uninterrupted:
            folder = _claim()
            folder.mkdir(0o700, exist_ok=True)  # the system may have cleared it away
    except OSError as error:
        raise BanditError(
            f"Cannot make a temporary folder ({error}). Free some space, or name another place "
            "in the environment variable TMPDIR."
        ) from None
    return folder


def is_scratch(path: str | os.PathLike[str]) -> bool:
    """Whether `path` is in the scratch folder of this process or of an earlier one."""
    return any(part.startswith((_PREFIX, _EARLIER_PREFIX)) for part in Path(path).parts)


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """A temporary folder in `parent`. A note in the scratch folder has it removed with that."""
    folder = parent.absolute() / f"{_DRAFT}{secrets.token_hex(8)}"
    with ExitStack() as stack:
        with uninterrupted:
            with suppress(BanditError, OSError):  # a full disk must not stop a copy to another
                note = scratch_folder() / folder.name
                note.write_bytes(os.fsencode(folder.parent))
                stack.callback(note.unlink, missing_ok=True)
            folder.mkdir(0o700)
            stack.enter_context(cleaning_up(lambda: shutil.rmtree(folder, ignore_errors=True)))
        yield folder


def sweep() -> None:
    """Removes what this user's killed processes left behind."""
    with suppress(OSError):
        for path in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*.lock"):
            with suppress(OSError):  # its process is alive, or another has swept it
                folder = path.with_suffix("")
                if _is_own(folder):
                    _remove(folder, _locked(folder))


@cache
def _claim() -> Path:
    """The lock comes before the folder, so a folder whose lock is free is abandoned."""
    folder = Path(tempfile.gettempdir()) / f"{_PREFIX}{secrets.token_hex(8)}"
    lock, process = _locked(folder), os.getpid()

    def remove() -> None:
        if os.getpid() == process:  # and not a fork of it
            _remove(folder, lock)

    clean_ups.append(remove)
    atexit.register(remove)
    return folder


def _locked(folder: Path) -> "BaseFileLock":
    from filelock import FileLock  # slow to import, and seldom needed

    lock = FileLock(folder.with_suffix(".lock"), blocking=False, thread_local=False)
    lock.acquire()
    return lock


def _is_own(folder: Path) -> bool:
    owner = folder.lstat().st_uid
    return not hasattr(os, "geteuid") or owner == os.geteuid()


def _remove(folder: Path, lock: "BaseFileLock") -> None:
    """What cannot be removed now, as an open file on Windows, is left for the next sweep."""
    drafts = []
    with suppress(OSError):
        notes = folder.glob(f"{_DRAFT}*")
        drafts = [Path(os.fsdecode(note.read_bytes())) / note.name for note in notes]
    for draft in drafts:
        shutil.rmtree(draft, ignore_errors=True)
    if not any(map(os.path.exists, drafts)):
        shutil.rmtree(folder, ignore_errors=True)
    lock.release()
    if not folder.exists():
        with suppress(OSError):
            Path(lock.lock_file).unlink()
