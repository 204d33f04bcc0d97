"""Reading the ids of what was shown and what was on offer, and checking them chunk by chunk."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandit.errors import BanditError
from bandit.logs import cells, limits
from bandit.logs.pools.inference import infer_pools
from bandit.logs.pools.pools import SMALLER_POOLS, Pools
from bandit.logs.table.columns import Codes, Labels, Numbers, Vocabulary, joined
from bandit.logs.table.spill import Spill, Stored
from bandit.logs.table.table import LogTable
from bandit.logs.wording import quoted
from bandit.visits import Flags, Ints

TOTALS = "^(grand )?(totals?|sum):?$"


class PoolReader:
    def __init__(self, table: LogTable, article: str, pool: str | None) -> None:
        self._table, self._article, self._pool = table, article, pool
        self._ids = Vocabulary(limits.ARTICLES)
        self._spill = Spill()
        self._shown: list[Stored] = []
        self._pool_of: list[Stored] = []
        self._members: list[Stored] = []
        self._sizes: list[Stored] = []
        self._pools = 0

    def add(self, ids: dict[str, Labels]) -> None:
        """Takes what the table handed back for its latest chunk."""
        column = ids[self._article]
        empty = cells.matches(column.values, "^$")[column.codes]
        self._refuse(empty, ids, self._article, "names no article. Fill it in, or remove the row.")
        shown = self._codes(column.values)[column.codes]
        self._shown.append(self._spill.keep(shown))
        if self._pool:
            self._add_pools(ids, self._pool, shown)

    def _add_pools(self, ids: dict[str, Labels], name: str, shown: Codes) -> None:
        column = ids[name]
        lists = pc.split_pattern(_with_bars(column.values, ids[self._article].values), "|")
        listed = pc.utf8_trim_whitespace(lists.values)
        named = pc.not_equal(listed, "")
        coded = listed.filter(named).dictionary_encode()
        owners = pc.list_parent_indices(lists).filter(named).to_numpy()
        codes = self._codes(coded.dictionary)[coded.indices.to_numpy()]
        places = _distinct(owners * limits.ARTICLES + codes)
        sizes = np.bincount(places // limits.ARTICLES, minlength=len(lists))
        too_many = f"is a pool of {sizes.max():,} articles, and the limit is {limits.POOL_SIZE:,}."
        large = sizes > limits.POOL_SIZE
        self._refuse(large[column.codes], ids, name, f"{too_many} {SMALLER_POOLS}")
        sought = column.codes.astype(np.int64) * limits.ARTICLES + shown
        absent = ~pc.is_in(pa.array(sought), pa.array(places)).to_numpy(zero_copy_only=False)
        lacking = quoted(self._ids.texts[shown[absent.argmax()]])
        advice = "List every id on offer, separated by |, or remove the row."
        problem = f"doesn't hold the article that was shown, {lacking}. {advice}"
        self._refuse(absent, ids, name, problem)
        self._members.append(self._spill.keep((places % limits.ARTICLES).astype(np.int32)))
        self._sizes.append(self._spill.keep(sizes.astype(np.int16)))
        self._pool_of.append(self._spill.keep(column.codes + self._pools))
        self._pools += len(sizes)

    def _codes(self, ids: pa.Array) -> Codes:
        codes = self._ids.codes(ids.to_pylist())
        if (codes < 0).any():
            raise BanditError(
                f"The log has more than {limits.ARTICLES:,} articles, which is the limit, such as "
                f"{quoted(ids[codes.argmin()])}. Check that an article keeps its id from event to "
                "event, or use a shorter period."
            )
        return codes

    def _refuse(self, bad: Flags, ids: dict[str, Labels], name: str, problem: str) -> None:
        if bad.any():
            row, column = int(bad.argmax()), ids[name]
            text = column.values[column.codes[row]].as_py()
            raise self._table.bad_cell(self._table.rows - len(bad) + row, name, text, problem)

    def refuse_totals(self) -> None:
        for code in np.flatnonzero(cells.matches(pa.array(self._ids.texts, cells.TEXT), TOTALS)):
            rows = np.flatnonzero(joined(_read(self._shown), self._table.rows, np.int32) == code)
            if len(rows) == 1:
                problem = "looks like a row of totals. Remove it."
                raise self._table.bad_cell(rows[0], self._article, self._ids.texts[code], problem)

    @cached_property
    def _sorted(self) -> tuple[tuple[str, ...], Codes]:
        """The ids, shorter ones first so that 9 comes before 10, and where each code now stands."""
        articles = tuple(sorted(self._ids.texts, key=lambda id: (len(id), id)))
        return articles, np.argsort(self._ids.codes(articles)).astype(np.int32)

    def shown(self) -> Codes:
        """In the table's order."""
        (_, ranks), table = self._sorted, self._table
        return joined((ranks[own] for own in _read(self._shown)), table.rows, np.int32)[table.order]

    def pools(self, propensities: Numbers | None, page_starts: Codes | None) -> Pools:
        """In the table's order. They are inferred if there is no column of them."""
        rows, order = self._table.rows, self._table.order
        (articles, ranks), shown = self._sorted, self.shown()
        if not self._pool:
            return infer_pools(articles, shown, propensities, page_starts)
        spill = Spill()
        places = sum(spill.keep(ranks[codes]).length for codes in _read(self._members))
        return Pools(
            articles,
            Stored(spill, 0, ranks.dtype, places),
            joined(_read(self._sizes), self._pools, np.int16),
            joined(_read(self._pool_of), rows, np.int32)[order],
            shown,
        )


def _with_bars(pools: pa.Array, shown: pa.Array) -> pa.Array:
    """Pools may also be written as Python, NumPy or PostgreSQL save a list, or `a, b` or `a b`."""
    for looks, separators in (
        (r"""^[\[{][^|,'"]*[\]}]$""", r"[\[\]{}\s]+"),
        (r"^[\[{][^|]*[\]}]$", r"""^.\s*['"]?|['"]?\s*,\s*['"]?|'\s+'|['"]?\s*.$"""),
        (r"^[^|]*[,;][^|]*$", "[,;]"),
        (r"^[^|]*\s[^|]*$", r"\s+"),
    ):
        if pc.match_substring(pools, "|").false_count:
            other = pc.and_not(pc.match_substring_regex(pools, looks), pc.is_in(pools, shown))
            pools = pc.if_else(other, pc.replace_substring_regex(pools, separators, "|"), pools)
    return pools


def _read(arrays: list[Stored]) -> Iterator[np.ndarray]:
    return (array[:] for array in arrays)


def _distinct(numbers: Ints) -> Ints:
    """`np.unique` hashes, which is many times slower on numbers that are nearly in order."""
    numbers = np.sort(numbers)
    return numbers[np.diff(numbers, prepend=-1) > 0]
