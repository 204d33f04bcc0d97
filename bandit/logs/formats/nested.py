"""Columns of Python objects, and columns that hold whole objects, maps or vectors, made flat."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bandit.errors import BanditError
from bandit.logs import roles
from bandit.logs.cells import among, as_text
from bandit.logs.formats.chunk import check_width
from bandit.logs.wording import quoted


def flat(columns: Iterable[tuple[str, Any]], source: str) -> tuple[list[str], list[pa.Array]]:
    """The field `age` of `user` becomes `user.age`, and the vector `x` becomes `x.1`, `x.2`..."""
    parts = [part for name, cells in columns for part in _parts(name, cells, source)]
    return [name for name, _ in parts], [array for _, array in parts]


def by_key(objects: Sequence[Any], source: str) -> Iterator[tuple[str, list]]:
    """A list for each key of these dictionaries. None stands for an empty one."""
    keys = dict.fromkeys(key for one in objects if one for key in one)
    check_width(len(keys), source)
    return ((str(key), [one.get(key) if one else None for one in objects]) for key in keys)


def _parts(name: str, cells: Any, source: str) -> Iterator[tuple[str, pa.Array]]:
    if isinstance(cells, pd.Series) and cells.dtype == object and _holds_pairs(cells):
        cells = [dict(cell) if isinstance(cell, list) else None for cell in cells]
    if isinstance(cells, list) and set(map(type, cells)) - {type(None)} == {dict}:
        inner = dict(by_key(cells, source))
        if not _is_spark_vector(inner):
            for key, values in inner.items():
                yield from _parts(f"{name}.{key}", values, source)
            return
    array = _to_arrow(cells)
    if isinstance(array, pa.JsonArray | pa.FixedShapeTensorArray):
        array = array.storage
    if pa.types.is_map(array.type):
        entry = pa.struct({"key": array.type.key_type, "value": array.type.item_type})
        array = array.cast(pa.list_(entry))
    if pa.types.is_struct(array.type):
        fields = dict(zip(array.type.names, array.flatten(), strict=True))
        if _is_spark_vector(fields):
            yield from _spark_vector(name, fields, source)
            return
        for key, values in fields.items():
            yield from _parts(f"{name}.{key}", values, source)
    elif not pa.types.is_nested(array.type) or roles.find(roles.USUAL["pool"], [name]):
        yield name, array
    elif _is_fraction(item := array.type.field(0).type):  # any other list may be a pool
        sizes = _sizes(array)
        _check_length(sizes.max(initial=0), name, source)
        values, starts = array.flatten(), np.cumsum(sizes) - sizes
        for at in range(sizes.max(initial=0)):
            yield f"{name}.{at + 1}", values.take(pa.array(starts + at, mask=sizes <= at))
    elif pa.types.is_struct(item) and item.names == ["key", "value"]:
        yield from _map(name, array, source)
    else:
        yield name, array


def _holds_pairs(cells: pd.Series) -> bool:
    """pandas reads a Parquet map as lists of (key, value)."""
    filled = cells.dropna()
    if not all(isinstance(cell, list) for cell in filled) or not any(filled):
        return False
    pairs = (pair for cell in filled for pair in cell)
    return all(type(one) is tuple and len(one) == 2 and type(one[0]) in (str, int) for one in pairs)


def _is_fraction(kind: pa.DataType) -> bool:
    return pa.types.is_floating(kind) or (pa.types.is_decimal(kind) and kind.scale > 0)


def _sizes(lists: pa.Array) -> np.ndarray:
    return pc.list_value_length(lists).fill_null(0).to_numpy()


def _check_length(length: int, name: str, source: str) -> None:
    check_width(length, f"{source}, in {quoted(name)} alone,")


def _map(name: str, entries: pa.Array, source: str) -> Iterator[tuple[str, pa.Array]]:
    keys, values = entries.flatten().flatten()
    coded = as_text(keys).fill_null("").dictionary_encode()
    _check_length(len(coded.dictionary), name, source)
    rows = np.repeat(np.arange(len(entries)), _sizes(entries))
    places = np.full((len(coded.dictionary), len(entries)), -1, np.int32)
    places[coded.indices.to_numpy(), rows] = np.arange(len(rows))
    for key, at in zip(coded.dictionary.to_pylist(), places, strict=True):
        yield from _parts(f"{name}.{key}", values.take(pa.array(at, mask=at < 0)), source)


def _is_spark_vector(fields: Mapping[str, Any]) -> bool:
    """Its `type` is 0 if sparse and 1 if dense. In JSON a dense one has no `size` or `indices`."""
    if set(fields) not in ({"type", "values"}, {"type", "size", "indices", "values"}):
        return False
    return set(as_text(_to_arrow(fields["type"])).unique().to_pylist()) <= {"0", "1", None}


def _spark_vector(
    name: str, fields: Mapping[str, pa.Array], source: str
) -> Iterator[tuple[str, pa.Array]]:
    try:
        values = fields["values"].cast(pa.list_(pa.float64()))
        counts, sparse = _sizes(values), among(as_text(fields["type"]), ["0"])
        rows = np.repeat(np.arange(len(values)), counts)
        sizes, places = counts.copy(), np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
        if sparse.any():
            sizes[sparse] = fields["size"].filter(sparse).cast(pa.int32()).to_numpy()
            indices = fields["indices"].filter(sparse).cast(pa.list_(pa.int32()))
            if (_sizes(indices) != counts[sparse]).any():
                raise ValueError
            places[sparse[rows]] = indices.flatten().to_numpy()
        if ((places < 0) | (places >= sizes[rows])).any():
            raise ValueError
    except (ValueError, KeyError, pa.ArrowException):
        raise BanditError(
            f"{source}, column {quoted(name)}: a Spark vector's size, indices and values don't "
            "agree. Export it again, or remove the column."
        ) from None
    _check_length(sizes.max(initial=0), name, source)
    matrix = np.zeros((sizes.max(initial=0), len(values)))
    matrix[places, rows] = values.flatten().to_numpy(zero_copy_only=False)
    for at, entries in enumerate(matrix):
        yield f"{name}.{at + 1}", pa.array(entries, mask=sizes <= at)


def _to_arrow(cells: Any) -> pa.Array:
    if isinstance(cells, pa.Array):
        return cells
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
