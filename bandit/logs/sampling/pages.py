"""Rows that are the positions of a page: which page each is on, and where."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.ingest_report import IngestReport
from bandit.logs.roles import Roles, find
from bandit.logs.table.columns import Codes, Column, Labels, Numbers
from bandit.logs.table.table import LogTable
from bandit.logs.wording import quoted
from bandit.visits import Flags

_ADVICE = "Give each row's position on its page as a whole number, or --ignore the column."
_FEW = 0.01


@dataclass(frozen=True)
class Pages:
    """A page's events lie together, from the top down."""

    position_of: Codes
    """[event]: from 0."""
    opens: Flags
    """[event]: whether it is the first of its page. With no page column, every event is."""

    @cached_property
    def positions(self) -> int:
        return int(self.position_of.max()) + 1

    @cached_property
    def starts(self) -> Codes:
        """[page]: its first event. One more entry ends the last page."""
        return np.flatnonzero(np.append(self.opens, True)).astype(np.int32)

    @property
    def page_of(self) -> Codes:
        return np.cumsum(self.opens, dtype=np.int32) - 1

    def differ(self, column: Column) -> bool:
        """Whether a page's rows often disagree in this column."""
        values = column.codes if isinstance(column, Labels) else np.nan_to_num(column)
        within = ~self.opens[1:]
        return bool((within & (values[1:] != values[:-1])).sum() > _FEW * within.sum())


def find_pages(
    table: LogTable,
    roles: Roles,
    rewards: Numbers,
    shown: Callable[[], Codes],
    report: IngestReport,
) -> tuple[Pages | None, Codes | slice]:
    """The pages, if they have several positions, and the order that brings their rows together."""
    for name in roles.pages:
        positions = _positions(table, roles, rewards, paged=True)
        if (page_of := _page_numbers(table, name, positions, shown)) is None:
            if "page" in roles.given:
                raise BanditError(
                    f"Rows that share {quoted(name)} are not one page: they often repeat a "
                    "position or an article. Give each page an id of its own, and one row for "
                    "each position."
                )
            continue
        if (ranks := _repeat_numbers(page_of)).any():
            position_of = ranks if positions is None else positions
            order = np.lexsort((position_of, page_of)).astype(np.int32)
            position_of = position_of[order].astype(np.int8)
            # One of a few rows that repeat a position goes on a page of its own.
            opens = np.append(True, np.diff(page_of[order]) > 0)
            opens[1:] |= np.diff(position_of) == 0
            report.use(name, "page")
            if positions is not None:
                report.use(roles.positions[0], "position")
            return Pages(position_of, opens), order
        if "page" in roles.given:
            report.use(name, "page")
    if (positions := _positions(table, roles, rewards, paged=False)) is None or not positions.any():
        return None, slice(None)
    report.use(roles.positions[0], "position")
    report.remarks.append(
        "No column says which rows are one page, so each counts as a page of its own. If one "
        "does, name it with --page."
    )
    return Pages(positions, np.ones(len(positions), np.bool_)), slice(None)


def _positions(table: LogTable, roles: Roles, rewards: Numbers, paged: bool) -> Codes | None:
    """Numbers keep their order. Words are put in the order of their click rates."""
    if not (name := next(iter(roles.positions), None)):
        return None
    numeric, given = table.columns[name].holds_numbers, "position" in roles.given
    # Alone, a `rank` may be the reader's, and a `slot` in words may be another part of the site.
    if not (given or paged or (numeric and not find(["rank"], [name]))):
        return None
    if (labels := table.columns[name].labels(most=limits.POSITIONS)) is None:
        if not given:
            return None
        raise BanditError(f"{quoted(name)} has over {limits.POSITIONS} positions, the limit.")
    column = labels[table.order].normalised()
    table.refuse(
        column.codes == column.values.index("").as_py(), name, f"is no position. {_ADVICE}"
    )
    codes = np.searchsorted(np.unique(column.codes), column.codes)
    merit = -table.numbers(name, _ADVICE) if numeric else rewards
    ranking = np.argsort(-np.bincount(codes, merit) / np.bincount(codes), kind="stable")
    return np.argsort(ranking).astype(np.int8)[codes]


def _page_numbers(
    table: LogTable, name: str, positions: Codes | None, shown: Callable[[], Codes]
) -> Codes | None:
    """In the order in which pages begin. None if rows that share an id cannot be one page."""
    ids = table.columns[name].hashes()[table.order]
    unknown = np.flatnonzero(ids == 0)
    ids[unknown] = unknown
    apart = shown() if positions is None else positions
    # Files that were numbered apart use an id again, but not for the very next page.
    for page_of in pd.factorize(ids)[0], np.append(0, np.cumsum(ids[1:] != ids[:-1])):
        keys = np.sort(page_of * (int(apart.max()) + 1) + apart)
        repeats = np.count_nonzero(keys[1:] == keys[:-1])
        further = len(ids) - 1 - page_of.max()
        if repeats <= _FEW * further and np.bincount(page_of).max() <= limits.POSITIONS:
            return np.asarray(page_of, np.int32)
    return None


def _repeat_numbers(keys: Codes) -> Codes:
    """How many earlier entries have the same key."""
    if keys.max() == len(keys) - 1:
        return np.zeros(len(keys), np.int8)
    return pd.Series(keys).groupby(keys).cumcount().to_numpy()
