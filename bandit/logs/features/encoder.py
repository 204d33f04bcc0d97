"""Turning columns into features: scaled, one-hot encoded, marked as missing, and cut to size."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandit.logs import limits
from bandit.logs.features.encoding import Category, Number
from bandit.logs.ingest_report import IngestReport
from bandit.logs.table import cells
from bandit.logs.table.columns import Column, Labels, Numbers
from bandit.logs.table.spill import Spill, Stored, packed
from bandit.logs.wording import listed
from bandit.visits import Floats

CONSTANT = "constant"
SELDOM_REPEATS = "text that seldom repeats"


@dataclass(frozen=True)
class Scaled:
    name: str
    numbers: Stored
    encoding: Number

    def __getitem__(self, rows: slice) -> np.ndarray:
        numbers = self.numbers[rows].astype(np.float64, copy=False)
        numbers -= self.encoding.low
        numbers /= self.encoding.span
        numbers[np.isnan(numbers)] = 0
        return numbers


@dataclass(frozen=True)
class OneHot:
    name: str
    codes: Stored
    code: int
    encoding: Category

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
    distinct = np.unique(numbers)
    codes = np.searchsorted(distinct, numbers).astype(np.int32)
    return Labels(codes, cells.as_text(pa.array(distinct, from_pandas=True)).fill_null(""))


def useless(column: Column) -> str | None:
    """Why a column can't be a feature, whatever it stands for."""
    if isinstance(column, Labels):
        distinct = np.count_nonzero(np.bincount(column.codes))
        if distinct > max(limits.CATEGORIES, len(column.codes) / 2):
            return SELDOM_REPEATS
        return "empty or always the same" if distinct == 1 else None
    low, high = np.fmin.reduce(column), np.fmax.reduce(column)
    if np.isnan(low) or (low == high and abs(low) > 1 and not np.isnan(column).any()):
        return "empty or always the same"
    return None


def counts_rows(column: Column) -> bool:
    """Whether it holds whole numbers that only rise, or only fall, as row numbers do."""
    if isinstance(column, Labels) or len(column) < 10 or (column[:100] % 1).any():
        return False
    return bool((column[1:] > column[:-1]).all() or (column[1:] < column[:-1]).all())


class Encoder:
    """Takes columns one at a time, and sets their features aside."""

    def __init__(self, part: str, account: IngestReport) -> None:
        self._part, self._account = part, account
        self._spill = Spill()
        self._features: list[Feature] = []

    def add(self, name: str, column: Column) -> None:
        if isinstance(column, Labels):
            made, steps = _categories(name, column, self._spill)
        elif name.casefold() == CONSTANT and (column == 1).all():
            made, steps = [], []
        else:
            made, steps = _numbers(name, column, self._spill)
        self._features += made
        for step in steps or [""]:
            self._account.use(name, self._part, step)

    def features(self, most: int) -> list[Feature]:
        """Up to `most`, less one for the constant."""
        features = self._features
        if len(features) < most:
            return features
        # Clicks have no say in this, or the features would know what the replay has yet to see.
        ranked = np.argsort([-feature[:].var().round(12) for feature in features], kind="stable")
        cut = [features[at].name for at in ranked[most - 1 :]]
        self._account.remarks.append(
            f"In the {self._part}, there is room for {most} entries with the constant, so those "
            f"that vary least were cut: {listed(cut)}."
        )
        return [features[at] for at in sorted(ranked[: most - 1])]


def _numbers(name: str, numbers: Numbers, spill: Spill) -> tuple[list[Feature], list[str]]:
    low, high = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
    stored = spill.keep(packed(numbers))
    features: list[Feature] = [Scaled(name, stored, Number(name))]
    steps = []
    if low < -1 or high > 1:
        features = [Scaled(name, stored, Number(name, low, high - low or 1.0))]
        steps.append("numbers were scaled to [0, 1]")
    if (missing := np.isnan(numbers)).any():
        features.append(OneHot(f"{name} missing", spill.keep(missing), True, Category(name, ("",))))
        steps.append("empty cells count as 0 and are marked as missing")
    return features, steps


def _categories(name: str, labels: Labels, spill: Spill) -> tuple[list[Feature], list[str]]:
    counts = np.bincount(labels.codes, minlength=len(labels.values))
    alphabetical = pc.sort_indices(labels.values).to_numpy().astype(np.int64)
    common = np.argsort(-counts[alphabetical], kind="stable")[: limits.CATEGORIES]
    kept = [code for code in alphabetical[np.sort(common)] if counts[code]]
    slots = np.full(len(counts), len(kept), np.int8)
    slots[kept] = np.arange(len(kept))
    codes = spill.keep(slots[labels.codes])
    values = [labels.values[code].as_py() for code in kept]
    names = [f"{name}={value}" if value else f"{name} missing" for value in values]
    encodings = [Category(name, (value,)) for value in values]
    steps = ["categories were one-hot encoded"]
    if np.count_nonzero(counts) > len(kept):
        names.append(f"{name} other")
        encodings.append(Category(name, tuple(values), negated=True))
        steps.append(f"categories past the {limits.CATEGORIES} most common were merged")
    return [OneHot(label, codes, slot, encodings[slot]) for slot, label in enumerate(names)], steps
