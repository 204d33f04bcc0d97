"""Parquet files."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow.parquet as pq

from bandit.logs.formats.chunk import Chunk, Format, chunk_rows
from bandit.logs.formats.nested import flat

FORMAT = Format("a Parquet table")


def read(file: BinaryIO, name: str) -> Iterator[Chunk]:
    parquet = pq.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
    row = 1
    for batch in parquet.iter_batches(chunk_rows(_width(parquet)), use_threads=False):
        names, columns = flat(zip(batch.schema.names, batch.columns, strict=True), name)
        rows = np.arange(row, row + len(batch))
        yield Chunk(FORMAT, names, columns, rows, "row", ragged=names != batch.schema.names)
        row += len(batch)


def _width(parquet: pq.ParquetFile) -> int:
    """The values in a row. One column may hold a long list of them."""
    if not parquet.num_row_groups:
        return 1
    group = parquet.metadata.row_group(0)
    values = sum(group.column(at).num_values for at in range(group.num_columns))
    return int(values // max(group.num_rows, 1))
