"""pandas DataFrames."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from bandit.logs.formats.chunk import Chunk, chunk_rows


def read(frame: pd.DataFrame) -> Iterator[tuple[Chunk, float]]:
    if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None:
        frame = frame.rename_axis("timestamp")
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    names = [str(name) for name in frame.columns]
    step = chunk_rows(len(names))
    for start in range(0, len(frame) if names else 0, step):
        rows = frame.iloc[start : start + step]
        columns = [_to_arrow(column) for _, column in rows.items()]
        yield Chunk(names, columns, np.arange(len(rows)) + start + 1), start / len(frame)


def _to_arrow(column: pd.Series) -> pa.Array:
    try:
        cells = pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):  # odd Python objects
        text = [str(cell).encode(errors="backslashreplace") for cell in column]
        cells = pa.array(text, pa.large_string(), mask=column.isna().to_numpy())
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
