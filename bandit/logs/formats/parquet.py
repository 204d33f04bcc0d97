"""Parquet files."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow.parquet as pq

from bandit.logs.formats.chunk import Chunk, HeaderTest, chunk_rows


def read(file: BinaryIO, name: str, is_header: HeaderTest) -> Iterator[Chunk]:
    parquet = pq.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
    line = 1
    for batch in parquet.iter_batches(chunk_rows(len(parquet.schema_arrow)), use_threads=False):
        yield Chunk(batch.schema.names, batch.columns, np.arange(line, line + len(batch)))
        line += len(batch)
