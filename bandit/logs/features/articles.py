"""Columns with a row for each article: from a table of articles, or from the log itself."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from bandit.errors import BanditError
from bandit.logs import formats, limits, roles
from bandit.logs.features import encoder as features
from bandit.logs.features.context import feature_column
from bandit.logs.ingest_report import ARTICLE_FEATURES, LEFT_OUT, IngestReport
from bandit.logs.pools.pools import Pools
from bandit.logs.table import cells, times
from bandit.logs.table.columns import Codes, Column, Labels, Vocabulary
from bandit.logs.table.table import LARGEST, Table
from bandit.logs.wording import listed, quoted
from bandit.text import naturally

OPEN_BANDIT_TABLE = "item_context.csv"


def table_beside(source: formats.Source, article: str) -> Path | None:
    """An Open Bandit log keeps its articles in a file of their own."""
    if isinstance(source, Path) and roles.words(article) == "item_id":
        path = source.with_name(OPEN_BANDIT_TABLE)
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
    return _take(column, np.where(rows < len(filled), rows, -1))


def from_lists(
    described: Mapping[str, Mapping[str, float]], pools: Pools, account: IngestReport
) -> dict[str, Column]:
    """From formats that list an article's features beside its id. The rest are 0."""
    lists: list[Mapping[str, float]] = [{} for _ in pools.articles]
    for at, own in zip(_places(list(described), pools), described.values(), strict=True):
        lists[at] = own
    counts = Counter(chain.from_iterable(lists))
    unknown = [id for id, own in zip(pools.articles, lists, strict=True) if not own]
    if counts and unknown:
        account.remarks.append(
            f"Some articles are kept with their features unknown, as 0: {listed(unknown)}."
        )
    common = dict(counts.most_common(2 * limits.ARTICLE_FEATURES))
    rare = {name: "rare" for name in counts if name not in common}
    account.leave_out(rare, f"{LEFT_OUT} of the {ARTICLE_FEATURES}")
    return {
        name: np.clip([own.get(name, 0.0) for own in lists], -LARGEST, LARGEST)
        for name in sorted(common, key=naturally)
    }


def from_table(path: Path, article: str, pools: Pools, account: IngestReport) -> dict[str, Column]:
    id_names = [*roles.USUAL["article"], "id"]
    if not article.isdecimal():
        id_names.insert(0, article)
    table, key, ids = _read(path, id_names)
    table.finish(path.name, account)
    counts = Counter(ids)
    for row, id in enumerate(ids):
        if counts[id] > 1:
            raise table.bad_cell(row, key, id, "stands in several rows. Give each article one row.")
    places = _places(ids, pools)
    rows = np.full(len(pools.articles), -1)
    rows[places[places >= 0]] = np.flatnonzero(places >= 0)
    unknown = [pools.articles[at] for at in np.flatnonzero(rows < 0)]
    if len(unknown) == len(rows):
        raise BanditError(
            f"The column {quoted(key)} of {path.name} has none of the log's articles, such as "
            f"{listed(unknown[:3])}. Write the ids alike in both files."
        )
    account.remarks.append(f"Article features come from {path.name}.")
    if unknown:
        account.remarks.append(
            f"{path.name} lacks some articles, which are kept: {listed(unknown)}."
        )
    found, left_out = {}, {}
    for name in table.columns:
        if why := _ruled_out(table, name):
            left_out[name] = why
        elif (column := feature_column(table, name, "Correct it, or remove the column.")) is None:
            left_out[name] = features.SELDOM_REPEATS
        else:
            found[name] = _take(column, rows)
    account.leave_out(left_out, f"{LEFT_OUT} of {path.name}")
    return found


def encoded(
    columns: dict[str, Column], context: int, account: IngestReport
) -> list[features.Feature]:
    """In the room that a context of this length leaves."""
    encoder = features.Encoder(ARTICLE_FEATURES, account)
    for name, column in columns.items():
        if why := features.useless(column):
            account.use(name, f"{LEFT_OUT} of the {ARTICLE_FEATURES}", why)
        else:
            encoder.add(name, column)
    most = min(limits.ARTICLE_FEATURES, limits.SHARED_FEATURES // context)
    return encoder.features(most)


def _read(path: Path, id_names: list[str]) -> tuple[Table, str, list[str]]:
    def is_header(row: Sequence[str]) -> bool:
        return bool(roles.find(id_names, row))

    chunks = formats.read([path], is_header)
    first = next(chunks)
    keys = roles.find(id_names, first.names)
    if not keys:
        raise BanditError(
            f"{path.name} has no column of article ids among {listed(first.names)}. "
            "Name one 'article'."
        )
    table, ids = Table(first, keys[:1]), []
    for chunk in chain([first], chunks):
        for labels in (table.add(chunk) or {}).values():
            ids += labels.values.take(labels.codes).to_pylist()
    return table, keys[0], ids


def _ruled_out(table: Table, name: str) -> str | None:
    # An article's clicks or revenue in all are the answer that a policy is meant to find.
    if roles.named_like(f"{roles.AFTERWARDS}|clicks?|ctr", name):
        return "known only afterwards"
    if roles.named_like(roles.ID, name):
        return "ids or row numbers"
    return "times" if times.holds_times(table, name) else None


def _places(ids: list[str], pools: Pools) -> Codes:
    """Where each id stands among the log's articles, or -1."""
    known = Vocabulary(len(pools.articles))
    known.codes(pools.articles)
    return known.codes(ids)


def _take(column: Column, rows: Codes) -> Column:
    """The given rows, and an empty cell for each -1."""
    if not isinstance(column, Labels):
        return np.where(rows < 0, np.nan, column[rows])
    values = pa.concat_arrays([column.values, pa.array([""], cells.TEXT)])
    return Labels(np.where(rows < 0, len(values) - 1, column.codes[rows]), values).merged(values)
