"""pandas DataFrames."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bandit.logs.formats.chunk import Chunk, Format, check_width, chunk_rows
from bandit.logs.formats.nested import flat

FORMAT = Format("a table", ragged=True, typed=True, unit="row")


def read(frame: pd.DataFrame) -> Iterator[tuple[Chunk, float]]:
    if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None:
        frame = frame.rename_axis("timestamp")
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    check_width(frame.shape[1], "DataFrame")
    step = chunk_rows(frame.shape[1])
    for start in range(0, len(frame) if frame.shape[1] else 0, step):
        rows = frame.iloc[start : start + step]
        names, columns = flat(((str(name), cells) for name, cells in rows.items()), "DataFrame")
        yield Chunk(FORMAT, names, columns, np.arange(len(rows)) + start + 1), start / len(frame)
