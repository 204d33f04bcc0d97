"""Columns with a row for each article: from a table of articles, or from the log itself."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bandit.errors import BanditError
from bandit.logs import cells, formats, limits, roles
from bandit.logs.features.fitting import StoredFeature, feature_column, fit, useless
from bandit.logs.features.listed import ListedFeatures
from bandit.logs.formats.chunk import ReadOptions
from bandit.logs.ingest_report import ARTICLE_FEATURES, IDS, LEFT_OUT, SELDOM_REPEATS, IngestReport
from bandit.logs.pools.pools import Pools
from bandit.logs.table import times
from bandit.logs.table.columns import Codes, Column, Labels, Vocabulary
from bandit.logs.table.table import LARGEST, LogTable
from bandit.logs.wording import listed, quoted
from bandit.text import naturally

OPEN_BANDIT_TABLE = "item_context.csv"
_UNUSED = f"{LEFT_OUT} of the {ARTICLE_FEATURES}"


class ArticleTable(NamedTuple):
    name: str
    table: LogTable
    ids: list[str]
    rows: Codes
    """[article]: the row of each of the log's, or -1."""

    def written(self) -> dict[str, Column]:
        columns = {name: self.table.written(name) for name in self.table.columns}
        return {name: column for name, column in columns.items() if column is not None}


def table_beside(source: formats.Source, article: str) -> Path | None:
    """An Open Bandit log keeps its articles in a file of their own."""
    if isinstance(source, Path) and roles.words(article) == "item_id":
        path = (source if source.is_dir() else source.parent) / OPEN_BANDIT_TABLE
        return path if path.is_file() else None
    return None


def from_column(column: Column, pools: Pools) -> Column:
    """Each article's first value that isn't empty."""
    if isinstance(column, Labels):
        filled = column.codes != column.values.index("").as_py()
    else:
        filled = ~np.isnan(column)
    rows = np.full(len(pools.articles), len(filled), np.int32)
    np.minimum.at(rows, pools.shown[filled], np.arange(len(filled), dtype=np.int32)[filled])
    return take(column, np.where(rows < len(filled), rows, -1))


def from_lists(beside_ids: ListedFeatures, pools: Pools, report: IngestReport) -> dict[str, Column]:
    """The first features, in formats that list them beside an article's id. The rest are 0."""
    by_id, changing = beside_ids.first, beside_ids.names
    lists: list[Mapping[str, float]] = [{} for _ in pools.articles]
    for at, own in zip(places_among(list(by_id), pools.articles), by_id.values(), strict=True):
        lists[at] = own
    counts = Counter(chain.from_iterable(lists))
    unknown = [id for id, own in zip(pools.articles, lists, strict=True) if not own]
    if counts and unknown and not changing:
        report.remarks.append(
            f"Some articles are kept with their features unknown, as 0: {listed(unknown)}."
        )
    # A later value counts as the share of its article's offers that it is, on average.
    offers, later = len(pools.shown) * pools.mean_size / len(lists), np.zeros(len(changing))
    for changes in beside_ids.changes.slices():
        later += np.bincount(changes["name"], changes["value"] != 0, len(changing))
    counts.update(dict(zip(changing, later / offers, strict=True)))
    report.leave_out({name: "asked" for name in counts if name in beside_ids.ignored}, _UNUSED)
    counts = Counter({name: n for name, n in counts.items() if name not in beside_ids.ignored})
    common = dict(counts.most_common(2 * limits.ARTICLE_FEATURES))
    report.leave_out({name: "rare" for name in counts if name not in common}, _UNUSED)
    return {
        name: np.clip([own.get(name, 0.0) for own in lists], -LARGEST, LARGEST)
        for name in sorted(common, key=naturally)
    }


def read_table(path: Path, article: str, pools: Pools, report: IngestReport) -> ArticleTable:
    named = [] if article.isdecimal() else [article]
    id_names = [*named, *roles.USUAL["article"], "id"]
    chunks = formats.read([path], ReadOptions(lambda row: bool(roles.find(id_names, row))))
    first = next(chunks)
    if (key := next(iter(roles.find(id_names, first.names)), None)) is None:
        raise BanditError(
            f"{path.name} has no column of article ids among {listed(first.names)}. "
            "Name one 'article'."
        )
    table, ids = LogTable(first, [key]), []
    for chunk in chain([first], chunks):
        for labels in table.add(chunk).values():
            ids += labels.values.take(labels.codes).to_pylist()
    table.finish(path.name, report)
    counts = Counter(ids)
    for row, id in enumerate(ids):
        if counts[id] > 1:
            raise table.bad_cell(row, key, id, "stands in several rows. Give each article one row.")
    places = places_among(ids, pools.articles)
    rows = np.full(len(pools.articles), -1)
    rows[places[places >= 0]] = np.flatnonzero(places >= 0)
    unknown = [pools.articles[at] for at in np.flatnonzero(rows < 0)]
    if len(unknown) == len(rows):
        raise BanditError(
            f"The column {quoted(key)} of {path.name} has none of the log's articles, such as "
            f"{listed(unknown[:3])}. Write the ids alike in both files."
        )
    how = f", read as {first.read_as}" if first.read_as else ""
    report.remarks.append(f"Article features come from {path.name}{how}.")
    if unknown:
        report.remarks.append(
            f"{path.name} lacks some articles, which are kept: {listed(unknown)}."
        )
    return ArticleTable(path.name, table, ids, rows)


def from_table(own: ArticleTable, report: IngestReport) -> dict[str, Column]:
    table, found, left_out = own.table, {}, {}
    for name in table.columns:
        if why := _ruled_out(table, name):
            left_out[name] = why
        elif (column := feature_column(table, name, "Correct it, or remove the column.")) is None:
            left_out[name] = SELDOM_REPEATS
        else:
            found[name] = take(column, own.rows)
    report.leave_out(left_out, f"{LEFT_OUT} of {own.name}")
    return found


def fitted(columns: dict[str, Column], context: int, report: IngestReport) -> list[StoredFeature]:
    """In the room that a context of this length leaves."""
    left_out = {name: why for name, column in columns.items() if (why := useless(column))}
    report.leave_out(left_out, _UNUSED)
    most = min(limits.ARTICLE_FEATURES, limits.SHARED_FEATURES // context)
    kept = ((name, column) for name, column in columns.items() if name not in left_out)
    return fit(kept, most, ARTICLE_FEATURES, report)


def _ruled_out(table: LogTable, name: str) -> str | None:
    # An article's clicks or revenue in all are the answer that a policy is meant to find.
    if roles.named_like(f"{roles.AFTERWARDS}|clicks?|ctr", name):
        return "known only afterwards"
    if roles.named_like(roles.ID, name):
        return IDS
    return "times" if times.holds_times(table, name) else None


def places_among(ids: list[str], articles: Sequence[str]) -> Codes:
    """Where each id stands, or -1."""
    known = Vocabulary(len(articles))
    known.codes(articles)
    return known.codes(ids)


def take(column: Column, rows: Codes) -> Column:
    """The given rows, and an empty cell for each -1."""
    if not isinstance(column, Labels):
        return np.where(rows < 0, np.nan, column[rows])
    if rows.min() >= 0:
        return column[rows]
    values = pa.concat_arrays([column.values, pa.array([""], cells.TEXT)])
    return Labels(np.where(rows < 0, len(values) - 1, column.codes[rows]), values).merged(values)
