"""A block of visits: what the simulator and logs both produce, and all that the engine reads."""

from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

LEAST_EXAMINATION = 0.001


@dataclass(frozen=True)
class Visits:
    """Consecutive visits. Every array is C-contiguous and writable, so the loop compiles once.

    A *place* is an index into a visit's pool. Places past a pool's size are padding: they hold
    article 0 and an unknown outcome. A *position* is an index into the page that a visit is shown.
    """

    start: int
    """How many visits came before this block."""
    contexts: Floats
    """[visit, feature]"""
    articles: tuple[str, ...]
    """The ids on offer anywhere in this block. One that a policy has not met arrives here."""
    features: Floats
    """[article, feature], in the order of `articles`. With `pair_features`, those it first had."""
    pools: Ints
    """[pool, place]: the block's distinct pools, as indexes into `articles`."""
    pool_sizes: Ints
    """[pool]"""
    pool_of: Ints
    """[visit]: which of `pools` was on offer."""
    outcomes: Floats
    """[visit, position, place]: that article's reward there, in [0, 1], or NaN if unknown."""
    true_ctr: Floats | None = None
    """[visit, place]: the click probabilities once examined, which only an environment knows."""
    retired: tuple[str, ...] = ()
    """Ids that left for good before this block, so that policies can free their state."""
    delay: int = 0
    """If above 1, outcomes reach a policy only when the count of visits is a multiple of this."""
    copies: Ints | None = None
    """[visit, position]: how many like it each stands for, in a sampled log. All are learned."""
    examination: Floats = field(default_factory=lambda: np.ones(1))
    """[position]: the probability that a reader looks there."""
    pair_features: Floats | None = None
    """[visit, place, feature]: each article's features at that visit, where they change."""

    def __len__(self) -> int:
        return len(self.contexts)

    @property
    def positions(self) -> int:
        return len(self.examination)

    @property
    def truth(self) -> Floats:
        """`true_ctr`, of visits that come from an environment."""
        assert self.true_ctr is not None
        return self.true_ctr

    @cached_property
    def page_truth(self) -> Floats:
        """[visit, position, place]: the probability of a click on that article there."""
        if self.examination.tolist() == [1]:  # which spares a copy
            return self.truth[:, None]
        return np.einsum("j,vp->vjp", self.examination, self.truth, order="C")

    @cached_property
    def largest_entries(self) -> Floats:
        """[feature]: the largest size that each entry of the context reaches."""
        return np.abs(self.contexts.T, order="C").max(axis=1)

    @cached_property
    def pool_means(self) -> Floats:
        """[visit, feature]: the mean features of the articles on offer."""
        if self.pair_features is None:
            return pool_means(self.features, self.pools, self.pool_sizes)[self.pool_of]
        rows = np.arange(len(self) * self.pools.shape[1]).reshape(len(self), -1)
        features = self.pair_features.reshape(rows.size, -1)
        return pool_means(features, rows, self.pool_sizes[self.pool_of])

    def features_at(self, visits: Ints, places: Ints) -> Floats:
        """[row, feature]: what the article in each of `places` had at each of `visits`."""
        if self.pair_features is None:
            return self.features[self.pools[self.pool_of[visits], places]]
        return self.pair_features[visits, places]

    def articles_at(self, places: Ints) -> Ints:
        """For places by visit, or by visit and position, their indexes into `articles`."""
        return self.pools[self.pool_of, places.T].T


@dataclass(frozen=True)
class Events:
    """A block of a log. An event is one article, shown at one position of a visit's page."""

    visits: Visits
    visit_of: Ints
    """[event]: its index into `visits`, which never falls. So for the rest."""
    position_of: Ints
    logged: Ints
    """The place of the article that was shown."""
    propensities: Floats
    """The probability with which the logging policy put it at that position."""
    rewards: Floats
    """The logged reward, in [0, 1]."""
    readers: Ints | None = None
    """The reader's number, from the busiest down, or else the page's. None if no two are alike."""
    sample_weights: Floats | None = None
    """How many events it stands for, on a scale where a typical click stands for one."""

    def __len__(self) -> int:
        return len(self.logged)

    @property
    def arrays(self) -> list[np.ndarray | None]:
        """The fields that have an entry for each event."""
        return [getattr(self, one.name) for one in fields(self)[1:]]

    @cached_property
    def traffic(self) -> Floats:
        """`sample_weights`, which are all 1 in a log that was not sampled."""
        return np.ones(len(self)) if self.sample_weights is None else self.sample_weights

    @cached_property
    def contexts(self) -> Floats:
        return self.visits.contexts.take(self.visit_of, axis=0)

    @cached_property
    def features(self) -> Floats:
        """[event, feature]: those that the logged article had then."""
        return self.visits.features_at(self.visit_of, self.logged)

    @cached_property
    def pool_of(self) -> Ints:
        return self.visits.pool_of[self.visit_of]

    @cached_property
    def inverse_propensities(self) -> Floats:
        """[visit, position, place]: 0 but at the logged places. Its mean over a policy's choice is
        that policy's importance weight."""
        table = np.zeros(self.visits.outcomes.shape)
        table[self.visit_of, self.position_of, self.logged] = 1 / self.propensities
        return table

    def of(self, table: np.ndarray) -> np.ndarray:
        """[event], from a table by visit and position."""
        return table.take(self.visit_of * self.visits.positions + self.position_of)


def pool_means(features: Floats, pools: Ints, sizes: Ints) -> Floats:
    """[pool, feature]. Adding in order makes the last bits independent of the other pools."""
    totals = np.zeros((len(pools), features.shape[1]))
    for place in range(pools.shape[1]):
        totals += features[pools[:, place]] * (place < sizes)[:, None]
    return totals / sizes[:, None]


def only_at(places: Ints, values: Floats, width: int, elsewhere: float = np.nan) -> Floats:
    """A table with a last axis for places, which has one of `values` at each of `places`."""
    table = np.full((*places.shape, width), elsewhere)
    np.put_along_axis(table, places[..., None], values[..., None], axis=-1)
    return table


def at_places(table: Floats, places: Ints) -> Floats:
    """The entries at `places` of a table whose last axis is for places."""
    rows = np.arange(0, table.size, table.shape[-1]).reshape(table.shape[:-1])
    return table.take(rows + places)
