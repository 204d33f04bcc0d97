"""Writing a simulated log to a file, a block at a time."""

import gzip
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from bandit.errors import BanditError
from bandit.execution.threads import Progress, silent
from bandit.paths import replacing
from bandit.studies.replay.simulated_log import SimulatedLog
from bandit.text import plain_in_spreadsheet

_COLUMNS = {"article", "click", "propensity", "pool"}


def write_log(
    log: SimulatedLog,
    path: Path,
    articles: Path | None = None,
    progress: Progress = silent,
    overwrite: bool = True,
) -> int:
    """Writes the log, and its articles' topic mixes if asked. Returns how many clicks it has."""
    page_columns = ("page", "position") if log.scenario.positions > 1 else ()
    if clash := {*_COLUMNS, *page_columns} & {name.lower() for name in log.features}:
        raise BanditError(
            f"A log has a column {clash.pop()!r}, so no segment or feature can have that name."
        )
    site = log.scenario.site
    if odd := [
        id
        for id in (site.about.articles if site else ())
        if "|" in id or id != plain_in_spreadsheet(id)
    ]:
        raise BanditError(f"A log's pool, or a spreadsheet, would misread the article {odd[0]!r}.")
    if articles and articles.resolve() == path.resolve():
        raise BanditError("The log and its articles need a file each.")
    clicks = 0
    met: set[str] = set()
    with ExitStack() as files:
        add_events = files.enter_context(_table_file(path, overwrite))
        add_articles = files.enter_context(_table_file(articles, overwrite)) if articles else None
        for events in log.blocks():
            visits = events.visits
            ids = np.array(visits.articles)
            members = zip(ids[visits.pools].tolist(), visits.pool_sizes, strict=True)
            pools = pa.array(["|".join(row[:size]) for row, size in members])
            numbers = visits.start + events.visit_of + 1, events.position_of + 1
            add_events(
                {
                    **dict(zip(page_columns, numbers, strict=False)),
                    "article": ids[visits.pools[events.pool_of, events.logged]],
                    "click": events.rewards.astype(np.int8),
                    "propensity": events.propensities,
                    "pool": pools.take(events.pool_of),
                    **dict(zip(log.features, events.contexts.T, strict=True)),
                }
            )
            if add_articles and (new := np.array([id not in met for id in visits.articles])).any():
                mixes = zip(log.scenario.article_features, visits.features[new].T, strict=False)
                add_articles({"article": ids[new], **dict(mixes)})
            met.update(visits.articles if articles else ())
            clicks += int(events.rewards.sum())
            progress((visits.start + len(visits)) / log.visits)
    return clicks


@contextmanager
def _table_file(path: Path, overwrite: bool) -> Iterator[Callable[[Mapping[str, Any]], None]]:
    """Yields a function that appends columns to `path`, in the format that its name gives."""
    name = path.name.lower()
    if not name.endswith((".csv", ".csv.gz", ".parquet")):
        raise BanditError(f"{path.name} must end in .csv, .csv.gz or .parquet.")
    writer = None
    with replacing(path, overwrite) as draft, ExitStack() as stack:
        file: Any = stack.enter_context(draft.open("wb"))
        if name.endswith(".gz"):
            file = stack.enter_context(
                gzip.GzipFile(fileobj=file, mode="wb", compresslevel=1, mtime=0)
            )
        kind = pyarrow.parquet.ParquetWriter if name.endswith(".parquet") else pyarrow.csv.CSVWriter

        def append(columns: Mapping[str, Any]) -> None:
            nonlocal writer
            table = pa.table({plain_in_spreadsheet(key): values for key, values in columns.items()})
            writer = writer or stack.enter_context(kind(file, table.schema))
            writer.write_table(table)

        yield append
