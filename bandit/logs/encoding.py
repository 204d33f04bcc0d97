"""How each feature follows from a log's columns, so that a site can make the same ones live."""

from collections.abc import Iterable
from typing import NamedTuple


class Number(NamedTuple):
    """(cell - low) / span, and 0 for an empty cell."""

    column: str
    low: float = 0.0
    span: float = 1.0


class Category(NamedTuple):
    """Whether the cell, in lower case, is one of `values`. An empty cell's value is empty."""

    column: str
    values: tuple[str, ...]
    negated: bool = False


Encoding = Number | Category


class Encodings(NamedTuple):
    """Each ends in a constant 1 as well, if `constant`."""

    context: list[Encoding]
    article: list[Encoding]
    constant: bool = True


def unchanged(columns: Iterable[str]) -> list[Encoding]:
    return [Number(column) for column in columns]
