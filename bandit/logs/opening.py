"""Opening a log: the steps from a table to a checked `Log`, in order."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from bandit.errors import BanditError
from bandit.logs import articles, cells, features, formats, limits, outcomes, roles, times
from bandit.logs.columns import Column, Numbers
from bandit.logs.context import sort_columns
from bandit.logs.leaks import Leaks
from bandit.logs.log import Log
from bandit.logs.pools import Pools, infer_pools, read_pools, shown_articles
from bandit.logs.roles import LogOptions, Roles
from bandit.logs.table import Table
from bandit.logs.wording import quoted
from bandit.visits import Flags, Floats

LogSource: TypeAlias = str | Path | pd.DataFrame | Sequence[str | Path]
Progress = Callable[[float], None]

NO_OPTIONS = LogOptions()
PREVIEW_ROWS = 8


def preview(source: LogSource) -> pd.DataFrame:
    """The first rows as text, under the names that `LogOptions` takes."""
    chunk = formats.first_chunk(_sources(source)[0], partial(roles.is_log_header, NO_OPTIONS))
    text = [cells.as_text(column[:PREVIEW_ROWS]).fill_null("") for column in chunk.columns]
    return pd.DataFrame({name: c.to_pylist() for name, c in zip(chunk.names, text, strict=True)})


def open_log(
    source: LogSource, options: LogOptions = NO_OPTIONS, progress: Progress | None = None
) -> Log:
    """Read and check a log. `progress` is told the share done, and may raise to cancel."""
    report = progress or (lambda share: None)
    sources = _sources(source)
    name = formats.name_of(sources[0])
    table, parts = _read(sources, options, lambda share: report(0.8 * share))
    notes = [_parts_note(parts)]

    shown = shown_articles(table, parts.article)  # first, to name a row of totals for what it is
    time = times.put_in_order(table, parts, notes)
    shown = shown[table.order]
    rewards, reward_range = outcomes.read_rewards(table, parts.click, notes)
    propensities = outcomes.read_propensities(table, parts.propensity) if parts.propensity else None
    pools = read_pools(table, parts.pool, shown) if parts.pool else infer_pools(shown, propensities)
    for column in filter(None, [parts.article, parts.click, parts.propensity, parts.pool]):
        table.release(column)
    report(0.9)

    columns = sort_columns(table, parts, time, Leaks(pools.shown, rewards, propensities), notes)
    context = features.encode(columns.of_reader, limits.CONTEXT, "context", notes)
    described = articles.from_log(columns.of_article, pools)
    path = _path(options.articles) if options.articles else None
    if path := path or articles.table_beside(sources[0], parts.article):
        described |= articles.from_table(path, parts.article, pools, notes)
    article_features = _article_features(described, len(pools.articles), len(context) + 1, notes)

    refusal = None if parts.pool else _judge_inferred_pools(pools, propensities, notes)
    uniform = _is_uniform(pools, propensities, parts, options.uniform, context)
    if propensities is None and not uniform:
        refusal = outcomes.no_propensities(name, pools, rewards)
    elif time is None and outcomes.sorted_by_reward(rewards):
        refusal = f"{name} is sorted by {quoted(parts.click)}. Sort it by time, or add a timestamp."
    report(1.0)
    return Log(
        name if len(sources) == 1 else f"{name} and {len(sources) - 1} more",
        uniform,
        (*notes, refusal) if refusal else tuple(notes),
        reward_range,
        refusal,
        context,
        article_features,
        pools,
        rewards,
        propensities,
    )


def _sources(source: LogSource) -> list[formats.Source]:
    if isinstance(source, pd.DataFrame):
        return [source]
    paths = [_path(path) for path in (source if isinstance(source, list | tuple) else [source])]
    if not paths:
        raise BanditError("No log was given. Give the path of at least one file.")
    if len(set(map(os.path.abspath, paths))) < len(paths):
        raise BanditError("A file is given twice, which would count its events twice. Drop one.")
    return list(paths)


def _path(path: object) -> Path:
    if not isinstance(path, str | Path):
        raise BanditError(f"Expected a path or a DataFrame, and got {type(path).__name__}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for an unknown user)


def _read(
    sources: list[formats.Source], options: LogOptions, progress: Progress
) -> tuple[Table, Roles]:
    is_header = partial(roles.is_log_header, options)
    names = formats.first_chunk(sources[0], is_header).names
    parts = roles.assign(names, options, formats.name_of(sources[0]))
    table = Table(names, text=[parts.article, parts.pool or ""], skip=parts.left_out)
    table.read(sources, is_header, progress)
    return table, parts


def _parts_note(parts: Roles) -> str:
    played = [(part, getattr(parts, part)) for part in roles.USUAL]
    return f"Columns: {', '.join(f'{quoted(name)} is the {p}' for p, name in played if name)}."


def _article_features(
    columns: dict[str, Column], count: int, context_length: int, notes: list[str]
) -> Floats:
    most = min(limits.ARTICLE_FEATURES, limits.SHARED_FEATURES // context_length)
    encoded = features.encode(articles.usable(columns, notes), most, "article features", notes)
    return features.dense(encoded, 0, count)


def _judge_inferred_pools(
    pools: Pools, propensities: Numbers | None, notes: list[str]
) -> str | None:
    """Say what was inferred, and return why it can't be relied on, if it can't."""
    mismatch = None if propensities is None else outcomes.pool_mismatch(pools, propensities)
    if len(pools.sizes) == 1:
        notes.append("There is no pool column, so every article is taken as on offer throughout.")
        notes += [mismatch] if mismatch else []
        return None
    size = pools.sizes[pools.pool_of].mean()
    notes.append(
        "There is no pool column, and articles come and go. Their time in the pool was inferred "
        f"from when they were shown, which gives about {size:.0f} on offer at a time."
    )
    if mismatch or size < 1.5:
        return (
            f"{mismatch or 'The log shows one article at a time, for long stretches.'} Add a pool "
            "column with the ids on offer, separated by |, and keep the rows in time order."
        )
    if propensities is not None:
        notes.append("The propensities agree with the inferred pools.")
    return None


def _is_uniform(
    pools: Pools,
    propensities: Numbers | None,
    parts: Roles,
    declared: bool,
    context: list[features.Feature],
) -> bool:
    """Go by the propensities, or else by the user's word unless the log belies it."""
    if propensities is None:
        if declared:
            outcomes.check_uniform(pools, _groups(context, len(pools.shown)))
        return declared
    uniform = outcomes.look_uniform(pools, propensities, inferred=parts.pool is None)
    if declared and not uniform:
        raise BanditError(
            f"The propensities in {quoted(parts.propensity)} show that the log was not served "
            "uniformly at random. Drop --uniform, and they will be used."
        )
    return uniform


def _groups(context: list[features.Feature], events: int) -> Iterator[tuple[str, Flags]]:
    """A logger that learns, or goes by the reader, may be even only on the whole."""
    yield "over all events", np.ones(events, bool)
    yield "in its second half", np.arange(events) >= events // 2
    for feature in context:
        values = feature[:]
        yield f"where {quoted(feature.name)} is high", values > values.mean()
