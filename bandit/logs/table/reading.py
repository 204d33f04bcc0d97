"""The one pass over a log's files."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from bandit.errors import BanditError
from bandit.logs import formats, roles
from bandit.logs.formats.chunk import Chunk, Format
from bandit.logs.ingest_report import IngestReport
from bandit.logs.roles import LogOptions, Roles
from bandit.logs.sources import LogSource, sources_of
from bandit.logs.table import cells
from bandit.logs.table.offers import Offers
from bandit.logs.table.sparse import MOST_COLUMNS
from bandit.logs.table.table import Table
from bandit.text import counted, naturally

PREVIEW_ROWS = 8


@dataclass(frozen=True)
class Reading:
    format: Format
    parts: Roles
    table: Table
    offers: Offers
    described: Mapping[str, Mapping[str, float]]
    """The features that the format lists beside each article's id."""
    listed: bool
    """Whether the format lists only the features that are not 0."""


def preview(source: LogSource, options: LogOptions | None = None) -> pd.DataFrame:
    """The first rows as text, under the names that `LogOptions` takes."""
    is_header = partial(roles.is_log_header, options or LogOptions())
    chunks = formats.read(sources_of(source)[:1], is_header)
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


def opening_words(source: LogSource) -> list[str]:
    """The words of the first lines: the names to choose from where no header was recognised."""
    rows: dict[tuple[str, ...], bool] = {}
    with suppress(BanditError):
        next(formats.read(sources_of(source)[:1], lambda row: rows.setdefault(tuple(row), False)))
    words = (cell.strip('" ') for row in list(rows)[:4] for cell in row)
    return list(dict.fromkeys(word for word in words if word and not cells.is_value(word)))


def read_log(
    sources: list[formats.Source],
    options: LogOptions,
    account: IngestReport,
    progress: Callable[[float], None],
) -> Reading:
    chunks = formats.read(sources, partial(roles.is_log_header, options), progress)
    first = next(chunks)
    early = _early_roles(first, options)
    ids = [name for name in (early.article, early.pool) if name]
    table = Table(first, ids, skip=() if first.ragged else early.left_out)
    offers = Offers(table, early.article, early.pool)
    described: dict[str, Mapping[str, float]] = {}
    remarks, skipped, first_skipped = list[str](), 0, ""
    for chunk in chain([first], chunks):
        if (chunk.reader is None) != (first.reader is None) or (
            chunk.format.uniform != first.format.uniform
        ):
            raise BanditError(
                f"{chunk.source} is {chunk.format.name}, but {first.source} is "
                f"{first.format.name}. Give files of one kind."
            )
        if found := table.add(chunk):
            offers.add(found)
        described |= {id: own for id, own in chunk.described.items() if not described.get(id)}
        remarks += [chunk.format.note, *chunk.remarks]
        if chunk.skipped and not skipped:
            first_skipped = f"{chunk.source}, line {chunk.skipped[0]}"
        skipped += len(chunk.skipped)
    account.remarks += filter(None, dict.fromkeys(remarks))
    if skipped:
        account.remarks.append(
            f"Skipped for want of a label: {counted(skipped, 'event')}, from {first_skipped}."
        )
    table.finish(first.source, account)
    offers.refuse_totals()

    settled = replace(options, article=early.article, click=early.click, pool=early.pool)
    parts = roles.assign(table.names, settled, first.source)
    if parts.pool and not early.pool:
        raise table.bad_cell(0, parts.pool, None, "is no pool. Give every event one.")
    return Reading(first.format, parts, table, offers, described, first.reader is not None)


def _early_roles(first: Chunk, options: LogOptions) -> Roles:
    """Where more columns may turn up later, a name that is not here yet is no mistake."""
    if first.ragged:
        here = tuple(name for name in options.ignore if roles.find([name], first.names))
        options = replace(options, time=None, features=None, ignore=here)
    return roles.assign(first.names, options, first.source)
