"""A scenario: an environment's settings, and any data that it was fitted to."""

import csv
import math
import os
import re
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from bandit.environments.fitted.site import Site, site_of
from bandit.environments.scenario_file import SUFFIX, pack
from bandit.errors import BanditError
from bandit.paths import DATA, replacing
from bandit.visits import LEAST_EXAMINATION

MOST_VISITS = 10**12
MOST_ARTICLES = 2000
FITTED_SETTINGS = ("name", "description", "line_up", "visits", "positions", "examination", "delay")
"""All that can be changed in a fitted scenario, besides a log's `visits_per_day`."""
_MOST_NUMBERS_WAITING = 2_000_000

Probability = Annotated[float, Field(ge=0, le=1)]
Spread = Annotated[float, Field(ge=0, le=3)]
Text = Annotated[str, Field(min_length=1, max_length=300)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Headline(_Table):
    topic: Text
    headline: Text
    teaser: str = Field("", max_length=500)


class GivenStory(Headline):
    appeal: tuple[Probability, ...]
    """Its click probability for each segment."""


class ReaderSegment(_Table):
    name: Text
    share: float | None = Field(default=None, ge=0.001, le=1000)
    tastes: dict[str, Annotated[float, Field(ge=0, le=1000)]] = {}
    """By topic, as multiples of the click rate."""


@cache
def _built_in_headlines() -> tuple[Headline, ...]:
    with (DATA / "headlines.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return tuple(Headline(**{key: row[key] for key in Headline.model_fields}) for row in rows)


class Scenario(_Table):
    name: Text
    description: str = ""
    line_up: tuple[str, ...] = ("random", "egreedy", "linucb")
    visits: int = Field(100_000, ge=1, le=MOST_VISITS, description="The length of a study.")
    visits_per_day: int = Field(225_000, ge=24, le=10**9, description="Turns hours into visits.")
    articles: int = Field(20, ge=1, le=MOST_ARTICLES, description="The pool's size.")
    offered: int = Field(
        0, ge=0, le=2000, description="How many of the pool each visit draws afresh. 0 is all."
    )
    positions: int = Field(1, ge=1, le=20, description="How many stories each visit is shown.")
    examination: tuple[Annotated[float, Field(ge=LEAST_EXAMINATION, le=1)], ...] = Field(
        (),
        description="The chance that a reader looks at each position. Empty is 1, 0.63, 0.5, ...",
    )
    segments: int = Field(5, ge=1, le=256, description="How many kinds of reader, or traits.")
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
    fade: Probability = Field(
        0.25, description="The share of its appeal that a story loses with age."
    )
    lifetime_hours: tuple[Annotated[float, Field(gt=0, le=10**6)], ...] = Field(
        (2, 10, 18, 23, 34),
        description="Evenly spaced quantiles of a story's time in the pool. Empty is for ever.",
    )
    delay: int = Field(
        0, ge=0, le=100_000, description="Clicks reach a policy only once in this many visits."
    )
    shift_hours: float = Field(
        0, ge=0, le=10**6, description="How often each segment takes another's tastes. 0 is never."
    )
    niche: Probability = Field(
        0, description="The click chance that a story adds for an ideal reader."
    )
    niche_width: float = Field(
        0.15, ge=0.001, le=1000, description="How far from an ideal reader a niche reaches."
    )
    traits: bool = Field(
        False, description="Whether readers have traits of +1 or -1, not segments."
    )
    own_effects: int = Field(0, ge=0, le=256, description="How many traits matter to each story.")
    shared_effects: int = Field(
        0, ge=0, le=10_000, description="How many pairs of a trait and a topic matter."
    )
    effect: Probability = Field(
        0.1, description="What a trait that matters adds to a click chance."
    )
    readers: tuple[ReaderSegment, ...] = ()
    stories: tuple[GivenStory, ...] = ()
    headlines: tuple[Headline, ...] = Field(default_factory=_built_in_headlines, min_length=1)
    data: str = Field("", exclude_if=lambda data: not data)
    """A fitted `Site` as text, so that whatever saves a scenario has its own copy. It then decides
    the visits, and the simulator's settings only describe it."""

    def __repr__(self) -> str:
        return f"<Scenario: {self.name}>"

    __str__ = __repr__

    @property
    def site(self) -> Site | None:
        return site_of(self.data) if self.data else None

    @property
    def notes(self) -> list[str]:
        """What a fit found, ending with how far to trust it."""
        return [*site.about.notes, site.verdict] if (site := self.site) else []

    @property
    def problems(self) -> list[str]:
        return list(site.about.problems) if (site := self.site) else []

    @property
    def caveat(self) -> str:
        """For beside every result. Empty unless it is fitted."""
        return site.caveat if (site := self.site) else ""

    @property
    def settings(self) -> Collection[str]:
        """The names of those that apply to it."""
        if not (site := self.site):
            return Scenario.model_fields.keys() - {"data"}
        return (*FITTED_SETTINGS, *(["visits_per_day"] if site.about.kind == "log" else []))

    @property
    def lap(self) -> int:
        """How many visits take a fitted site once through its data."""
        site = site_of(self.data)
        if site.about.kind == "tests":
            return self.visits
        return max(round(site.visits * self.visits_per_day / site.visits_per_day), 1)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it to `path`, replacing any file there."""
        with replacing(Path(path)) as draft:
            draft.write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        """As a .nbscenario file if it is fitted, and otherwise as TOML."""
        return pack(self.model_dump(mode="json")) if self.data else self.to_toml().encode()

    @cached_property
    def topics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(headline.topic for headline in self.headlines))

    @property
    def article_features(self) -> tuple[str, ...]:
        """Their names, but for any constant."""
        return site.about.article_features if (site := self.site) else self.topics

    @property
    def suffix(self) -> str:
        """Of its file."""
        return SUFFIX if self.data else ".toml"

    @property
    def examination_by_position(self) -> tuple[float, ...]:
        """As given, or else falling as the discount of DCG does."""
        return self.examination or tuple(1 / math.log2(2 + j) for j in range(self.positions))

    @property
    def visits_between_shifts(self) -> int | None:
        return (
            max(round(self.shift_hours * self.visits_per_day / 24), 1) if self.shift_hours else None
        )

    def shifts_before(self, visits: int) -> range:
        """The visits at which tastes shift by themselves."""
        step = self.visits_between_shifts
        return range(step, visits, step) if step else range(0)

    def could_offer(self, article: str) -> bool:
        if site := self.site:
            return article in site.numbers
        return bool(re.fullmatch("[1-9][0-9]*", article))

    @property
    def fingerprint(self) -> str:
        """Equal for scenarios that make the same visits from a seed."""
        return self.model_dump_json()

    def to_toml(self) -> str:
        """With every setting, so that it means the same if a default changes."""
        usual = {"headlines"} if self.headlines == _built_in_headlines() else set()
        return tomli_w.dumps(self.model_dump(exclude=usual, exclude_none=True))

    def with_headlines(self, headlines: Iterable[Mapping[str, str]]) -> "Scenario":
        """Tastes for topics that are gone go with them, and so do the given stories."""
        table: dict[str, Any] = self.model_dump() | {"headlines": list(headlines), "stories": ()}
        topics = {row["topic"] for row in table["headlines"]}
        for reader in table["readers"]:
            reader["tastes"] = {t: taste for t, taste in reader["tastes"].items() if t in topics}
        return validated(table)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        named = [
            (f"readers.{number}.tastes", topic)
            for number, segment in enumerate(self.readers, 1)
            for topic in segment.tastes
        ]
        named += [(f"stories.{n}.topic", story.topic) for n, story in enumerate(self.stories, 1)]
        for key, topic in named:
            if topic not in self.topics:
                raise ValueError(f"{key}: {topic!r} is not one of {', '.join(self.topics)}")
        if not self.traits and (self.own_effects or self.shared_effects):
            raise ValueError("own_effects and shared_effects need traits = true")
        if self.traits and any(segment.share or segment.tastes for segment in self.readers):
            raise ValueError("with traits = true, readers have names but no share or tastes")
        for key, size in (("articles", self.articles), ("offered", self.offered)):
            if 0 < size < self.positions:
                raise ValueError(f"positions = {self.positions} is more than {key} = {size}")
        if (site := self.site) and (smallest := site.sizes.min()) < self.positions:
            raise ValueError(
                f"positions = {self.positions} is more than its least pool, {smallest}"
            )
        if site and self.topics != site.topics:
            raise ValueError("its headlines are not those of its data")
        if len(self.examination) not in (0, self.positions):
            raise ValueError(
                f"examination lists {len(self.examination)}, and positions = {self.positions}. "
                "Give one for each position, or [] for the default"
            )
        if self.delay * self.segments * self.positions > _MOST_NUMBERS_WAITING:
            raise ValueError(
                f"delay times segments times positions may be at most {_MOST_NUMBERS_WAITING:,}"
            )
        if len(self.topics) > 64:
            raise ValueError("headlines may have at most 64 topics")
        if len({segment.name for segment in self.readers}) < len(self.readers):
            raise ValueError("two of readers have the same name")
        if list(self.lifetime_hours) != sorted(self.lifetime_hours):
            raise ValueError("lifetime_hours must run from the shortest to the longest")
        return self


def validated(table: Mapping[str, Any]) -> Scenario:
    try:
        return Scenario.model_validate(table)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(p + 1 if isinstance(p, int) else p) for p in problem["loc"])
        if problem["type"] != "extra_forbidden":
            cause = problem["msg"].removeprefix("Value error, ")
            cause = cause.replace("a valid tuple", "a list, in square brackets")
            raise BanditError(f"In the scenario, {f'{key}: ' if key else ''}{cause}.") from None
        last, hint = str(problem["loc"][-1]), ""
        if last != key and last in Scenario.model_fields:
            hint = f" Move {last} above the first [[table]]."
        elif last == key and (near := get_close_matches(key, Scenario.model_fields, 1)):
            hint = f" Did you mean {near[0]}?"
        raise BanditError(f"A scenario has no setting {key!r}.{hint}") from None
