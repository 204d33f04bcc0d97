"""Sources in, chunks of rows out. A format is known by its content, never by a file's name.

Each format is a module here. List a new one in `LINE_FORMATS` or, if binary, in `BINARY_FORMATS`.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias, cast

import pandas as pd
import pyarrow as pa
from isal import igzip, igzip_lib  # several times as fast as gzip

from bandit.errors import BanditError
from bandit.logs.formats import (
    delimited,
    dsjson,
    frame,
    jsonl,
    parquet,
    shards,
    text,
    vw,
    xlsx,
    yahoo,
)
from bandit.logs.formats.chunk import Chunk, ReadOptions, check_width
from bandit.logs.formats.header import SAMPLE_ROWS
from bandit.logs.formats.json_cells import JsonCells
from bandit.logs.wording import listed
from bandit.text import counted

Source: TypeAlias = Path | pd.DataFrame
"""A path is that of a file, or of a folder of them."""

# Each has the `STARTS` that its files may begin with, and `read(file, name, options)`.
BINARY_FORMATS = (parquet, xlsx)
# Each has `recognises(line)`, `read(lines, name)` and the `MARK` that all its lines hold.
LINE_FORMATS = (dsjson, jsonl, yahoo, vw)
_BROKEN: tuple[Any, ...] = (OSError, EOFError, UnicodeError, igzip_lib.IsalError, pa.ArrowException)


def name_of(source: Source) -> str:
    return (source.name or str(source)) if isinstance(source, Path) else "DataFrame"


def name_of_all(sources: Sequence[Source]) -> str:
    return name_of(sources[0]) + (f" and {len(sources) - 1} more" if sources[1:] else "")


def read(
    sources: Sequence[Source],
    options: ReadOptions,
    progress: Callable[[float], None] = lambda share: None,
) -> Iterator[Chunk]:
    """The chunks of each source, of which at least one has rows."""
    json_cells = JsonCells(options.ignore)
    last, skipped, empty, waiting = None, 0, list[str](), list[Chunk]()
    parts = _parts(sources)
    for number, (source, name, partition) in enumerate(parts):
        events = 0
        for chunk, done in _read_part(source, name, list(partition), options):
            events += len(chunk.lines) + len(chunk.skipped)
            if len(chunk.lines):
                chunk = replace(chunk, names=_checked(chunk.names, name), source=name)
                if not chunk.format.sparse:
                    chunk = json_cells.expanded(chunk)
                chunk = shards.with_partition(chunk, partition)
                yield (last := replace(chunk, names=_checked(chunk.names, name)))
            elif chunk.skipped:
                waiting.append(replace(chunk, source=name))
                skipped += len(chunk.skipped)
            if last:  # the first chunk settles the columns, so it must have rows
                yield from waiting
                waiting = []
            progress((number + done) / len(parts))
        if not events:
            empty.append(name)
    whole = parts[0][1] if len(parts) == 1 else f"The log in {counted(len(parts), 'file')}"
    if last is None and skipped:
        raise BanditError(
            f"{whole} has {counted(skipped, 'event')}, and none has a label. Export the events "
            "with their costs and probabilities."
        )
    if last is None:
        raise BanditError(f"{whole} has no rows. Check that it is whole, or export it again.")
    if empty:  # a failed download is empty too, so it is said
        said = (f"Skipped for having no rows: {listed(empty)}.",)
        columns = [column[:0] for column in last.columns]
        yield Chunk(last.format, last.names, columns, last.lines[:0], source=whole, remarks=said)


def _parts(sources: Sequence[Source]) -> list[tuple[Source, str, dict[str, str | None]]]:
    """Each file or DataFrame, with a name that tells it from the others, and its partition."""
    paths = [source for source in sources if isinstance(source, Path)]
    if not paths:
        return [(source, name_of(source), {}) for source in sources]
    root, files = shards.root_of(paths), [file for path in paths for file in shards.files_in(path)]
    if root and len(files) > 1:
        shards.check_unversioned(root)
    partitions = [shards.partition_of(file, root) for file in files]
    alike = any(partitions) or len(set(map(name_of, files))) < len(files)
    return list(zip(files, map(str if alike else name_of, files), partitions, strict=True))


def _read_part(
    source: Source, name: str, keys: list[str], options: ReadOptions
) -> Iterator[tuple[Chunk, float]]:
    if not isinstance(source, Path):
        return frame.read(source)
    # The article's column may be named by a folder, and not by the header.
    with_keys = options._replace(is_header=lambda row: options.is_header([*row, *keys]))
    return _read_file(source, name, with_keys)


def _read_file(path: Path, name: str, options: ReadOptions) -> Iterator[tuple[Chunk, float]]:
    try:
        if not path.is_file():
            raise BanditError(f"There is no file at {path}. Give the path of a local file.")
        size = path.stat().st_size
        with path.open("rb") as raw:
            zipped = raw.peek(2).startswith(b"\x1f\x8b")
            file = cast(BinaryIO, igzip.IGzipFile(fileobj=raw) if zipped else raw)
            done = 0.0
            for chunk in _chunks(file, name, options):
                done = max(done, raw.tell() / size)
                yield chunk, done
    except _BROKEN as error:
        raise BanditError(
            f"{name} can't be read ({error}). Check that it is whole, or export it again."
        ) from None


def _chunks(file: BinaryIO, name: str, options: ReadOptions) -> Iterator[Chunk]:
    start = file.read(4)
    file.seek(0)
    if binary := next((kind for kind in BINARY_FORMATS if start in kind.STARTS), None):
        yield from binary.read(file, name, options)
        return
    with text.decoded(file, name, options.encoding) as decoded:
        for chunk in _text_chunks(text.Lines(decoded, name), name, options):
            yield replace(chunk, encoding=decoded.encoding)


def _text_chunks(lines: text.Lines, name: str, options: ReadOptions) -> Iterator[Chunk]:
    sample = list(islice(lines, SAMPLE_ROWS))
    for kind in LINE_FORMATS:
        top = next((at for at, line in enumerate(sample) if kind.MARK in line), len(sample))
        if any(map(kind.recognises, sample[top:])):
            if delimited.header_line(sample[: top + (kind is vw)], options) is not None:
                break
            title = sum(bool(line.strip()) for line in sample[:top])
            said = f"Skipped above the first event of {name}: {counted(title, 'line')}."
            for chunk in kind.read(enumerate(chain(sample[top:], lines), top + 1), name):
                yield replace(chunk, remarks=(said,) if title else ())
            return
    yield from delimited.read(sample, lines, name, options)


def _checked(names: list[str], source: str) -> list[str]:
    check_width(len(names), source)
    names = [name.strip() or f"Unnamed: {at}" for at, name in enumerate(names)]  # as pandas does
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise BanditError(f"{source} has two columns named {listed(repeated)}. Rename one.")
    return names
