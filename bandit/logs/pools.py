"""Which articles were on offer at each event: read from a column, or inferred."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandit.errors import BanditError
from bandit.logs import cells, limits
from bandit.logs.columns import Codes, Labels, Numbers
from bandit.logs.table import Table
from bandit.logs.wording import quoted
from bandit.visits import Ints

STEP = 500_000  # rows at a time, where all at once would take much memory
FALSE_ABSENCE = 0.001  # the chance, over a whole log, of wrongly calling an article absent


@dataclass(frozen=True)
class Pools:
    """The distinct pools, one after another.

    Each is sorted by id. Logs often list the shown article first, and a policy that favours
    the first place must not profit from that.
    """

    articles: tuple[str, ...]
    members: Codes
    """Indexes into `articles`."""
    sizes: Ints
    """[pool]"""
    pool_of: Codes
    """[event]"""
    shown: Codes
    """[event]: an index into `articles`."""

    def spread(self, of_pool: np.ndarray) -> np.ndarray:
        """Repeat a value of each pool for each of its members."""
        return np.repeat(of_pool, self.sizes)

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    def padded(self, pools: Codes) -> Ints:
        """[pool, place]: the members of these pools, and -1 past the end of each."""
        places = np.arange(self.sizes[pools].max())
        members = self.members.take(self._starts[pools, None] + places, mode="clip")
        return np.where(places < self.sizes[pools, None], members, -1).astype(np.int64)

    def last_offered(self) -> Ints:
        """[article]: the last event that had it in the pool."""
        of_pool = np.zeros(len(self.sizes), np.int64)
        np.maximum.at(of_pool, self.pool_of, np.arange(len(self.pool_of)))
        of_article = np.zeros(len(self.articles), np.int64)
        np.maximum.at(of_article, self.members, self.spread(of_pool))
        return of_article


def shown_articles(table: Table, name: str) -> Labels:
    shown = table.labels(name)
    empty = cells.matches(shown.values, "^$")[shown.codes]
    table.refuse(empty, name, "names no article. Fill it in, or remove the row.")
    totals = cells.matches(shown.values, "^(grand )?(totals?|sum):?$")
    totals = totals & (np.bincount(shown.codes, minlength=len(totals)) == 1)
    table.refuse(totals[shown.codes], name, "looks like a row of totals. Remove it.")
    return shown


def read_pools(table: Table, name: str, shown: Labels) -> Pools:
    column = table.labels(name)
    lists = pc.split_pattern(column.values, "|")
    _check_size(int(pc.max(pc.list_value_length(lists)).as_py()), len(lists.values))
    ids = pc.utf8_trim_whitespace(lists.values)
    named = pc.not_equal(ids, "")
    ids, owners = ids.filter(named), pc.list_parent_indices(lists).filter(named).to_numpy()
    articles = _sorted_ids(pa.concat_arrays([pc.unique(ids), shown.values]))
    count = len(articles)
    places = np.unique(owners * count + pc.index_in(ids, articles).to_numpy())
    shown_codes = pc.index_in(shown.values, articles).to_numpy()[shown.codes]
    held = np.empty(table.rows, bool)
    for start in range(0, table.rows, STEP):
        rows = slice(start, start + STEP)
        sought = column.codes[rows].astype(np.int64) * count + shown_codes[rows]
        held[rows] = np.searchsorted(places, sought) < np.searchsorted(places, sought, "right")
    advice = "List every id on offer, separated by |."
    table.refuse(~held, name, f"doesn't hold the article that was shown. {advice}")
    sizes = np.bincount(places // count, minlength=len(lists))
    members = (places % count).astype(np.int32)
    return Pools(tuple(articles.to_pylist()), members, sizes, column.codes, shown_codes)


def infer_pools(shown: Labels, propensities: Numbers | None) -> Pools:
    """An article is on offer throughout, except during absences that are beyond chance."""
    articles = _sorted_ids(shown.values)
    codes = pc.index_in(shown.values, articles).to_numpy()[shown.codes]
    events = len(codes)
    showings = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    spans = np.array([at[-1] - at[0] + 1 for at in showings])
    stays = []
    for article, at in enumerate(showings):
        # A cautious guess at the article's chance of being shown, while it is on offer.
        rate = len(at) / spans[article]
        rate = min(rate, events / spans.sum() if propensities is None else propensities[at].min())
        longest = np.log(events / FALSE_ABSENCE) / rate
        marks = np.concatenate([[-1], at, [events]])
        for run in np.split(marks, np.flatnonzero(np.diff(marks) > longest) + 1):
            start, end = max(run[0], 0), min(run[-1] + 1, events)
            if start < end:
                stays.append((article, start, end))
    who, starts, ends = np.array(stays).T
    edges = np.unique(np.concatenate([[0, events], starts, ends]))
    first, last = np.searchsorted(edges, starts), np.searchsorted(edges, ends)
    sizes = np.cumsum(np.bincount(first, minlength=len(edges)) - np.bincount(last))[:-1]
    _check_size(sizes.max(), sizes.sum())
    owners = np.concatenate([np.arange(*pools) for pools in np.column_stack([first, last])])
    members = np.repeat(who, last - first)[np.argsort(owners, kind="stable")]
    pool_of = np.repeat(np.arange(len(sizes), dtype=np.int32), np.diff(edges))
    return Pools(tuple(articles.to_pylist()), members, sizes, pool_of, codes)


def _sorted_ids(ids: pa.Array) -> pa.Array:
    """Shorter ids first, so that 9 comes before 10."""
    distinct = pc.unique(ids)
    if len(distinct) > limits.ARTICLES:
        raise BanditError(
            f"The log has {len(distinct):,} articles, such as {quoted(distinct[0])}, and the limit "
            f"is {limits.ARTICLES:,}. Check --article, or use a shorter period."
        )
    return pa.array(sorted(distinct.to_pylist(), key=lambda id: (len(id), id)), cells.TEXT)


def _check_size(largest: int, places: int) -> None:
    if largest > limits.POOL_SIZE:
        raise BanditError(
            f"The log has a pool of {largest:,} articles, and the limit is {limits.POOL_SIZE:,}. "
            "Give a pool column that lists only the articles that could have been shown."
        )
    if places > limits.POOL_PLACES:
        raise BanditError(
            f"The log's distinct pools list {places:,} ids in all, and the limit is "
            f"{limits.POOL_PLACES:,}. Use a shorter period."
        )
