"""A person's side of a run: who they are playing, their score, and their last turn."""

from typing import Literal, Self

from pydantic import BaseModel

from bandit.environments.news.newsroom import Story
from bandit.environments.protocol import Article, Environment

MOST_FEATURED = 4


class Outline(BaseModel):
    """An ellipse on the plane of two readers."""

    centre: list[float]
    shape: list[list[float]]
    radius: float


class Move(BaseModel):
    """What one policy learned from one answer. Each pair is before and after."""

    policy: int
    story: str
    headline: str
    topic: str
    opened: bool
    mean: tuple[float, float] | None = None
    """None if the story had left the pool by the time of the answer."""
    width: tuple[float | None, float | None] = (None, None)
    """None where it is infinite."""
    fresh_mean: float | None = None
    """Its first estimate for the story that took this one's place."""
    tastes_before: dict[str, float] = {}
    tastes_after: dict[str, float] = {}
    ellipses: list[Outline] = []
    """Before and after, for the person and the `unlike` segment, if the policy has any."""


class Setup(BaseModel):
    """What the person has chosen on Play."""

    role: Literal["persona", "own", "arriving"] = "persona"
    persona: str
    interests: dict[str, float]
    featured: list[int]
    """The places in the line-up of the policies that feature a story."""
    keep_opened: bool = False


class Card(BaseModel):
    story: Story | Article
    policies: list[int]


class Begun(BaseModel):
    """A round that has a click and has not been ended. It stays as it was shown, come what may."""

    context: list[float]
    cards: list[Card]
    marked: list[str]


class PlayState(BaseModel):
    setup: Setup
    begun: Begun | None = None
    turns: int = 0
    opened: int = 0
    clicks: list[int]
    """For each policy, how many of its stories the person opened."""
    rounds: list[int]
    """For each policy, how many it featured."""
    moves: list[Move] = []
    unlike: str = ""
    """The segment least like the reader of the last round."""

    @property
    def marked(self) -> list[str]:
        return self.begun.marked if self.begun else []

    @classmethod
    def new(cls, policies: int, environment: Environment) -> Self:
        persona = environment.audience.personas()[0]
        setup = Setup(
            persona=persona.name,
            interests=dict(persona.interests),
            featured=list(range(policies))[-MOST_FEATURED:],
            keep_opened=bool(environment.scenario.stories),  # an author's own stories should stay
        )
        return cls(setup=setup, clicks=[0] * policies, rounds=[0] * policies)
