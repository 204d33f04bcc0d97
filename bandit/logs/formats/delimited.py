"""Delimited text: find the table in it, then split its lines into columns."""

import codecs
import csv
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.formats.chunk import (
    READABLE,
    Chunk,
    Format,
    ReadOptions,
    check_width,
    chunk_rows,
    is_full,
)
from bandit.logs.formats.header import column_names
from bandit.logs.formats.text import Lines
from bandit.logs.wording import quoted
from bandit.visits import Ints

FORMAT = Format("a table")
SEPARATORS = "\t;,| "  # those least likely to stand inside a cell come first
SNIFFED_CHARACTERS = 10_000  # a sniffer's time grows with the square of a line's quotes
_SNIFFER = csv.Sniffer()
_SNIFFER.preferred = list(SEPARATORS)
_OVERRIDE = "A log's separator can be named with --separator."

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_LENGTH))


def header_line(lines: list[str], options: ReadOptions) -> int | None:
    """Where the line that names the needed columns stands, if there is one."""
    for at, line in enumerate(lines):
        with suppress(csv.Error):  # a title may have no separator
            if options.is_header(_cells(line, _separator(line, options))[: 2 * limits.COLUMNS]):
                return at
    return None


def read(sample: list[str], rest: Lines, name: str, how: ReadOptions) -> Iterator[Chunk]:
    """`sample` holds the first lines."""
    # pandas writes an empty table as "" or [].
    if not (filled := [line for line in sample if line.strip() not in ("", '""', "[]")]):
        return
    named = header_line(sample, how)
    try:
        separator = _separator(filled[-1] if named is None else sample[named], how)
        names, done = column_names([_cells(line, separator) for line in sample], named)
    except csv.Error:
        problem = "has no columns that can be told apart."
        raise BanditError(f"{name} {problem} {READABLE} {_OVERRIDE}") from None
    check_width(len(names), name)
    for text, count in _batches(sample[done:], rest, len(names)):
        if columns := _regular(text.encode(), count, len(names), separator):
            yield Chunk(FORMAT, names, columns, done + 1 + np.arange(count), separator=separator)
            done += count
        else:
            rows, ends = _split(text, rest, separator, name, done)
            yield _chunk(rows, ends[:-1] + 1, names, name, separator)
            done = int(ends[-1])


def _separator(line: str, options: ReadOptions) -> str:
    """One line is sniffed: titles, pools and decimal commas mislead a sniffer that sees more."""
    given = "\t" if options.separator in ("\\t", "tab") else options.separator
    if given and (len(given) > 1 or given in '"\r\n\0'):
        raise BanditError(f"{quoted(given)} can't separate cells. Give --separator one character.")
    return given or _SNIFFER.sniff(line[:SNIFFED_CHARACTERS], SEPARATORS).delimiter


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _batches(first: list[str], rest: Lines, width: int) -> Iterator[tuple[str, int]]:
    """Each chunk's text, and its number of lines."""
    pieces, count = [line + "\n" for line in first], len(first)
    while True:
        while not is_full(count, width, sum(map(len, pieces))):
            piece, lines = rest.take(chunk_rows(width) - count)
            if not lines:
                break
            pieces.append(piece)
            count += lines
        if not count:
            return
        text, pieces = "".join(pieces), []
        yield text, count
        count = 0


def _regular(data: bytes, lines: int, width: int, separator: str) -> list[pa.Array] | None:
    """The columns, by Arrow's much faster reader, if each line is a full row that it reads alike.

    It tells no line numbers, forgives stray quotes, skips no spaces and drops a byte-order mark.
    """
    if separator == " " or not separator.isascii() or data.startswith(codecs.BOM_UTF8):
        return None
    if b'"' in data:
        letters = np.frombuffer(data, np.uint8)
        quotes = np.flatnonzero(letters == ord('"'))
        outside = np.append(letters[quotes[::2] - 1], letters[quotes[1::2] + 1])
        if len(quotes) % 2 or outside.tobytes().translate(None, f'"\n{separator}'.encode()):
            return None
    names = list(map(str, range(width)))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data)),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    return table.combine_chunks().to_batches()[0].columns if len(table) == lines else None


def _split(
    text: str, rest: Lines, separator: str, name: str, done: int
) -> tuple[pa.ListArray, Ints]:
    """The text's rows, and how many lines had been read before and after each."""
    batch = text.split("\n")[:-1]
    if separator != " " and '"' not in text:
        # Without quotes a line is a row, and splitting them all at once is much faster.
        rows = pc.split_pattern(pa.array(batch, pa.large_string()), separator)
        return rows, done + np.arange(len(batch) + 1)
    lines = (line.rstrip(" ") + "\n" for line in chain(batch, rest))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, ends = [], [0]
    try:
        while reader.line_num < len(batch):
            rows.append(next(reader))
            ends.append(reader.line_num)
    except csv.Error as error:
        raise BanditError(
            f"{name}, line {done + ends[-1] + 1}: a cell can't be read ({error}). "
            "Check that its quotes are closed, and that quotes inside it are doubled."
        ) from None
    return pa.array(rows, pa.list_(pa.large_string())), done + np.array(ends)


def _chunk(rows: pa.ListArray, lines: Ints, names: list[str], name: str, separator: str) -> Chunk:
    width = len(names)
    sizes = pc.list_value_length(rows).to_numpy()
    # Blank lines, and empty cells past the last column, do no harm.
    wrong = np.zeros(len(rows), np.bool_)
    for odd, first in (sizes < width, 0), (sizes > width, width):
        extra = pc.binary_join(
            pc.list_slice(rows.filter(odd), first), pa.scalar("", pa.large_string())
        )
        wrong[odd] = pc.binary_length(pc.utf8_trim_whitespace(extra)).to_numpy() > 0
    if wrong.any():
        at = wrong.argmax()
        raise BanditError(
            f"{name}, line {lines[at]}: {width} columns were expected, not {sizes[at]}. "
            "Complete or remove the line, or quote a cell that holds the separator. That was "
            f"taken to be {separator!r}. {_OVERRIDE}"
        )
    full = sizes >= width
    starts = rows.offsets.to_numpy()[:-1][full]
    columns = [rows.values.take(starts + at) for at in range(width)]
    return Chunk(FORMAT, names, columns, lines[full], separator=separator)
