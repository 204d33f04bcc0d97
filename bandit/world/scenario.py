"""A scenario: the settings of the one simulated world, and how they are read from TOML."""

import csv
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from bandit.errors import BanditError
from bandit.paths import DATA

MOST_VISITS = 10**12
_LARGEST_FILE = 2**22

Chance = Annotated[float, Field(ge=0, le=1)]
Spread = Annotated[float, Field(ge=0, le=3)]
Text = Annotated[str, Field(min_length=1, max_length=300)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Headline(_Table):
    topic: Text
    headline: Text
    teaser: str = Field("", max_length=500)


class GivenStory(Headline):
    appeal: tuple[Chance, ...]
    """Its click chance for each segment."""


class Segment(_Table):
    name: Text
    share: float | None = Field(default=None, ge=0.001, le=1000)
    tastes: dict[str, Annotated[float, Field(ge=0, le=1000)]] = {}
    """By topic, as multiples of the click rate."""


@cache
def _built_in_headlines() -> tuple[Headline, ...]:
    with (DATA / "headlines.csv").open(encoding="utf-8", newline="") as file:
        return tuple(Headline(**row) for row in csv.DictReader(file))


class Scenario(_Table):
    name: Text
    description: str = ""
    line_up: tuple[str, ...] = ("random", "egreedy", "linucb")
    visits: int = Field(100_000, ge=1, le=MOST_VISITS, description="The length of a study.")
    visits_per_day: int = Field(225_000, ge=24, le=10**9, description="Turns hours into visits.")
    articles: int = Field(20, ge=1, le=2000, description="The pool's size.")
    segments: int = Field(5, ge=1, le=256, description="How many kinds of reader there are.")
    constant: bool = Field(True, description="Whether contexts and article features end in a 1.")
    reader_blend: float = Field(
        0.9, ge=0.01, le=1000, description="Higher makes each reader a more even mix of segments."
    )
    topic_blend: float = Field(
        0.4, ge=0.01, le=1000, description="Higher makes each story a more even mix of topics."
    )
    every_topic: bool = Field(False, description="Whether the pool keeps its topics balanced.")
    click_rate: float = Field(
        0.04, gt=0, le=1, description="The click chance of an ordinary fresh story at taste 1."
    )
    taste_spread: Spread = Field(0.5, description="Log-sd of the tastes that are not given.")
    quality_spread: Spread = Field(0.15, description="Log-sd of a story's appeal to everyone.")
    quirk_spread: Spread = Field(0.25, description="Log-sd of a story's appeal to one segment.")
    fade: Chance = Field(0.25, description="The share of its appeal that a story loses with age.")
    lifetime_hours: tuple[Annotated[float, Field(gt=0, le=10**6)], ...] = Field(
        (2, 10, 18, 23, 34),
        description="Evenly spaced quantiles of a story's time in the pool. Empty is for ever.",
    )
    readers: tuple[Segment, ...] = ()
    stories: tuple[GivenStory, ...] = ()
    headlines: tuple[Headline, ...] = Field(default_factory=_built_in_headlines, min_length=1)

    @cached_property
    def topics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(headline.topic for headline in self.headlines))

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        named = [topic for segment in self.readers for topic in segment.tastes]
        for topic in named + [story.topic for story in self.stories]:
            if topic not in self.topics:
                raise ValueError(f"the topic {topic!r} is not one of {', '.join(self.topics)}")
        if len(self.topics) > 64:
            raise ValueError("headlines may have at most 64 topics")
        if len({segment.name for segment in self.readers}) < len(self.readers):
            raise ValueError("two of readers have the same name")
        if list(self.lifetime_hours) != sorted(self.lifetime_hours):
            raise ValueError("lifetime_hours must run from the shortest to the longest")
        return self


def built_in_scenarios() -> list[str]:
    names = [path.stem for path in (DATA / "scenarios").glob("*.toml")]
    return sorted(names, key=lambda name: (name != "today", name))


def load_scenario(
    source: str | Path | Scenario = "today", settings: Mapping[str, Any] | None = None
) -> Scenario:
    """A built-in scenario by name or a TOML file by path, with `settings` laid over it."""
    table = source.model_dump() if isinstance(source, Scenario) else _read_table(source)
    try:
        return Scenario.model_validate({**table, **(settings or {})})
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part) for part in problem["loc"])
        if problem["type"] == "extra_forbidden":
            raise BanditError(f"A scenario has no setting {key!r}.") from None
        cause = problem["msg"].removeprefix("Value error, ")
        raise BanditError(f"In the scenario, {f'{key}: ' if key else ''}{cause}.") from None


def parse_settings(texts: Iterable[str]) -> dict[str, Any]:
    """Reads KEY=VALUE texts. A value is TOML, so that lists can be given, or else plain text."""
    settings = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise BanditError(f"A setting is written KEY=VALUE, as in articles=50, not {text!r}.")
        try:
            settings[key.lower()] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            settings[key.lower()] = value
    return settings


def _read_table(source: str | Path) -> dict[str, Any]:
    name = str(source).lower()
    path = DATA / "scenarios" / f"{name}.toml" if name in built_in_scenarios() else Path(source)
    try:
        if not path.is_file():
            raise BanditError(
                f"There is no scenario {str(source)!r}. "
                f"Give a TOML file or one of: {', '.join(built_in_scenarios())}."
            )
        if path.stat().st_size > _LARGEST_FILE:
            raise BanditError(f"{path} is over {_LARGEST_FILE >> 20} MB, too large for a scenario.")
        return {"name": path.stem, **tomllib.loads(path.read_text(encoding="utf-8-sig"))}
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise BanditError(f"Cannot read {path} as TOML in UTF-8: {error}.") from None
