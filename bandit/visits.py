"""A block of visits: what the simulator and logs both produce, and all that the engine reads."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Visits:
    """Consecutive visits. Every array is C-contiguous and writable, so the loop compiles once.

    A *place* is a position in a visit's pool. Places past a pool's size are padding: they hold
    article 0, an unknown outcome and no worth.
    """

    start: int
    """How many visits came before this block."""
    contexts: Floats
    """[visit, feature]"""
    articles: tuple[str, ...]
    """The ids on offer anywhere in this block. One that a policy has not met arrives here."""
    features: Floats
    """[article, feature], in the order of `articles`."""
    pools: Ints
    """[pool, place]: the block's distinct pools, as indexes into `articles`."""
    pool_sizes: Ints
    """[pool]"""
    pool_of: Ints
    """[visit]: which of `pools` was on offer."""
    outcomes: Floats
    """[visit, place]: the reward in [0, 1] for showing that article, or NaN where unknown."""
    worth: Floats
    """[visit, place]: what the engine averages over a policy's choice.

    The simulator puts the true click chances here, so the average is an expected click rate.
    A log puts 1 / propensity at the logged place and 0 elsewhere, so it is an importance weight.
    """
    retired: tuple[str, ...] = ()
    """Ids that left for good before this block, so that policies can free their state."""
    delay: int = 0
    """If above 1, outcomes reach a policy only when the count of visits is a multiple of this."""

    def __len__(self) -> int:
        return len(self.contexts)

    @cached_property
    def largest_entries(self) -> Floats:
        """[feature]: the largest size that each entry of the context reaches."""
        return np.abs(self.contexts.T, order="C").max(axis=1)

    @cached_property
    def pool_means(self) -> Floats:
        return pool_means(self.features, self.pools, self.pool_sizes)

    def articles_at(self, places: Ints) -> Ints:
        """For a place at each visit, its index into `articles`."""
        return self.pools[self.pool_of, places]


@dataclass(frozen=True)
class Events:
    """A block of a log: visits at each of which one article was shown."""

    visits: Visits
    rewards: Floats
    """[visit]: the logged reward, in [0, 1]."""
    chances: Floats | None = None
    """[visit, place]: the true click chances, which only a simulated log has."""


def pool_means(features: Floats, pools: Ints, sizes: Ints) -> Floats:
    """[pool, feature]. Adding in order makes the last bits independent of the other pools."""
    totals = np.zeros((len(pools), features.shape[1]))
    for place in range(pools.shape[1]):
        totals += features[pools[:, place]] * (place < sizes)[:, None]
    return totals / sizes[:, None]


def one_outcome(
    places: Ints, rewards: Floats, propensities: Floats, width: int
) -> tuple[Floats, Floats]:
    """The `outcomes` and `worth` of visits that showed one of `width` places each."""
    shown = np.arange(len(places)), places
    outcomes = np.full((len(places), width), np.nan)
    worth = np.zeros((len(places), width))
    outcomes[shown] = rewards
    worth[shown] = 1 / propensities
    return outcomes, worth


def at_places(table: Floats, places: Ints) -> Floats:
    """Each visit's entry of a [visit, place] table."""
    return table.take(np.arange(0, table.size, table.shape[1]) + places)
