"""The one pass over a log's files."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bandit.errors import BanditError
from bandit.logs import cells, formats
from bandit.logs.features.listed import ListedFeatures
from bandit.logs.formats.chunk import Format, ReadOptions
from bandit.logs.ingest_report import IngestReport
from bandit.logs.pools.reader import PoolReader
from bandit.logs.roles import (
    NO_OPTIONS,
    OPTIONAL,
    USUAL,
    LogOptions,
    Roles,
    assign,
    find,
    is_log_header,
)
from bandit.logs.sampling.readers import with_reader_columns
from bandit.logs.sources import LogSource, sources_of
from bandit.logs.table.sparse import MOST_COLUMNS
from bandit.logs.table.table import LogTable
from bandit.text import counted, naturally

PREVIEW_ROWS = 8


class IngestedLog(NamedTuple):
    format: Format
    report: IngestReport
    roles: Roles
    table: LogTable
    pool_reader: PoolReader
    article_features: ListedFeatures


def preview(source: LogSource, options: LogOptions | None = None) -> pd.DataFrame:
    """Returns the first rows of `source` as text, under the names that `LogOptions` takes.

    The arguments are `open_log`'s. Only `encoding`, `separator`, `article` and `click` matter.
    """
    chunks = formats.read(sources_of(source), _read_options(options or NO_OPTIONS))
    chunk = next(chunk for chunk in chunks if len(chunk.lines))
    shown = {
        name: cells.as_text(column[:PREVIEW_ROWS]).fill_null("").to_pylist()
        for name, column in zip(chunk.names, chunk.columns, strict=True)
    }
    if reader := chunk.reader:
        sizes = reader.sizes[:PREVIEW_ROWS]
        shown |= {n: [""] * len(sizes) for n in sorted(reader.names[:MOST_COLUMNS], key=naturally)}
        rows = np.repeat(np.arange(len(sizes)), sizes)
        for row, code, value in zip(rows, reader.codes, reader.values, strict=False):
            if code < MOST_COLUMNS:
                shown[reader.names[code]][row] = f"{value:g}"
    return pd.DataFrame(shown)


def opening_words(source: LogSource, options: LogOptions) -> list[str]:
    """The words of the first lines: the names to choose from where no header was recognised."""
    rows: dict[tuple[str, ...], bool] = {}
    noting = _read_options(options)._replace(is_header=lambda r: rows.setdefault(tuple(r), False))
    with suppress(BanditError):
        next(formats.read(sources_of(source), noting))
    words = (cell.strip('" ') for row in list(rows)[:4] for cell in row)
    return list(dict.fromkeys(word for word in words if word and not cells.is_value(word)))


def ingest(
    sources: list[formats.Source], options: LogOptions, progress: Callable[[float], None]
) -> IngestedLog:
    read = formats.read(sources, _read_options(options), progress)
    chunks = map(partial(with_reader_columns, options.reader), read)
    first = next(chunks)
    kind = first.format
    early_options = _so_far(options, first.names) if kind.ragged else options
    try:
        early = assign(first.names, early_options, first.source)
    except BanditError as error:  # which a wrong guess at the encoding or separator may cause
        raise BanditError(f"{error} {first.guesses}".strip()) from None
    ids = [name for name in (early.article, early.pool) if name]
    skip = () if kind.ragged else early.unread
    table = LogTable(first, ids, skip, early.is_id, early.rankers.values())
    pool_reader = PoolReader(table, early.article, early.pool)
    listed = ListedFeatures()
    report, remarks, skipped, first_skipped = IngestReport(), list[str](), 0, ""
    for chunk in chain([first], chunks):
        if (chunk.format.sparse, chunk.format.uniform) != (kind.sparse, kind.uniform):
            raise BanditError(
                f"{chunk.source} is {chunk.format.name}, but {first.source} is {kind.name}. "
                "Give files of one kind."
            )
        if found := table.add(chunk):
            pool_reader.add(found)
        listed.add(chunk)
        remarks += [chunk.guesses, chunk.format.note, *chunk.remarks]
        if chunk.skipped and not skipped:
            first_skipped = f"{chunk.source}, line {chunk.skipped[0]}"
        skipped += len(chunk.skipped)
    report.remarks += filter(None, dict.fromkeys(remarks))
    if skipped:
        report.remarks.append(
            f"Skipped for want of a label: {counted(skipped, 'event')}, from {first_skipped}."
        )
    table.finish(first.source, report)
    pool_reader.refuse_totals()

    of_articles = {given: _meant(given, listed.all_names()) for given in options.ignore}
    listed.ignored.update(*of_articles.values())
    ignore = tuple(g for g in options.ignore if not of_articles[g] or _meant(g, table.names))
    settled = replace(
        options, article=early.article, click=early.click, pool=early.pool, ignore=ignore
    )
    roles = assign(table.names, settled, first.source)
    if roles.pool and not early.pool:
        raise table.bad_cell(0, roles.pool, None, "is no pool. Give every event one.")
    for role in USUAL:
        if name := getattr(roles, role):
            report.use(name, role)
    return IngestedLog(kind, report, roles, table, pool_reader, listed)


def _meant(given: str, names: list[str]) -> list[str]:
    """The name itself, and all in that namespace or with that key."""
    starts = tuple(given.casefold() + mark for mark in ".=")
    return find([given], names) + [name for name in names if name.casefold().startswith(starts)]


def _so_far(options: LogOptions, names: list[str]) -> LogOptions:
    """More columns may turn up, so a name that is not here yet is no mistake."""
    given = {role: getattr(options, role) or "" for role in OPTIONAL}
    later: dict[str, Any] = {
        role: None for role, name in given.items() if not (find([name], names) or name.isdecimal())
    }
    for option in "ignore", "rankers":
        later[option] = tuple(name for name in getattr(options, option) if find([name], names))
    return replace(options, features=None, categories=None, **later)


def _read_options(options: LogOptions) -> ReadOptions:
    is_header = partial(is_log_header, options)
    return ReadOptions(is_header, options.encoding, options.separator, options.ignore)
