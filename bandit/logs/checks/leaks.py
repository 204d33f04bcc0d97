"""Columns that are certain to be the article's or the outcome's, and so are no context."""

import numpy as np

from bandit.logs.checks.diagnostics import FALSE_ALARM
from bandit.logs.table.columns import Codes, Column, Labels, Numbers

SAMPLE = 300_000
_EDITS = 3  # of each article, on average


class LeakCheck:
    """Judges columns on events taken evenly from the whole log."""

    def __init__(self, shown: Codes, rewards: Numbers, propensities: Numbers | None) -> None:
        self._sample = slice(None, None, 1 + len(shown) // SAMPLE)
        shown = shown[self._sample]
        self._clicked = rewards[self._sample] > 0
        by_article = np.argsort(shown, kind="stable")
        same = np.diff(shown[by_article]) == 0
        self._same_article = by_article[:-1][same], by_article[1:][same]
        self._articles = len(shown) - np.count_nonzero(same)
        switches = np.flatnonzero(np.diff(shown))
        self._other_article = switches, switches + 1
        self._weights = None
        if propensities is not None:
            self._weights = 1 / propensities[self._sample][self._same_article[1]]

    def describes_article(self, column: Column) -> bool:
        """Whether it moves far less between one article's showings than between neighbours.

        That also catches a headline that was edited, and an article's age. A contextual logging
        policy ties it to the article too, but it jumps wherever that policy explores.
        """
        within = self._gaps(column, *self._same_article)
        between = self._gaps(column, *self._other_article)
        if not len(between) or len(within) * np.mean(between > 0) < 10:
            return False  # too few events to tell
        spread = max(within.mean(), np.average(within, weights=self._weights))
        jumps = np.count_nonzero(within > between.mean() / 2)
        seldom = jumps <= _EDITS * self._articles + 0.001 * len(within)
        return bool(seldom and spread < 0.1 * between.mean())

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

    def like_sampling(self, column: Column, late: bool) -> bool:
        """Whether it may be a sample weight, a probability of being kept, or a count of rows
        that were grouped by outcome. `late` is what `follows_click` found."""
        if isinstance(column, Labels) or not (late or 0.25 < self._clicked.mean() < 1):
            return False
        values = self._values(column)
        clicks, others = values[self._clicked], values[~self._clicked]
        if values.min() <= 0:
            return False
        if late:
            return bool(clicks.mean() < others.mean() or clicks.min() == clicks.max() in (1, 100))
        return bool(others.mean() > 5 * clicks.mean() and not (values % 1).any())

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
