"""The feature encoder: plain data that says how each feature follows from a column.

A log's columns and a live row go through the same transforms, so a policy is served the features
that it was replayed on.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import TypeAdapter
from pydantic.dataclasses import dataclass

from bandit.errors import BanditError
from bandit.logs import cells
from bandit.logs.table.columns import Labels, Vocabulary
from bandit.logs.wording import quoted
from bandit.visits import Floats


@dataclass(frozen=True)
class MinMax:
    """Min-max scaling: (number - low) / span, and 0 for an empty cell."""

    column: str
    low: float = 0.0
    span: float = 1.0
    kind: Literal["min-max"] = "min-max"
    limits: tuple[float, float] | None = None
    """What numbers are winsorised to first."""

    def __call__(self, numbers: np.ndarray) -> Floats:
        scaled = numbers.astype(np.float64)
        if self.limits:
            scaled.clip(*self.limits, out=scaled)
        scaled -= self.low
        scaled /= self.span
        scaled[np.isnan(scaled)] = 0
        return scaled


@dataclass(frozen=True)
class OneHot:
    """Whether a cell's `word` is among `values` or, if `negated`, is not."""

    column: str
    values: tuple[str, ...]
    negated: bool = False
    kind: Literal["one-hot"] = "one-hot"

    def __call__(self, category: str) -> bool:
        whole = category.removesuffix(".0")  # a code, as pandas may write it
        found = category in self.values or (whole.isdecimal() and whole in self.values)
        return found != self.negated


@dataclass(frozen=True)
class FeatureEncoder:
    """A transform for each entry of the context, and of an article's features."""

    context: Sequence[MinMax | OneHot]
    article: Sequence[MinMax | OneHot]
    reward_range: tuple[float, float] = (0.0, 1.0)
    """What a policy learns as 0 to 1. A reward outside it is winsorised."""
    constant: bool = True
    """Whether both vectors end in a 1. One with no other entry always does."""
    sparse: bool = False
    """Whether a column that a row does not list is 0."""

    def to_json(self) -> str:
        return TypeAdapter(FeatureEncoder).dump_json(self).decode()

    @classmethod
    def from_json(cls, text: str) -> "FeatureEncoder":
        return TypeAdapter(cls).validate_json(text)

    def encode_reader(self, row: Mapping[str, Any]) -> list[float]:
        """The context, from cells by column name, as the log has them."""
        return self._encode(self.context, row)

    def encode_article(self, row: Mapping[str, Any]) -> list[float]:
        return self._encode(self.article, row)

    def encode_reward(self, reward: float | Floats) -> Floats:
        low, high = self.reward_range
        return np.clip((reward - low) / (high - low), 0, 1)

    def _encode(self, transforms: Sequence[MinMax | OneHot], row: Mapping[str, Any]) -> list[float]:
        # A column that the log always had must be given, or a misspelt one would pass as empty.
        gaps = {t.column: None for t in transforms if isinstance(t, OneHot) and "" in t.values}
        row = {**gaps, **row}
        given = [row.get(t.column, 0) if self.sparse else row[t.column] for t in transforms]
        features = list(map(_of_cell, transforms, given))
        return [*features, 1.0] if self.constant or not features else features


def unchanged(columns: Iterable[str]) -> list[MinMax]:
    return [MinMax(column) for column in columns]


def number(cell: Any, low: float = 0.0, span: float = 1.0) -> float:
    """Returns (cell - low) / span, and 0 for an empty cell. `cell` is a number, or text that a log
    could hold for one, such as `5%` or `yes`. Other text raises `BanditError`."""
    return _of_cell(MinMax("", low, span), cell)


@lru_cache(2**16, typed=True)
def word(cell: Any) -> str:
    """Returns the category that `cell` would be in a log: lower-case text, or "" if it is empty."""
    spelling = Vocabulary(1)
    spelling.codes(Labels.of(pa.array([cell], from_pandas=True)).values.to_pylist())
    return str(Labels.of(pa.array(spelling.texts, cells.TEXT)).normalised().values[0])


def _of_cell(transform: MinMax | OneHot, cell: Any) -> float:
    if isinstance(transform, OneHot):
        return float(transform(word(cell)))
    value = _parsed(cell) if isinstance(cell, str) else math.nan if pd.isna(cell) else float(cell)
    return float(transform(np.array([value]))[0])


@lru_cache(2**16)
def _parsed(text: str) -> float:
    (value,), (is_word,) = cells.as_numbers(cells.as_text(pa.array([text])), None)
    if is_word:
        raise BanditError(f"{quoted(text)} is not a number, or not one that can be read for sure.")
    return float(value)
