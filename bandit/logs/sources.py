"""What a user gives as a log: paths, patterns or a DataFrame."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from bandit.errors import BanditError
from bandit.logs.formats import Source
from bandit.text import naturally

LogSource: TypeAlias = str | Path | pd.DataFrame | Sequence[str | Path]


def sources_of(source: LogSource) -> list[Source]:
    return [source] if isinstance(source, pd.DataFrame) else list(files_of(source))


def files_of(source: str | Path | Sequence[str | Path]) -> list[Path]:
    given = source if isinstance(source, list | tuple) else [source]
    paths = [path for pattern in given for path in _matches(as_path(pattern))]
    if not paths:
        raise BanditError("No log was given. Give the path of at least one file.")
    if len(set(map(os.path.abspath, paths))) < len(paths):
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
    return [Path(name) for name in sorted(found, key=naturally)] or [path]
