"""Columns with a row for each article: from a table of articles, or from the log itself."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandit.errors import BanditError
from bandit.logs import cells, features, formats, roles, times
from bandit.logs.columns import Codes, Column, Labels
from bandit.logs.context import feature_column, left_out_notes
from bandit.logs.pools import Pools
from bandit.logs.table import Table
from bandit.logs.wording import listed, quoted


def table_beside(source: formats.Source, article: str) -> Path | None:
    """An Open Bandit log keeps its articles in a file of their own."""
    if isinstance(source, Path) and roles.words(article) == "item_id":
        path = source.with_name("item_context.csv")
        return path if path.is_file() else None
    return None


def from_log(columns: dict[str, Column], pools: Pools) -> dict[str, Column]:
    """Each article's first value that isn't empty."""
    found = {}
    for name, column in columns.items():
        if isinstance(column, Labels):
            filled = np.flatnonzero(column.codes != column.values.index("").as_py())
        else:
            filled = np.flatnonzero(~np.isnan(column))
        articles, first = np.unique(pools.shown[filled], return_index=True)
        rows = np.full(len(pools.articles), -1)
        rows[articles] = filled[first]
        found[name] = _take(column, rows)
    return found


def from_table(path: Path, article: str, pools: Pools, notes: list[str]) -> dict[str, Column]:
    id_names = [*roles.USUAL["article"], "id"]
    if not article.isdecimal():
        id_names.insert(0, article)
    table, key = _read(path, id_names)
    ids = table.labels(key)
    repeated = np.bincount(ids.codes)[ids.codes] > 1
    table.refuse(repeated, key, "stands in several rows. Give each article one row.")
    offered = pa.array(pools.articles, cells.TEXT)
    rows = pc.index_in(offered, ids.values.take(ids.codes)).fill_null(-1).to_numpy()
    unknown = [pools.articles[at] for at in np.flatnonzero(rows < 0)]
    if len(unknown) == len(rows):
        raise BanditError(
            f"The column {quoted(key)} of {path.name} has none of the log's articles, such as "
            f"{listed(unknown[:3])}. Write the ids alike in both files."
        )
    notes.append(f"Article features come from {path.name}.")
    if unknown:
        notes.append(f"{path.name} lacks some articles, which are kept: {listed(unknown)}.")
    rest = [name for name in table.names if name != key]
    left_out = {name: "times" for name in rest if times.holds_times(table, name)}
    left_out |= {name: "ids or row numbers" for name in rest if roles.named_like(roles.ID, name)}
    # An article's clicks or revenue in all are the answer that a policy is meant to find.
    left_out |= {name: "known only afterwards" for name in rest if _is_result(name)}
    notes += left_out_notes(left_out, f"Left out of {path.name}")
    return {
        name: _take(feature_column(table, name, "Correct the cell, or remove the column."), rows)
        for name in rest
        if name not in left_out
    }


def usable(columns: dict[str, Column], notes: list[str]) -> dict[str, Column]:
    left_out = {name: why for name, column in columns.items() if (why := features.useless(column))}
    notes += left_out_notes(left_out, "Left out of the article features")
    return {name: column for name, column in columns.items() if name not in left_out}


def _read(path: Path, id_names: list[str]) -> tuple[Table, str]:
    def is_header(row: Sequence[str]) -> bool:
        return bool(roles.find(id_names, row))

    names = formats.first_chunk(path, is_header).names
    keys = roles.find(id_names, names)
    if not keys:
        raise BanditError(
            f"{path.name} has no column of article ids among {listed(names)}. Name one 'article'."
        )
    table = Table(names, text=keys[:1], skip=())
    table.read([path], is_header)
    return table, keys[0]


def _is_result(name: str) -> bool:
    return roles.named_like(f"{roles.AFTERWARDS}|clicks?|ctr", name)


def _take(column: Column, rows: Codes) -> Column:
    """The given rows, and an empty cell for each -1."""
    if not isinstance(column, Labels):
        return np.where(rows < 0, np.nan, column[rows])
    values = pa.concat_arrays([column.values, pa.array([""], cells.TEXT)])
    return Labels(np.where(rows < 0, len(values) - 1, column.codes[rows]), values).merged(values)
