"""Who visits: segments, their tastes, and readers who are mixes of them."""

import tomllib
from collections.abc import Mapping
from functools import cache

import numpy as np

from bandit.environments.protocol import Audience, Persona
from bandit.environments.scenario import ReaderSegment, Scenario
from bandit.environments.streams import RandomStreams, Stream
from bandit.paths import DATA
from bandit.visits import Floats


@cache
def _built_in_personas() -> tuple[Persona, ...]:
    table = tomllib.loads((DATA / "personas.toml").read_text(encoding="utf-8"))
    return tuple(Persona(name, interests) for name, interests in table.items())


class SegmentedAudience(Audience):
    def __init__(self, scenario: Scenario, streams: RandomStreams) -> None:
        self._scenario = scenario
        count, topics = scenario.segments, scenario.topics
        noun = "Trait" if scenario.traits else "Segment"
        unnamed = (
            ReaderSegment(name=f"{noun} {n + 1}") for n in range(len(scenario.readers), count)
        )
        segments = [*scenario.readers[:count], *unnamed]
        self.names = tuple(segment.name for segment in segments)
        self.shares: Floats = np.zeros(count)
        """[segment]: the average reader's memberships, or traits."""
        self.tastes: Floats = np.zeros((count, len(topics)))
        """[segment, topic]: multiples of the click rate, or what a trait adds to it."""
        if scenario.traits:
            self._draw_shared_effects(streams.of(Stream.EFFECTS))
        else:
            self._draw_segments(segments, streams)

    def _draw_shared_effects(self, rng: np.random.Generator) -> None:
        """The topics take turns, so that few effects do not pile up on one."""
        traits, topics = self.tastes.shape
        for topic in range(topics):
            count = len(range(topic, self._scenario.shared_effects, topics))
            self.tastes[:, topic] = sparse_effects(rng, traits, count, self._scenario.effect)

    def _draw_segments(self, segments: list[ReaderSegment], streams: RandomStreams) -> None:
        scenario, topics = self._scenario, self._scenario.topics
        given = [segment.share for segment in segments if segment.share is not None]
        usual_share = sum(given) / len(given) if given else 1.0
        shares, tastes = [], []
        for number, segment in enumerate(segments):
            rng = streams.of(Stream.SEGMENT, number)
            share = usual_share * rng.uniform(0.5, 1.5)
            drawn = unit_lognormal(rng, scenario.taste_spread, len(topics))
            shares.append(segment.share or share)
            tastes.append([segment.tastes.get(t, d) for t, d in zip(topics, drawn, strict=True)])
        self.shares, self.tastes = np.array(shares) / sum(shares), np.array(tastes)

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.names + ("constant",) * self._scenario.constant

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        if self._scenario.traits:
            return self.context(2.0 * rng.integers(2, size=(count, len(self.names))) - 1)
        return self.context(rng.dirichlet(self._scenario.reader_blend * self.shares, count))

    def context(self, memberships: Floats) -> Floats:
        contexts = np.ones((*memberships.shape[:-1], len(self.feature_names)))
        contexts[..., : len(self.names)] = memberships
        return contexts

    def context_of(self, interests: Mapping[str, float]) -> Floats:
        """The reader whose memberships are in proportion to `interests`. None at all is even.

        Traits are in proportion too, up to a clear yes, and 0 leaves one undecided.
        """
        weights = self.weights_of(interests)
        if self._scenario.traits:
            return self.context(weights / (weights.max() or 1.0))
        if not weights.any():
            weights += 1
        return self.context(weights / weights.sum())

    def personas(self) -> list[Persona]:
        """The built-in personas that these segments can make, or else one for each segment."""
        fitting = [p for p in _built_in_personas() if set(p.interests) <= set(self.names)]
        return fitting or super().personas()

    def describe(self, context: Floats) -> str:
        if self._scenario.traits:
            had = [name for name, entry in zip(self.names, context, strict=False) if entry > 0]
            more = f" and {len(had) - 3} more" if len(had) > 3 else ""
            return f"a reader with {', '.join(had[:3]) or 'no trait'}{more}"
        strongest = np.argsort(-context[: len(self.names)], kind="stable")[:3]
        named = [at for at in strongest if context[at] >= 0.05 or at == strongest[0]]
        rest = 1 - context[named].sum()
        parts = [f"{context[at]:.0%} {self.names[at]}" for at in named]
        return ", ".join([*parts, f"{rest:.0%} others"] if rest >= 0.05 else parts)


def sparse_effects(rng: np.random.Generator, length: int, count: int, size: float) -> Floats:
    """Zeros, with `count` of them, or all, made plus or minus `size`."""
    effects = np.zeros(length)
    places = rng.permutation(length)[:count]
    effects[places] = size * rng.choice((-1, 1), len(places))
    return effects


def unit_lognormal(rng: np.random.Generator, spread: float, count: int) -> Floats:
    """Multipliers whose mean is 1, so that a spread does not move the click rate."""
    return rng.lognormal(-(spread**2) / 2, spread, count)
