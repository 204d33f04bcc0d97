"""A log's cells as they were written, for a user's own ranker. They are fetched on first use."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bandit.logs.features.articles import ArticleTable, from_column, take
from bandit.logs.pools.pools import Pools
from bandit.logs.roles import Roles
from bandit.logs.table.columns import Column, Labels
from bandit.logs.table.spill import Spill, Stored
from bandit.logs.table.table import LogTable


@dataclass(frozen=True, eq=False)
class RawCells:
    table: LogTable
    roles: Roles
    pools: Pools
    context: list[str]
    """The columns about the reader."""
    of_articles: list[str]
    """Those about the article shown."""
    listed: dict[str, Column]
    """The features that stand beside articles' ids."""
    article_table: ArticleTable | None

    def readers(self, start: int, end: int) -> pd.DataFrame:
        """The context columns of these events."""
        columns = {name: _cells(one[start:end], values) for name, one, values in self._readers}
        return pd.DataFrame(columns, index=range(end - start))

    @cached_property
    def _readers(self) -> list[tuple[str, Stored, Any]]:
        spill, found = Spill(), []
        for name in self.context:
            if (column := self.table.written(name)) is not None:
                numbers, values = _typed(column, name in self.table.texts)
                found.append((name, spill.keep(numbers), values))
        return found

    @cached_property
    def numbers(self) -> pd.Index:
        """Finds where ids stand among the log's articles."""
        return pd.Index(self.pools.articles)

    @cached_property
    def articles(self) -> pd.DataFrame:
        """`article` and all that describes it, in the order of the log's articles."""
        pools, texts = self.pools, set(self.table.texts)
        columns = dict(self.listed)
        for name in self.of_articles:
            if (column := self.table.written(name)) is not None:
                columns[name] = from_column(column, pools)
        if own := self.article_table:
            texts |= own.table.texts
            columns |= {name: take(one, own.rows) for name, one in own.written().items()}
        cells = {name: _cells(*_typed(one, name in texts)) for name, one in columns.items()}
        ids = _values(pools.articles, self.roles.article in texts)
        cells.pop("article", None)
        return pd.DataFrame({"article": ids, **cells})

    def unoffered_articles(self) -> dict[str, dict[str, Any]]:
        """The cells of those in the articles table that the log never offers."""
        if not (own := self.article_table):
            return {}
        cells = {name: _cells(*_typed(one, True)) for name, one in own.written().items()}
        others = pd.DataFrame(cells, index=own.ids).drop(np.array(own.ids)[own.rows[own.rows >= 0]])
        return {str(id): dict(row) for id, row in others.iterrows()}


def _typed(column: Column, is_text: bool) -> tuple[np.ndarray, Any]:
    """Numbers, or else codes and the values that they stand for."""
    if isinstance(column, Labels):
        return column.codes, _values(column.values.to_pylist(), is_text)
    whole = (column % 1 == 0).all() and np.abs(column).max() < 2**53
    return column.astype(np.int64 if whole else np.float64), None


def _values(texts: Sequence[str], is_text: bool) -> Any:
    """In the type that pandas would give the column, since that is what a model was fitted on."""
    values = pd.Series([text or None for text in texts])
    if is_text:
        return values.array
    written = io.StringIO(values.to_csv(index=False, header=False))
    return pd.read_csv(written, header=None, skip_blank_lines=False, low_memory=False)[0].array


def _cells(numbers: np.ndarray, values: Any) -> Any:
    return numbers if values is None else values.take(numbers)
