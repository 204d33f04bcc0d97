"""A table that was exported as many files, in folders named `key=value` as Hive and Spark do."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandit.errors import BanditError
from bandit.logs import cells, roles
from bandit.logs.formats.chunk import Chunk
from bandit.logs.wording import listed
from bandit.text import naturally

MOST_FILES = 100_000
NULL = "__HIVE_DEFAULT_PARTITION__"
# What lies beside shards and holds no events. The last is an Open Bandit log's table of articles.
_NO_SHARD = re.compile(
    r"_SUCCESS|_(common_)?metadata|_(started|committed)_.*|_temporary|.*\.crc"
    r"|Thumbs\.db|desktop\.ini|~\$.*|item_context\.csv"
)
# These keep the files of earlier versions, and only their own journal says which are current.
_VERSIONED = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}


def is_shard(name: str) -> bool:
    return not _NO_SHARD.fullmatch(name)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def files_in(path: Path) -> list[Path]:
    """A folder's shards at any depth, in natural order. Anything else stands for itself."""
    try:
        if not path.is_dir():
            return [path]
        files = list(islice(_walk(path), MOST_FILES + 1))
    except OSError as error:
        raise BanditError(f"{error.filename} can't be read: {error.strerror}.") from None
    if not 0 < len(files) <= MOST_FILES:
        held = f"over {MOST_FILES:,} files" if files else "no file of events"
        raise BanditError(f"The folder {path} has {held}. Give one that holds just the log.")
    return files


def _walk(folder: Path) -> Iterator[Path]:
    check_unversioned(folder)
    for entry in sorted(folder.iterdir(), key=lambda entry: naturally(entry.name)):
        if is_shard(entry.name) and not is_hidden(entry.name):
            yield from _walk(entry) if entry.is_dir() else [entry]


def check_unversioned(folder: Path) -> None:
    for journal, kind in _VERSIONED.items():
        if any(folder.glob(journal)):
            raise BanditError(
                f"{folder} is a table of {kind}, whose files may hold deleted rows and old copies. "
                "Export its current version as plain Parquet."
            )


def root_of(paths: Sequence[Path]) -> Path | None:
    """The deepest folder that holds them all. Its own name is no part of the table."""
    folders = [path if os.path.isdir(path) else path.parent for path in paths]  # noqa: PTH112
    try:
        return Path(os.path.commonpath(list(map(os.path.abspath, folders))))
    except ValueError:  # no paths, or several drives
        return None


def partition_of(file: Path, root: Path | None) -> dict[str, str | None]:
    """The value of each column that the file's folders below `root` give."""
    folders = Path(os.path.abspath(file)).parent.parts[len(root.parts) if root else 0 :]  # noqa: PTH100
    pairs = (name.split("=", 1) for name in folders if "=" in name[1:])
    return {unquote(key): None if value == NULL else unquote(value) for key, value in pairs}


def with_partition(chunk: Chunk, partition: Mapping[str, str | None]) -> Chunk:
    """Some writers also keep these columns in the files, and then those count."""
    if not partition:
        return chunk
    empty = np.ones(len(chunk.lines), bool)  # such a row must stay empty, to be skipped
    for column in chunk.columns:
        if empty.any():
            empty &= cells.tidy(column).is_null().to_numpy(zero_copy_only=False)
    added = {
        key: pc.if_else(empty, None, pa.scalar(value, cells.TEXT))
        for key, value in partition.items()
        if not roles.find([key], chunk.names)
    }
    said = (
        f"The folders' names give {listed(list(partition))}. Where no time orders the events, "
        "they are taken a folder at a time, which is not how a live policy would meet them."
    )
    return replace(
        chunk,
        format=chunk.format._replace(partitions=tuple(partition)),
        names=[*chunk.names, *added],
        columns=[*chunk.columns, *added.values()],
        remarks=(*chunk.remarks, said),
    )
