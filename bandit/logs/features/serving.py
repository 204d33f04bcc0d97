"""Reading one live cell exactly as a log's cells are read. A replay's `Agent` code uses these."""

import math
from functools import lru_cache
from typing import Any

import pandas as pd
import pyarrow as pa

from bandit.errors import BanditError
from bandit.logs.features import encoder
from bandit.logs.table import cells
from bandit.logs.table.columns import Labels, Vocabulary
from bandit.logs.wording import quoted


def number(cell: Any, low: float = 0.0, span: float = 1.0) -> float:
    """(cell - low) / span, and 0 for an empty cell."""
    value = _parsed(cell) if isinstance(cell, str) else math.nan if pd.isna(cell) else float(cell)
    return 0.0 if math.isnan(value) else (value - low) / span


@lru_cache(2**16, typed=True)
def word(cell: Any) -> str:
    """A category's one spelling, which is empty for an empty cell."""
    spelling = Vocabulary(1)
    spelling.codes(Labels.of(pa.array([cell], from_pandas=True)).values.to_pylist())
    labels = Labels.of(pa.array(spelling.texts, cells.TEXT))
    return str(encoder.spelled_alike(labels).values[0])


@lru_cache(2**16)
def _parsed(text: str) -> float:
    (value,), (is_word,) = cells.as_numbers(cells.as_text(pa.array([text])), None)
    if is_word:
        raise BanditError(f"{quoted(text)} is not a number, or not one that can be read for sure.")
    return float(value)
