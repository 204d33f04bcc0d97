"""What every format is given, and what it gives back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.visits import Floats, Ints

CHUNK_CELLS = 400_000
CHUNK_CHARACTERS = 8_000_000
READABLE = (
    "A log is a table (CSV, TSV, JSON Lines, Parquet or xlsx), a Yahoo R6A or R6B file, or Vowpal "
    "Wabbit's cb or cb_adf text, JSON or DSJSON. It may be gzipped, or a folder of such files."
)

Lines = Iterator[tuple[int, str]]
"""Each with its number."""


class ReadOptions(NamedTuple):
    is_header: Callable[[Sequence[str]], bool]
    """Whether these cells name the columns that the table must have."""
    encoding: str | None = None
    separator: str | None = None
    ignore: Sequence[str] = ()
    """Columns whose cells need not be taken apart, and so can't refuse the log."""


class Format(NamedTuple):
    name: str
    """To follow "The file is"."""
    note: str = ""
    uniform: bool = False
    """Whether every log of this kind was served uniformly at random."""
    sparse: bool = False
    """Whether it lists only the features that are not 0."""
    ragged: bool = False
    """Whether the rest of the log may have other columns or features."""
    typed: bool = False
    """Whether a cell that holds text is no number, whatever it looks like."""
    unit: str = "line"
    """What a chunk's `lines` counts."""
    partitions: tuple[str, ...] = ()
    """The columns by which the rows were sorted into folders."""


@dataclass(frozen=True)
class SparseRows:
    """Features that each row lists by name, one row after another. The rest are 0."""

    names: list[str]
    sizes: Ints
    """[row]: how many it lists."""
    codes: np.ndarray
    """Indexes into `names`."""
    values: Floats


class Offers(NamedTuple):
    """Which articles each row lists, and where their features are not the chunk's first."""

    pools: pa.Array
    """[row]: ids, separated by bars."""
    changed: Mapping[tuple[int, str], Mapping[str, float]]
    """By row and id."""


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows of a table."""

    format: Format
    names: list[str]
    columns: list[pa.Array]
    lines: Ints
    """[row]: where the user will find it, counted from 1."""
    reader: SparseRows | None = None
    article_features: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """Articles' first features in this chunk, by id."""
    skipped: Sequence[int] = ()
    """The line of each event that had no label."""
    source: str = ""
    remarks: tuple[str, ...] = ()
    encoding: str = ""
    separator: str = ""
    offers: Offers | None = None
    """In a format whose article features may change."""

    @property
    def read_as(self) -> str:
        split = f", separated by {self.separator!r}" if self.separator else ""
        return self.encoding and f"{self.encoding} text{split}"

    @property
    def guesses(self) -> str:
        """How its text was read, and how to correct that. Empty if it was not text."""
        options = "--encoding or --separator" if self.separator else "--encoding"
        return self.read_as and f"Read as {self.read_as}. If that is wrong, give {options}."


def chunk_rows(width: int) -> int:
    return max(CHUNK_CELLS // max(width, 10), 1)


def is_full(rows: int, width: int, characters: int) -> bool:
    return rows >= chunk_rows(width) or characters >= CHUNK_CHARACTERS


def check_width(columns: int, source: str) -> None:
    if columns > limits.COLUMNS:
        raise BanditError(
            f"{source} has {columns:,} columns, and the limit is {limits.COLUMNS:,}. "
            "Save it with only those that matter."
        )
