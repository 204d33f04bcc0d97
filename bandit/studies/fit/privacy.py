"""Keeping readers' ids out of a scenario, whatever their column is called.

No test of its values tells an id from a price in cents. So both stay as features, and both lose
what only an id has use for: the last digits of a number, and the name of a numbered category.
"""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from bandit.errors import BanditError
from bandit.logs.features.encoding import MinMax
from bandit.logs.features.fitting import CONSTANT, StoredFeature
from bandit.logs.roles import READER, named_like
from bandit.logs.wording import listed, quoted
from bandit.visits import Floats

_PERSONAL = f"{READER[0]}|{READER[2]}|(.*_)?e?_?mail(_address|_hash(ed)?)?|user_?name"
_SERIAL = re.compile(r"(?!(19|20)\d\d$)\D*\d{4,}|[\d.]+e\+\d+|[\da-f-]{12,}")
"""A number of four digits or more that is no year, with any prefix, or a hash."""
_STEPS = 20  # across the middle half of a column, which moves a number by about 2% of its spread
_SAMPLE = 100_000


class Disguise:
    """For a context of these features and the constant. It refuses those known to be ids."""

    def __init__(self, features: Sequence[StoredFeature], reader: str | None = None) -> None:
        self._renamed: dict[str, str] = {}
        numbered = []
        for column, own in groupby(features, lambda feature: feature.transform.column):
            values = {
                f.name: f.name[len(column) + 1 :] for f in own if f.name.startswith(f"{column}=")
            }
            if 2 * sum(bool(_SERIAL.fullmatch(value)) for value in values.values()) > len(values):
                numbered.append(column)
                self._renamed |= {name: f"{column}=#{n}" for n, name in enumerate(values, 1)}
        _refuse_ids([one.name for one in features], reader)
        self.names = (*(self._renamed.get(one.name, one.name) for one in features), CONSTANT)
        self._steps = {at: step for at, one in enumerate(features) if (step := _step(one))}
        self.notes = [
            f"In case they are ids, {what}: {listed(columns)}."
            for what, columns in (
                ("widely spread whole numbers are rounded", [self.names[at] for at in self._steps]),
                ("categories named by long numbers or hashes are renamed", numbered),
            )
            if columns
        ]

    def rounded(self, contexts: Floats) -> np.ndarray:
        """A copy, in the precision that a scenario keeps."""
        copy = contexts.astype(np.float32)
        for at, step in self._steps.items():
            copy[:, at] = np.minimum((contexts[:, at] / step).round() * step, 1)
        return copy

    def reworded(self, sentence: str) -> str:
        """Of the ingest report, which may quote categories and the ends of a range."""
        for name, other in self._renamed.items():
            sentence = sentence.replace(quoted(name), quoted(other))
        ends = r"outside \S+ to \S+ count as the nearer of those"
        return (
            re.sub(ends, "far from the rest were brought in", sentence) if self._steps else sentence
        )


def _refuse_ids(features: Sequence[str], reader: str | None) -> None:
    """A few readers' ids can pass for categories, whose names a scenario would keep."""
    categories = (feature.split("=", 1) for feature in features if "=" in feature)
    ids = {c for c, value in categories if c == reader or "@" in value or named_like(_PERSONAL, c)}
    if ids:
        raise BanditError(f"A scenario holds no reader's id, so --ignore {listed(sorted(ids))}.")


def _step(feature: StoredFeature) -> float:
    """What to round it to a multiple of, once it is scaled. 0 if there is no need."""
    transform = feature.transform
    if not isinstance(transform, MinMax) or feature.name != transform.column:
        return 0.0
    stride = 1 + feature.column.length // _SAMPLE
    numbers = np.concatenate([part[::stride] for part in feature.column.slices()]).astype(float)
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers) or (numbers % 1).any():
        return 0.0
    distinct, counts = np.unique(numbers, return_counts=True)
    others = numbers[numbers != distinct[counts.argmax()]]  # which may stand for "no id"
    if not len(others):
        return 0.0
    step = (
        np.ptp(np.quantile(others.clip(*transform.limits or (None, None)), [0.25, 0.75])) // _STEPS
    )
    return float(step / transform.span) if step > 1 else 0.0
