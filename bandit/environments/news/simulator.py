"""The simulator: turns a scenario and a seed into blocks of visits."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from operator import attrgetter, is_not
from typing import Any, NamedTuple

import numpy as np

from bandit.environments.news.clicks import (
    Appeal,
    click_probabilities,
    draw_offers,
    mean_nearness,
)
from bandit.environments.news.newsroom import NEVER, Newsroom, Story
from bandit.environments.news.readers import SegmentedAudience
from bandit.environments.protocol import BASELINES, Article, Block, Editable, Environment
from bandit.environments.scenario import Scenario
from bandit.environments.streams import RandomStreams, Stream
from bandit.visits import Floats, Ints, Visits

# Readers are drawn this many at a time, keyed by the batch's number. Saved runs depend on it.
_BATCH = 4096
_MOST_OUTCOMES = 2**23  # in a block, which bounds its memory
_SAMPLE = 512  # readers to average a niche over


class _Batch(NamedTuple):
    contexts: Floats
    click_uniforms: Floats
    offer_uniforms: Floats


class _Layout(NamedTuple):
    articles: tuple[str, ...]
    features: Floats
    appeal: Appeal


def _numbers(story: Story) -> Floats:
    life = story.arrived, story.leaves
    return np.concatenate([story.features, [story.base, *life], story.appeal, *story.ideals])


class Simulator(Environment, Editable):
    audience: SegmentedAudience

    def __init__(
        self, scenario: Scenario, seed: int, replicate: int = 0, saved: dict[str, Any] | None = None
    ) -> None:
        self.scenario = scenario
        self.streams = RandomStreams(seed, replicate)
        self.audience = SegmentedAudience(scenario, self.streams)
        self._saved_newsroom = saved and saved["newsroom"]
        self.now: int = saved["now"] if saved else 0
        self._shifts: int = saved["shifts"] if saved else 0
        # For each segment, the one whose first tastes it has now.
        self._taste_of: Ints = np.array(saved["heirs"]) if saved else np.arange(scenario.segments)
        self._examination = np.array(scenario.examination_by_position)
        self._prominence = -np.sort(-self._examination)
        self._batch: tuple[int, _Batch] | None = None
        self._layout: tuple[tuple[int, int], _Layout] | None = None
        self._rows: list[Story] = []
        self._table = np.empty((0, 0))

    @cached_property
    def newsroom(self) -> Newsroom:
        """A large pool is slow to write, and some callers want only the `lengths`."""
        return Newsroom(self.scenario, self.audience, self.streams, self._saved_newsroom)

    def snapshot(self) -> dict[str, Any]:
        tastes = {"shifts": self._shifts, "heirs": self._taste_of.tolist()}
        return {"now": self.now, **tastes, "newsroom": self.newsroom.facts()}

    @property
    def lengths(self) -> tuple[int, int]:
        constant = self.scenario.constant
        return self.scenario.segments + constant, len(self.scenario.topics) + constant

    @property
    def pool(self) -> list[Story]:
        return self.newsroom.pool

    def arrival_number(self, article: str) -> int:
        return int(article)

    def offer(self, articles: Sequence[Article] | None = None) -> tuple[tuple[str, ...], Floats]:
        return self._laid_out()[:2] if articles is None else super().offer(articles)

    def pool_for_person(self, turn: int) -> list[Story]:
        pool = self.pool
        uniforms = self.streams.of(Stream.PERSONS_POOL, turn).random((1, self.scenario.offered))
        return [pool[at] for at in self._offers(uniforms)[0]]

    def nonstationarity(self) -> list[str]:
        scenario = self.scenario
        causes = {
            "tastes shift": scenario.shift_hours or self._shifts,
            "stories fade with age": scenario.lifetime_hours and scenario.fade,
        }
        return [cause for cause, applies in causes.items() if applies]

    def publish(self, topic: str, headline: str, boost: float) -> Story:
        return self.newsroom.publish(self.now, topic, headline, boost)

    def pull(self, article: str) -> Story:
        return self.newsroom.pull(article)

    def follow_up(self, article: str) -> None:
        self.newsroom.follow_up(article)

    def renew(self) -> Story | None:
        mortal = (story for story in self.pool if story.leaves != NEVER and not story.breaking)
        oldest = min(mortal, key=lambda story: self.arrival_number(story.id), default=None)
        return oldest and self.newsroom.succeed(oldest, self.now)

    def take_retired(self) -> tuple[str, ...]:
        return self.newsroom.take_retired()

    def true_ctr(self, context: Floats) -> Floats:
        reader = _Batch(context[None], np.zeros((1, self.scenario.positions)), np.zeros((1, 0)))
        return self._serve(reader).visits.truth[0]

    def shift_tastes(self) -> None:
        """Every segment takes over another's tastes."""
        self._shifts += 1
        ring = self.streams.of(Stream.SHIFT, self._shifts).permutation(len(self._taste_of))
        self._taste_of[ring] = self._taste_of[np.roll(ring, 1)]

    def blocks(self, until: int) -> Iterator[Block]:
        between_shifts = self.scenario.visits_between_shifts or NEVER
        while self.now < until:
            number, offset = divmod(self.now, _BATCH)
            count = min(
                until - self.now,
                _BATCH - offset,
                _MOST_OUTCOMES // (self.scenario.positions * self.scenario.articles),
                self.newsroom.next_change - self.now,
                between_shifts - self.now % between_shifts,
            )
            part = _Batch(*(column[offset : offset + count] for column in self._readers(number)))
            block = self._serve(part, self.newsroom.take_retired())
            self.now += count
            self.newsroom.turn_over(self.now)
            if self.now % between_shifts == 0:
                self.shift_tastes()
            yield block

    def _readers(self, number: int) -> _Batch:
        if self._batch is None or self._batch[0] != number:
            rng = self.streams.of(Stream.VISITS, number)
            contexts = self.audience.draw(rng, _BATCH)
            clicks = rng.random((_BATCH, self.scenario.positions))
            offers = rng.random((_BATCH, self.scenario.offered))
            self._batch = number, _Batch(contexts, clicks, offers)
        return self._batch[1]

    def _offers(self, uniforms: Floats) -> Ints:
        stories = len(self._laid_out().articles)
        return (
            draw_offers(uniforms, stories)
            if 0 < uniforms.shape[1] < stories
            else np.arange(stories)[None]
        )

    def _laid_out(self) -> _Layout:
        """The pool as arrays, which a large one is slow to be made into."""
        version = self.newsroom.changes, self._shifts
        if self._layout is None or self._layout[0] != version:
            pool = self.newsroom.pool
            if len(pool) != len(self._rows):
                self._rows, self._table = pool, np.array(list(map(_numbers, pool)))
            for at in compress(
                range(len(pool)), map(is_not, pool, self._rows)
            ):  # a turnover changes one
                self._table[at] = _numbers(pool[at])
            self._rows, table, ids = pool, self._table, tuple(map(attrgetter("id"), pool))
            features, rest = np.hsplit(table, [self.lengths[1]])
            self._layout = version, _Layout(ids, features.copy(), self._appeal(rest))
        return self._layout[1]

    def _appeal(self, table: Floats) -> Appeal:
        scenario = self.scenario
        base, arrived, leaves = table[:, :3].T
        by_segment = table[:, 3:].reshape(len(table), -1, scenario.segments).take(self._taste_of, 2)
        weights, ideals = by_segment[:, 0], by_segment[:, 1:].copy()
        average = base + (weights * self.audience.shares).sum(axis=1)
        if scenario.niche:
            sample = self.audience.draw(self.streams.of(Stream.SAMPLE), _SAMPLE)
            average += scenario.niche * mean_nearness(sample, ideals, scenario.niche_width)
        fading = np.where(leaves == NEVER, 0.0, scenario.fade / (leaves - arrived))
        numbers = np.ascontiguousarray(np.vstack([base, arrived, fading, average, weights.T]))
        return Appeal(numbers, ideals, scenario.niche, scenario.niche_width)

    def _serve(self, batch: _Batch, retired: tuple[str, ...] = ()) -> Block:
        (articles, features, appeal), count = self._laid_out(), len(batch.contexts)
        pools = self._offers(batch.offer_uniforms)
        true_ctr = np.empty((count, pools.shape[1]))
        outcomes = np.empty((count, self.scenario.positions, pools.shape[1]))
        baselines = np.empty((len(BASELINES), count))
        click_probabilities(
            batch.contexts,
            self.now,
            appeal,
            pools,
            self._examination,
            self._prominence,
            batch.click_uniforms,
            true_ctr,
            outcomes,
            baselines,
        )
        visits = Visits(
            start=self.now,
            contexts=batch.contexts,
            articles=articles,
            features=features,
            pools=pools,
            pool_sizes=np.full(len(pools), pools.shape[1]),
            pool_of=np.arange(count) if len(pools) > 1 else np.zeros(count, np.int64),
            outcomes=outcomes,
            true_ctr=true_ctr,
            retired=retired,
            delay=self.scenario.delay,
            examination=self._examination,
        )
        return Block(visits, baselines)
