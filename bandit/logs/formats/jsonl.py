"""JSON Lines: a table with an object for each row."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic_core import from_json

from bandit.errors import BanditError
from bandit.logs.formats.chunk import Chunk, Format, Lines, is_full
from bandit.logs.formats.nested import by_key, flat

FORMAT = Format("a table in JSON Lines", ragged=True, typed=True)
MARK = "{"


def recognises(line: str) -> bool:
    return bool(re.match(r'[\s\[]*\{\s*("|$)', line))


def read(lines: Lines, name: str) -> Iterator[Chunk]:
    rows, characters = dict[int, dict[str, Any]](), 0
    for number, row, length in objects(lines, name):
        rows[number] = row
        characters += length
        if is_full(len(rows), len(row), characters):
            yield _chunk(rows, name)
            rows, characters = {}, 0
    yield _chunk(rows, name)


def objects(lines: Lines, name: str) -> Iterator[tuple[int, dict[str, Any], int]]:
    """Each line's number, object and length."""
    for number, line in lines:
        if not line.strip():
            continue
        try:
            found = from_json(line)
            if not isinstance(found, dict):
                raise ValueError(f"it is a {type(found).__name__}")
        except ValueError as error:
            cause = str(error).replace("line 1 column", "character")
            raise BanditError(
                f"{name}, line {number}: not a JSON object ({cause}). Write one whole object a "
                "line, with no list around them."
            ) from None
        yield number, found, len(line)


def _chunk(rows: dict[int, dict[str, Any]], name: str) -> Chunk:
    return Chunk(FORMAT, *flat(by_key(list(rows.values()), name), name), np.array(list(rows)))
