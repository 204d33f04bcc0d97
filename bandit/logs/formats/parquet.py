"""Parquet files."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bandit.logs import roles
from bandit.logs.formats.chunk import Chunk, Format, ReadOptions, chunk_rows
from bandit.logs.formats.header import SAMPLE_ROWS
from bandit.logs.formats.nested import flat

FORMAT = Format("a Parquet table", typed=True, unit="row")
STARTS = (b"PAR1",)


def read(file: BinaryIO, name: str, options: ReadOptions) -> Iterator[Chunk]:
    parquet = pq.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
    row = 1
    for whole in parquet.iter_batches(chunk_rows(_width(parquet)), use_threads=False):
        step = len(whole)
        if any(map(pa.types.is_nested, whole.schema.types)):
            # A sparse vector or a map makes many more columns than it stores values.
            step = chunk_rows(len(_flat(whole[:SAMPLE_ROWS], name, options)[0]))
        for start in range(0, len(whole), max(step, 1)):
            batch = whole[start : start + step]
            names, columns = _flat(batch, name, options)
            format = FORMAT._replace(ragged=names != batch.schema.names)
            yield Chunk(format, names, columns, np.arange(row, row + len(batch)))
            row += len(batch)


def _flat(
    batch: pa.RecordBatch, name: str, options: ReadOptions
) -> tuple[list[str], list[pa.Array]]:
    ignored = roles.find(options.ignore, batch.schema.names)
    columns = zip(batch.schema.names, batch.columns, strict=True)
    empty = pa.nulls(len(batch))
    return flat(((key, empty if key in ignored else cells) for key, cells in columns), name)


def _width(parquet: pq.ParquetFile) -> int:
    """The values in a row. One column may hold a long list of them."""
    if not parquet.num_row_groups:
        return 1
    group = parquet.metadata.row_group(0)
    values = sum(group.column(at).num_values for at in range(group.num_columns))
    return int(values // max(group.num_rows, 1))
