"""The feature encoder: plain data that says how each feature follows from a column.

A log's columns and a live row go through the same transforms, so a policy is served the features
that it was replayed on.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import field
from functools import cached_property, lru_cache, partial
from itertools import groupby
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import TypeAdapter
from pydantic.dataclasses import dataclass

from bandit.errors import BanditError
from bandit.logs import cells
from bandit.logs.formats.json_cells import UNPARSED, parsed
from bandit.logs.table.columns import Labels, Vocabulary
from bandit.logs.wording import listed, quoted
from bandit.visits import Floats

_Rewards = TypeVar("_Rewards", float, Floats)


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

    def of_one(self, number: float) -> float:
        """The same without NumPy, which takes twenty times as long over one number."""
        if self.limits:
            low, high = self.limits
            number = low if number < low else high if number > high else number
        scaled = (number - self.low) / self.span
        return scaled if scaled == scaled else 0.0


@dataclass(frozen=True)
class OneHot:
    """Whether a cell's `word` is among `values` or, if `negated`, is not."""

    column: str
    values: tuple[str, ...]
    negated: bool = False
    kind: Literal["one-hot"] = "one-hot"

    def __call__(self, category: str) -> bool:
        return (category in self.values) != self.negated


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
    ragged: bool = False
    """Whether the log's rows left their empty cells out, as JSON does."""
    decimal_mark: str | None = None
    spellings: Mapping[str, str] = field(default_factory=dict)
    """How the log wrote each id that is a whole number, where that is not plainly, as in 007."""

    def to_json(self) -> str:
        return TypeAdapter(FeatureEncoder).dump_json(self).decode()

    @classmethod
    def from_json(cls, text: str) -> "FeatureEncoder":
        return TypeAdapter(cls).validate_json(text)

    @property
    def columns(self) -> list[str]:
        """Those that make the context."""
        return list(self._columns["context"])

    def article_id(self, given: object) -> object:
        """A whole number as the log spells it, since pandas reads 007 as 7, and 7 as 7.0."""
        if (plain := _plainly(text := str(given))) is None:
            return given
        return self.spellings.get(plain) or (plain if text[0] != "0" else text.partition(".")[0])

    def encode(self, part: str, rows: Sequence[Mapping[str, Any]] | pd.DataFrame) -> Floats:
        """[row, feature] for the "context" or an "article", from cells as the log has them."""
        transforms, names = getattr(self, part), self._columns[part]
        table = self._by_column(rows, names)
        matrix = np.ones((len(rows), len(transforms) + (self.constant or not transforms)))
        words = dict[str, tuple[list[str], Any]]()
        for at, transform in enumerate(transforms):
            name = transform.column
            try:
                if isinstance(transform, MinMax):
                    matrix[:, at] = transform(_numbers(table[name], self.decimal_mark))
                    continue
                if name not in words:
                    distinct, codes = _distinct(table[name])
                    words[name] = [self._word(c, self._known[part, name]) for c in distinct], codes
                found, codes = words[name]
                matrix[:, at] = np.array(list(map(transform, found)))[codes]
            except BanditError as error:
                raise BanditError(f"In the column {quoted(transform.column)}, {error}") from None
            except (TypeError, ValueError, OverflowError, pa.ArrowException):
                problem = "a cell is neither text nor a number"
                raise BanditError(f"In the column {quoted(transform.column)}, {problem}.") from None
        return matrix

    def context_encoder(self) -> Callable[[dict[str, Any]], list[float]]:
        """A quick `encode` for one reader at a time. It may raise where that would not."""
        columns, mark = self._columns["context"], self.decimal_mark

        def one_hot(transforms: list[Any], cell: Any) -> list[float]:
            found = self._word(cell, self._known["context", transforms[0].column])
            return [float(transform(found)) for transform in transforms]

        steps = list[tuple[str, Any, Any]]()
        for (name, kind), group in groupby(self.context, lambda one: (one.column, type(one))):
            if kind is OneHot:
                steps.append((name, None, lru_cache(2**10, True)(partial(one_hot, list(group)))))
            else:
                steps += [(name, one.of_one, None) for one in group if isinstance(one, MinMax)]
        end = [1.0] if self.constant or not steps else []

        def encode(row: Mapping[str, Any]) -> list[float]:
            vector = []
            try:
                for name, scale, entries in steps:
                    cell = row[name]
                    if entries:
                        vector += entries(cell)
                    else:
                        vector.append(scale(cell if type(cell) is float else _number(cell, mark)))
            except KeyError:
                if (completed := self._complete(row, columns)) is row:
                    raise
                return encode(completed)
            return vector + end

        return encode

    @cached_property
    def unknown_article(self) -> Floats:
        """The features of one whose cells are all empty."""
        return self.encode("article", [dict.fromkeys(self._columns["article"])])[0]

    def encode_reward(self, reward: _Rewards) -> _Rewards:
        low, high = self.reward_range
        scaled = (reward - low) / (high - low)
        return min(max(scaled, 0.0), 1.0) if isinstance(scaled, float) else np.clip(scaled, 0, 1)

    @cached_property
    def _known(self) -> dict[tuple[str, str], dict[str | float, str]]:
        """Each column's categories, by their text and by any number that they spell."""
        known: dict[tuple[str, str], dict[str | float, str]] = {}
        for part in "context", "article":
            for one in (t for t in getattr(self, part) if isinstance(t, OneHot)):
                own = known.setdefault((part, one.column), {})
                numbers = {_number_if_any(value, None): value for value in one.values}
                own |= {number: value for number, value in numbers.items() if np.isfinite(number)}
                own |= {value: value for value in one.values if value}
        return known

    def _word(self, cell: Any, known: dict[str | float, str]) -> str:
        """The log read a code as a number, so 01, 1 and 1.0 are one category."""
        if not known:  # a column of numbers, whose empty cells are marked
            return "" if math.isnan(_number(cell, self.decimal_mark)) else "any"
        found = word(tuple(cell) if isinstance(cell, list | np.ndarray) else cell)
        return known.get(found) or known.get(_number_if_any(found, self.decimal_mark), found)

    @cached_property
    def _columns(self) -> dict[str, dict[str, bool]]:
        """For each part, its columns, and whether a row may leave each out."""

        def of(transforms: Sequence[MinMax | OneHot]) -> dict[str, bool]:
            gaps = {t.column for t in transforms if isinstance(t, OneHot) and "" in t.values}
            nested = {name for name in gaps if self.ragged or "." in name}
            return {t.column: self.sparse or t.column in nested for t in transforms}

        return {"context": of(self.context), "article": of(self.article)}

    def _by_column(self, rows: Any, columns: dict[str, bool]) -> Any:
        if isinstance(rows, pd.DataFrame):
            if rows.columns.is_unique and set(rows.columns) >= columns.keys():
                return {name: rows[name] for name in columns}
            rows = rows.to_dict("records")
        rows = [self._complete(row, columns) for row in rows]
        return {name: [row[name] for row in rows] for name in columns}

    def _complete(self, row: Mapping[str, Any], columns: dict[str, bool]) -> Mapping[str, Any]:
        """A column must be given if the log's rows all had it, or a misspelt one would pass."""
        if all(name in row for name in columns):
            return row
        found = dict(_flat(row))
        missing = [name for name, optional in columns.items() if not (optional or name in found)]
        if self.sparse:
            found |= {f"{k}={v}": 1 for k, v in found.items() if k not in columns}
            keys = dict.fromkeys(name.partition("=")[0] for name in columns)
            missing = (
                [*keys] if found and not any(k.partition("=")[0] in keys for k in found) else []
            )
        if missing:
            raise BanditError(
                f"The log has {listed(missing)}, which this row lacks. Give None for an empty "
                f"cell. This row has {listed([*found]) or 'no column'}."
            )
        return dict.fromkeys(columns) | found


def _distinct(column: Any) -> tuple[list[Any], Any]:
    """Cells, and what indexes them by row. Objects stay apart, since 1 equals True."""
    if isinstance(column, list):
        return column, slice(None)
    codes = slice(None)
    if column.dtype != object:
        with suppress(NotImplementedError):  # as for Arrow's lists
            codes, column = column.factorize(use_na_sentinel=False)
    return [None if cell is pd.NA else cell for cell in column.tolist()], codes


def _numbers(column: Any, mark: str | None) -> np.ndarray:
    if not isinstance(column, list) and column.dtype.kind in "biuf":
        return np.asarray(column.to_numpy(np.float64, na_value=np.nan))
    distinct, codes = _distinct(column)
    return np.asarray(np.array([_number(cell, mark) for cell in distinct])[codes])


def _flat(row: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Names an object's or a vector's entries as a log's columns are named."""
    for key, cell in row.items():
        yield (name := prefix + str(key).strip()), cell  # which may be a category as it is
        if isinstance(cell, str) and cell.startswith(("{", "[")):
            with suppress(*UNPARSED):
                cell = parsed(cell, dict if cell[0] == "{" else list)
        if isinstance(cell, list | tuple | np.ndarray):
            cell = dict(enumerate(cell, 1))
        if isinstance(cell, Mapping):
            yield from _flat(cell, f"{name}.")


def spellings_of(ids: Iterable[str]) -> dict[str, str]:
    """For `FeatureEncoder.spellings`. A number that the log spells in two ways has none."""
    plain = {id: number for id in ids if (number := _plainly(id))}
    counts = Counter(plain.values())
    return {number: id for id, number in plain.items() if counts[number] == 1 and number != id}


def _plainly(text: str) -> str | None:
    found = re.fullmatch(r"0*(\d+)(\.0+)?", text)
    return found[1] if found else None


def unchanged(columns: Iterable[str]) -> list[MinMax]:
    return [MinMax(column) for column in columns]


def number(cell: Any, low: float = 0.0, span: float = 1.0) -> float:
    """Returns (cell - low) / span, and 0 for an empty cell. `cell` is a number, or text that a log
    could hold for one, such as `5%` or `yes`. Other text raises `BanditError`."""
    return float(MinMax("", low, span)(np.array([_number(cell, None)]))[0])


@lru_cache(2**16, typed=True)
def word(cell: Any) -> str:
    """Returns the category that `cell` would be in a log: lower-case text, or "" if it is empty."""
    spelling = Vocabulary(1)
    spelling.codes(Labels.of(pa.array([cell], from_pandas=True)).values.to_pylist())
    return str(Labels.of(pa.array(spelling.texts, cells.TEXT)).normalised().values[0])


def _number(cell: Any, mark: str | None) -> float:
    if isinstance(cell, str):
        return _parsed(cell, mark)
    return math.nan if cell is None or cell is pd.NA else float(cell)


@lru_cache(2**16)
def _number_if_any(text: str, mark: str | None) -> float:
    try:
        return _parsed(text, mark)
    except BanditError:
        return math.nan


@lru_cache(2**16)
def _parsed(text: str, mark: str | None) -> float:
    (value,), (is_word,) = cells.as_numbers(cells.as_text(pa.array([text])), mark)
    if is_word:
        raise BanditError(f"{quoted(text)} is not a number, or not one that can be read for sure.")
    return float(value)
