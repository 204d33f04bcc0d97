"""Leakage: keeping out of the context the columns that were not known at the choice."""

from collections.abc import Iterator

import numpy as np

from bandit.logs.checks.diagnostics import FALSE_ALARM, Diagnostics
from bandit.logs.features.fitting import feature_column, useless
from bandit.logs.ingest_report import SELDOM_REPEATS, IngestReport
from bandit.logs.roles import OF_ARTICLE, POSITION, Roles, find, named_like
from bandit.logs.table import times
from bandit.logs.table.columns import Codes, Column, Labels, Numbers
from bandit.logs.table.table import LogTable
from bandit.logs.wording import quoted

SAMPLE = 300_000
ADVICE = "Correct the cell, or name the other features with --features."


class LeakCheck:
    """Judges columns on events taken evenly from the whole log."""

    def __init__(self, shown: Codes, rewards: Numbers, propensities: Numbers | None) -> None:
        self._sample = slice(None, None, 1 + len(shown) // SAMPLE)
        shown = shown[self._sample]
        self._clicked = rewards[self._sample] > 0
        by_article = np.argsort(shown, kind="stable")
        same = np.diff(shown[by_article]) == 0
        self._same_article = by_article[:-1][same], by_article[1:][same]
        switches = np.flatnonzero(np.diff(shown))
        self._other_article = switches, switches + 1
        self._weights = None
        if propensities is not None:
            self._weights = 1 / propensities[self._sample][self._same_article[1]]

    def describes_article(self, column: Column) -> bool:
        """Whether it moves far less between one article's showings than between neighbours.

        That also catches a headline that was edited, and an article's age. A contextual logging
        policy ties it to the article too, but not under inverse propensity weights.
        """
        within = self._gaps(column, *self._same_article)
        between = self._gaps(column, *self._other_article)
        if not len(between) or len(within) * np.mean(between > 0) < 10:
            return False  # too few events to tell
        spread = max(within.mean(), np.average(within, weights=self._weights))
        return bool(spread < 0.1 * between.mean())

    def follows_click(self, column: Column) -> bool:
        """Whether clicks have values that no other event has, as a dwell time does."""
        values = self._values(column)
        clicks, others = values[self._clicked], values[~self._clicked]
        if not len(clicks) or not len(others):
            return False
        if isinstance(column, Labels):
            telling = ~np.isin(clicks, others)
        else:
            telling = (clicks < others.min()) | (clicks > others.max())
        significant = self._clicked.mean() ** telling.sum() < FALSE_ALARM
        # A strong but honest feature also has its extremes among the clicks, though not most.
        return bool(significant and (others.min() == others.max() or telling.mean() > 0.8))

    def _values(self, column: Column) -> np.ndarray:
        if isinstance(column, Labels):
            return column.codes[self._sample]
        values = column[self._sample].astype(np.float64)
        return np.nan_to_num(values, nan=np.nanmin(values, initial=0) - 1)

    def _gaps(self, column: Column, earlier: Codes, later: Codes) -> np.ndarray:
        """How far apart pairs of cells are. An empty cell is no distance from any other."""
        if isinstance(column, Labels):
            codes = column.codes[self._sample]
            empty = column.values.index("").as_py()
            known = (codes[earlier] != empty) & (codes[later] != empty)
            return (codes[earlier] != codes[later]) & known
        values = column[self._sample].astype(np.float64)
        return np.nan_to_num(np.abs(values[later] - values[earlier]))


def usable_columns(
    table: LogTable,
    roles: Roles,
    time: str | None,
    leaks: LeakCheck,
    report: IngestReport,
    diagnostics: Diagnostics,
) -> Iterator[tuple[str, Column, bool]]:
    """Each column that may be a feature, and whether it describes the article shown."""
    left_out = roles.left_out | {name: "times" for name in roles.times if name != time}
    for name in roles.features:
        if not roles.chosen and times.holds_times(table, name):
            left_out |= {name: "times"} if name != time else {}
        elif (column := feature_column(table, name, ADVICE)) is None:
            left_out[name] = SELDOM_REPEATS
        elif why := useless(column):
            left_out[name] = why
        elif not roles.chosen and _counts_rows(column):
            left_out[name] = "ids or row numbers"
        elif (late := leaks.follows_click(column)) and not roles.chosen:
            left_out[name] = "known only after the article was shown"
        else:
            by_name = not roles.chosen and named_like(OF_ARTICLE, name)
            of_article = by_name or leaks.describes_article(column)
            if late and not of_article:
                diagnostics.doubts.append(
                    f"{quoted(name)} is in the context as asked, but it seems to be known only "
                    "after the click. If it is, the estimates can't be trusted."
                )
            yield name, column, of_article
    if positions := find(POSITION, table.names):
        diagnostics.doubts.append(
            f"{quoted(positions[0])} shows that a page has several slots. Each row is one slot's "
            "decision: whole pages are not evaluated."
        )
    report.leave_out(left_out)


def _counts_rows(column: Column) -> bool:
    """Whether it holds whole numbers that only rise, or only fall, as row numbers do."""
    if isinstance(column, Labels) or len(column) < 10 or (column[:100] % 1).any():
        return False
    return bool((column[1:] > column[:-1]).all() or (column[1:] < column[:-1]).all())
