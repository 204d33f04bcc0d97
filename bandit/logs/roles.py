"""Which column has which role, going by the options and the columns' names."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from bandit.errors import BanditError
from bandit.logs.ingest_report import IDS
from bandit.logs.wording import listed, quoted

Names = str | Iterable[str | int] | None


@dataclass(frozen=True)
class LogOptions:
    """What the user says about a log. What is left unsaid is guessed.

    `article`, `click`, `propensity`, `pool`, `time`, `reader`, `weight`, `impressions`, `page` and
    `position` each give the column with that role, and `features` the only ones to make features
    of. A column is a name, or its number from 1.
    """

    article: str | None = None
    click: str | None = None
    propensity: str | None = None
    pool: str | None = None
    time: str | None = None
    features: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    """Columns that have no role, whatever their names."""
    articles: str | None = None
    """The path of a table of article features."""
    uniform: bool = False
    """Declares that a log without propensities was served uniformly at random."""
    encoding: str | None = None
    """Of the log's text, by any name that Python knows, such as `cp1251`."""
    separator: str | None = None
    """Between the cells of the log's delimited text: one character, `\\t` or `tab`."""
    reader: str | None = None
    weight: str | None = None
    impressions: str | None = None
    categories: tuple[str, ...] | None = None
    """The only columns of numbers to read as categories."""
    page: str | None = None
    position: str | None = None
    rankers: tuple[str, ...] = ()
    """Columns of a ranker's choices or probabilities, which are never features."""

    @classmethod
    def typed(
        cls,
        features: Names = None,
        ignore: Names = None,
        categories: Names = None,
        rankers: Names = None,
        **options: Any,
    ) -> "LogOptions":
        """From what people type: positions as numbers, a Path, or features joined by commas."""
        if unknown := sorted(set(options) - {field.name for field in fields(cls)}):
            raise BanditError(f"A log has no option {listed(unknown)}.")
        options |= {k: str(v) for k, v in options.items() if v is not None and k != "uniform"}
        chosen, coded = (None if one is None else _names(one) for one in (features, categories))
        options |= {"ignore": _names(ignore), "rankers": _names(rankers)}
        return cls(features=chosen, categories=coded, **options)


NO_OPTIONS = LogOptions()


def _names(given: Names) -> tuple[str, ...]:
    if isinstance(given, str):
        rows = csv.reader(io.StringIO(given, newline=""), skipinitialspace=True)
        return tuple(filter(None, (name.strip() for row in rows for name in row)))
    return () if given is None else tuple(map(str, given))


def joined_names(names: Iterable[str]) -> str:
    """As `--features` and `--ignore` take them: a row of CSV, so a name with a comma is quoted."""
    row = io.StringIO()
    csv.writer(row).writerow(names)
    return row.getvalue().removesuffix("\r\n")


# Where a log has several of a role's names, the first in this list has it.
USUAL = {
    "article": ["article", "article_id", "item_id", "item", "story_id", "story", "arm", "action"],
    "click": ["click", "clicked", "is_click", "reward"],
    "propensity": [
        *("propensity", "propensity_score", "pscore", "action_probability", "action_prob"),
        *("probability", "prob"),
    ],
    "pool": ["pool", "candidates"],
}
LOGGER = USUAL["propensity"][:3]
"""Names that no other policy's probabilities would have."""
OPTIONAL = ["time", "reader", "weight", "impressions", "page", "position"]
"""The roles that a column gets by its values too, unless it is named for one."""
EVENT_TIME = ["timestamp", "datetime", "event_time", "event_timestamp", "shown_at", "served_at"]
EVENT_TIME += ["logged_at", "ts", "date", "time"]
WEIGHT = ["sample_weight", "sampling_weight", "event_weight", "row_weight", "sample_rate"]
WEIGHT += ["sampling_rate", "sample_prob", "sampling_prob", "sampling_probability", "weight"]

# These are matched against a name's words, joined by underscores.
ROW_NUMBER = r"row(_number)?|index(_level.*)?|unnamed.*"
_KEY = r"(_?(id|identifier|uuid|guid|hash|hashed|key|token|cookie))+"
_PERSON = r"(user|reader|visitor|customer|member|subscriber|person|viewer)"
_ANY = r"(?!(.*_)?(author|editor|creator|writer|owner|seller|article|item|story)_)(.*_)?"
READER_ID = rf"{_ANY}{_PERSON}(_pseudo)?{_KEY}|uid"
# These may also be kinds of reader, if they have few values. The likeliest come first.
READER = [
    READER_ID,
    rf"(hashed_)?{_PERSON}(_?(name|no|number))?|(hashed_)?email(_hash(ed)?)?",
    rf"{_ANY}(account|profile|distinct|anon|anonymous|client|cookie|browser|device){_KEY}|cookie",
    rf"{_ANY}session{_KEY}|session",
]
POSITION = r"(position|slot|pos|rank)(_(index|idx|no|number|id))?"
PAGE = rf"(page(_?view)?|impression|request|slate|ranking){_KEY}|page(_?view)?|slate"
EVENT_ID = rf"(event|impression|request|decision|record|row|log)?{_KEY}"
ID = rf"(.*_)?(id|uuid|guid)|(session|request|event)id|{READER_ID}|{ROW_NUMBER}"
IMPRESSIONS = r"((n|num|total)_)?(impressions|imps|imprs?|impression_count)"
COUNT = (
    rf"{IMPRESSIONS}|((n|num|total)_)?((page_?)?views|displays|shows|shown|served|trials|events)"
    r"|count|cnt|n|freq(uency)?"
)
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
    given: dict[str, str]
    """The column that the user named for each role, if any."""
    times: list[str]
    """The columns named like an event's time, likeliest first. So for the next five, whose
    values decide."""
    readers: list[str]
    weights: list[str]
    impressions: list[str]
    pages: list[str]
    positions: list[str]
    ids: list[str]
    """The columns that may name an event, a page or a category."""
    features: list[str]
    """The columns that may become features."""
    chosen: list[str]
    """Those that the user named."""
    categories: list[str] | None
    left_out: dict[str, str]
    """Why, for each column whose name rules it out."""
    rankers: dict[str, str]
    """A ranker's column, for each way that one was named."""

    @property
    def time_given(self) -> bool:
        return "time" in self.given

    @property
    def unread(self) -> set[str]:
        wanted = self.readers, self.weights, self.impressions, self.pages, self.positions, self.ids
        return set(self.left_out).difference(*wanted, self.rankers.values())

    def is_id(self, name: str) -> bool:
        """Whether its cells are to be kept as they were written, and not read as numbers."""
        named = _is_named(ID, name) or name in [self.given.get(role) for role in ("reader", "page")]
        measures = [self.click, self.propensity, *self.times, *self.weights, *self.impressions]
        measures += self.positions
        return named and name not in measures


def words(name: str) -> str:
    """`Item ID`, `itemId` and `item-id` all give `item_id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))


def named_like(pattern: str, name: str) -> bool:
    """Of a feature such as `country=id`, only the key counts."""
    return bool(re.fullmatch(pattern, words(name.partition("=")[0])))


def find(wanted: Sequence[str], names: Sequence[str]) -> list[str]:
    """Those of `names` that spell one of `wanted`, in the order of `wanted`."""
    letters = [(words(name).replace("_", ""), name) for name in names]
    sought = [words(name).replace("_", "") for name in wanted]
    return [name for target in sought for spelling, name in letters if spelling == target]


def is_log_header(options: LogOptions, cells: Sequence[str]) -> bool:
    """A position is no sign of a header: any row of data may hold a 1 and a 2."""
    return all(
        find(USUAL[role] + ([given] if given and not given.isdecimal() else []), cells)
        for role, given in (("article", options.article), ("click", options.click))
    )


def assign(names: list[str], options: LogOptions, source: str) -> Roles:
    given = {
        role: resolve(name, names, source)
        for role in [*USUAL, *OPTIONAL]
        if (name := getattr(options, role)) is not None
    }
    rankers = {name: resolve(name, names, source) for name in options.rankers}
    # The logging policy may stand as a ranker too, and its propensities then play both parts.
    logger = [] if options.uniform else find(LOGGER, names)[:1]
    aside = [name for name in rankers.values() if name not in [*logger, given.get("propensity")]]
    ignored = [*aside, *resolve_all(options.ignore, names, source)]
    chosen = resolve_all(options.features or (), names, source)
    chosen = [name for name in chosen if name not in ignored]
    coded = resolve_all(options.categories or (), names, source)
    # The busiest readers' ids may also be features, if asked for.
    features = [name for name in [*chosen, *coded] if name != given.get("reader")]
    taken = [*given.values(), *features, *ignored]
    if twice := [name for name in given.values() if taken.count(name) > 1]:
        raise BanditError(f"The column {quoted(twice[0])} is given two parts. Give it one.")
    columns, free = dict(given), [name for name in names if name not in taken]
    counts = "impressions" in given or any(named_like(IMPRESSIONS, name) for name in free)
    for role, usual in USUAL.items():
        plural = ["clicks"] if counts and role == "click" else []
        if role not in columns and (found := find(usual + plural, free)):
            columns[role] = found[0]
    for role in "article", "click":
        if role not in columns and (found := find(USUAL[role], taken)):
            raise BanditError(
                f"{quoted(found[0])} would be the {role} column, but it was given another part. "
                f"Drop that, or name another with --{role}."
            )
        if role not in columns:
            raise BanditError(
                f"{source} has no {role} column that is known by its name, such as "
                f"{listed(USUAL[role][:3])}. Say which it is with --{role}. "
                f"The columns are {listed(names, 12)}."
            )
    rest = [name for name in names if name not in columns.values() and name not in ignored]
    spare = [name for name in rest if name not in chosen + coded]
    times = find(EVENT_TIME, spare)
    ids = [name for name in spare if _is_named(ID, name) and not named_like(ROW_NUMBER, name)]
    if options.features is None:
        left_out = {n: why for n in spare if (why := _ruled_out(n)) and n not in ids}
        features = [name for name in rest if name not in left_out and name not in times]
    else:
        left_out = {n: "not among the features given" for n in rest if n not in chosen + times}
        features = chosen

    def candidates(role: str, found: Iterable[str]) -> list[str]:
        return [given[role]] if role in given else list(dict.fromkeys(found))

    by_length = sorted(rest, key=len)
    return Roles(
        columns["article"],
        columns["click"],
        columns.get("propensity"),
        columns.get("pool"),
        given,
        [given["time"], *times] if "time" in given else times,
        candidates("reader", (n for kind in READER for n in by_length if _is_named(kind, n))),
        candidates("weight", find(WEIGHT, spare)),
        candidates("impressions", (name for name in spare if _is_named(COUNT, name))),
        candidates("page", (name for name in spare if _is_named(PAGE, name))),
        candidates("position", sorted((n for n in spare if _is_named(POSITION, n)), key=is_rank)),
        ids,
        features,
        chosen,
        None if options.categories is None else coded,
        left_out | dict.fromkeys(ignored, "asked") | dict.fromkeys(aside, "your ranker's"),
        rankers,
    )


def is_rank(name: str) -> bool:
    """Which may be the reader's or the article's, and no position."""
    return named_like("rank.*", name)


def _is_named(pattern: str, name: str) -> bool:
    """Of a whole column, and not of one value's flag such as `user=Tom`."""
    return "=" not in name and named_like(pattern, name)


def resolve_all(wanted: Sequence[str], names: list[str], source: str) -> list[str]:
    """`user` stands for `user.age` and `user=Tom`, from an object, a vector or a namespace."""
    found = []
    for given in wanted:
        starts = tuple(given.casefold() + mark for mark in ".=")
        group = [] if given in names else [n for n in names if n.casefold().startswith(starts)]
        found += group or [resolve(given, names, source)]
    return list(dict.fromkeys(found))


def resolve(given: str, names: list[str], source: str) -> str:
    if given in names:
        return given
    if found := find([given], names):
        return found[0]
    if given in (positions := {str(at + 1): name for at, name in enumerate(names)}):
        return positions[given]
    raise BanditError(f"{source} has no column {quoted(given)}. Choose from {listed(names, 12)}.")


def _ruled_out(name: str) -> str | None:
    if named_like(ID, name):
        return IDS
    if named_like(AFTERWARDS, name) or find(USUAL["click"], [name]):
        return "known only after the article was shown"
    if find(USUAL["propensity"] + USUAL["pool"], [name]):
        return "describing the logged choice"
    return None
