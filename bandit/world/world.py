"""The simulator: turns a scenario and a seed into blocks of visits."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from bandit.visits import Floats, Visits
from bandit.world.chances import YARDSTICKS, click_chances
from bandit.world.luck import Luck, Purpose
from bandit.world.newsroom import NEVER, Newsroom
from bandit.world.readers import Audience
from bandit.world.scenario import Scenario

# Readers are drawn this many at a time, keyed by the batch's number. Saved runs depend on it.
_BATCH = 4096


class Stretch(NamedTuple):
    """Visits during which the pool did not change."""

    visits: Visits
    yardsticks: Floats
    """[yardstick, visit]: the click chance of a random story, the best for all, and the best."""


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
        self._batch: tuple[int, Floats, Floats] | None = None

    def facts(self) -> dict[str, Any]:
        return {"now": self.now, "newsroom": self.newsroom.facts()}

    @property
    def lengths(self) -> tuple[int, int]:
        """The lengths of a context and of an article's features."""
        constant = self.scenario.constant
        return self.scenario.segments + constant, len(self.scenario.topics) + constant

    def offer(self) -> tuple[tuple[str, ...], Floats]:
        """The ids and features of the pool."""
        pool = self.newsroom.pool
        return tuple(story.id for story in pool), np.array([story.features for story in pool])

    def one_topic_features(self) -> Floats:
        """[topic, feature]: the features of a story that is all on one topic."""
        topics = len(self.scenario.topics)
        return np.hstack([np.eye(topics), np.ones((topics, int(self.scenario.constant)))])

    def chances_now(self, context: Floats) -> Floats:
        """The true chance that this reader would click each story in the pool."""
        return self._serve(context[None], np.zeros(1)).visits.worth[0]

    def stretches(self, until: int) -> Iterator[Stretch]:
        """Makes visits until there have been `until` in all."""
        while self.now < until:
            number, offset = divmod(self.now, _BATCH)
            count = min(until - self.now, _BATCH - offset, self.newsroom.next_change - self.now)
            contexts, luck = self._readers(number)
            part = slice(offset, offset + count)
            stretch = self._serve(contexts[part], luck[part], self.newsroom.take_retired())
            self.now += count
            self.newsroom.turn_over(self.now)
            yield stretch

    def _readers(self, number: int) -> tuple[Floats, Floats]:
        if self._batch is None or self._batch[0] != number:
            rng = self.luck.of(Purpose.VISITS, number)
            self._batch = number, self.audience.draw(rng, _BATCH), rng.random(_BATCH)
        return self._batch[1:]

    def _serve(self, contexts: Floats, luck: Floats, retired: tuple[str, ...] = ()) -> Stretch:
        pool, fade = self.newsroom.pool, self.scenario.fade
        appeal = np.array([story.appeal for story in pool])
        chances, outcomes = np.empty((2, len(contexts), len(pool)))
        yardsticks = np.empty((len(YARDSTICKS), len(contexts)))
        click_chances(
            contexts,
            self.now,
            np.ascontiguousarray(appeal.T),
            np.array([story.arrived for story in pool], np.float64),
            np.array([0.0 if s.leaves == NEVER else fade / (s.leaves - s.arrived) for s in pool]),
            (appeal * self.audience.shares).sum(axis=1),
            luck,
            chances,
            outcomes,
            yardsticks,
        )
        articles, features = self.offer()
        visits = Visits(
            start=self.now,
            contexts=contexts,
            articles=articles,
            features=features,
            pools=np.arange(len(pool))[None],
            pool_sizes=np.array([len(pool)]),
            pool_of=np.zeros(len(contexts), np.int64),
            outcomes=outcomes,
            worth=chances,
            retired=retired,
        )
        return Stretch(visits, yardsticks)
