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
    """The context and an article's features each end in a 1 as well, if `constant`."""

    context: list[Encoding]
    article: list[Encoding]
    reward: tuple[float, float] = (0.0, 1.0)
    """The range that a policy learns as 0 to 1. A reward outside it is clipped."""
    constant: bool = True
    listed: bool = False
    """Whether a feature that an event does not list is 0."""


def unchanged(columns: Iterable[str]) -> list[Encoding]:
    return [Number(column) for column in columns]
