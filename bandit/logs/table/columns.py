"""A column held compactly: as numbers while every cell is one, and otherwise as coded text."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bandit.logs import cells, limits
from bandit.logs.table.spill import ArrowArrays, Spill, Stored, packed

Numbers = NDArray[np.floating]
"""[row], NaN where empty. Single precision where that loses nothing."""
Codes = NDArray[np.integer]
NO_ID = ["", *cells.MISSING, "-", "-1", "anonymous", "anon", "guest", "unknown", "undefined"]


@dataclass(frozen=True)
class Labels:
    """Text, with each distinct value kept once."""

    codes: Codes
    """[row]: an index into `values`."""
    values: pa.Array
    """An empty cell's value is the empty string."""

    @classmethod
    def of(cls, array: pa.Array) -> "Labels":
        """A dictionary array must be one that `cells.as_coded` made."""
        is_coded = pa.types.is_dictionary(array.type)
        coded = array if is_coded else cells.as_coded(cells.as_text(array))
        return cls(coded.indices.to_numpy(), coded.dictionary)

    def __getitem__(self, rows: Codes | slice) -> "Labels":
        return Labels(self.codes[rows], self.values)

    def merged(self, values: pa.Array) -> "Labels":
        """Replace each value, and make one of those that become equal."""
        coded = values.dictionary_encode()
        return Labels(coded.indices.to_numpy()[self.codes], coded.dictionary)

    def normalised(self) -> "Labels":
        """`Mobile` is `mobile`, spaces and apostrophes are of one kind, and `N/A` is empty."""
        lower = pc.replace_substring_regex(pc.utf8_lower(self.values), r"[\s\pZ]+", " ")
        lower = pc.replace_substring(lower, "\u2019", "'")
        return self.merged(pc.if_else(cells.among(lower, cells.MISSING), "", lower))


Column = Numbers | Labels


class Vocabulary:
    """Numbers texts in the order in which they are first met, up to `most` of them."""

    def __init__(self, most: int) -> None:
        self.texts: list[str] = []
        self._codes: dict[str, int] = {}
        self._most = most

    def codes(self, texts: Iterable[str]) -> NDArray[np.int32]:
        """-1 stands for a text that came too late."""
        return np.fromiter(map(self._code, texts), np.int32)

    def _code(self, text: str) -> int:
        text = unicodedata.normalize("NFC", text)  # one accent has two spellings in Unicode
        # pandas writes 1001.0 for 1001 in a column that has a gap, and a database 1001.000000000.
        whole, _, fraction = text.partition(".")
        key = whole if fraction and not fraction.strip("0") and whole.isdecimal() else text
        if key not in self._codes:
            if len(self.texts) == self._most:
                return -1
            self._codes[key] = len(self.texts)
            self.texts.append(text)
        elif key == text:
            self.texts[self._codes[key]] = text
        return self._codes[key]


class ColumnBuilder:
    """Takes a column chunk by chunk."""

    def __init__(self, spill: Spill, verbatim: bool = False) -> None:
        """`verbatim` keeps the cells as text, since a long id would not survive as a number."""
        self.arrays, self.verbatim = ArrowArrays(spill), verbatim
        self._spill = spill
        self._hashes: Stored | None = None
        self.rows = 0
        self.first_word: tuple[int, str] | None = None
        """The row and text of the first cell that is not a number."""
        self._number_lead = 0  # how many more cells look like numbers than like words
        self._precision: type[np.floating] = np.float32

    def add(self, array: pa.Array, decimal_mark: str | None = None) -> None:
        start, self.rows = self.rows, self.rows + len(array)
        if self.verbatim:
            self.arrays.append(cells.as_coded(cells.as_text(array)))
            return
        if (numbers := cells.plain_numbers(array, decimal_mark)) is None:
            coded = cells.as_coded(array)
            values, codes = coded.dictionary, coded.indices.to_numpy()
            numbers, words = cells.written_numbers(values, decimal_mark)
            if words.any():
                first = int(words.take(codes).argmax())
                self.first_word = self.first_word or (start + first, array[first].as_py())
                either = cells.matches(values, f"{cells.NUMBER['.']}|{cells.NUMBER[',']}")
                votes = np.where(words, 2 * either - 1, ~np.isnan(numbers))
                self._number_lead += int(votes.take(codes).sum())
                self.arrays.append(coded)
                return
            numbers = numbers.take(codes)
        missing = np.isnan(numbers)
        self._number_lead += len(numbers) - int(np.count_nonzero(missing))
        numbers = packed(numbers)
        if numbers.dtype == np.float64:
            self._precision = np.float64
        self.arrays.append(pa.array(numbers, from_pandas=bool(missing.any())))

    @property
    def holds_numbers(self) -> bool:
        return not self.verbatim and (self.first_word is None or self._number_lead > 0)

    def numbers(self) -> Numbers:
        arrays = (array.to_numpy(zero_copy_only=False) for array in self.arrays)
        return joined(arrays, self.rows, self._precision)

    def labels(self, most: int | None = None) -> Labels | None:
        """None if there are over `most` different texts, or too many to keep."""
        vocabulary = Vocabulary(limits.DISTINCT_TEXTS if most is None else most)
        codes, start = np.empty(self.rows, np.int32), 0
        for own in self._labels():
            shared = vocabulary.codes(own.values.to_pylist())
            if shared.min() < 0:
                return None
            codes[start : start + len(own.codes)] = shared[own.codes]
            start += len(own.codes)
        return Labels(codes, pa.array(vocabulary.texts, cells.TEXT))

    def hashes(self) -> NDArray[np.uint64]:
        """For ids, of which there may be too many to keep. An empty one has 0."""

        def hashed(labels: Labels) -> np.ndarray:
            texts = labels.values
            if pc.ends_with(texts, ".0").true_count:  # as in `Vocabulary`
                texts = pc.replace_substring_regex(texts, r"^(-?\d+)\.0$", r"\1")
            hashes = pd.util.hash_array(texts.to_numpy(zero_copy_only=False), categorize=False)
            return np.where(cells.among(pc.utf8_lower(texts), NO_ID), 0, hashes)[labels.codes]

        if self._hashes is None:
            self._hashes = self._spill.keep(
                joined(map(hashed, self._labels()), self.rows, np.uint64)
            )
        return self._hashes[:]

    def _labels(self) -> Iterator[Labels]:
        for array in self.arrays:
            is_text = pa.types.is_dictionary(array.type)
            yield Labels.of(array if is_text else array.cast("double"))


def joined(arrays: Iterable[np.ndarray], rows: int, dtype: type) -> np.ndarray:
    """Like `np.concatenate`, without holding all the arrays at once."""
    whole: np.ndarray = np.empty(rows, dtype)
    start = 0
    for array in arrays:
        whole[start : start + len(array)] = array
        start += len(array)
    return whole
