"""Delimited text: find the table in it, then split its lines into columns."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import BinaryIO, TextIO

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.cells import is_value
from bandit.logs.formats.chunk import READABLE, Chunk, HeaderTest, chunk_rows
from bandit.visits import Ints

ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp949"]
SEPARATORS = "\t;,| "  # those least likely to stand inside a cell come first
SAMPLE_BYTES = 2**20
SAMPLE_LINES = 50


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    lines_above: int
    """How many lines come before the first event."""


def read(file: BinaryIO, name: str, is_header: HeaderTest) -> Iterator[Chunk]:
    with _decoded(file, name) as text:
        yield from _chunks(_lines(text, name), name, is_header)


def _chunks(lines: Iterator[str], name: str, is_header: HeaderTest) -> Iterator[Chunk]:
    sample = list(islice(lines, SAMPLE_LINES))
    if not any(line.strip() for line in sample):
        return
    try:
        layout = _layout(sample, is_header)
    except csv.Error:
        raise BanditError(f"{name} has no columns that can be told apart. {READABLE}") from None
    lines = chain(sample[layout.lines_above :], lines)
    done = layout.lines_above
    while batch := list(islice(lines, chunk_rows(len(layout.names)))):
        rows, ends = _split(batch, lines, layout.separator, name, done)
        yield _chunk(rows, ends[:-1] + 1, layout.names, name)
        done = int(ends[-1])


def _decoded(file: BinaryIO, name: str) -> TextIO:
    sample = file.read(SAMPLE_BYTES)
    if len(sample) == SAMPLE_BYTES:
        while sample[-1:] >= b"\x80":  # never end inside a character
            sample = sample[:-2]
    matches = charset_normalizer.from_bytes(sample, cp_isolation=ENCODINGS, threshold=1)
    # They come best first, but a table is too unlike prose for anything to outrank valid UTF-8.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None or "\0" in str(match):
        raise BanditError(f"{name} is not text in a known encoding. {READABLE}")
    file.seek(0)
    return io.TextIOWrapper(file, "utf_8_sig" if match.encoding == "utf_8" else match.encoding)


def _lines(text: TextIO, name: str) -> Iterator[str]:
    number = 0
    while line := text.readline(limits.LINE_LENGTH + 1):
        number += 1
        if len(line) > limits.LINE_LENGTH:
            raise BanditError(
                f"{name}, line {number}: over {limits.LINE_LENGTH:,} characters long. "
                "Write one event a line."
            )
        yield line


def _layout(sample: list[str], is_header: HeaderTest) -> Layout:
    """Find the first line that names the needed columns, or else the first full row."""
    named = next((at for at, line in enumerate(sample) if is_header(_maybe_names(line))), None)
    # One line is sniffed: titles, pools and decimal commas mislead a sniffer that sees them all.
    typical = [line for line in sample if line.strip()][-1] if named is None else sample[named]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    separator = sniffer.sniff(typical.replace('"', "").strip("\n "), SEPARATORS).delimiter
    rows = [_cells(line, separator) for line in sample]
    top = _first_full_row(rows) if named is None else named
    width = len(rows[top])
    while width > 1 and not any(cell for row in rows[top:] for cell in row[width - 1 : width]):
        width -= 1  # a separator that ends every line
    if named is None and any(map(is_value, rows[top])):
        return Layout(separator, [str(position + 1) for position in range(width)], top)
    return Layout(separator, rows[top][:width], top + 1)


def _maybe_names(line: str) -> list[str]:
    """The column names that a line would hold under any of the separators."""
    hard = re.split(r"[\t;,|]", line)
    return hard if len(hard) > 1 else line.split()


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line.strip("\n ")], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _first_full_row(rows: list[list[str]]) -> int:
    """A title fills only a cell or two, and doesn't start with a number."""
    filled = [sum(map(bool, row)) for row in rows]
    return next(
        at
        for at, row in enumerate(rows)
        if filled[at] >= min(3, max(filled)) or any(map(is_value, row[:1]))
    )


def _split(
    batch: list[str], rest: Iterator[str], separator: str, name: str, done: int
) -> tuple[pa.ListArray, Ints]:
    """The batch's rows, and how many lines had been read before and after each."""
    if separator != " " and not any('"' in line for line in batch):
        # Without quotes a line is a row, and splitting them all at once is much faster.
        rows = pc.split_pattern(pa.array(batch, pa.large_string()), separator)
        return rows, done + np.arange(len(batch) + 1)
    lines = (line.rstrip("\n ") + "\n" for line in chain(batch, rest))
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


def _chunk(rows: pa.ListArray, lines: Ints, names: list[str], name: str) -> Chunk:
    width = len(names)
    sizes = pc.list_value_length(rows).to_numpy()
    for at in np.flatnonzero(sizes != width):
        cells = rows[at].as_py()
        # Blank lines, and empty cells past the last column, do no harm.
        if "".join(cells[width:] if len(cells) > width else cells).strip():
            raise BanditError(
                f"{name}, line {lines[at]}: {width} columns were expected, not {len(cells)}. "
                "Complete or remove the line, or quote a cell that holds the separator."
            )
    full = sizes >= width
    starts = rows.offsets.to_numpy()[:-1][full]
    return Chunk(names, [rows.values.take(starts + at) for at in range(width)], lines[full], "line")
