"""The environment of a fitted site: its readers and pools drawn again, in laps of its timeline."""

from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from bandit.environments.fitted.click_models import Truth
from bandit.environments.fitted.site import Site
from bandit.environments.outcomes import settle_all
from bandit.environments.protocol import Article, Audience, Block, Environment
from bandit.environments.scenario import Scenario
from bandit.environments.streams import RandomStreams, Stream
from bandit.visits import Floats, Ints, Visits

# Visits are drawn a batch at a time, keyed by its place in its period. Saved runs depend on these.
_BATCH, _CELLS_IN_A_BATCH = 4096, 2**18
_PERIODS_KEPT = 256  # for the next lap
_AVERAGED = 100_000  # readers to find the best single stories on, over all periods


class SampledAudience(Audience):
    """A segment is a typical reader of the data, and memberships mix those."""

    def __init__(self, site: Site) -> None:
        self._site, self.names, self.shares = site, site.about.segments, site.shares
        self._typical = site.contexts[site.typical].astype(np.float64)

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self._site.about.features

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        return self._site.contexts[rng.integers(len(self._site.contexts), size=count)].astype(float)

    def context(self, memberships: Floats) -> Floats:
        return np.einsum("...s,sf->...f", memberships, self._typical)

    def context_of(self, interests: Mapping[str, float]) -> Floats:
        weights = self.weights_of(interests)
        return self.context(weights / weights.sum() if weights.any() else self.shares)

    def describe(self, context: Floats) -> str:
        distances = np.square(self._typical - context).sum(axis=1)
        name = self.names[int(distances.argmin())]
        return f"a reader nearest to “{name}”" if distances.min() > 0 else f"“{name}”"


class _Period(NamedTuple):
    number: int
    present: Ints
    articles: tuple[str, ...]
    averages: Floats
    """Of those present: the click probability over all readers."""


class _Batch(NamedTuple):
    pools: Ints
    sizes: Ints
    contexts: Floats
    pool_of: Ints
    true_ctr: Floats
    outcomes: Floats
    baselines: Floats


class Resampler(Environment):
    def __init__(
        self, scenario: Scenario, seed: int, replicate: int = 0, saved: dict[str, Any] | None = None
    ) -> None:
        assert scenario.site
        self.scenario, self._site = scenario, scenario.site
        self.streams, self.audience = RandomStreams(seed, replicate), SampledAudience(self._site)
        self.now: int = saved["now"] if saved else 0
        self._lap = scenario.lap
        self._edges = np.round(self._site.edges * (self._lap / self._site.visits)).astype(np.int64)
        self._examination = np.array(scenario.examination_by_position)
        cells = scenario.positions * self._site.pools.shape[1]
        self._step = max(min(_BATCH, _CELLS_IN_A_BATCH // cells), 1)
        self._described = lru_cache(_PERIODS_KEPT)(self._describe)
        self._batch: tuple[tuple[int, int, int], _Batch] | None = None

    def snapshot(self) -> dict[str, Any]:
        return {"now": self.now}

    @property
    def lengths(self) -> tuple[int, int]:
        return self._site.contexts.shape[1], self._site.features.shape[1]

    @property
    def pool(self) -> list[Article]:
        return list(map(self._article, self._site.present(self._period_at(self.now))))

    def pool_for_person(self, turn: int) -> list[Article]:
        site, period = self._site, self._period_at(self.now)
        row = self.streams.of(Stream.PERSONS_POOL, turn).integers(*site.first_rows[period:][:2])
        return [self._article(at) for at in site.pools[site.pool_of[row]] if at >= 0]

    def arrival_number(self, article: str) -> int:
        return self._site.numbers[article] + 1

    def one_topic_features(self) -> Floats:
        topics = np.array(self._site.about.topics)
        return np.array([self._site.features[topics == t].mean(axis=0) for t in self._site.topics])

    def nonstationarity(self) -> list[str]:
        model = self._site.model
        causes = {
            "stories' appeal changes with age": np.any(getattr(model, "fade", 0)),
            "the click rate moves with time": np.ptp(getattr(model, "levels", 0)),
        }
        return [cause for cause, applies in causes.items() if applies]

    def true_ctr(self, context: Floats) -> Floats:
        period = self._period_at(self.now)
        return self._truth(context[None], None, period, self._site.present(period)[None])[0]

    def blocks(self, until: int) -> Iterator[Block]:
        site = self._site
        while self.now < until:
            (lap, visit), period = (
                divmod(self.now, self._lap),
                self._described(self._period_at(self.now)),
            )
            start, end = self._edges[period.number :][:2].tolist()
            number, offset = divmod(visit - start, self._step)
            if not self._batch or self._batch[0] != (key := (lap, period.number, number)):
                key, first = (lap, period.number, number), visit - offset
                self._batch = key, self._drawn(key, period, first, min(self._step, end - first))
            batch, part = self._batch[1], slice(offset, offset + until - self.now)
            left = np.empty(0, int)
            if self.now and visit == start:
                left = np.setdiff1d(site.present(self._period_at(self.now - 1)), period.present)
            visits = Visits(
                start=self.now,
                contexts=batch.contexts[part],
                articles=period.articles,
                features=site.features[period.present],
                pools=batch.pools,
                pool_sizes=batch.sizes,
                pool_of=batch.pool_of[part],
                outcomes=batch.outcomes[part],
                true_ctr=batch.true_ctr[part],
                retired=tuple(site.about.articles[at] for at in left),
                delay=self.scenario.delay,
                examination=self._examination,
            )
            self.now += len(visits)
            yield Block(visits, batch.baselines[:, part])

    @cached_property
    def _truth(self) -> Truth:
        return self._site.model.draw(self.streams)

    def _article(self, at: int) -> Article:
        about, features = self._site.about, self._site.features[at].tolist()
        return Article(about.articles[at], about.topics[at], about.headlines[at], "", features)

    def _period_at(self, visit: int) -> int:
        return int(self._edges.searchsorted(visit % self._lap, "right")) - 1

    def _describe(self, period: int) -> _Period:
        site = self._site
        count = min(max(_AVERAGED // len(site.edges), 64), len(site.contexts))
        rows, present = np.arange(count) * len(site.contexts) // count, site.present(period)
        rates = self._truth(site.contexts[rows].astype(float), rows, period, present[None])
        articles = tuple(site.about.articles[at] for at in present)
        return _Period(period, present, articles, rates.mean(axis=0))

    def _drawn(self, key: tuple[int, int, int], period: _Period, first: int, count: int) -> _Batch:
        site, rng = self._site, self.streams.of(Stream.VISITS, *key)
        low, high = site.first_rows[period.number :][:2].tolist()
        if site.about.kind == "labels":
            shuffle = self.streams.of(Stream.VISITS, key[0]).permutation(len(site.contexts))
            rows = shuffle[first : first + count]
        else:
            rows = rng.integers(low, high, count)
        used, pool_of = np.unique(site.pool_of[rows], return_inverse=True)
        sizes, contexts = site.sizes[used], site.contexts[rows].astype(np.float64)
        pools = period.present.searchsorted(site.pools[used, : sizes.max()])  # padding becomes 0
        places = pools[pool_of] if len(used) > 1 else pools
        true_ctr = self._truth(contexts, rows, period.number, period.present[places])
        true_ctr, uniforms = (
            np.ascontiguousarray(true_ctr),
            rng.random((count, len(self._examination))),
        )
        settled = settle_all(
            true_ctr, period.averages[pools][pool_of], sizes[pool_of], self._examination, uniforms
        )
        return _Batch(pools, sizes, contexts, pool_of, true_ctr, *settled)
