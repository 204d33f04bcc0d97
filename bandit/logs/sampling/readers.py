"""Who made each visit. A reader's visits are alike, so intervals must not count them as new."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from bandit.logs import cells, limits
from bandit.logs.formats.chunk import Chunk, SparseRows
from bandit.logs.ingest_report import IDS, IngestReport
from bandit.logs.roles import READER_ID, Roles, find, named_like
from bandit.logs.sampling.pages import Pages
from bandit.logs.table.columns import ColumnBuilder
from bandit.logs.table.spill import Spill, Stored
from bandit.logs.table.table import LogTable
from bandit.text import counted

BUSIEST = 10


class Readers(NamedTuple):
    total: int
    effective: float
    """How many equally busy readers they are worth."""
    numbers: Stored | None
    """[event]: the reader's number, from the busiest down. None if nobody returns."""


def with_reader_columns(given: str | None, chunk: Chunk) -> Chunk:
    """Where features are listed by name, takes out an id such as `User.id=17` as a column."""
    if not (listed := chunk.reader):
        return chunk
    parts = [name.partition("=") for name in listed.names]
    keys = list(dict.fromkeys(key for key, _, _ in parts))
    for id in find([given], keys) if given else [k for k in keys if named_like(READER_ID, k)]:
        taken = np.array([key == id for key, _, _ in parts])[listed.codes]
        rows = np.repeat(np.arange(len(listed.sizes)), listed.sizes)
        texts: list[str | None] = [None] * len(listed.sizes)
        entries = (array[taken].tolist() for array in (rows, listed.codes, listed.values))
        for row, code, value in zip(*entries, strict=True):
            texts[row] = parts[code][2] or f"{value:.17g}"
        used, codes = np.unique(listed.codes[~taken], return_inverse=True)
        parts = [parts[code] for code in used]
        sizes = np.bincount(rows[~taken], minlength=len(texts))
        listed = SparseRows(list(map("".join, parts)), sizes, codes, listed.values[~taken])
        columns = [*chunk.columns, pa.array(texts, cells.TEXT)]
        chunk = replace(chunk, names=[*chunk.names, id], columns=columns, reader=listed)
    return chunk


def read_readers(
    table: LogTable, roles: Roles, pages: Pages | None, report: IngestReport
) -> Readers | None:
    """Where one id is empty the next stands in, as a cookie does for a reader who is signed out."""
    ids = None
    for name in roles.readers:
        if "reader" not in roles.given and not _names_people(table.columns[name], name):
            continue
        if ids is None or not ids.all():
            own = table.columns[name].hashes()[table.order]
            ids = own if ids is None else np.where(ids, ids, own)
            report.use(name, "reader")
        elif name not in roles.chosen:
            report.leave_out({name: IDS})
    if ids is None:
        report.remarks.append(
            "No column names the reader, so each visit counts as another reader's. If readers "
            "return, that makes intervals too narrow: name their column with --reader."
        )
        return None
    unknown = np.flatnonzero(ids == 0)
    ids[unknown] = pages.page_of[unknown] if pages else unknown
    ids, _ = pd.factorize(ids)
    visits = np.bincount(ids)
    busiest = np.argsort(-visits, kind="stable")
    report.remarks.append(_summary(visits[busiest], len(unknown)))
    effective = len(ids) ** 2 / np.square(visits, dtype=float).sum()
    if len(visits) == len(ids):
        return Readers(len(visits), effective, None)
    numbers = np.empty(len(visits), np.int32)
    numbers[busiest] = np.arange(len(visits))
    return Readers(len(visits), effective, Spill().keep(numbers[ids]))


def _names_people(column: ColumnBuilder, name: str) -> bool:
    """A `user` or `device_id` with few values is a kind of reader. With fractions, a score."""
    if named_like(READER_ID, name):
        return column.labels(most=1) is None
    first = column.arrays[0]
    fractions = pa.types.is_floating(first.type) and (first.drop_null().to_numpy() % 1).any()
    return not fractions and column.labels(most=limits.CATEGORIES) is None


def _summary(visits: np.ndarray, unknown: int) -> str:
    text = f"The log has {counted(len(visits), 'reader')}"
    if unknown:
        text += f", counting {counted(unknown, 'event')} without an id as strangers'"
    if visits[0] == 1:
        return f"{text}, and none returns."
    if len(visits) > BUSIEST:
        first, few = (visits[:count].sum() / visits.sum() for count in (1, BUSIEST))
        text += f". The busiest makes {first:.1%} of the events, and the busiest ten {few:.1%}"
    return f"{text}. Intervals and verdicts are clustered by reader."
