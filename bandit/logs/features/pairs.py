"""Pair features: those of an article that differ from one event to the next."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from bandit.logs.features.articles import places_among
from bandit.logs.features.encoding import MinMax, OneHot
from bandit.logs.features.listed import ListedFeatures
from bandit.logs.pools.pools import Pools
from bandit.logs.sampling.pages import Pages
from bandit.logs.table.columns import Codes, Column
from bandit.logs.table.table import LARGEST
from bandit.visits import Floats, Ints

SAMPLE = 20_000  # values of each feature


class PairFeatures:
    """They wait in a temporary file. A page has those of its top event."""

    def __init__(
        self,
        listed: ListedFeatures,
        first: Mapping[str, Column],
        pools: Pools,
        order: Codes | slice,
        pages: Pages | None,
    ) -> None:
        """`first` has each article's first values, and `order` each event's row."""
        self._code = listed.names
        self._first = {name: np.asarray(first[name]) for name in first if name in self._code}
        self.names = list(self._first)
        self._pools, self._changes, self._starts = pools, listed.changes, listed.starts()
        self._article = places_among(list(listed.first), pools.articles)
        self._rows = np.arange(len(self._starts) - 1, dtype=np.int32)[order]
        if pages:
            self._rows = self._rows[pages.starts[pages.page_of]]

    def members(self, events: Ints) -> Ints:
        """[event, place]: an index into the log's articles, or -1 past the end of the pool."""
        used, pool_of = np.unique(self._pools.pool_of[events], return_inverse=True)
        return self._pools.padded(used)[pool_of]

    def written(self, events: Ints) -> Iterator[tuple[str, Floats]]:
        """Each feature's values as [event, place]. Those past the end of a pool mean nothing."""
        members, rows = self.members(events), self._rows[events]
        starts, counts = self._starts[rows], self._starts[rows + 1] - self._starts[rows]
        event = np.repeat(np.arange(len(events)), counts)
        changes = self._changes.take(
            np.arange(len(event)) + (starts + counts - counts.cumsum())[event]
        )
        # Members rise within a pool, so one search finds each change's cell.
        width = len(self._pools.articles) + 1
        keys = (np.arange(len(events))[:, None] * width + members % width).ravel()
        sought = event * width + self._article[changes["id"]]
        cells = keys.searchsorted(sought)
        names = np.where(keys.take(cells, mode="clip") == sought, changes["name"], -1)
        for name, first in self._first.items():
            values, own = first[members], names == self._code[name]
            values.put(cells[own], changes["value"][own].clip(-LARGEST, LARGEST))
            yield name, values

    def encode(self, events: Ints, transforms: Sequence[MinMax | OneHot], out: Floats) -> None:
        """Overwrites the entries of `out`, [event, place, feature], that change."""
        for name, values in self.written(events):
            for at, transform in enumerate(transforms):
                if transform.column == name and isinstance(transform, MinMax):
                    out[:, :, at] = transform(values)

    def to_fit(self) -> dict[str, Column]:
        """For each feature: the articles' first values, the whole log's extremes, and a sample."""
        low, high = np.full((2, len(self._code)), [[np.inf], [-np.inf]])
        for changes in self._changes.slices():
            np.minimum.at(low, changes["name"], changes["value"])
            np.maximum.at(high, changes["name"], changes["value"])
        extremes = np.column_stack([low, high]).clip(-LARGEST, LARGEST)
        step = 1 + int(len(self._rows) * self._pools.mean_size / SAMPLE)
        events = np.arange(0, len(self._rows), step)
        offered = self.members(events) >= 0
        return {
            name: np.concatenate([self._first[name], extremes[self._code[name]], values[offered]])
            for name, values in self.written(events)
        }
