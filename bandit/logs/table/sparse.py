"""Features that are listed by name where they occur, turned into columns."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from bandit.logs import limits
from bandit.logs.formats.chunk import SparseRows
from bandit.logs.ingest_report import SELDOM_REPEATS, IngestReport
from bandit.logs.table.columns import Vocabulary
from bandit.logs.table.spill import Spill, Stored, packed
from bandit.text import naturally

MOST_NAMES = 1_000_000  # a name that first turns up after so many others is a rare one
MOST_COLUMNS = 2 * limits.CONTEXT


class SparseColumns:
    """Takes features chunk by chunk, and gives a column to the commonest."""

    def __init__(self) -> None:
        self._spill = Spill()
        self._names = Vocabulary(MOST_NAMES)
        self._counts = np.zeros(MOST_NAMES + 1, np.int64)  # the last is for names past the limit
        self._chunks: list[tuple[Stored, ...]] = []

    def add(self, rows: SparseRows) -> None:
        shared = self._names.codes(rows.names)
        np.add.at(self._counts, shared, np.bincount(rows.codes, minlength=len(shared)))
        codes = rows.codes.astype(np.min_scalar_type(len(shared)))
        parts = shared, rows.sizes.astype(np.int32), codes, packed(rows.values)
        self._chunks.append(tuple(map(self._spill.keep, parts)))

    def choose(self, report: IngestReport) -> list[str]:
        """As with a table's text, `key=value` gets a column only for a key's commonest values."""
        names, rows = self._names.texts, sum(sizes.length for _, sizes, _, _ in self._chunks)
        keys = [name.partition("=")[0] for name in names]
        values, taken, kept = Counter(keys), Counter[str](), list[str]()
        reasons = {}
        for at in np.argsort(-self._counts[: len(names)], kind="stable"):
            key = keys[at]
            if values[key] > max(limits.CATEGORIES, rows / 2):
                reasons[key] = SELDOM_REPEATS
            elif taken[key] == limits.CATEGORIES:
                reasons[key] = f"values past the {limits.CATEGORIES} most common"
            elif len(kept) == MOST_COLUMNS:
                reasons[names[at]] = f"features past the {MOST_COLUMNS} most common"
            else:
                taken[key] += 1
                kept.append(names[at])
        report.leave_out(reasons)
        return sorted(kept, key=naturally)

    def arrays(self, names: list[str]) -> Iterator[np.ndarray]:
        """[name, row] for each chunk, with 0 where a feature is not listed."""
        indexes = np.full(MOST_NAMES + 1, len(names), np.int16)
        indexes[self._names.codes(names)] = np.arange(len(names))
        for chunk in self._chunks:
            shared, sizes, codes, values = (part[:] for part in chunk)
            matrix = np.zeros((len(names) + 1, len(sizes)), values.dtype)
            matrix[indexes[shared][codes], np.repeat(np.arange(len(sizes)), sizes)] = values
            yield matrix[:-1]
