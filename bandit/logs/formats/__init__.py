"""Sources in, chunks of rows out. A new format is one more module and a line in `_reader`."""

import gzip
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, TypeAlias, cast

import pandas as pd
import pyarrow as pa

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.formats import delimited, frame, parquet
from bandit.logs.formats.chunk import READABLE, Chunk, HeaderTest
from bandit.logs.wording import listed

Source: TypeAlias = Path | pd.DataFrame
Reader = Callable[[BinaryIO, str, HeaderTest], Iterator[Chunk]]

NOT_READ = {
    "an Excel workbook or a zip archive": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "JSON": rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"',
    "a Yahoo Today Module log": rb"\d+ \S+ \d \|user ",
    "Vowpal Wabbit text": rb"\s*(shared ?|(\S+:){2}\S+ )?\|\w* \w[^|\n]*(\n|\|\w+ )",
}


def name_of(source: Source) -> str:
    return source.name if isinstance(source, Path) else "DataFrame"


def read(source: Source, is_header: HeaderTest) -> Iterator[tuple[Chunk, float]]:
    """Each chunk of the source, of which there is at least one, and the share read so far."""
    name, empty = name_of(source), True
    chunks = _read_file(source, is_header) if isinstance(source, Path) else frame.read(source)
    for chunk, done in chunks:
        if len(chunk.lines):
            empty = False
            yield replace(chunk, names=_checked(chunk.names, name)), done
    if empty:
        raise BanditError(f"{name} has no rows. A log has one row for each article shown.")


def first_chunk(source: Source, is_header: HeaderTest) -> Chunk:
    return next(read(source, is_header))[0]


def _read_file(path: Path, is_header: HeaderTest) -> Iterator[tuple[Chunk, float]]:
    try:
        if not path.is_file():
            raise BanditError(f"There is no file at {path}. Give the path of a local file.")
        size = path.stat().st_size
        with path.open("rb") as raw:
            zipped = raw.peek(2).startswith(b"\x1f\x8b")
            file = cast(BinaryIO, gzip.GzipFile(fileobj=raw) if zipped else raw)
            for chunk in _reader(file, path.name)(file, path.name, is_header):
                yield chunk, raw.tell() / size
    except UnicodeError as error:
        raise BanditError(
            f"{path.name} changes its encoding part of the way through ({error}). Save it as UTF-8."
        ) from None
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        raise BanditError(
            f"{path.name} can't be read ({error}). Check that it is whole, or export it again."
        ) from None


def _reader(file: BinaryIO, name: str) -> Reader:
    """Go by the content, since an upload's name may say anything."""
    start = file.read(4096)
    file.seek(0)
    for kind, pattern in NOT_READ.items():
        if re.match(pattern, start):
            raise BanditError(f"{name} looks like {kind}, which is not read. {READABLE}")
    return parquet.read if start.startswith(b"PAR1") else delimited.read


def _checked(names: list[str], source: str) -> list[str]:
    if len(names) > limits.COLUMNS:
        raise BanditError(
            f"{source} has {len(names):,} columns, and the limit is {limits.COLUMNS:,}. "
            "Save it with only those that matter."
        )
    names = [name.strip() or f"Unnamed: {at}" for at, name in enumerate(names)]  # as pandas does
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise BanditError(f"{source} has two columns named {listed(repeated)}. Rename one.")
    return names
