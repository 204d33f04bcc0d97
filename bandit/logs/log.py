"""A log that has been read and checked, and its blocks of events."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from bandit.errors import BanditError
from bandit.logs.checks.diagnostics import Diagnostics
from bandit.logs.features.encoding import FeatureEncoder
from bandit.logs.features.fitting import CONSTANT, StoredFeature, dense
from bandit.logs.features.pairs import PairFeatures
from bandit.logs.ingest_report import Use
from bandit.logs.pools.history import PoolHistory
from bandit.logs.pools.pools import Pools, places_in
from bandit.logs.raw import RawCells
from bandit.logs.roles import LogOptions
from bandit.logs.sampling.pages import Pages
from bandit.logs.sampling.readers import Readers
from bandit.logs.sampling.weights import copies
from bandit.logs.table.columns import Numbers
from bandit.logs.wording import listed
from bandit.visits import Events, Floats, Ints, Visits

BLOCK_EVENTS = 4096
BLOCK_NUMBERS = 2_000_000
_LONG_LOG = 2**18
"""Past this many visits blocks grow, since each costs every learner some Python."""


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
    paths: tuple[Path, ...]
    """None of them for a DataFrame."""
    options: LogOptions = field(repr=False)
    events: int
    clicks: int
    """How many events have a reward above 0."""
    uniform: bool
    """Whether it was served uniformly at random."""
    notes: tuple[str, ...]
    """The inspection in sentences."""
    reward_range: tuple[float, float]
    """A reward r of a block is low + r (high - low) in the log's own unit."""
    examination: tuple[float, ...]
    """For each position on a page, as estimated. (1,) if a visit shows one article."""
    refusal: str | None
    """Why the log can be inspected but not replayed, if that is so. Also the last note."""
    inspection: Inspection = field(repr=False)
    article_features: tuple[str, ...]
    """Their names."""
    encoder: FeatureEncoder = field(repr=False)
    raw: RawCells = field(repr=False)
    pages: Pages | None = field(repr=False)
    pair_features: PairFeatures | None = field(repr=False)
    context: list[StoredFeature] = field(repr=False)
    _article_features: Floats = field(repr=False)
    _pools: Pools = field(repr=False)
    _rewards: Numbers = field(repr=False)
    _propensities: Numbers | None = field(repr=False)
    """None stands for a uniform probability over each pool."""
    _readers: Readers | None = field(repr=False)
    sample_weights: Numbers | None = field(repr=False)

    @property
    def positions(self) -> int:
        return len(self.examination)

    @property
    def visits(self) -> int:
        """How many pages the events make."""
        return len(self.pages.starts) - 1 if self.pages else self.events

    def events_before(self, visit: int) -> int:
        return int(self.pages.starts[visit]) if self.pages else visit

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
        return (*(feature.name for feature in self.context), CONSTANT)

    @property
    def doubts(self) -> tuple[str, ...]:
        """The notes that limit how far it can be trusted."""
        return tuple(self.inspection.trust.doubts)

    def blocks(self, visit: int = 0) -> Iterator[Events]:
        """The events in time order, from the block that holds `visit`.

        Raises `BanditError(refusal)` at once, if there is one.
        """
        if self.refusal:
            raise BanditError(self.refusal)
        return self._blocks(visit)

    def most_articles(self, start: int, end: int) -> int:
        """How many a policy holds at once, at worst, over these events."""
        pools = self._pools
        arrive, leave = (
            np.sort(self._block_of(at)) for at in (pools.first_offered, pools.last_offered)
        )
        first, last = self._block_of(np.array([start, end - 1]))
        blocks = np.arange(first, last + 1)
        return int((arrive.searchsorted(blocks, "right") - leave.searchsorted(blocks)).max())

    @cached_property
    def _block_starts(self) -> range:
        """In visits. Each has a context, and at worst a pool of its own beside each position's
        outcomes and weights, and any pair features."""
        at_a_place = 1 + 2 * self.positions
        if self._pairs:
            at_a_place += self._article_features.shape[1] + len(self._pairs.names)
        numbers = len(self.features) + at_a_place * int(self._pools.sizes.max())
        longest = BLOCK_EVENTS * min(1 + self.visits // _LONG_LOG, 4)
        return range(0, self.visits, min(longest, BLOCK_NUMBERS // numbers))

    @cached_property
    def _pairs(self) -> PairFeatures | None:
        """None unless one of them is among the articles' features."""
        pairs, used = self.pair_features, {transform.column for transform in self.encoder.article}
        return pairs if pairs and used.intersection(pairs.names) else None

    def _block_of(self, events: Ints) -> Ints:
        starts = list(map(self.events_before, self._block_starts))
        return np.searchsorted(starts, events, "right") - 1

    @cached_property
    def _mean_weight(self) -> float:
        return 1.0 if self.sample_weights is None else float(self.sample_weights.mean(dtype=float))

    def _blocks(self, visit: int) -> Iterator[Events]:
        last_block = self._block_of(self._pools.last_offered)
        for block, (first, last) in enumerate(pairwise([*self._block_starts, self.visits])):
            if last > visit:
                retired = tuple(self.articles[at] for at in np.flatnonzero(last_block == block - 1))
                yield self._block(first, last, retired)

    def _block(self, first: int, last: int, retired: tuple[str, ...]) -> Events:
        """Of the visits from `first` up to `last`."""
        start, end = self.events_before(first), self.events_before(last)
        rows, pages = slice(start, end), self.pages
        opens = pages.opens[rows] if pages else np.ones(end - start, np.bool_)
        visit_of = np.cumsum(opens) - 1
        position_of = pages.position_of[rows].astype(np.int64) if pages else np.zeros_like(visit_of)

        used, pool_of = np.unique(self._pools.pool_of[rows][opens], return_inverse=True)
        # Pools that were written differently, or in another order, may be the same pool.
        members, same_as = np.unique(self._pools.padded(used), axis=0, return_inverse=True)
        pool_of = same_as[pool_of]
        of_event = pool_of[visit_of]
        offered = np.unique(members[members >= 0])
        sizes = np.count_nonzero(members >= 0, axis=1)
        places = places_in(members, of_event, self._pools.shown[rows])

        rewards, (low, high) = self._rewards[rows].astype(np.float64), self.reward_range
        outcomes = np.full((last - first, self.positions, members.shape[1]), np.nan)
        outcomes[visit_of, position_of, places] = self.encoder.encode_reward(rewards)
        propensities = 1 / sizes[of_event]
        if self._propensities is not None:
            propensities = self._propensities[rows].astype(np.float64)
        weights = times = readers = None
        if self.sample_weights is not None:
            weights, times = (
                self.sample_weights[rows].astype(np.float64),
                np.zeros(outcomes.shape[:2], int),
            )
            times[visit_of, position_of] = copies(weights, start, self._mean_weight)
        if self._readers and self._readers.numbers:
            readers = self._readers.numbers[rows].astype(np.int64)
        elif self.visits < self.events:
            readers = first + visit_of
        contexts, pair_features = dense(self.context, start, end), None
        if self._pairs:
            pair_features = self._article_features[members[pool_of]]
            self._pairs.encode(start + np.flatnonzero(opens), self.encoder.article, pair_features)
        visits = Visits(
            start=first,
            contexts=contexts[opens] if pages else contexts,
            articles=tuple(self.articles[at] for at in offered),
            features=self._article_features[offered],
            pools=np.searchsorted(offered, members),  # which turns the padding into 0
            pool_sizes=sizes,
            pool_of=pool_of,
            outcomes=outcomes,
            retired=retired,
            copies=times,
            examination=np.array(self.examination),
            pair_features=pair_features,
        )
        scaled = (rewards - low) / (high - low)
        return Events(visits, visit_of, position_of, places, propensities, scaled, readers, weights)
