"""Columns of text whose cells are JSON objects or vectors, made flat like stored ones."""

import ast
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pydantic_core import from_json

from bandit.errors import BanditError
from bandit.logs import cells, roles
from bandit.logs.formats.chunk import Chunk
from bandit.logs.formats.nested import flat
from bandit.logs.wording import quoted

SAMPLE_CELLS = 100
_LOOKS: dict[type, str] = {
    dict: r"""^\{\s*("(\\.|[^"\\])*"|'[^']*')\s*:""",  # the colon tells it from a pool, {"a","b"}
    list: r"^\[([-+\d.e]+,\s*)*-?\d+\.\d*[1-9][-+\de]*(,\s*[-+\d.e]+)*\]$",  # and a fraction
}
UNPARSED = ValueError, SyntaxError, TypeError, OverflowError, RecursionError, MemoryError
_EMPTY = [*cells.MISSING, "{}", "[]"]


class JsonCells:
    """Takes a log's chunks in turn. A column's first filled cells say what it holds."""

    def __init__(self, ignored: Sequence[str]) -> None:
        self._left_alone = [*ignored, *chain(*roles.USUAL.values())]
        self._kinds: dict[str, type | None] = {}
        self._ragged = False

    def expanded(self, chunk: Chunk) -> Chunk:
        names, columns = list[str](), list[pa.Array]()
        for name, column in zip(chunk.names, chunk.columns, strict=True):
            if name not in self._kinds:
                self._judge(name, column)
            kind = self._kinds.get(name)
            # A column that has been empty so far may yet turn into several.
            self._ragged |= bool(kind) or name not in self._kinds
            if not kind:
                names.append(name)
                columns.append(column)
            elif any(objects := _parsed(chunk, name, column, kind)):
                keys, values = flat([(name, objects)], chunk.source)
                names += keys
                columns += values
        format = chunk.format._replace(ragged=chunk.format.ragged or self._ragged)
        return replace(chunk, format=format, names=names, columns=columns)

    def _judge(self, name: str, column: pa.Array) -> None:
        stored = pa.types.is_floating(column.type) or pa.types.is_nested(column.type)
        if stored or roles.find(self._left_alone, [name]):
            self._kinds[name] = None
        elif text := _filled(column[:SAMPLE_CELLS]).drop_null() or _filled(column).drop_null():
            text = text[:SAMPLE_CELLS]
            kinds = (k for k, looks in _LOOKS.items() if cells.matches(text, looks).mean() >= 0.5)
            self._kinds[name] = next(kinds, None)


def _filled(column: pa.Array) -> pa.Array:
    text = cells.as_text(column)
    return pc.if_else(cells.among(pc.utf8_lower(text), _EMPTY), None, text)


def _parsed(chunk: Chunk, name: str, column: pa.Array, kind: type) -> list[Any]:
    found = []
    for line, text in zip(chunk.lines, _filled(column).to_pylist(), strict=True):
        try:
            found.append(text and parsed(text, kind))
        except UNPARSED:
            whole = "a whole JSON object" if kind is dict else "a list of numbers"
            raise BanditError(
                f"{chunk.source}, {chunk.format.unit} {line}, column {quoted(name)}: "
                f"{quoted(text)} is not {whole}, as the column's other cells are. "
                "Correct or empty it, or leave the column out with --ignore."
            ) from None
    return found


def parsed(text: str, kind: type) -> Any:
    """pandas saves a dictionary as Python writes it, in single quotes."""
    found: Any = ast.literal_eval(text) if text.startswith("{'") else from_json(text)
    if type(found) is not kind:
        raise ValueError(text)
    if isinstance(found, list):  # whole numbers alone would be taken for a pool
        return [None if one is None else float(one) for one in found]
    return found
