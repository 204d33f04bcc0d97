"""Sorting a log's readers into a few segments that can be named. Clicks have no say in it."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from bandit.visits import Floats, Ints

MOST_SEGMENTS = 6
_ALIKE = 0.7
"""A feature that correlates with an earlier split by more than this would only repeat it."""


class Segmenter(NamedTuple):
    names: list[str]
    method: str
    """How the segments were formed, in a sentence."""
    assign: Callable[[Floats], Ints]


def segmenter(sample: Floats, features: Sequence[str]) -> Segmenter | None:
    """From a sample of contexts. None if its readers are all alike."""
    if not np.ptp(sample, axis=0).any():
        return None
    parts = np.flatnonzero((sample != 1).any(axis=0))
    shares = sample[:, parts]
    add_up = np.mean(np.abs(shares.sum(axis=1) - 1) < 0.02) > 0.95
    if add_up and len(parts) > 1 and shares.min() >= 0:
        return _by_membership(shares, parts, features)
    return _by_splits(sample, features)


def _by_membership(shares: Floats, parts: Ints, features: Sequence[str]) -> Segmenter:
    sizes = np.bincount(shares.argmax(axis=1), minlength=len(parts))
    named = len(parts) if len(parts) <= MOST_SEGMENTS else MOST_SEGMENTS - 1
    largest = np.sort(np.argsort(-sizes, kind="stable")[:named])
    segment_of = np.full(len(parts), named)
    segment_of[largest] = np.arange(named)
    return Segmenter(
        [features[at] for at in parts[largest]] + (["All others"] if named < len(parts) else []),
        "A reader's features are shares that add up to 1, and the largest names the segment.",
        lambda contexts: segment_of[contexts.take(parts, axis=1).argmax(axis=1)],
    )


def _by_splits(sample: Floats, features: Sequence[str]) -> Segmenter:
    means, variances = sample.mean(axis=0), sample.var(axis=0)
    varying = np.flatnonzero(np.ptp(sample, axis=0))
    first, *others = varying[np.argsort(-variances[varying].round(12), kind="stable")]
    second = next(
        (at for at in others if abs(np.corrcoef(sample[:, first], sample[:, at])[0, 1]) < _ALIKE),
        None,
    )
    splits = [first] if second is None else [first, second]
    sides = [
        (features[at], _opposite(features[at]))
        if np.isin(sample[:, at], (0, 1)).all()
        else (f"high {features[at]}", f"low {features[at]}")
        for at in splits
    ]
    which = "feature" if second is None else "two features"
    bits = 2 ** np.arange(len(splits))[::-1]
    return Segmenter(
        [", ".join(names) for names in product(*sides)],
        f"Readers are split at the mean of the {which} that varied most among the first events.",
        lambda contexts: (contexts[:, splits] <= means[splits]) @ bits,
    )


def _opposite(feature: str) -> str:
    return feature.replace("=", "≠", 1) if "=" in feature else f"not {feature}"
