"""Which column plays which part, going by the options and the columns' names."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from bandit.errors import BanditError
from bandit.logs.wording import listed, quoted


@dataclass(frozen=True)
class LogOptions:
    """What the user says about a log. A column is a name, or a position from 1."""

    article: str | None = None
    click: str | None = None
    propensity: str | None = None
    pool: str | None = None
    features: tuple[str, ...] | None = None
    articles: str | None = None
    """The path of a table of article features."""
    uniform: bool = False

    @classmethod
    def typed(
        cls, features: str | Iterable[str | int] | None = None, **options: Any
    ) -> "LogOptions":
        """From what people type: positions as numbers, a Path, or features joined by commas."""
        if isinstance(features, str):
            features = filter(None, map(str.strip, features.split(",")))
        texts: dict[str, Any] = {
            k: v if v is None or k == "uniform" else str(v) for k, v in options.items()
        }
        return cls(features=None if features is None else tuple(map(str, features)), **texts)

    """Declares that a log without propensities was served uniformly at random."""


# Where a log has several of a part's names, the first in this list plays it.
USUAL = {
    "article": ["article", "article_id", "item_id", "item", "story_id", "story", "arm", "action"],
    "click": ["click", "clicked", "is_click", "reward"],
    "propensity": ["propensity", "propensity_score", "pscore", "probability", "prob"],
    "pool": ["pool", "candidates"],
}
EVENT_TIME = ["timestamp", "datetime", "event_time", "ts", "date", "time"]
SLOT = ["position", "slot"]

# These are matched against a name's words, joined by underscores.
ID = r"(.*_)?(id|uuid|guid)|(user|session|request|event)id|row(_number)?|index(_level.*)?|unnamed.*"
AFTERWARDS = (
    r"(?!(.*_)?(past|previous|prior|last|avg|average|mean|user|reader)_)(.*_)?"
    r"(dwell|conversions?|converted|purchased|revenue|bounced?|scroll_depth"
    r"|time_on_page|time_spent|read_time|seconds_read)(_.*)?"
)
OF_ARTICLE = r"(article|item)_.*|headline"


@dataclass(frozen=True)
class Roles:
    article: str
    click: str
    propensity: str | None
    pool: str | None
    features: list[str]
    """The columns that may become features."""
    chosen: bool
    """Whether the user named those."""
    times: list[str]
    """The columns named like an event's time, likeliest first."""
    left_out: dict[str, str]
    """Why, for each column whose name rules it out."""


def words(name: str) -> str:
    """`Item ID`, `itemId` and `item-id` all give `item_id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))


def named_like(pattern: str, name: str) -> bool:
    return bool(re.fullmatch(pattern, words(name)))


def find(wanted: Sequence[str], names: Sequence[str]) -> list[str]:
    """Those of `names` that spell one of `wanted`, in the order of `wanted`."""
    letters = [(words(name).replace("_", ""), name) for name in names]
    sought = [words(name).replace("_", "") for name in wanted]
    return [name for target in sought for spelling, name in letters if spelling == target]


def is_log_header(options: LogOptions, cells: Sequence[str]) -> bool:
    """A position is no sign of a header: any row of data may hold a 1 and a 2."""
    return all(
        find(USUAL[part] + ([given] if given and not given.isdecimal() else []), cells)
        for part, given in (("article", options.article), ("click", options.click))
    )


def assign(names: list[str], options: LogOptions, source: str) -> Roles:
    parts = {
        part: _resolve(given, names, source)
        for part in USUAL
        if (given := getattr(options, part)) is not None
    }
    chosen = [_resolve(given, names, source) for given in options.features or ()]
    taken = [*parts.values(), *dict.fromkeys(chosen)]
    for part, usual in USUAL.items():
        if part not in parts and (found := find(usual, [n for n in names if n not in taken])):
            parts[part] = found[0]
    if twice := [name for name in taken if taken.count(name) > 1]:
        raise BanditError(f"The column {quoted(twice[0])} is given two parts. Give it one.")
    for part in "article", "click":
        if part not in parts:
            raise BanditError(
                f"{source} has no {part} column that is known by its name, such as "
                f"{listed(USUAL[part][:3])}. Say which it is with --{part}. "
                f"The columns are {listed(names, 12)}."
            )
    rest = [name for name in names if name not in parts.values()]
    times = find(EVENT_TIME, [name for name in rest if name not in chosen])
    if options.features is None:
        left_out = {name: why for name in rest if (why := _ruled_out(name))}
        features = [name for name in rest if name not in left_out and name not in times]
    else:
        left_out = {n: "not among the features given" for n in rest if n not in chosen + times}
        features = list(dict.fromkeys(chosen))
    return Roles(
        parts["article"],
        parts["click"],
        parts.get("propensity"),
        parts.get("pool"),
        features,
        options.features is not None,
        times,
        left_out,
    )


def _resolve(given: str, names: list[str], source: str) -> str:
    if given in names:
        return given
    if found := find([given], names):
        return found[0]
    if given in (positions := {str(at + 1): name for at, name in enumerate(names)}):
        return positions[given]
    raise BanditError(f"{source} has no column {quoted(given)}. Choose from {listed(names, 12)}.")


def _ruled_out(name: str) -> str | None:
    if named_like(ID, name):
        return "ids or row numbers"
    if named_like(AFTERWARDS, name) or find(USUAL["click"], [name]):
        return "known only after the article was shown"
    if find(USUAL["propensity"] + USUAL["pool"], [name]):
        return "describing the logged choice"
    return None
