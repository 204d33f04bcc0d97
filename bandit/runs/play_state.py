"""A person's side of a run: who they are playing, their score, and their last turn."""

from typing import Literal, Self

from pydantic import BaseModel

from bandit.environments.protocol import Environment

MOST_FEATURED = 4


class Outline(BaseModel):
    """An ellipse on the plane of two readers."""

    centre: list[float]
    shape: list[list[float]]
    radius: float


class Move(BaseModel):
    """What one policy learned about one story of its page."""

    policy: int
    story: str
    headline: str
    topic: str
    opened: bool
    position: int = 1
    ellipses: list[Outline] = []
    """Before and after, for the person and the `unlike` segment, if the policy has any."""


class LastRound(BaseModel):
    context: list[float]
    visits: int
    """How many simulated readers there had been."""
    tastes: dict[int, dict[str, float]]
    """What each policy thought before the answer."""
    fresh: str | None = None
    """The story that then took a retired one's place."""


class Setup(BaseModel):
    """What the person has chosen on Play."""

    role: Literal["persona", "own", "arriving"] = "persona"
    persona: str
    interests: dict[str, float]
    featured: list[int]
    """The places in the line-up of the policies that have a column."""


class Begun(BaseModel):
    """Stories opened in a round that has not ended, where a run was saved with any."""

    marked: list[str]


class PlayState(BaseModel):
    setup: Setup
    begun: Begun | None = None
    turns: int = 0
    opened: int = 0
    clicks: list[int]
    """For each policy, how many of its stories the person opened."""
    rounds: list[int]
    """For each policy, how many it showed."""
    moves: list[Move] = []
    unlike: str = ""
    """The segment least like the reader of the last round."""
    last: LastRound | None = None
    played: dict[str, int] = {}
    """How many rounds each persona has had, in the order of their first."""

    @classmethod
    def new(cls, policies: int, environment: Environment) -> Self:
        persona = environment.audience.personas()[0]
        setup = Setup(
            persona=persona.name,
            interests=dict(persona.interests),
            featured=list(range(policies))[-MOST_FEATURED:],
        )
        return cls(setup=setup, clicks=[0] * policies, rounds=[0] * policies)
