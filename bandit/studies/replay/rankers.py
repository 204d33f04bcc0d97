"""A user's own ranker in a replay: a column of its choices or probabilities, or a function.

It is a fixed policy, so it learns nothing and needs no replicates.
"""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bandit.errors import BanditError
from bandit.logs import Log, LogOptions
from bandit.logs.features.articles import places_among
from bandit.logs.roles import LOGGER, find
from bandit.logs.table.columns import Codes, Numbers
from bandit.logs.wording import listed, quoted
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.spec import COLUMN, Spec, parse_spec, policy_name
from bandit.visits import Events, Floats, Ints

OFF_POOL, UNKNOWN = -1, -2
"""Stand for the place of an article that was not on offer, and of one that no column names."""
_FIXED = replace(CATALOGUE["random"], name=COLUMN)


@dataclass(frozen=True)
class Ranker:
    """A model of your own, to stand among the policies of `replay`, under `name`.

    `score` takes a DataFrame with a row for each visit and offered article: the log's context
    columns as they were written, `article`, and the articles' own columns. It returns a number for
    each row. Articles are shown from the highest down, and ties fall at random.
    """

    score: Callable[[pd.DataFrame], ArrayLike]
    name: str = "your-ranker"

    def __post_init__(self) -> None:
        if not callable(self.score):
            raise BanditError(f"A ranker's score is a function of rows, not {self.score!r}.")
        if not isinstance(self.name, str) or policy_name(self.name) in ["", COLUMN, *CATALOGUE]:
            raise BanditError(f"Give the ranker a name that no policy has, not {self.name!r}.")


class Ranked(NamedTuple):
    """What a ranker does at each event of a block."""

    chosen: Ints
    """The place in the pool."""
    probability: Floats
    """Of the logged article, at its position."""


@dataclass(frozen=True)
class BoundRanker:
    log: Log
    rank: Callable[[Log, Events, slice, np.random.Generator], Ranked]
    """Is also told which of the log's events the block holds."""
    fingerprint: object
    """Changes if its choices may have."""

    def __call__(self, events: Events) -> Ranked:
        start = self.log.events_before(events.visits.start)
        # Its draws settle only `matched` and the doubly robust estimate, so they need no seed.
        rng = np.random.default_rng(start)
        return self.rank(self.log, events, slice(start, start + len(events)), rng)


def spec_of(policy: str | Ranker) -> Spec:
    """Like `parse_spec`. A column's name may hold any character, so it runs to the end."""
    if isinstance(policy, Ranker):
        return Spec(policy.name, _FIXED, {})
    if not isinstance(policy, str) or policy_name(policy) != COLUMN:
        return parse_spec(policy)
    kind, _, name = (part.strip() for part in policy.partition(":")[2].partition("="))
    if kind.lower() not in ("choice", "probability") or not name:
        raise BanditError(
            f"{policy!r} names no column. Write column:choice=COL for the article that your ranker "
            "would have shown, or column:probability=COL for its probability of the logged one."
        )
    return Spec(policy, _FIXED, {kind.lower(): name})


def is_ranker(spec: Spec) -> bool:
    return spec.policy is _FIXED


def ranker_columns(line_up: Iterable[str]) -> tuple[str, ...]:
    specs = (spec_of(text) for text in line_up if policy_name(text) == COLUMN)
    return tuple(str(name) for spec in specs for name in spec.values.values())


def ignoring_rankers(options: dict[str, Any], columns: Sequence[str]) -> dict[str, Any]:
    """Log options that keep rankers' columns out of the context, as a replay does."""
    given = LogOptions.typed(**options)
    logger = [given.propensity, *find(LOGGER, columns)]
    ignore = [*given.ignore, *(name for name in columns if name not in logger)]
    return options | {"ignore": list(dict.fromkeys(ignore))} if ignore else options


def bind(policy: str | Ranker, log: object) -> BoundRanker:
    spec = spec_of(policy)
    if not isinstance(log, Log):
        raise BanditError(f"{spec.text} reads a log's own columns, and a simulated log has none.")
    if isinstance(policy, Ranker):
        return BoundRanker(log, partial(_by_score, policy), uuid4())
    ((kind, given),) = spec.values.items()
    table = log.raw.table
    if not (name := log.raw.roles.rankers.get(str(given))):
        raise BanditError(
            f"{spec.text} needs its column kept out of the context. Give replay the log's path, "
            f"or open it with LogOptions(rankers=({given!r},))."
        )
    if kind == "choice":
        choices = _choices(log, name)
        return BoundRanker(log, partial(_by_choice, choices), zlib.crc32(choices.data))
    advice = "Give the ranker's probability of the logged article, from 0 to 1, in every row."
    probabilities = np.ascontiguousarray(table.numbers(name, advice))
    outside = ~((probabilities >= 0) & (probabilities <= 1))
    table.refuse(outside, name, f"is no probability. {advice}")
    return BoundRanker(log, partial(_by_probability, probabilities), zlib.crc32(probabilities.data))


def _choices(log: Log, name: str) -> Codes:
    """[event]: an index into the log's articles, or -1 for one that it never offers."""
    table, pages = log.raw.table, log.pages
    if (labels := table.spelled(name)) is None:
        raise BanditError(f"{quoted(name)} has too many different values to be a ranker's choices.")
    # A cell names the article for its row's position, or the whole page, joined like a pool.
    cells = [[id.strip() for id in cell.split("|")] for cell in labels.values.to_pylist()]
    by_position = [(ids * log.positions if len(ids) == 1 else ids) for ids in cells]
    ids = np.array([[*ids, *[""] * log.positions][: log.positions] for ids in by_position], object)
    cell = labels.codes, pages.position_of if pages else 0
    table.refuse((ids == "")[cell], name, "names no article here. Give the ranker's choice.")
    choices = places_among(ids.ravel().tolist(), log.articles).reshape(ids.shape)[cell]
    if choices.max() < 0:
        raise BanditError(
            f"{quoted(name)} names none of the log's articles, such as {listed(log.articles[:3])}. "
            "Write the ids alike or, if it holds probabilities, give column:probability."
        )
    if pages:
        twice = pd.Series(pages.page_of * np.int64(len(log.articles)) + choices).where(choices >= 0)
        table.refuse(
            (twice.duplicated() & twice.notna()).to_numpy(),
            name,
            "is on its page twice. Give the ranker's article for each position, or its whole "
            "page, as in a|b|c.",
        )
    return choices


def _by_choice(
    choices: Codes, log: Log, events: Events, rows: slice, rng: np.random.Generator
) -> Ranked:
    is_it = _offered(log, events)[events.visit_of] == choices[rows, None]
    chosen = np.where(is_it.any(axis=1) & (choices[rows] >= 0), is_it.argmax(axis=1), OFF_POOL)
    return Ranked(chosen, (chosen == events.logged).astype(np.float64))


def _by_probability(
    probabilities: Numbers, log: Log, events: Events, rows: slice, rng: np.random.Generator
) -> Ranked:
    own = probabilities[rows].astype(np.float64)
    return Ranked(np.where(rng.random(len(own)) < own, events.logged, UNKNOWN), own)


def _by_score(
    ranker: Ranker, log: Log, events: Events, rows: slice, rng: np.random.Generator
) -> Ranked:
    offered = _offered(log, events)
    visit, place = np.nonzero(offered >= 0)
    tops = np.searchsorted(events.visit_of, np.arange(len(offered)))  # each visit's first event
    readers = log.raw.readers(rows.start, rows.stop).take(tops[visit])
    articles = log.raw.articles.take(offered[visit, place])
    for name, values in log.pair_features.written(rows.start + tops) if log.pair_features else ():
        articles[name] = values[visit, place]
    articles = articles.rename(columns=lambda name: f"{name}_article" if name in readers else name)
    table = pd.concat([part.reset_index(drop=True) for part in (readers, articles)], axis=1)
    scores = np.full(offered.shape, np.nan)  # which sorts last, and equals nothing
    scores[visit, place] = _scores(ranker, table)

    order = np.lexsort((rng.random(scores.shape), -scores))
    position, scores = events.position_of, scores[events.visit_of]
    logged = np.take_along_axis(scores, events.logged[:, None], axis=1)
    above, ties = (scores > logged).sum(axis=1), (scores == logged).sum(axis=1)
    chosen = order[events.visit_of, np.minimum(position, order.shape[1] - 1)]
    return Ranked(chosen, ((above <= position) & (position < above + ties)) / ties)


def _scores(ranker: Ranker, rows: pd.DataFrame) -> Floats:
    count, columns = len(rows), listed(list(rows), 40)  # the function may change its argument
    try:
        answer = ranker.score(rows)
    except Exception as error:
        error.add_note(f"The ranker {ranker.name!r} was given the columns {columns}.")
        raise
    try:
        scores = np.asarray(answer, np.float64).reshape(count)
    except (TypeError, ValueError):
        raise BanditError(
            f"The ranker {ranker.name!r} must return a number for each of its {count:,} rows. "
            "From a classifier, return predict_proba(rows)[:, 1]."
        ) from None
    if np.isnan(scores).any():
        row = rows.iloc[int(np.isnan(scores).argmax())].to_dict()
        raise BanditError(f"The ranker {ranker.name!r} gave no number for the row {row}.")
    return scores


def _offered(log: Log, events: Events) -> Ints:
    """[visit, place]: an index into the log's articles, or -1 past the end of the pool."""
    visits = events.visits
    members = log.raw.numbers.get_indexer(visits.articles)[visits.pools]
    members[np.arange(members.shape[1]) >= visits.pool_sizes[:, None]] = -1
    return members[visits.pool_of]
