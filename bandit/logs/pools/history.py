"""The pool over time, in a size that can be drawn."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bandit.logs.pools.pools import Pools
from bandit.logs.table.times import bin_starts
from bandit.text import counted


@dataclass(frozen=True)
class PoolHistory:
    table: pd.DataFrame
    """A row for each bin of events: its `first` and `last` event, counted from 1; the `time`
    of the first, or NaT; the `smallest`, `mean` and `largest` pool; and how many articles were
    offered for the first time (`arrived`) and for the last (`left`)."""
    summary: str

    @property
    def changes(self) -> bool:
        table = self.table
        return bool(table.arrived.any() or table.left.any() or table.smallest.nunique() > 1)

    def readable_table(self, rows: int = 6) -> tuple[list[str], list[list[str]]]:
        """Headers, and the bins merged into so many rows."""
        dated = self.table.time.notna().all()
        since = ["From (UTC)"] if dated else []
        return ["Events", *since, "Pool", "First offered", "Last offered"], [
            [
                f"{part['first'].min():,} to {part['last'].max():,}",
                *([f"{part.time.min():%Y-%m-%d %H:%M}"] if dated else []),
                _sizes(part),
                f"{part.arrived.sum():,}",
                f"{part.left.sum():,}",
            ]
            for _, part in self.table.groupby(self.table.index * rows // len(self.table))
        ]


def pool_history(pools: Pools, times: pd.DatetimeIndex | None) -> PoolHistory:
    """`times` are those of the events at `bin_starts`."""
    events = len(pools.pool_of)
    starts = bin_starts(events)
    edges = np.append(starts, events)
    sizes = np.split(pools.sizes[pools.pool_of], starts[1:])
    first, last = pools.first_offered, pools.last_offered
    table = pd.DataFrame(
        {
            "first": starts + 1,
            "last": edges[1:],
            "time": pd.NaT if times is None else times,
            "smallest": [in_bin.min() for in_bin in sizes],
            "mean": [in_bin.mean() for in_bin in sizes],
            "largest": [in_bin.max() for in_bin in sizes],
            "arrived": np.histogram(first[first > 0], edges)[0],
            "left": np.histogram(last[last < events - 1], edges)[0],
        }
    )
    articles = len(pools.articles)
    if table.smallest.min() == articles:
        return PoolHistory(table, f"The pool holds {counted(articles, 'article')} throughout.")
    stay = counted(int(np.median(last - first + 1)), "event")
    size = f"The pool holds {_sizes(table)} of the {articles:,} articles at a time."
    span = f"A typical article spans {stay}, from its first offer to its last."
    return PoolHistory(table, f"{size} {span}")


def _sizes(bins: pd.DataFrame) -> str:
    smallest, largest = bins.smallest.min(), bins.largest.max()
    return f"{smallest:,}" if smallest == largest else f"{smallest:,} to {largest:,}"
