"""Turning columns into features: scaled, one-hot encoded, marked as missing, and cut to size."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandit.logs import cells, limits
from bandit.logs.columns import Codes, Column, Labels, Numbers
from bandit.logs.wording import listed
from bandit.visits import Floats

CONSTANT = "constant"


@dataclass(frozen=True)
class Scaled:
    name: str
    numbers: Numbers
    low: float = 0.0
    span: float = 1.0

    def __getitem__(self, rows: slice) -> np.ndarray:
        return np.nan_to_num((self.numbers[rows].astype(np.float64) - self.low) / self.span)


@dataclass(frozen=True)
class OneHot:
    name: str
    codes: np.ndarray
    code: int

    def __getitem__(self, rows: slice) -> np.ndarray:
        return self.codes[rows] == self.code


Feature = Scaled | OneHot


def dense(features: list[Feature], start: int, end: int) -> Floats:
    """[row, feature], with the constant added last."""
    matrix = np.ones((end - start, len(features) + 1))
    for at, feature in enumerate(features):
        matrix[:, at] = feature[start:end]
    return matrix


def spelled_alike(labels: Labels) -> Labels:
    """`Mobile` is `mobile`, spaces and apostrophes are of one kind, and `N/A` is empty."""
    lower = pc.replace_substring_regex(pc.utf8_lower(labels.values), r"[\s\pZ]+", " ")
    lower = pc.replace_substring(lower, "\u2019", "'")
    return labels.merged(pc.if_else(cells.among(lower, cells.MISSING), "", lower))


def as_categories(numbers: Numbers) -> Labels:
    distinct, codes = np.unique(numbers, return_inverse=True)
    return Labels(codes, cells.as_text(pa.array(distinct, from_pandas=True)).fill_null(""))


def useless(column: Column) -> str | None:
    """Why a column can't be a feature, whatever it stands for."""
    if isinstance(column, Labels):
        distinct = np.count_nonzero(np.bincount(column.codes))
        if distinct > max(limits.CATEGORIES, len(column.codes) / 2):
            return "text that seldom repeats"
        return "empty or always the same" if distinct == 1 else None
    low, high = np.fmin.reduce(column), np.fmax.reduce(column)
    if np.isnan(low) or (low == high and abs(low) > 1 and not np.isnan(column).any()):
        return "empty or always the same"
    return None


def counts_rows(column: Column) -> bool:
    """Whether it holds whole numbers that only rise, or only fall, as row numbers do."""
    if isinstance(column, Labels) or len(column) < 10 or (column[:100] % 1).any():
        return False
    steps = np.diff(column)
    return bool((steps > 0).all() or (steps < 0).all())


def encode(columns: Mapping[str, Column], most: int, what: str, notes: list[str]) -> list[Feature]:
    """Up to `most` features, less one for the constant. `what` names them in the notes."""
    features: list[Feature] = []
    done: dict[str, list[str]] = {}
    for name, column in columns.items():
        if isinstance(column, Labels):
            made, steps = _categories(name, column)
        elif name.casefold() == CONSTANT and (column == 1).all():
            continue
        else:
            made, steps = _numbers(name, column)
        features += made
        for step in steps:
            done.setdefault(step, []).append(name)
    notes += [f"In the {what}, {step}: {listed(names)}." for step, names in done.items()]
    if len(features) < most:
        return features
    # Clicks have no say in this, or the features would know what the replay has yet to see.
    ranked = np.argsort([-feature[:].var().round(12) for feature in features], kind="stable")
    cut = [features[at].name for at in ranked[most - 1 :]]
    notes.append(
        f"In the {what}, there is room for {most} entries with the constant, so those that vary "
        f"least were cut: {listed(cut)}."
    )
    return [features[at] for at in sorted(ranked[: most - 1])]


def _numbers(name: str, numbers: Numbers) -> tuple[list[Feature], list[str]]:
    low, high = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
    features: list[Feature] = [Scaled(name, numbers)]
    steps = []
    if low < -1 or high > 1:
        features = [Scaled(name, numbers, low, high - low or 1.0)]
        steps.append("numbers were scaled to [0, 1]")
    if (missing := np.isnan(numbers)).any():
        features.append(OneHot(f"{name} missing", missing, True))
        steps.append("empty cells count as 0 and are marked as missing")
    return features, steps


def _categories(name: str, labels: Labels) -> tuple[list[Feature], list[str]]:
    counts = np.bincount(labels.codes, minlength=len(labels.values))
    alphabetical = pc.sort_indices(labels.values).to_numpy().astype(np.int64)
    common = np.argsort(-counts[alphabetical], kind="stable")[: limits.CATEGORIES]
    kept = [code for code in alphabetical[np.sort(common)] if counts[code]]
    slots = np.full(len(counts), len(kept), np.int8)
    slots[kept] = np.arange(len(kept))
    codes: Codes = slots[labels.codes]
    values = [labels.values[code].as_py() for code in kept]
    names = [f"{name}={value}" if value else f"{name} missing" for value in values]
    steps = ["categories were one-hot encoded"]
    if np.count_nonzero(counts) > len(kept):
        names.append(f"{name} other")
        steps.append(f"categories past the {limits.CATEGORIES} most common were merged")
    return [OneHot(label, codes, slot) for slot, label in enumerate(names)], steps
