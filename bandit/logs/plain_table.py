"""A table that is no click log, read in any of a log's formats."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import pyarrow.compute as pc

from bandit.errors import BanditError
from bandit.logs import cells, formats
from bandit.logs.formats.chunk import ReadOptions
from bandit.logs.ingest_report import IngestReport
from bandit.logs.roles import LogOptions, find, resolve
from bandit.logs.sources import LogSource, sources_of
from bandit.logs.table.columns import Labels
from bandit.logs.table.table import LogTable
from bandit.logs.wording import quoted

MOST_ROWS = 2_000_000


class PlainTable(NamedTuple):
    name: str
    table: LogTable
    key: str
    """The column that was asked for."""
    report: IngestReport

    def keys(self) -> Labels:
        """That column, in which no cell may be empty."""
        if (labels := self.table.spelled(self.key)) is None:
            raise BanditError(f"{quoted(self.key)} has too many different values.")
        gaps = ["", *(word for word in cells.MISSING if word != "none")]  # which may be a class
        empty = cells.among(pc.utf8_lower(labels.values), gaps)[labels.codes]
        self.table.refuse(empty, self.key, "counts as empty. Fill it in, or remove the row.")
        return labels


def read_table(
    source: LogSource, key: str, options: LogOptions, progress: Callable[[float], None]
) -> PlainTable:
    """`key` is a column that it must have: a name, or a number from 1."""

    def is_header(row: Sequence[str]) -> bool:
        return not key.isdecimal() and bool(find([key], row))

    sources, report = sources_of(source), IngestReport()
    how = ReadOptions(is_header, options.encoding, options.separator, options.ignore)
    chunks = formats.read(sources, how, progress)
    first = next(chunks)
    if first.format.sparse:
        raise BanditError(f"{first.source} is {first.format.name}, and no table.")
    try:
        column = resolve(key, first.names, first.source)
    except BanditError as error:
        raise BanditError(f"{error} {first.guesses}".strip()) from None
    table = LogTable(first, [], verbatim=column.__eq__)
    for chunk in chain([first], chunks):
        table.add(chunk)
        report.remarks += [
            said for said in (chunk.guesses, *chunk.remarks) if said and said not in report.remarks
        ]
        if table.rows > MOST_ROWS:
            raise BanditError(f"{chunk.source} takes the table past {MOST_ROWS:,} rows. Use fewer.")
    table.finish(first.source, report)
    return PlainTable(formats.name_of_all(sources), table, column, report)
