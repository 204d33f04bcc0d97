"""Delimited text: find the table in it, then split its lines into columns."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.formats.chunk import READABLE, Chunk, Format, HeaderTest, check_width, is_full
from bandit.logs.formats.header import column_names
from bandit.visits import Ints

FORMAT = Format("a table")
SEPARATORS = "\t;,| "  # those least likely to stand inside a cell come first

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_LENGTH))


def has_header(lines: list[str], is_header: HeaderTest) -> bool:
    return any(is_header(_maybe_names(line)) for line in lines)


def read(
    sample: list[str], rest: Iterator[str], name: str, is_header: HeaderTest
) -> Iterator[Chunk]:
    """`sample` holds the first lines."""
    if not any(line.strip() for line in sample):
        return
    named = next((at for at, line in enumerate(sample) if has_header([line], is_header)), None)
    # One line is sniffed: titles, pools and decimal commas mislead a sniffer that sees them all.
    typical = [line for line in sample if line.strip()][-1] if named is None else sample[named]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    try:
        separator = sniffer.sniff(typical.replace('"', "").strip(" "), SEPARATORS).delimiter
        names, done = column_names([_cells(line, separator) for line in sample], named)
    except csv.Error:
        raise BanditError(f"{name} has no columns that can be told apart. {READABLE}") from None
    check_width(len(names), name)
    lines = chain(sample[done:], rest)
    while batch := _batch(lines, len(names)):
        rows, ends = _split(batch, lines, separator, name, done)
        yield _chunk(rows, ends[:-1] + 1, names, name)
        done = int(ends[-1])


def _maybe_names(line: str) -> list[str]:
    """The column names that a line would hold under any of the separators."""
    hard = re.split(r"[\t;,|]", line)
    return (hard if len(hard) > 1 else line.split())[: 2 * limits.COLUMNS]


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _batch(lines: Iterator[str], width: int) -> list[str]:
    batch, characters = list[str](), 0
    while not is_full(len(batch), width, characters) and (more := list(islice(lines, 50))):
        batch += more
        characters += sum(map(len, more))
    return batch


def _split(
    batch: list[str], rest: Iterator[str], separator: str, name: str, done: int
) -> tuple[pa.ListArray, Ints]:
    """The batch's rows, and how many lines had been read before and after each."""
    if separator != " " and not any('"' in line for line in batch):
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


def _chunk(rows: pa.ListArray, lines: Ints, names: list[str], name: str) -> Chunk:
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
            "Complete or remove the line, or quote a cell that holds the separator."
        )
    full = sizes >= width
    starts = rows.offsets.to_numpy()[:-1][full]
    return Chunk(FORMAT, names, [rows.values.take(starts + at) for at in range(width)], lines[full])
