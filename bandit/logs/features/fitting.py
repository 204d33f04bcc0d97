"""Fitting transforms to columns: min-max scaling, one-hot encoding and missing-value indicators."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandit.logs import cells, limits
from bandit.logs.features.encoding import MinMax, OneHot
from bandit.logs.ingest_report import NEVER_VARIES, SELDOM_REPEATS, IngestReport
from bandit.logs.roles import ID, named_like
from bandit.logs.table.columns import Column, Labels, Numbers
from bandit.logs.table.spill import Spill, Stored, packed
from bandit.logs.table.table import LogTable
from bandit.logs.wording import listed
from bandit.visits import Floats

CONSTANT = "constant"
_FENCE, _MANY_STRAYS, _FEWEST_TO_JUDGE = 3, 0.01, 20


class StoredFeature(NamedTuple):
    """A transform with its column, which is set aside and transformed a slice at a time."""

    name: str
    transform: MinMax | OneHot
    column: Stored
    """Numbers, or indexes into `categories`."""
    categories: Sequence[str] = ()

    def values(self, rows: slice = slice(None)) -> np.ndarray:
        if isinstance(self.transform, MinMax):
            return self.transform(self.column[rows])
        return np.array(list(map(self.transform, self.categories)))[self.column[rows]]


def dense(features: list[StoredFeature], start: int, end: int) -> Floats:
    """[row, feature], with the constant added last."""
    matrix = np.ones((end - start, len(features) + 1))
    for at, feature in enumerate(features):
        matrix[:, at] = feature.values(slice(start, end))
    return matrix


def feature_column(table: LogTable, name: str, advice: str, coded: bool = False) -> Column | None:
    """None for text with too many different values to keep. `coded` takes numbers as text."""
    if coded or not table.columns[name].holds_numbers or table.holds_answers(name):
        labels = table.spelled(name)
        return labels and labels.normalised()
    numbers = table.numbers(name, advice)
    # Positions and ids name things, and don't measure them.
    return as_categories(numbers) if named_like(f"position|slot|{ID}", name) else numbers


def small_codes(numbers: Numbers) -> bool:
    """Whether it holds a few whole numbers, which may stand for categories in any order."""
    for part in numbers[:1000], numbers:
        distinct = np.unique(part[~np.isnan(part)])
        if len(distinct) > min(limits.CATEGORIES, len(numbers) / 10) or (distinct % 1).any():
            return False
    return len(distinct) > 2 and np.abs(distinct).max() > 1


def as_categories(numbers: Numbers) -> Labels:
    distinct = np.unique(numbers)
    texts = cells.as_text(pa.array(distinct.astype(np.float64), from_pandas=True))
    return Labels(np.searchsorted(distinct, numbers).astype(np.int32), texts.fill_null(""))


def useless(column: Column) -> str | None:
    """Why a column can't be a feature, whatever it stands for."""
    if isinstance(column, Labels):
        distinct = np.count_nonzero(np.bincount(column.codes))
        if distinct > max(limits.CATEGORIES, len(column.codes) / 2):
            return SELDOM_REPEATS
        return NEVER_VARIES if distinct == 1 else None
    low, high = np.fmin.reduce(column), np.fmax.reduce(column)
    if np.isnan(low) or (low == high and abs(low) > 1 and not np.isnan(column).any()):
        return NEVER_VARIES
    return None


def fit(
    columns: Iterable[tuple[str, Column]], most: int, role: str, report: IngestReport
) -> list[StoredFeature]:
    """Up to `most` features, less one for the constant. One column is in memory at a time."""
    features, spill = list[StoredFeature](), Spill()
    for name, column in columns:
        if isinstance(column, Labels):
            made, steps = _one_hot(name, column, spill)
        elif name.casefold() == CONSTANT and (column == 1).all():
            made, steps = [], []
        else:
            made, steps = _min_max(name, column, spill)
        features += made
        for step in steps or [""]:
            report.use(name, role, step)
    if len(features) < most:
        return features
    # Clicks have no say in this, or the features would know what the replay has yet to see.
    ranked = np.argsort([-one.values().var().round(12) for one in features], kind="stable")
    report.remarks.append(
        f"In the {role}, there is room for {most} entries with the constant, so those that vary "
        f"least were cut: {listed([features[at].name for at in ranked[most - 1 :]])}."
    )
    return [features[at] for at in sorted(ranked[: most - 1])]


def _min_max(name: str, numbers: Numbers, spill: Spill) -> tuple[list[StoredFeature], list[str]]:
    whole = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
    low, high = near = _without_strays(numbers, *whole)
    transform, steps = MinMax(name), []
    if low < -1 or high > 1:
        transform = MinMax(name, low, high - low or 1.0)
        steps.append("numbers were scaled to [0, 1]")
    stored, marks = spill.keep(packed(numbers)), []
    if near != whole:
        transform = replace(transform, limits=near)
        steps.append(f"numbers outside {low:g} to {high:g} count as the nearer of those")
        # So many may be a code for "unknown", or a kind of reader: a step marks them.
        for word, edge, far in ("low", low, numbers < low), ("high", high, numbers > high):
            if far.mean() >= _MANY_STRAYS:
                gap = float(min(np.unique(numbers[far]) - np.float64(edge), key=abs))
                step = MinMax(
                    name, edge, gap, limits=(min(edge, edge + gap), max(edge, edge + gap))
                )
                marks.append(StoredFeature(f"{name} very {word}", step, stored))
    features = [StoredFeature(name, transform, stored), *marks]
    if (missing := np.isnan(numbers)).any():
        codes = spill.keep(missing.view(np.int8))
        features.append(StoredFeature(f"{name} missing", OneHot(name, ("",)), codes, ("any", "")))
        steps.append("empty cells count as 0 and are marked as missing")
    return features, steps


def _without_strays(numbers: Numbers, low: float, high: float) -> tuple[float, float]:
    """The range, less any values so far out that they would flatten the rest.

    Fences are set by the distinct values, so that a code such as 9999 is far however common it is.
    """
    if (low >= -1 and high <= 1) or len(numbers) < _FEWEST_TO_JUDGE:
        return low, high
    sample = numbers[:: 1 + len(numbers) // 100_000]
    distinct = np.unique(sample[~np.isnan(sample)]).astype(np.float64)
    if len(distinct) < 4:
        return low, high
    outer = math.ceil(0.1 * (len(distinct) - 1))
    first, last = distinct[[outer, -1 - outer]]
    reach = _FENCE * (last - first)
    if low >= first - reach and high <= last + reach:
        return low, high
    inside = numbers[(numbers >= first - reach) & (numbers <= last + reach)]
    near = float(inside.min()), float(inside.max())
    return near if high - low >= 2 * (near[1] - near[0]) else (low, high)


def _one_hot(name: str, labels: Labels, spill: Spill) -> tuple[list[StoredFeature], list[str]]:
    counts = np.bincount(labels.codes, minlength=len(labels.values))
    alphabetical = pc.sort_indices(labels.values).to_numpy().astype(np.int64)
    common = np.argsort(-counts[alphabetical], kind="stable")[: limits.CATEGORIES]
    kept = [code for code in alphabetical[np.sort(common)] if counts[code]]
    recoded = np.full(len(counts), len(kept), np.int8)
    recoded[kept] = np.arange(len(kept))
    values = tuple(labels.values[code].as_py() for code in kept)
    named = {f"{name}={v}" if v else f"{name} missing": OneHot(name, (v,)) for v in values}
    steps = ["categories were one-hot encoded"]
    if np.count_nonzero(counts) > len(kept):
        named[f"{name} other"] = OneHot(name, values, negated=True)
        steps.append(f"categories past the {limits.CATEGORIES} most common were merged")
    # No category is in capitals, so this one can stand for all that were not kept.
    stored = spill.keep(recoded[labels.codes]), (*values, "OTHER")
    return [StoredFeature(title, one_hot, *stored) for title, one_hot in named.items()], steps
