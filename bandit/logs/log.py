"""A log that has been read and checked, and its blocks of events."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from bandit.errors import BanditError
from bandit.logs.checks.diagnostics import Diagnostics
from bandit.logs.features.encoding import FeatureEncoder
from bandit.logs.features.fitting import CONSTANT, StoredFeature, dense
from bandit.logs.ingest_report import Use
from bandit.logs.pools.history import PoolHistory
from bandit.logs.pools.pools import Pools
from bandit.logs.sampling.readers import Readers
from bandit.logs.sampling.weights import copies
from bandit.logs.table.columns import Numbers
from bandit.logs.wording import listed
from bandit.visits import Events, Floats, Visits, only_at

BLOCK_EVENTS = 4096
BLOCK_NUMBERS = 2_000_000


@dataclass(frozen=True, eq=False)
class Inspection:
    """What was understood of a log, arranged to be shown. It holds none of the events."""

    summary: str
    uses: list[Use]
    remarks: list[str]
    pool: PoolHistory
    trust: Diagnostics

    def readable_uses(self) -> tuple[list[str], list[list[str]]]:
        """Headers, and a row for each group of columns that were treated alike."""
        rows = [[role[0].upper() + role[1:], listed(names), how] for role, names, how in self.uses]
        return ["Part", "Columns", "How or why"], rows


@dataclass(frozen=True, eq=False)
class Log:
    """What `open_log` returns. Its features wait in a temporary file until `blocks` needs them."""

    name: str
    events: int
    clicks: int
    """How many events have a reward above 0."""
    uniform: bool
    """Whether it was served uniformly at random."""
    notes: tuple[str, ...]
    """The inspection in sentences."""
    reward_range: tuple[float, float]
    """A reward r of a block is low + r (high - low) in the log's own unit."""
    refusal: str | None
    """Why the log can be inspected but not replayed, if that is so. Also the last note."""
    inspection: Inspection = field(repr=False)
    encoder: FeatureEncoder = field(repr=False)
    _context: list[StoredFeature] = field(repr=False)
    _article_features: Floats = field(repr=False)
    _pools: Pools = field(repr=False)
    _rewards: Numbers = field(repr=False)
    _propensities: Numbers | None = field(repr=False)
    """None stands for a uniform probability over each pool."""
    _readers: Readers | None = field(repr=False)
    _weights: Numbers | None = field(repr=False)

    @property
    def readers(self) -> int | None:
        """How many there are, or None if no column names them."""
        return self.readers_among(0, self.events)

    def readers_among(self, start: int, end: int) -> int | None:
        if self._readers is None or end - start == self.events:
            return self._readers and self._readers.total
        numbers = self._readers.numbers
        return int(np.count_nonzero(np.bincount(numbers[start:end]))) if numbers else end - start

    @property
    def articles(self) -> tuple[str, ...]:
        """Those ever offered."""
        return self._pools.articles

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the context's entries."""
        return (*(feature.name for feature in self._context), CONSTANT)

    @property
    def doubts(self) -> tuple[str, ...]:
        """The notes that limit how far it can be trusted."""
        return tuple(self.inspection.trust.doubts)

    def blocks(self) -> Iterator[Events]:
        """The events in time order. Raises `BanditError(refusal)` at once, if there is one."""
        if self.refusal:
            raise BanditError(self.refusal)
        return self._blocks()

    def most_articles(self, start: int, end: int) -> int:
        """How many a policy holds at once, at worst, over these events."""
        pools, size = self._pools, self._block_size
        arrive, leave = np.sort(pools.first_offered // size), np.sort(pools.last_offered // size)
        blocks = np.arange(start // size, (end - 1) // size + 1)
        return int((arrive.searchsorted(blocks, "right") - leave.searchsorted(blocks)).max())

    @property
    def _block_size(self) -> int:
        # An event has a context, and at worst a pool of its own beside its outcomes and weights.
        numbers = len(self.features) + 3 * int(self._pools.sizes.max())
        return min(BLOCK_EVENTS, BLOCK_NUMBERS // numbers)

    @cached_property
    def _mean_weight(self) -> float:
        return 1.0 if self._weights is None else float(self._weights.mean(dtype=float))

    def _blocks(self) -> Iterator[Events]:
        pools, size = self._pools, self._block_size
        last_block = pools.last_offered // size
        for block, start in enumerate(range(0, self.events, size)):
            retired = tuple(self.articles[at] for at in np.flatnonzero(last_block == block - 1))
            yield self._block(start, min(start + size, self.events), retired)

    def _block(self, start: int, end: int, retired: tuple[str, ...]) -> Events:
        used, pool_of = np.unique(self._pools.pool_of[start:end], return_inverse=True)
        # Pools that were written differently, or in another order, may be the same pool.
        members, same_as = np.unique(self._pools.padded(used), axis=0, return_inverse=True)
        pool_of = same_as[pool_of]
        offered = np.unique(members[members >= 0])
        sizes = np.count_nonzero(members >= 0, axis=1)
        places = (members[pool_of] == self._pools.shown[start:end, None]).argmax(axis=1)

        rewards, (low, high) = self._rewards[start:end].astype(np.float64), self.reward_range
        if self._propensities is None:
            propensities = 1 / sizes[pool_of]
        else:
            propensities = self._propensities[start:end].astype(np.float64)
        outcomes = only_at(places, self.encoder.encode_reward(rewards), members.shape[1])
        numbers = self._readers and self._readers.numbers
        readers = numbers[start:end].astype(np.int64) if numbers else None
        weights = None if self._weights is None else self._weights[start:end].astype(np.float64)
        visits = Visits(
            start=start,
            contexts=dense(self._context, start, end),
            articles=tuple(self.articles[at] for at in offered),
            features=self._article_features[offered],
            pools=np.searchsorted(offered, members),  # which turns the padding into 0
            pool_sizes=sizes,
            pool_of=pool_of,
            outcomes=outcomes[:, None],
            retired=retired,
            copies=None if weights is None else copies(weights, start, self._mean_weight)[:, None],
        )
        return Events(
            visits, places, propensities, (rewards - low) / (high - low), readers, weights
        )
