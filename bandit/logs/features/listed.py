"""The features that a format lists beside each article's id: its first, and every later change."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

import numpy as np

from bandit.logs.formats.chunk import Chunk, Offers
from bandit.logs.table.spill import Spill, Stored
from bandit.visits import Ints

MOST_NAMES = 100_000  # a name that first changes after so many others is a rare one
CHANGE = np.dtype([("id", np.int32), ("name", np.int32), ("value", np.float64)])
"""A value that differs from the article's first, with indexes into `first` and `names`."""


class ListedFeatures:
    """Takes a log chunk by chunk. Only changes are set aside, so fixed features cost nothing."""

    def __init__(self) -> None:
        self.first: dict[str, Mapping[str, float]] = {}
        self.names: dict[str, int] = {}
        """The features that change, numbered."""
        self.ignored: set[str] = set()
        self.changes = Stored(Spill(), 0, CHANGE, 0)
        """Row after row."""
        self._spill, self._rows = Spill(), 0
        self._counts: list[tuple[int, Stored]] = []

    def add(self, chunk: Chunk) -> None:
        first, own = self.first, chunk.article_features
        if chunk.offers is None:
            first |= {id: features for id, features in own.items() if not first.get(id)}
        else:
            first |= {id: features for id, features in own.items() if id not in first}
            if chunk.offers.changed or any(first[id] != own[id] for id in own):
                self._set_aside(chunk.offers, own)
        self._rows += len(chunk.lines)

    def all_names(self) -> list[str]:
        return list(dict.fromkeys(chain(*self.first.values(), self.names)))

    def starts(self) -> Ints:
        """[row]: its first change. One more entry ends the last row."""
        counts = np.zeros(self._rows + 1, np.int64)
        for row, own in self._counts:
            counts[row + 1 : row + 1 + own.length] = own[:]
        return np.cumsum(counts, out=counts)

    def _set_aside(self, offers: Offers, usual: Mapping[str, Mapping[str, float]]) -> None:
        numbers, names = {id: at for at, id in enumerate(self.first)}, self.names
        rows, changes = [], []
        for row, id, name, value in self._differences(offers, usual):
            if name in names or len(names) < MOST_NAMES:
                rows.append(row)
                changes.append((numbers[id], names.setdefault(name, len(names)), value))
        if rows:
            self.changes.spill.keep(np.array(changes, CHANGE))
            self.changes = replace(self.changes, length=self.changes.length + len(rows))
            self._counts.append((self._rows, self._spill.keep(np.bincount(rows))))

    def _differences(
        self, offers: Offers, usual: Mapping[str, Mapping[str, float]]
    ) -> Iterator[tuple[int, str, str, float]]:
        for row, pool in enumerate(offers.pools.to_pylist()):
            for id in pool.split("|") if pool else ():
                first, now = self.first[id], offers.changed.get((row, id), usual[id])
                for name in {**first, **now} if now != first else ():
                    if (value := now.get(name, 0.0)) != first.get(name, 0.0):
                        yield row, id, name, value
