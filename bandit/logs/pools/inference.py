"""Pools for a log that has no pool column, from when each article was shown."""

import numpy as np

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.pools.pools import SMALLER_POOLS, Pools
from bandit.logs.table.columns import Codes, Numbers

FALSE_ABSENCE = 0.001  # the probability, over a whole log, of wrongly calling an article absent


def infer_pools(
    articles: tuple[str, ...], shown: Codes, propensities: Numbers | None, page_starts: Codes | None
) -> Pools:
    """An article is on offer throughout, except during absences that are significantly long."""
    who, starts, ends = np.array(_lifetimes(shown, propensities)).T
    if page_starts is not None:  # a pool changes only between pages
        starts = page_starts[np.searchsorted(page_starts, starts, "right") - 1]
        ends = page_starts[np.searchsorted(page_starts, ends)]
    edges = np.unique(np.concatenate([[0, len(shown)], starts, ends]))
    first, last = np.searchsorted(edges, starts), np.searchsorted(edges, ends)
    sizes = np.cumsum(np.bincount(first, minlength=len(edges)) - np.bincount(last))[:-1]
    if sizes.max() > limits.POOL_SIZE:
        raise BanditError(
            f"The log has a pool of {sizes.max():,} articles, and the limit is "
            f"{limits.POOL_SIZE:,}. {SMALLER_POOLS}"
        )
    if sizes.sum() > limits.INFERRED_PLACES:
        raise BanditError(
            f"The inferred pools list {sizes.sum():,} ids in all, and the limit is "
            f"{limits.INFERRED_PLACES:,}. Add a pool column, or use a shorter period."
        )
    owners = np.concatenate([np.arange(*pools) for pools in np.column_stack([first, last])])
    members = np.repeat(who.astype(np.int32), last - first)[np.argsort(owners, kind="stable")]
    pool_of = np.repeat(np.arange(len(sizes), dtype=np.int32), np.diff(edges))
    return Pools(articles, members, sizes.astype(np.int16), pool_of, shown)


def _lifetimes(shown: Codes, propensities: Numbers | None) -> list[tuple[int, int, int]]:
    """Each article with the start and end of each of its times in the pool."""
    events = len(shown)
    ends = np.cumsum(np.bincount(shown))
    by_article = np.split(np.argsort(shown, kind="stable"), ends[:-1])
    showings = {article: at for article, at in enumerate(by_article) if len(at)}
    spans = {article: at[-1] - at[0] + 1 for article, at in showings.items()}
    overall_rate = events / sum(spans.values())
    lifetimes = []
    for article, at in showings.items():
        # A cautious guess at the article's probability of being shown, while it is on offer.
        rate = len(at) / spans[article]
        rate = min(rate, overall_rate if propensities is None else propensities[at].min())
        longest = np.log(events / FALSE_ABSENCE) / rate
        marks = np.concatenate([[-1], at, [events]])
        for run in np.split(marks, np.flatnonzero(np.diff(marks) > longest) + 1):
            start, end = max(run[0], 0), min(run[-1] + 1, events)
            if start < end:
                lifetimes.append((article, start, end))
    return lifetimes
