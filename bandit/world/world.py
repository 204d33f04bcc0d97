"""The simulator: turns a scenario and a seed into blocks of visits."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bandit.visits import Floats, Ints, Visits
from bandit.world.chances import YARDSTICKS, Appeal, click_chances, draw_offers, mean_nearness
from bandit.world.luck import Luck, Purpose
from bandit.world.newsroom import NEVER, Newsroom, Story
from bandit.world.readers import Audience
from bandit.world.scenario import Scenario

# Readers are drawn this many at a time, keyed by the batch's number. Saved runs depend on it.
_BATCH = 4096
_SAMPLE = 512  # readers to average a niche over


class Stretch(NamedTuple):
    """Visits during which neither the pool nor tastes changed."""

    visits: Visits
    yardsticks: Floats
    """[yardstick, visit]: the click chance of a random story, the best for all, and the best."""


class _Batch(NamedTuple):
    contexts: Floats
    click_luck: Floats
    offer_luck: Floats


class _Layout(NamedTuple):
    articles: tuple[str, ...]
    features: Floats
    appeal: Appeal


def _numbers(story: Story) -> Floats:
    life = story.arrived, story.leaves
    return np.concatenate([story.features, [story.base, *life], story.appeal, *story.ideals])


class World:
    def __init__(
        self, scenario: Scenario, seed: int, repeat: int = 0, saved: dict[str, Any] | None = None
    ) -> None:
        self.scenario = scenario
        self.luck = Luck(seed, repeat)
        self.audience = Audience(scenario, self.luck)
        self.newsroom = Newsroom(scenario, self.audience, self.luck, saved and saved["newsroom"])
        self.now: int = saved["now"] if saved else 0
        """How many visits have been made."""
        self._shifts: int = saved["shifts"] if saved else 0
        # For each segment, the one whose first tastes it has now.
        self._heirs: Ints = np.array(saved["heirs"]) if saved else np.arange(scenario.segments)
        self._batch: tuple[int, _Batch] | None = None
        self._layout: tuple[tuple[int, int], _Layout] | None = None
        self._rows: dict[str, Floats] = {}

    def facts(self) -> dict[str, Any]:
        tastes = {"shifts": self._shifts, "heirs": self._heirs.tolist()}
        return {"now": self.now, **tastes, "newsroom": self.newsroom.facts()}

    @property
    def lengths(self) -> tuple[int, int]:
        """The lengths of a context and of an article's features."""
        constant = self.scenario.constant
        return self.scenario.segments + constant, len(self.scenario.topics) + constant

    def offer(self, stories: Sequence[Story] | None = None) -> tuple[tuple[str, ...], Floats]:
        """The ids and features of `stories`, or of the whole pool."""
        if stories is None:
            return self._laid_out()[:2]
        return tuple(story.id for story in stories), np.array([s.features for s in stories])

    def pool_for_person(self, turn: int) -> list[Story]:
        pool = self.newsroom.pool
        luck = self.luck.of(Purpose.PERSONS_POOL, turn).random((1, self.scenario.offered))
        return [pool[at] for at in self._offers(luck)[0]]

    def one_topic_features(self) -> Floats:
        """[topic, feature]: the features of a story that is all on one topic."""
        topics = len(self.scenario.topics)
        return np.hstack([np.eye(topics), np.ones((topics, int(self.scenario.constant)))])

    def chances_now(self, context: Floats) -> Floats:
        """The true chance that this reader would click each story in the pool."""
        return self._serve(_Batch(context[None], np.zeros(1), np.zeros((1, 0)))).visits.worth[0]

    def shift_tastes(self) -> None:
        """Every segment takes over another's tastes."""
        self._shifts += 1
        ring = self.luck.of(Purpose.SHIFT, self._shifts).permutation(len(self._heirs))
        self._heirs[ring] = self._heirs[np.roll(ring, 1)]

    def stretches(self, until: int) -> Iterator[Stretch]:
        """Makes visits until there have been `until` in all."""
        between_shifts = self.scenario.visits_between_shifts or NEVER
        while self.now < until:
            number, offset = divmod(self.now, _BATCH)
            count = min(
                until - self.now,
                _BATCH - offset,
                self.newsroom.next_change - self.now,
                between_shifts - self.now % between_shifts,
            )
            part = _Batch(*(column[offset : offset + count] for column in self._readers(number)))
            stretch = self._serve(part, self.newsroom.take_retired())
            self.now += count
            self.newsroom.turn_over(self.now)
            if self.now % between_shifts == 0:
                self.shift_tastes()
            yield stretch

    def _readers(self, number: int) -> _Batch:
        if self._batch is None or self._batch[0] != number:
            rng = self.luck.of(Purpose.VISITS, number)
            contexts, luck = self.audience.draw(rng, _BATCH), rng.random(_BATCH)
            self._batch = (
                number,
                _Batch(contexts, luck, rng.random((_BATCH, self.scenario.offered))),
            )
        return self._batch[1]

    def _offers(self, luck: Floats) -> Ints:
        stories = len(self._laid_out().articles)
        return (
            draw_offers(luck, stories) if 0 < luck.shape[1] < stories else np.arange(stories)[None]
        )

    def _laid_out(self) -> _Layout:
        """The pool as arrays, which a large one is slow to be made into."""
        version = self.newsroom.changes, self._shifts
        if self._layout is None or self._layout[0] != version:
            known, pool = self._rows, self.newsroom.pool
            self._rows = {s.id: known[s.id] if s.id in known else _numbers(s) for s in pool}
            table = np.concatenate(list(self._rows.values())).reshape(len(pool), -1)
            features, rest = np.hsplit(table, [self.lengths[1]])
            self._layout = version, _Layout(tuple(self._rows), features.copy(), self._appeal(rest))
        return self._layout[1]

    def _appeal(self, table: Floats) -> Appeal:
        scenario = self.scenario
        base, arrived, leaves = table[:, :3].T.copy()
        by_segment = table[:, 3:].reshape(len(table), -1, scenario.segments).take(self._heirs, 2)
        weights, ideals = by_segment[:, 0], by_segment[:, 1:].copy()
        average = base + (weights * self.audience.shares).sum(axis=1)
        if scenario.niche:
            sample = self.audience.draw(self.luck.of(Purpose.SAMPLE), _SAMPLE)
            average += scenario.niche * mean_nearness(sample, ideals, scenario.niche_width)
        fading = np.where(leaves == NEVER, 0.0, scenario.fade / (leaves - arrived))
        niches = ideals, scenario.niche, scenario.niche_width
        return Appeal(base, weights.T.copy(), *niches, arrived, fading, average)

    def _serve(self, batch: _Batch, retired: tuple[str, ...] = ()) -> Stretch:
        (articles, features, appeal), count = self._laid_out(), len(batch.contexts)
        pools = self._offers(batch.offer_luck)
        chances, outcomes = np.empty((2, count, pools.shape[1]))
        yardsticks = np.empty((len(YARDSTICKS), count))
        click_chances(
            batch.contexts, self.now, appeal, pools, batch.click_luck, chances, outcomes, yardsticks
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
            worth=chances,
            retired=retired,
            delay=self.scenario.delay,
        )
        return Stretch(visits, yardsticks)
