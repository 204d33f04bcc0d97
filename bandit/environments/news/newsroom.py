"""The pool of stories: how they are written, arrive, and retire."""

from dataclasses import dataclass, field, replace
from itertools import islice
from operator import attrgetter
from typing import Any

import numpy as np

from bandit.environments.news.readers import SegmentedAudience, sparse_effects, unit_lognormal
from bandit.environments.protocol import Article
from bandit.environments.scenario import Headline, Scenario
from bandit.environments.streams import RandomStreams, Stream
from bandit.errors import BanditError
from bandit.visits import Floats

NEVER = 2**62
LONGEST_HEADLINE = 200
MOST_BREAKING_STORIES = 50
_IDEAL_READERS = 2  # so that no plane can divide those who like a story from those who don't
_HIGHEST_APPEAL = 0.95  # capping appeal, not the probability, keeps that linear in the context


@dataclass(frozen=True)
class Story(Article):
    """Its features are its mix of topics, then the constant if the scenario has one."""

    appeal: list[float]
    """While fresh: its click probability for each segment, or what each trait adds to `base`."""
    arrived: int
    leaves: int
    seat: int
    generation: int
    pulled: bool = False
    base: float = 0.0
    ideals: list[list[float]] = field(default_factory=list)
    """The readers at the heart of its niches."""


class Newsroom:
    """The pool has a *seat* for each story, and a story that retires hands its seat to the next.

    A story's random stream is keyed by its seat and generation, so an edit changes no other seat.
    A breaking story brings a seat of its own. A pulled story's seat is empty for the rest of its
    time.
    """

    def __init__(
        self,
        scenario: Scenario,
        audience: SegmentedAudience,
        streams: RandomStreams,
        saved: dict[str, Any] | None,
    ) -> None:
        self._scenario, self._audience, self._streams = scenario, audience, streams
        self._decks: dict[str, list[Headline]] = {}
        self._seats: dict[int, Story] = {}
        self._levels = np.linspace(0, 1, len(scenario.lifetime_hours))
        self._written = 0
        self._dealt = dict.fromkeys(scenario.topics, 0)
        self._retired: list[str] = []
        self.changes = 0
        """Rises whenever the pool changes."""
        if saved is None:
            for seat in range(scenario.articles):
                self._seats[seat] = self._write(seat, 0, 0)
        else:
            self._seats = {story["seat"]: Story(**story) for story in saved["stories"]}
            self._written, self._dealt = saved["written"], saved["dealt"]
            self._retired = saved["retired"]

    def facts(self) -> dict[str, Any]:
        return {
            "stories": [dict(vars(story)) for story in self._seats.values()],
            "written": self._written,
            "dealt": dict(self._dealt),
            "retired": list(self._retired),
        }

    @property
    def pool(self) -> list[Story]:
        return [story for story in self._seats.values() if not story.pulled]

    @property
    def next_change(self) -> int:
        return min(map(attrgetter("leaves"), self._seats.values()))

    def find(self, article: str) -> Story | None:
        return next((story for story in self.pool if story.id == article), None)

    def take_retired(self) -> tuple[str, ...]:
        """The ids that have left since this was last asked."""
        retired, self._retired = tuple(self._retired), []
        return retired

    def turn_over(self, visit: int) -> None:
        """Retires the stories whose time is up at `visit`."""
        for story in [story for story in self._seats.values() if story.leaves <= visit]:
            self.succeed(story, visit)
        offered = (story for story in self._seats.values() if not story.pulled)
        if not any(islice(offered, self._scenario.positions - 1, None)):
            # A breaking story stood in for pulled ones.
            for story in [story for story in self._seats.values() if story.pulled]:
                self.succeed(story, visit)

    def succeed(self, story: Story, visit: int) -> Story | None:
        """Retires `story` and returns the next in its seat."""
        self.changes += 1
        if not story.pulled:
            self._retired.append(story.id)
        if story.breaking:
            del self._seats[story.seat]
            return None
        self._seats[story.seat] = self._write(story.seat, story.generation + 1, visit)
        return self._seats[story.seat]

    def follow_up(self, article: str) -> None:
        """A story that the editor or the scenario's author wrote keeps its words."""
        story, given = self.find(article), len(self._scenario.stories)
        if story is None or story.breaking or (story.seat < given and story.generation == 0):
            return
        words = self._deal(story.topic, story.seat)
        if words.headline != story.headline:
            self._seats[story.seat] = replace(
                story, headline=words.headline, teaser=words.teaser, followed_up=True
            )

    def publish(self, visit: int, topic: str, headline: str = "", boost: float = 2.0) -> Story:
        """Adds a story that is `boost` times as appealing as it would have been."""
        if topic not in self._scenario.topics:
            raise BanditError(f"The topics are {', '.join(self._scenario.topics)}, not {topic!r}.")
        if len(headline) > LONGEST_HEADLINE:
            raise BanditError(f"A headline has at most {LONGEST_HEADLINE} characters.")
        if not 0 <= boost <= 100:
            raise BanditError(f"A story's boost is from 0 to 100, not {boost}.")
        if sum(story.breaking for story in self.pool) >= MOST_BREAKING_STORIES:
            raise BanditError(f"{MOST_BREAKING_STORIES} breaking stories are out. Pull one first.")
        story = self._write(self._written, 1, visit, topic)
        appeal = [min(boost * ctr, _HIGHEST_APPEAL) for ctr in story.appeal]
        base = min(boost * story.base, _HIGHEST_APPEAL)
        story = replace(story, appeal=appeal, base=base, breaking=True)
        if headline.strip():
            story = replace(story, headline=headline.strip(), teaser="")
        self._seats[story.seat] = story
        self.changes += 1
        return story

    def pull(self, article: str) -> Story:
        story = self.find(article)
        if story is None:
            raise BanditError(f"Story {article} has already left the pool.")
        if len(self.pool) <= self._scenario.positions:
            raise BanditError(
                "That would leave too few stories for a page. Publish another before pulling it."
            )
        self.changes += 1
        self._retired.append(story.id)
        if story.breaking:
            del self._seats[story.seat]
        else:
            self._seats[story.seat] = replace(story, pulled=True)
        return story

    def _write(self, seat: int, generation: int, visit: int, topic: str | None = None) -> Story:
        scenario, topics = self._scenario, self._scenario.topics
        rng = self._streams.of(Stream.STORY, seat, generation)
        given = (
            scenario.stories[seat] if seat < min(len(scenario.stories), scenario.articles) else None
        )
        if given is not None:
            topic = given.topic
        elif topic is None and scenario.every_topic:
            # With fewer seats than topics, the topics take turns.
            turn = generation * scenario.articles if scenario.articles < len(topics) else 0
            topic = topics[(seat + turn) % len(topics)]

        mix = rng.dirichlet(np.full(len(topics), scenario.topic_blend))
        strongest = int(mix.argmax())
        main = self._topic_for(seat, mix) if topic is None else topics.index(topic)
        mix[[main, strongest]] = mix[[strongest, main]]

        base, appeal = self._appeal(rng, mix)
        if given is not None:
            appeal[: len(given.appeal)] = given.appeal[: scenario.segments]

        life = self._lifetime(rng)
        # The first stories are already part way through their time, or all would leave together.
        arrived = visit - int(life * rng.random()) if generation == 0 and life != NEVER else visit
        words = given if given is not None and generation == 0 else self._deal(topics[main], seat)
        ideals = self._audience.draw(rng, _IDEAL_READERS).tolist() if scenario.niche else []
        self._written += 1
        return Story(
            id=str(self._written),
            topic=words.topic,
            headline=words.headline,
            teaser=words.teaser,
            features=mix.tolist() + [1.0] * scenario.constant,
            appeal=appeal.tolist(),
            arrived=arrived,
            leaves=NEVER if life == NEVER else arrived + life,
            seat=seat,
            generation=generation,
            base=base,
            ideals=[ideal[: scenario.segments] for ideal in ideals],
        )

    def _appeal(self, rng: np.random.Generator, mix: Floats) -> tuple[float, Floats]:
        scenario, taste = self._scenario, (self._audience.tastes * mix).sum(axis=1)
        (quality,) = unit_lognormal(rng, scenario.quality_spread, 1)
        if scenario.traits:
            own = sparse_effects(rng, scenario.segments, scenario.own_effects, scenario.effect)
            return min(float(scenario.click_rate * quality), _HIGHEST_APPEAL), taste + own
        quirks = unit_lognormal(rng, scenario.quirk_spread, scenario.segments)
        return 0.0, np.minimum(scenario.click_rate * taste * quality * quirks, _HIGHEST_APPEAL)

    def _lifetime(self, rng: np.random.Generator) -> int:
        quantiles = self._scenario.lifetime_hours
        if not quantiles:
            return NEVER
        hours = np.interp(rng.random(), self._levels, quantiles)
        return max(1, round(hours * self._scenario.visits_per_day / 24))

    def _topic_for(self, seat: int, mix: Floats) -> int:
        """The strongest in `mix` that has a headline to spare, as a user's short list may not."""
        out, topics = self._out(seat), self._scenario.topics
        ranked = np.argsort(-mix, kind="stable").tolist()
        spare = (at for at in ranked if any(w.headline not in out for w in self._deck(topics[at])))
        return next(spare, ranked[0])

    def _deal(self, topic: str, seat: int) -> Headline:
        """The next of this topic's headlines that is not out, or else the one leaving `seat`."""
        deck = self._deck(topic)
        for out in (self._out(), self._out(seat)):
            for _ in deck:
                self._dealt[topic] += 1
                if (words := deck[self._dealt[topic] % len(deck)]).headline not in out:
                    return words
        self._dealt[topic] += 1
        return deck[self._dealt[topic] % len(deck)]

    def _deck(self, topic: str) -> list[Headline]:
        if topic not in self._decks:
            deck = [headline for headline in self._scenario.headlines if headline.topic == topic]
            rng = self._streams.of(Stream.HEADLINES, self._scenario.topics.index(topic))
            self._decks[topic] = [deck[at] for at in rng.permutation(len(deck))]
        return self._decks[topic]

    def _out(self, but_seat: int | None = None) -> set[str]:
        """A pool larger than all the decks together has to repeat headlines, so none counts."""
        if self._scenario.articles > len(self._scenario.headlines):
            return set()
        return {story.headline for story in self._seats.values() if story.seat != but_seat}
