"""Whether article features that change give away the logged choice, or its click.

It is the balance test with offered articles in the bins, in place of events. They are binned by a
feature's value, which shows one that only the chosen article has; by its gap to the pool's mean;
and by its step from the article's last offer, which shows a tally that already counts this event.
"""

from collections.abc import Iterator

import numpy as np

from bandit.logs.checks.balance import Cells, evidence
from bandit.logs.checks.bins import QUANTILES
from bandit.logs.checks.leaks import LeakCheck
from bandit.logs.features.pairs import PairFeatures
from bandit.logs.pools.pools import Pools
from bandit.logs.roles import joined_names
from bandit.logs.table.columns import Numbers
from bandit.logs.table.spill import Stored
from bandit.logs.wording import listed, quoted
from bandit.visits import Flags, Floats, Ints

FALSE_REFUSAL = 1e-4
_MOST_EVENTS, _BUDGET, _WINDOW_VALUES = 300_000, 50_000_000, 1_000_000
_VIEWS, _BINS = 3, 2 * len(QUANTILES) + 1
_GROUPS = 32  # of articles, so that a large catalogue needs no more cells


def refusal(names: list[str]) -> str:
    return (
        f"Some article features give away which article was shown, or its click: {listed(names)}. "
        "If they were written after the choice, or only for the chosen action, give --ignore "
        f"{quoted(joined_names(names), 200)}. If the logging policy chose by them, the "
        "propensities are false and ignoring them would give a false winner: log the chances that "
        "the policy really gave."
    )


def leaking(
    pairs: PairFeatures,
    pools: Pools,
    rewards: Numbers,
    propensities: Numbers | None,
    weights: Numbers | None,
    dealt: Stored | None,
) -> list[str]:
    """The features that do. `dealt` numbers the readers, if each was dealt one article for good."""
    windows = _windows(len(pools.shown), len(pairs.names) * int(pools.sizes.max()))
    rows = np.concatenate(windows)
    drawn = np.split(_like_traffic(rows, weights, dealt), len(windows))
    sums = {name: np.zeros((_VIEWS, 3, _BINS * _GROUPS)) for name in pairs.names}
    edges: dict[tuple[str, int], Floats] = {}
    of_shown: dict[str, list[Floats]] = {name: [] for name in pairs.names}
    for events, counts in zip(windows, drawn, strict=True):
        members = pairs.members(events)
        event, place = np.nonzero(members >= 0)
        article, counted = members[event, place], counts[event]
        shown, size = article == pools.shown[events][event], np.bincount(event)
        inverse = size if propensities is None else 1 / propensities[events].astype(float)
        w = shown * inverse[event]
        terms, by_article = (counted * w, counted * w**2, counted), article.argsort(kind="stable")
        for name, table in pairs.written(events):
            values = table[event, place]
            of_shown[name].append(values[shown])
            for at, view in enumerate(_views(values, event, article, by_article)):
                if (edge := edges.get((name, at))) is None:
                    edge = edges[name, at] = np.unique(np.quantile(view, QUANTILES, method="lower"))
                # A value that equals an edge has a bin to itself.
                bins = edge.searchsorted(view) + edge.searchsorted(view, "right")
                cells = bins * _GROUPS + article % _GROUPS
                sums[name][at] += [np.bincount(cells, term, _BINS * _GROUPS) for term in terms]
    level = FALSE_REFUSAL / len(pairs.names) / _VIEWS / 2
    leaks = LeakCheck(pools.shown[rows], rewards[rows], None)
    return [
        name
        for name in pairs.names
        if min(p for view in sums[name] for p in _p_values(view)) < level
        or leaks.follows_click(np.concatenate(of_shown[name]))
    ]


def _windows(events: int, width: int) -> list[Ints]:
    """Equal runs of events, spread over the log. Each event has `width` values."""
    wanted = min(events, _MOST_EVENTS, _BUDGET // width)
    count = -(-wanted * width // _WINDOW_VALUES)
    return [events * at // count + np.arange(wanted // count) for at in range(count)]


def _like_traffic(rows: Ints, weights: Numbers | None, dealt: Stored | None) -> Flags:
    """Which of these events to count: draws of their own, in proportion to their sample weights."""
    kept = np.full(len(rows), dealt is None)
    if dealt is not None:
        kept[np.unique(dealt[:][rows], return_index=True)[1]] = True
    if weights is not None:
        chances = weights[rows] / np.quantile(weights[rows], 0.999)
        kept &= np.random.default_rng(0).random(len(rows)) < chances
    return kept


def _views(values: Floats, event: Ints, article: Ints, by_article: Ints) -> list[Floats]:
    means = np.bincount(event, values) / np.bincount(event)
    steps = np.zeros(len(values))
    steps[by_article[1:]] = np.diff(values[by_article]) * (np.diff(article[by_article]) == 0)
    return [values, values - means[event], steps]


def _p_values(sums: Floats) -> Iterator[float]:
    """By group of articles, and for all of them together."""
    grouped = sums.reshape(3, _BINS, _GROUPS)
    for table in grouped, grouped.sum(axis=2, keepdims=True):
        bins, groups = np.nonzero(table[0])
        total, squares, offered = table[:, bins, groups]
        yield Cells(bins, groups, total / offered, evidence(total, squares, offered)).p_value
