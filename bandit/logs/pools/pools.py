"""Which articles were on offer at each event."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bandit.logs.table.columns import Codes
from bandit.logs.table.spill import Stored
from bandit.visits import Ints

STEP = 1_000_000  # events or ids at a time, where all at once would take much memory
NEAR = 2048  # ids so close together in the file are fetched in one read
SMALLER_POOLS = "List in a pool column only the articles that could have been shown."


@dataclass(frozen=True)
class Pools:
    """The pools, one after another. Events share one where they can."""

    articles: tuple[str, ...]
    members: Stored | Codes
    """Indexes into `articles`."""
    sizes: Codes
    """[pool]"""
    pool_of: Codes
    """[event]"""
    shown: Codes
    """[event]: an index into `articles`."""

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum(self.sizes, dtype=np.int64) - self.sizes

    @cached_property
    def mean_size(self) -> float:
        return float(self.sizes[self.pool_of].mean())

    def padded(self, pools: Codes) -> Ints:
        """[pool, place]: the members of these rising pools, and -1 past the end of each.

        Members are sorted by id. Logs often list the shown article first, and a policy that
        favours the first place must not profit from that.
        """
        starts, sizes = self._starts[pools], self.sizes[pools]
        places = np.arange(sizes.max())
        members = np.empty((len(pools), len(places)), np.int64)
        edges = [0, *np.flatnonzero(np.diff(starts) > NEAR) + 1, len(pools)]
        for run in map(slice, edges, edges[1:]):
            first, last = starts[run][[0, -1]]
            near = self.members[first : last + len(places)]
            members[run] = near.take(starts[run, None] - first + places, mode="clip")
        padding = places >= sizes[:, None]
        members[padding] = len(self.articles)
        members.sort(axis=1)
        members[padding] = -1
        return members

    @cached_property
    def first_offered(self) -> Ints:
        """[article]: the first event that had it in the pool."""
        return self._extreme_event(np.minimum, len(self.pool_of))

    @cached_property
    def last_offered(self) -> Ints:
        return self._extreme_event(np.maximum, 0)

    def _extreme_event(self, extreme: np.ufunc, initial: int) -> Ints:
        of_pool = np.full(len(self.sizes), initial, np.int32)
        extreme.at(of_pool, self.pool_of, np.arange(len(self.pool_of), dtype=np.int32))
        of_article = np.full(len(self.articles), initial, np.int32)
        for members, events in self._spread(of_pool):
            extreme.at(of_article, members, events)
        return of_article.astype(np.int64)

    def _spread(self, of_pool: np.ndarray) -> Iterator[tuple[Codes, np.ndarray]]:
        """Slices of `members`, each with its pool's value."""
        step = STEP // int(self.sizes.max())
        for first in range(0, len(self.sizes), step):
            values = np.repeat(of_pool[first : first + step], self.sizes[first : first + step])
            yield self.members[self._starts[first] : self._starts[first] + len(values)], values


def places_in(members: Ints, pool_of: Ints, articles: Codes) -> Ints:
    """Where each of `articles` stands in its own pool, which is a row of `members`."""
    if len(members) * (room := int(members.max()) + 2) > len(articles) * members.shape[1]:
        return np.asarray((members[pool_of] == articles[:, None]).argmax(axis=1))
    table = np.zeros((len(members), room), np.int64)  # whose last column takes the padding
    np.put_along_axis(table, members, np.arange(members.shape[1]), axis=1)
    return table.take(pool_of * room + articles)
