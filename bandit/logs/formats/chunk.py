"""What every format is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pyarrow as pa

from bandit.visits import Ints

CHUNK_CELLS = 400_000
READABLE = "A log is a table: delimited text such as CSV or TSV (gzip too), or Parquet."

HeaderTest = Callable[[Sequence[str]], bool]
"""Whether these cells name the columns that the table must have."""


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows of a table."""

    names: list[str]
    columns: list[pa.Array]
    lines: Ints
    """[row]: where the user will find it, counted from 1."""
    unit: str = "row"
    """What `lines` counts."""


def chunk_rows(width: int) -> int:
    return CHUNK_CELLS // max(width, 10)
