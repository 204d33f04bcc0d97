"""What an environment must provide. `factory.py` picks the one that a scenario needs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from bandit.environments.scenario import Scenario
from bandit.environments.streams import RandomStreams
from bandit.errors import BanditError
from bandit.visits import Floats, Visits

BASELINES = ("random", "best_single", "oracle")


@dataclass(frozen=True)
class Article:
    id: str
    """Any text."""
    topic: str
    headline: str
    teaser: str
    features: list[float]
    breaking: bool = field(default=False, kw_only=True)
    followed_up: bool = field(default=False, kw_only=True)
    """Whether its first headline has given way to another."""


class Block(NamedTuple):
    """Visits during which the pool did not change."""

    visits: Visits
    baselines: Floats
    """[baseline, visit]: the true CTR, for each story shown, of a random page, of the best page
    for the average reader, and of the best for this one."""


class Persona(NamedTuple):
    name: str
    interests: Mapping[str, float]
    """By segment name."""


class Audience(Protocol):
    """The readers, and the segments that pictures and personas are made of."""

    names: tuple[str, ...]
    """Of the segments."""
    shares: Floats
    """[segment]: the average reader's memberships."""

    @property
    def feature_names(self) -> tuple[str, ...]:
        """Of a context's entries."""

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        """The contexts of `count` visitors."""

    def context(self, memberships: Floats) -> Floats: ...

    def context_of(self, interests: Mapping[str, float]) -> Floats:
        """For memberships in proportion to `interests`, which go by segment name."""

    def weights_of(self, interests: Mapping[str, float]) -> Floats:
        """[segment]"""
        weights = np.array([interests.get(name, 0.0) for name in self.names], np.float64)
        if not (np.isfinite(weights) & (weights >= 0)).all() or set(interests) - set(self.names):
            raise BanditError(f"Interests are numbers from 0 up, for: {', '.join(self.names)}.")
        return weights

    def least_like(self, context: Floats) -> str:
        """The segment whose reader is furthest from this one."""
        others = self.context(np.eye(len(self.names)))
        return self.names[int((others * (others - 2 * context)).sum(axis=1).argmax())]

    def describe(self, context: Floats) -> str: ...

    def personas(self) -> list[Persona]:
        """Whom a person can play."""
        return [Persona(name, {name: 1.0}) for name in self.names]


class Environment(Protocol):
    """A site whose true CTRs are known. The same seed gives the same visits, however they are cut
    into blocks, and whatever policies do."""

    scenario: Scenario
    streams: RandomStreams
    audience: Audience
    now: int
    """How many visits have been made."""

    @property
    def lengths(self) -> tuple[int, int]:
        """Of a context, and of an article's features."""

    @property
    def pool(self) -> Sequence[Article]: ...

    def blocks(self, until: int) -> Iterator[Block]:
        """Makes visits until there have been `until` in all."""

    def true_ctr(self, context: Floats) -> Floats:
        """Of each article in the pool, for this reader now, once examined."""

    def arrival_number(self, article: str) -> int:
        """An article's rank by arrival, from 1."""

    def snapshot(self) -> dict[str, Any]:
        """JSON from which the factory can make it again at this visit."""

    def offer(self, articles: Sequence[Article] | None = None) -> tuple[tuple[str, ...], Floats]:
        """The ids and features of `articles`, or of the whole pool."""
        articles = self.pool if articles is None else articles
        return tuple(one.id for one in articles), np.array([one.features for one in articles])

    def pool_for_person(self, turn: int) -> Sequence[Article]:
        return self.pool

    def one_topic_features(self) -> Floats:
        """[topic, feature]: those of an article that is all on one topic."""
        topics = len(self.scenario.topics)
        return np.eye(topics, self.lengths[1]) + (np.arange(self.lengths[1]) >= topics)

    def nonstationarity(self) -> list[str]:
        """The ways, in words, in which an article's true CTR has changed or will."""
        return []


@runtime_checkable
class Editable(Protocol):
    """An environment may also let a person change it, on Live and by playing."""

    def publish(self, topic: str, headline: str, boost: float) -> Article:
        """Adds an article that is `boost` times as appealing as it would have been."""

    def pull(self, article: str) -> Article: ...

    def shift_tastes(self) -> None: ...

    def follow_up(self, article: str) -> None:
        """Gives an article another headline on its topic. To a policy it is the same article."""

    def renew(self) -> Article | None:
        """Retires the oldest article ahead of its time, and returns its successor."""

    def take_retired(self) -> tuple[str, ...]:
        """The ids that have left since the last block, which will then not report them."""
