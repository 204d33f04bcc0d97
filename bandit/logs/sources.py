"""What a user gives as a log: files, folders, patterns or a DataFrame."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from bandit.errors import BanditError
from bandit.logs.formats import Source, shards
from bandit.text import naturally

LogSource: TypeAlias = str | Path | pd.DataFrame | Sequence[str | Path]


def sources_of(source: LogSource) -> list[Source]:
    return [source] if isinstance(source, pd.DataFrame) else list(_paths(source))


def files_of(source: str | Path | Sequence[str | Path]) -> list[Path]:
    """Every file that would be read."""
    return [file for path in _paths(source) for file in shards.files_in(path)]


def _paths(source: str | Path | Sequence[str | Path]) -> list[Path]:
    given = source if isinstance(source, list | tuple) else [source]
    paths = [path for pattern in given for path in _matches(as_path(pattern))]
    if not paths:
        raise BanditError("No log was given. Give the path of at least one file.")
    paths = [path for path in paths if shards.is_shard(path.name)] or paths  # as a shell lists them
    files = [file for path in paths for file in shards.files_in(path)]
    if len(set(map(os.path.realpath, files))) < len(files):
        raise BanditError("A file is given twice, which would count its events twice. Drop one.")
    return paths


def stamps(paths: list[str]) -> list[tuple[str, int, int]]:
    """Each file with its size and time, so that what is kept about it never goes stale."""
    try:
        return [(str(p), p.stat().st_size, p.stat().st_mtime_ns) for p in files_of(paths)]
    except (OSError, ValueError, BanditError):
        return []  # reading it will say why


def as_path(path: object) -> Path:
    if not isinstance(path, str | Path):
        raise BanditError(f"Expected a path or a DataFrame, and got {type(path).__name__}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for an unknown user)


def _matches(path: Path) -> list[Path]:
    """No shell expands `day*.gz` for the dashboard, for Python or on Windows."""
    if "*" not in str(path):
        return [path]
    found = glob.glob("*".join(map(glob.escape, str(path).split("*"))))  # noqa: PTH207
    paths = (Path(name) for name in sorted(found, key=naturally))
    return [match for match in paths if not _hides(path, match)] or [path]


def _hides(pattern: Path, match: Path) -> bool:
    """Whether a leading `*` stands for a hidden name, such as `_temporary`."""
    pairs = zip(pattern.parts, match.parts, strict=True)
    return any(asked.startswith("*") and shards.is_hidden(name) for asked, name in pairs)
