"""Checking, before any work is done, that a command may write a file."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bandit.errors import BanditError
from bandit.paths import SQLITE_ENDINGS, database_path
from bandit.scratch import draft_folder


def check_destination(path: Path, force: bool, inputs: Iterable[Path] = ()) -> None:
    """Not even `force` replaces the database, or one of the command's `inputs`."""
    database = os.path.realpath(database_path())
    if any(same_file(path, Path(database + ending)) for ending in SQLITE_ENDINGS):
        raise BanditError(f"{path} is the database itself. Choose another file.")
    if any(same_file(path, one) for one in inputs):
        raise BanditError(f"{path} is what this command reads. Choose another file.")
    try:
        if path.exists() and not path.is_file():
            raise BanditError(f"{path} is a folder or a device. Give the name of a file.")
        if os.path.lexists(path) and not force:
            raise BanditError(f"{path} exists. Choose another name, or give --force to replace it.")
        with draft_folder(path.parent):
            pass
    except OSError as error:
        raise BanditError(f"Cannot write {path}: {error.strerror}.") from None


def log_files(logs: list[Path], options: dict[str, Any]) -> list[Path]:
    from bandit.logs.sources import files_of

    return [*files_of(logs), *map(Path, filter(None, [options["articles"]]))]


def same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:  # one of them is yet to be made
        return os.path.realpath(one) == os.path.realpath(other)
