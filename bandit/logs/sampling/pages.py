"""Rows that are the positions of a page: which page each is on, and where."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.ingest_report import IngestReport
from bandit.logs.roles import ID, Roles, is_rank, named_like
from bandit.logs.table.columns import Codes, Column, ColumnBuilder, Labels, Numbers
from bandit.logs.table.table import LogTable
from bandit.logs.wording import quoted
from bandit.visits import Flags

_ADVICE = "Give each row's position on its page as a whole number, or --ignore the column."
_FEW, _FEWEST_STEPS = 0.01, 30


@dataclass(frozen=True)
class Pages:
    """A page's events lie together, from the top down."""

    position_of: Codes
    """[event]: from 0."""
    opens: Flags
    """[event]: whether it is the first of its page. With no page column, every event is."""
    doubts: tuple[str, ...] = ()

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

    def tied(self, ties: Flags, order: Codes | slice) -> Flags:
        """Which events have the time of the one before, once they are put in this `order`."""
        times = np.cumsum(~ties, dtype=np.int32)[order]
        return np.append(False, times[1:] == times[:-1]) | ~self.opens

    def differ(self, column: Column) -> bool:
        """Whether a page's rows often disagree in this column."""
        values = column.codes if isinstance(column, Labels) else np.nan_to_num(column)
        within = ~self.opens[1:]
        return bool((within & (values[1:] != values[:-1])).sum() > _FEW * within.sum())


def find_pages(
    table: LogTable, roles: Roles, rewards: Numbers, shown: Codes, report: IngestReport
) -> tuple[Pages | None, Codes | slice]:
    """The pages, if they have several positions, and the order that brings their rows together."""
    others = [] if "page" in roles.given or not roles.positions else roles.ids
    for name in dict.fromkeys([*roles.pages, *others]):
        if found := _pages_by(name, table, roles, rewards, shown, report):
            report.use(name, "page")
            return found
    if "page" in roles.given:
        report.use(roles.given["page"], "page")
    for name in roles.positions[:1]:
        given = "position" in roles.given
        # Alone, a `rank` may be the reader's, and a `slot` in words another part of the site.
        if not (given or (table.columns[name].holds_numbers and not is_rank(name))):
            continue
        positions = _positions(table, name, rewards, given)
        # With more positions than articles, one module moves about, and there is no page to fill.
        if positions is not None and 0 < positions.max() <= (np.inf if given else shown.max()):
            report.use(name, "position")
            report.remarks.append(
                "No column says which rows are one page, so each counts as a page of its own. If "
                "one does, name it with --page."
            )
            return Pages(positions, np.ones(len(positions), np.bool_)), slice(None)
    return None, slice(None)


def _pages_by(
    name: str, table: LogTable, roles: Roles, rewards: Numbers, shown: Codes, report: IngestReport
) -> tuple[Pages, Codes] | None:
    """If the rows that share a value of this column are one page."""
    ids, named = table.columns[name].hashes()[table.order], name in roles.pages
    unknown = np.flatnonzero(ids == 0)
    ids[unknown] = unknown
    by_id = pd.factorize(ids)[0]
    repeated = 1 - (by_id.max() + 1) / len(ids)
    if repeated <= (0 if named else 0.3):
        return None
    # Files that were numbered apart use an id again, but not for the very next page.
    by_run = np.append(0, np.cumsum(ids[1:] != ids[:-1]))
    numberings = [by_id, by_run] if named and by_id.max() >= limits.CATEGORIES else [by_id]
    numberings = [one for one in numberings if 1 < np.bincount(one).max() <= limits.POSITIONS]
    for page_of, column in product(numberings, roles.positions[:1] or _counters(table, roles)):
        positions = _positions(table, column, rewards, "position" in roles.given)
        if positions is None or not positions.any() or _clash(page_of, positions, shown):
            continue
        if roles.positions or positions.max() < np.bincount(page_of).max():
            report.use(column, "position")
            return _arranged(page_of, positions)
    for page_of in [] if roles.positions else numberings:
        if not _clash(page_of, shown, np.arange(len(shown))):
            return _by_row_order(page_of, table, rewards, name)
    sure = named and named_like(ID, name) and repeated > 0.2
    if "page" in roles.given or (sure and np.bincount(by_id).max() <= limits.POSITIONS):
        raise BanditError(
            f"Rows that share {quoted(name)} are not one page: they often repeat a position or an "
            "article. If rows were doubled, export the log again without the repeats. If it is "
            "not the id of one showing of a page, --ignore it."
        )
    return None


def _counters(table: LogTable, roles: Roles) -> list[str]:
    """The columns that may number a page's rows under some other name."""

    def counts(column: ColumnBuilder) -> bool:
        if column.first_word or column.verbatim or column.arrays[0].null_count:
            return False
        return bool(np.isin(column.arrays[0][:1000], range(limits.POSITIONS + 1)).all())

    return [name for name in roles.features if counts(table.columns[name])]


def _positions(table: LogTable, name: str, rewards: Numbers, given: bool) -> Codes | None:
    """Numbers keep their order. Words are put in the order of their click rates."""
    if (labels := table.columns[name].labels(most=limits.POSITIONS)) is None:
        if not given:
            return None
        raise BanditError(f"{quoted(name)} has over {limits.POSITIONS} positions, the limit.")
    column = labels[table.order].normalised()
    empty = column.codes == column.values.index("").as_py()
    if empty.all():
        return None
    table.refuse(empty, name, f"is no position. {_ADVICE}")
    codes = np.searchsorted(np.unique(column.codes), column.codes)
    merit = -table.numbers(name, _ADVICE) if table.columns[name].holds_numbers else rewards
    ranking = np.argsort(-np.bincount(codes, merit) / np.bincount(codes), kind="stable")
    return np.argsort(ranking).astype(np.int8)[codes]


def _clash(page_of: Codes, keys: Codes, values: Codes) -> bool:
    """Whether rows of one page often have one key and two values. Doubled rows have one value."""
    joint = page_of.astype(np.int64) * (int(keys.max()) + 1) + keys
    order = np.argsort(joint, kind="stable")
    clashes = np.count_nonzero((np.diff(joint[order]) == 0) & (np.diff(values[order]) != 0))
    return bool(clashes > _FEW * (len(page_of) - 1 - page_of.max()))


def _by_row_order(
    page_of: Codes, table: LogTable, rewards: Numbers, name: str
) -> tuple[Pages, Codes]:
    """That of the file, since putting events in time order may have turned a page over."""
    rows = pd.Series(np.arange(table.rows)[table.order])
    pages, order = _arranged(page_of, rows.groupby(page_of).rank("first").to_numpy(int) - 1)
    steps = np.diff(rewards[order])[~pages.opens[1:]]
    if np.count_nonzero(steps) >= _FEWEST_STEPS and (steps.min() == 0 or steps.max() == 0):
        raise BanditError(
            f"Rows that share {quoted(name)} are one page, but are sorted by outcome, and no "
            "column gives their positions. Add one, or name it with --position."
        )
    doubt = (
        "No column gives the positions, so each page's rows are taken to run from the top down. "
        "If they don't, the estimates are wrong: name the column with --position."
    )
    return replace(pages, doubts=(doubt,)), order


def _arranged(page_of: Codes, position_of: Codes) -> tuple[Pages, Codes]:
    order = np.lexsort((position_of, page_of)).astype(np.int32)
    position_of = position_of[order].astype(np.int8)
    # A row that repeats a position starts another page, and is left to the check for duplicates.
    opens = np.append(True, (np.diff(page_of[order]) > 0) | (np.diff(position_of) == 0))
    return Pages(position_of, opens), order
