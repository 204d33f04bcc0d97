"""Parquet files."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow.parquet as pq

from bandit.logs.formats.chunk import Chunk, Format, ReadOptions, chunk_rows
from bandit.logs.formats.nested import flat

FORMAT = Format("a Parquet table", unit="row")
STARTS = (b"PAR1",)


def read(file: BinaryIO, name: str, options: ReadOptions) -> Iterator[Chunk]:
    parquet = pq.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
    row = 1
    for batch in parquet.iter_batches(chunk_rows(_width(parquet)), use_threads=False):
        names, columns = flat(zip(batch.schema.names, batch.columns, strict=True), name)
        format = FORMAT._replace(ragged=names != batch.schema.names)
        yield Chunk(format, names, columns, np.arange(row, row + len(batch)))
        row += len(batch)


def _width(parquet: pq.ParquetFile) -> int:
    """The values in a row. One column may hold a long list of them."""
    if not parquet.num_row_groups:
        return 1
    group = parquet.metadata.row_group(0)
    values = sum(group.column(at).num_values for at in range(group.num_columns))
    return int(values // max(group.num_rows, 1))
