"""Sorting events into a few bins that can be named, for the randomisation check."""

from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from bandit.logs import limits
from bandit.logs.table.columns import Codes, Column, Labels
from bandit.logs.wording import quoted
from bandit.visits import Flags, Ints

# What follows a click moves only the few events that have one, and so shows in the tails.
QUANTILES = (0.002, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 0.998)
_PERIODS = 6


class Bins(NamedTuple):
    columns: tuple[str, ...]
    """What they go by. Empty for time or position."""
    names: list[str]
    of: Codes
    """[event]"""

    def crossed(self, other: "Bins") -> "Bins":
        names = [f"{one} and {two}" for one, two in product(self.names, other.names)]
        of = self.of.astype(np.int16) * len(other.names) + other.of
        return Bins(self.columns + other.columns, names, of)


def by_time(rows: Ints, events: int, ties: Flags | None) -> Bins:
    """Events that share a time stay together, since a file may list them by article."""
    edges = [events * period // _PERIODS for period in range(_PERIODS)]
    if ties is not None:
        edges = [edge + int(ties[edge:].argmin()) for edge in edges if not ties[edge:].all()]
    edges = sorted({*edges, events})
    names = [f"in events {first + 1:,} to {last:,}" for first, last in pairwise(edges)]
    return Bins((), names, np.searchsorted(edges, rows, "right") - 1)


def by_position(positions: Codes) -> Bins:
    return Bins((), [f"at position {at + 1}" for at in range(positions.max() + 1)], positions)


def by_column(name: str, column: Column) -> Bins:
    codes, values = _categories(column) if isinstance(column, Labels) else _ranges(column)
    return Bins((name,), [f"{quoted(name)} is {value}" for value in values], codes.astype(np.int8))


def _categories(labels: Labels) -> tuple[Codes, list[str]]:
    common = np.argsort(-np.bincount(labels.codes), kind="stable")[: limits.CATEGORIES]
    texts = sorted(zip(labels.values.take(common).to_pylist(), common, strict=True))
    recoded = np.full(len(labels.values), len(common))
    recoded[[code for _, code in texts]] = np.arange(len(common))
    names = [quoted(text) if text else "empty" for text, _ in texts]
    return recoded[labels.codes], [*names, "anything else"]


def _ranges(numbers: np.ndarray) -> tuple[Codes, list[str]]:
    known = np.sort(numbers[~np.isnan(numbers)])
    tops = np.append(known[:-1][known[:-1] < known[1:]], known[-1:])
    if len(tops) > limits.CATEGORIES:
        tops = np.unique(known[((len(known) - 1) * np.array([*QUANTILES, 1])).astype(int)])
    bottoms = known[np.searchsorted(known, np.append(-np.inf, tops)[:-1], "right")]
    names = [
        f"{top:.6g}" if bottom == top else f"{bottom:.4g} to {top:.4g}"
        for bottom, top in zip(bottoms, tops, strict=True)
    ]
    # Among so few tops, counting is quicker than searching.
    codes = sum((~(numbers <= top) for top in tops), np.zeros(len(numbers), np.int8))
    return codes, [*names, "empty"]
