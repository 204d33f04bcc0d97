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
from bandit.logs.formats import delimited, dsjson, frame, jsonl, parquet, text, vw, xlsx, yahoo
from bandit.logs.formats.chunk import Chunk, ReadOptions, check_width
from bandit.logs.formats.header import SAMPLE_ROWS
from bandit.logs.wording import listed
from bandit.text import counted

Source: TypeAlias = Path | pd.DataFrame

# Each has the `STARTS` that its files may begin with, and `read(file, name, options)`.
BINARY_FORMATS = (parquet, xlsx)
# Each has `recognises(line)`, `read(lines, name)` and the `MARK` that all its lines hold.
LINE_FORMATS = (dsjson, jsonl, yahoo, vw)
_BROKEN: tuple[Any, ...] = (OSError, EOFError, UnicodeError, igzip_lib.IsalError, pa.ArrowException)


def name_of(source: Source) -> str:
    return source.name if isinstance(source, Path) else "DataFrame"


def read(
    sources: Sequence[Source],
    options: ReadOptions,
    progress: Callable[[float], None] = lambda share: None,
) -> Iterator[Chunk]:
    """The chunks of each source, of which at least one has rows."""
    alike = len(set(map(name_of, sources))) < len(sources)
    for number, source in enumerate(sources):
        name = str(source) if alike else name_of(source)
        rows = skipped = 0
        is_file = isinstance(source, Path)
        for chunk, done in _read_file(source, name, options) if is_file else frame.read(source):
            rows, skipped = rows + len(chunk.lines), skipped + len(chunk.skipped)
            if len(chunk.lines) or chunk.skipped:
                yield replace(chunk, names=_checked(chunk.names, name), source=name)
            progress((number + done) / len(sources))
        if skipped and not rows:
            raise BanditError(
                f"{name} has {counted(skipped, 'event')}, and none has a label. Export the events "
                "with their costs and probabilities."
            )
        if not rows:
            raise BanditError(f"{name} has no rows. Check that it is whole, or export it again.")


def _read_file(path: Path, name: str, options: ReadOptions) -> Iterator[tuple[Chunk, float]]:
    try:
        if path.is_dir():
            raise BanditError(f"{path} is a folder. Give its files, as in {path / '*.csv'}.")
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
        for chunk in _text_chunks(text.lines(decoded, name), name, options):
            yield replace(chunk, encoding=decoded.encoding)


def _text_chunks(lines: Iterator[str], name: str, options: ReadOptions) -> Iterator[Chunk]:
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
