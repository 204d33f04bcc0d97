"""Columns of text whose cells are JSON objects, made flat like any other objects."""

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
_OBJECT = r"""^\{\s*("(\\.|[^"\\])*"|'[^']*')\s*:"""  # the colon tells it from a pool, {"a","b"}
_EMPTY = [*cells.MISSING, "{}"]


class JsonCells:
    """Takes a log's chunks in turn. A column's first filled cells say whether it holds objects."""

    def __init__(self, ignored: Sequence[str]) -> None:
        self._left_alone = [*ignored, *chain(*roles.USUAL.values())]
        self._holds_objects: dict[str, bool] = {}
        self._ragged = False

    def expanded(self, chunk: Chunk) -> Chunk:
        names, columns = list[str](), list[pa.Array]()
        for name, column in zip(chunk.names, chunk.columns, strict=True):
            if name not in self._holds_objects:
                self._judge(name, column)
            # A column that has been empty so far may yet turn into several.
            self._ragged |= self._holds_objects.get(name, True)
            if not self._holds_objects.get(name):
                names.append(name)
                columns.append(column)
            elif any(objects := _objects(chunk, name, column)):
                keys, values = flat([(name, objects)], chunk.source)
                names += keys
                columns += values
        format = chunk.format._replace(ragged=chunk.format.ragged or self._ragged)
        return replace(chunk, format=format, names=names, columns=columns)

    def _judge(self, name: str, column: pa.Array) -> None:
        if roles.find(self._left_alone, [name]) or pa.types.is_floating(column.type):
            self._holds_objects[name] = False
        elif text := _filled(column[:SAMPLE_CELLS]).drop_null() or _filled(column).drop_null():
            share = cells.matches(text[:SAMPLE_CELLS], _OBJECT).mean()
            self._holds_objects[name] = bool(share >= 0.5)


def _filled(column: pa.Array) -> pa.Array:
    text = cells.as_text(column)
    return pc.if_else(cells.among(pc.utf8_lower(text), _EMPTY), None, text)


def _objects(chunk: Chunk, name: str, column: pa.Array) -> list[dict[str, Any] | None]:
    found = []
    for line, text in zip(chunk.lines, _filled(column).to_pylist(), strict=True):
        try:
            found.append(text and _object(text))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise BanditError(
                f"{chunk.source}, {chunk.format.unit} {line}, column {quoted(name)}: "
                f"{quoted(text)} is not a whole JSON object, as the column's other cells are. "
                "Correct or empty it, or leave the column out with --ignore."
            ) from None
    return found


def _object(text: str) -> dict[str, Any]:
    """pandas saves a dictionary as Python writes it, in single quotes."""
    found = ast.literal_eval(text) if text.startswith("{'") else from_json(text)
    if not isinstance(found, dict):
        raise ValueError(text)
    return found
