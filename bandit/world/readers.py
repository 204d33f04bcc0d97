"""Who visits: segments, their tastes, and readers who are mixes of them."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from bandit.errors import BanditError
from bandit.paths import DATA
from bandit.visits import Floats
from bandit.world.luck import Luck, Purpose
from bandit.world.scenario import Scenario, Segment


@dataclass(frozen=True)
class Persona:
    name: str
    interests: Mapping[str, float]
    """By segment name."""


@cache
def _built_in_personas() -> tuple[Persona, ...]:
    table = tomllib.loads((DATA / "personas.toml").read_text(encoding="utf-8"))
    return tuple(Persona(name, interests) for name, interests in table.items())


class Audience:
    def __init__(self, scenario: Scenario, luck: Luck) -> None:
        self._scenario = scenario
        count, topics = scenario.segments, scenario.topics
        unnamed = (Segment(name=f"Segment {n + 1}") for n in range(len(scenario.readers), count))
        segments = [*scenario.readers[:count], *unnamed]
        self.names = tuple(segment.name for segment in segments)

        given = [segment.share for segment in segments if segment.share is not None]
        usual_share = sum(given) / len(given) if given else 1.0
        shares, tastes = [], []
        for number, segment in enumerate(segments):
            rng = luck.of(Purpose.SEGMENT, number)
            share = usual_share * rng.uniform(0.5, 1.5)
            drawn = unit_lognormal(rng, scenario.taste_spread, len(topics))
            shares.append(segment.share or share)
            tastes.append([segment.tastes.get(t, d) for t, d in zip(topics, drawn, strict=True)])
        self.shares: Floats = np.array(shares) / sum(shares)
        """[segment]: the average reader's memberships."""
        self.tastes: Floats = np.array(tastes)
        """[segment, topic]"""

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.names + ("constant",) * self._scenario.constant

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        """The contexts of `count` readers."""
        return self.context(rng.dirichlet(self._scenario.reader_blend * self.shares, count))

    def context(self, memberships: Floats) -> Floats:
        constant = np.ones((*memberships.shape[:-1], int(self._scenario.constant)))
        return np.concatenate([memberships, constant], axis=-1)

    def context_of(self, interests: Mapping[str, float]) -> Floats:
        """The reader whose memberships are in proportion to `interests`. None at all is even."""
        weights = np.array([interests.get(name, 0.0) for name in self.names], np.float64)
        if not (np.isfinite(weights) & (weights >= 0)).all() or set(interests) - set(self.names):
            raise BanditError(f"Interests are numbers from 0 up, for: {', '.join(self.names)}.")
        if not weights.any():
            weights += 1
        return self.context(weights / weights.sum())

    def personas(self) -> list[Persona]:
        """The built-in personas that these segments can make, or else one for each segment."""
        fitting = [p for p in _built_in_personas() if set(p.interests) <= set(self.names)]
        return fitting or [Persona(name, {name: 1.0}) for name in self.names]

    def describe(self, context: Floats) -> str:
        strongest = np.argsort(-context[: len(self.names)], kind="stable")[:3]
        return ", ".join(
            f"{context[at]:.0%} {self.names[at]}"
            for at in strongest
            if context[at] >= 0.05 or at == strongest[0]
        )


def unit_lognormal(rng: np.random.Generator, spread: float, count: int) -> Floats:
    """Multipliers whose mean is 1, so that a spread does not move the click rate."""
    return rng.lognormal(-(spread**2) / 2, spread, count)
