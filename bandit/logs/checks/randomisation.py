"""The randomisation check: were articles shown as the propensities say, whatever the context?

It fails for false propensities and for a column that was computed after the choice. The data
cannot tell those apart, and dropping the column would hide the first, so the log is refused.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from bandit.logs.checks import bins
from bandit.logs.checks.balance import Cells, Choices, Repeats
from bandit.logs.checks.bins import Bins
from bandit.logs.checks.diagnostics import Balance, Diagnostics
from bandit.logs.pools.pools import Pools
from bandit.logs.roles import Roles, joined_names
from bandit.logs.sampling.pages import Pages
from bandit.logs.table.columns import Column, Numbers
from bandit.logs.table.spill import Stored
from bandit.logs.wording import listed, quoted
from bandit.text import counted
from bandit.visits import Flags, Ints

FALSE_REFUSAL = 0.01
"""The probability of refusing an honest log, at most, over all the tests."""
_SUSPECTS = 4  # the columns that are tested in pairs with every other
_FEWEST_EVENTS, _MOST_EVENTS, _BUDGET = 5_000, 500_000, 20_000_000
_ALWAYS = 0.97
_MANY_REPEATS = 0.1  # of the events; real sites have a few, from pages that were loaded again
_PICTURED = 8


class RandomisationCheck:
    """Takes the context's columns one at a time, and keeps only their bins, for a sample."""

    def __init__(
        self,
        pools: Pools,
        propensities: Numbers | None,
        weights: Numbers | None,
        readers: Stored | None,
        columns: int,
    ) -> None:
        self._pools, self._columns, self._weighted = pools, list[Bins](), weights is not None
        self._full = 10 * pools.mean_size  # a bin with fewer events shows only noise
        self._rows = _sample(pools, weights, columns)
        self._choices = Choices.at(self._rows, pools, propensities)
        self._of_reader, self.by_reader = Repeats(), False
        if readers is not None:
            numbers = readers[:][self._rows]
            self._of_reader = self._choices.repeats(*_last_alike(numbers))
            # Where a reader was dealt one article for good, only one of the visits was a draw.
            if self._of_reader.share > _ALWAYS and self._of_reader.p_value < FALSE_REFUSAL:
                self._rows = self._rows[np.sort(np.unique(numbers, return_index=True)[1])]
                self._choices = Choices.at(self._rows, pools, propensities)
                self._of_reader, self.by_reader = Repeats(), True

    def add(self, name: str, column: Column) -> None:
        self._columns.append(bins.by_column(name, column[self._rows]))

    def conclude(
        self,
        rewards: Numbers,
        ties: Flags | None,
        pages: Pages | None,
        roles: Roles,
        diagnostics: Diagnostics,
    ) -> None:
        rows, columns = self._rows, self._columns
        # A column that gives the choice away can feign a gain only if it also tells of the click.
        # So the column that tells most gets half of the level, and the first few are paired.
        columns.sort(key=lambda column: -_bearing(column, rewards[rows]))
        pairs = [(a, b) for at, a in enumerate(columns[:_SUSPECTS]) for b in columns[at + 1 :]]
        level = FALSE_REFUSAL / 2 / (len(columns) + len(pairs) + 6)
        whole = Bins((), ["over all events"], np.zeros(len(rows), np.int8))
        time = bins.by_time(rows, len(rewards), ties)
        stages: list[tuple[Iterable[Bins], float]] = [
            ([whole], level),
            ([time, *([bins.by_position(pages.position_of[rows])] if pages else [])], level),
            (columns, level),
            (columns[:1], FALSE_REFUSAL / 2),
            ((a.crossed(b) for a, b in pairs), level),
        ]
        for tests, its_level in stages:
            if failed := self._failures(tests, its_level):
                (worst, cells), names = (
                    failed[0],
                    [n for one, _ in failed[1:] for n in one.columns[:1]],
                )
                diagnostics.balance = self._picture(worst, cells, its_level)
                found = self._finding(worst, cells, roles)
                diagnostics.refusal = found + _ways_out(worst.columns, names, roles)
                if self._weighted:
                    diagnostics.refusal += (
                        f" If {quoted(roles.weights[0])} is no sample weight, --ignore that first."
                    )
                return
        for what, repeats, events in self._repeats(ties):
            if repeats.p_value < level and repeats.excess > _MANY_REPEATS * events:
                diagnostics.refusal = (
                    f"The choices were not drawn afresh: events repeat the article of {what} "
                    f"{repeats.ratio:.2f} times as often as their chances allow. If rows are "
                    "doubled, or a choice was cached and shown again, keep one row for each "
                    "choice. If they are sorted, add their time. If each session or cookie was "
                    "dealt one article, name its column with --reader, and empty any id that "
                    "stands for many. Otherwise the logging policy "
                    "was not as random as stated: log the chances that it really gave."
                )
                return
        pictured = next(
            (one for one in columns if (np.bincount(one.of) >= self._full).sum() > 1), time
        )
        diagnostics.balance = self._picture(pictured, self._choices.cells(pictured.of), level)
        where = f", or by any of the {counted(len(columns), 'context column')}" if columns else ""
        diagnostics.grounds.append(
            f"The randomisation check found no article shown too often, over time{where}."
        )
        if self.by_reader:
            diagnostics.doubts.append(
                "Each reader keeps one article, so the log has only one random choice for each. "
                "A policy that learns is judged as if it could show a reader several."
            )

    def _failures(self, tests: Iterable[Bins], level: float) -> list[tuple[Bins, Cells]]:
        """The plainest first."""
        tested = ((one, self._choices.cells(one.of)) for one in tests)
        failed = [(one, cells) for one, cells in tested if cells.p_value < level]
        return sorted(failed, key=lambda failure: -failure[1].evidence.sum())

    def _repeats(self, ties: Flags | None) -> Iterator[tuple[str, Repeats, int]]:
        """What an earlier event showed was known before the choice too. Each comes with the
        number of events that were looked at."""
        later = np.flatnonzero(np.diff(self._rows) == 1) + 1
        if ties is not None:
            later = later[~ties[self._rows[later]]]
        yield "the row before", self._choices.repeats(later - 1, later), len(later)
        yield "their reader's last visit", self._of_reader, len(self._rows)
        alike = np.zeros(len(self._rows), np.int64)
        for column in self._columns:
            alike = alike * 1_000_003 + column.of  # a hash, which may overflow
        earlier, later = _last_alike(alike)
        if ties is not None:
            apart = ~ties[self._rows[later]]
            earlier, later = earlier[apart], later[apart]
        yield "the last event with like features", self._choices.repeats(earlier, later), len(alike)

    def _finding(self, where: Bins, cells: Cells, roles: Roles) -> str:
        worst = cells.evidence.argmax()
        claim, due = "The log was not served uniformly at random", "an even share"
        if roles.propensity:
            claim = f"The choices do not fit the propensities in {quoted(roles.propensity)}"
            due = "they allow"
        place = ("where " if where.columns else "") + where.names[cells.bins[worst]]
        return (
            f"{claim}: {place}, the article "
            f"{quoted(self._pools.articles[cells.articles[worst]])} was shown "
            f"{cells.ratios[worst]:,.2f} times as often as {due}. "
        )

    def _picture(self, where: Bins, cells: Cells, level: float) -> Balance:
        """Of the largest bins and the commonest articles, and the worst cell if it is far off."""
        limit = 2 * np.log(2 * len(cells.evidence) / level)
        worst, failed = cells.evidence.argmax(), cells.p_value < level

        def chosen(of_events: np.ndarray, of_worst: int, least: float) -> Ints:
            counts = np.bincount(of_events).astype(float)
            counts[of_worst] *= np.inf if failed else 1
            largest = np.argsort(-counts, kind="stable")[:_PICTURED]
            return np.sort(largest[counts[largest] >= least])

        rows = chosen(where.of, cells.bins[worst], min(self._full, np.bincount(where.of).max()))
        articles = chosen(self._choices.shown, cells.articles[worst], 1)
        offered = self._choices.offered(where.of)[rows][:, articles].toarray()
        ratios, alarms = np.where(offered, 0.0, np.nan), np.zeros(offered.shape)
        inside = np.isin(cells.bins, rows) & np.isin(cells.articles, articles)
        at = rows.searchsorted(cells.bins[inside]), articles.searchsorted(cells.articles[inside])
        ratios[at] = cells.ratios[inside]
        scale = min(limit, cells.evidence[worst]) if failed else limit
        alarms[at] = np.minimum(cells.evidence[inside] / scale, 1)
        ids = [self._pools.articles[article] for article in articles]
        return Balance([where.names[row] for row in rows], ids, ratios, alarms)


def _ways_out(columns: tuple[str, ...], others: list[str], roles: Roles) -> str:
    if columns:
        # Of a pair, the first has more bearing on the click. `city=Oslo` goes by its key.
        names = list(dict.fromkeys(name.partition("=")[0] for name in [columns[0], *others]))
        return (
            f"There are two possible causes. If {listed(names)} came after the choice, as a "
            "score of the shown article or a time spent does, give --ignore "
            f"{quoted(joined_names(names), 200)}. If the logging policy chose by it, the "
            "propensities are false and ignoring it would give a false winner: log the chances "
            "that the policy really gave."
        )
    if not roles.propensity:
        return "Log the chance that each shown article had, as 'propensity', and drop --uniform."
    return (
        "Log the chance that each shown article had, unrounded, with every article on offer in "
        "the pool. If that column is something else, such as a predicted click rate, --ignore it "
        "and give --propensity or --uniform."
    )


def _sample(pools: Pools, weights: Numbers | None, columns: int) -> Ints:
    """Rows drawn in proportion to their sample weights, so that they are like the traffic."""
    events = len(pools.shown)
    cost = 1 + pools.mean_size * min(len(pools.sizes) / min(events, _MOST_EVENTS), 1) / 2
    size = np.clip(_BUDGET / (cost * (1 + _SUSPECTS) * (columns + 1)), _FEWEST_EVENTS, _MOST_EVENTS)
    share = size / events
    if weights is not None:
        share = weights * min(share / weights.mean(), 1 / np.quantile(weights, 0.999))
    return np.flatnonzero(np.random.default_rng(0).random(events, np.float32) < share)


def _last_alike(keys: np.ndarray) -> tuple[Ints, Ints]:
    """Pairs of events: the last earlier one with the same key, and each that has such a one."""
    # Sorting the rows' numbers inside the keys is much quicker than a stable argsort.
    kinds, order = np.divmod(
        np.sort(pd.factorize(keys)[0] * len(keys) + np.arange(len(keys))), len(keys)
    )
    same = kinds[1:] == kinds[:-1]
    return order[:-1][same], order[1:][same]


def _bearing(column: Bins, rewards: Numbers) -> float:
    """How far the bins' mean rewards differ: a chi-square statistic, standardised."""
    counts = np.bincount(column.of)
    sums = np.bincount(column.of, rewards - rewards.mean(dtype=float))[counts > 0]
    statistic = (sums**2 / counts[counts > 0]).sum() / (rewards.var(dtype=float) or 1)
    return float((statistic - len(sums)) / np.sqrt(len(sums)))
