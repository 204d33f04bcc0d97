"""Columns of Python objects, and columns that hold whole objects or vectors, made flat."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bandit.logs import roles
from bandit.logs.formats.chunk import check_width


def flat(columns: Iterable[tuple[str, Any]], source: str) -> tuple[list[str], list[pa.Array]]:
    """The field `age` of `user` becomes `user.age`, and the vector `x` becomes `x.1`, `x.2`..."""
    parts = [part for name, cells in columns for part in _parts(name, cells, source)]
    return [name for name, _ in parts], [array for _, array in parts]


def by_key(objects: Sequence[Any], source: str, prefix: str = "") -> Iterator[tuple[str, list]]:
    """A list for each key of these dictionaries. None stands for an empty one."""
    keys = dict.fromkeys(key for one in objects if one for key in one)
    check_width(len(keys), source)
    return ((f"{prefix}{key}", [one.get(key) if one else None for one in objects]) for key in keys)


def _parts(name: str, cells: Any, source: str) -> Iterator[tuple[str, pa.Array]]:
    if isinstance(cells, list) and set(map(type, cells)) - {type(None)} == {dict}:
        for inner, values in by_key(cells, source, f"{name}."):
            yield from _parts(inner, values, source)
        return
    array = cells if isinstance(cells, pa.Array) else _to_arrow(cells)
    if pa.types.is_struct(array.type):
        for field, values in zip(array.type, array.flatten(), strict=True):
            yield from _parts(f"{name}.{field.name}", values, source)
    elif _is_vector(name, array.type):
        sizes = pc.list_value_length(array).fill_null(0).to_numpy()
        check_width(sizes.max(initial=0), source)
        values, starts = array.flatten(), np.cumsum(sizes) - sizes
        for at in range(sizes.max(initial=0)):
            yield f"{name}.{at + 1}", values.take(pa.array(starts + at, mask=sizes <= at))
    else:
        yield name, array


def _is_vector(name: str, kind: pa.DataType) -> bool:
    """A list of anything but fractions may be a pool, whatever its name."""
    fractions = pa.types.is_nested(kind) and pa.types.is_floating(kind.field(0).type)
    return fractions and not roles.find(roles.USUAL["pool"], [name])


def _to_arrow(cells: Any) -> pa.Array:
    try:
        array = pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):  # objects of mixed types
        array = pa.array(map(_as_text, cells), pa.large_string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _as_text(cell: Any) -> bytes | None:
    if isinstance(cell, list | tuple):
        cell = "|".join(map(str, cell))
    elif pd.isna(cell) is True:
        return None
    return str(cell).encode(errors="backslashreplace")
