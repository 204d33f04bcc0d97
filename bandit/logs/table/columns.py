"""A column held compactly: as numbers while every cell is one, and otherwise as coded text."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bandit.logs import limits
from bandit.logs.table import cells
from bandit.logs.table.spill import Pieces, Spill, packed

Numbers = NDArray[np.floating]
"""[row], NaN where empty. Single precision where that loses nothing."""
Codes = NDArray[np.integer]


@dataclass(frozen=True)
class Labels:
    """Text, with each distinct value kept once."""

    codes: Codes
    """[row]: an index into `values`."""
    values: pa.Array
    """An empty cell's value is the empty string."""

    @classmethod
    def of(cls, piece: pa.Array) -> "Labels":
        coded = cells.as_text(piece).fill_null("").dictionary_encode()
        return cls(coded.indices.to_numpy(), coded.dictionary)

    def __getitem__(self, rows: Codes | slice) -> "Labels":
        return Labels(self.codes[rows], self.values)

    def merged(self, values: pa.Array) -> "Labels":
        """Replace each value, and make one of those that become equal."""
        coded = values.dictionary_encode()
        return Labels(coded.indices.to_numpy()[self.codes], coded.dictionary)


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
        # pandas writes 1001.0 for 1001 in a column that has a gap.
        key = text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text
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

    def __init__(self, spill: Spill) -> None:
        self.pieces = Pieces(spill)
        self.rows = 0
        self.first_word: tuple[int, str] | None = None
        """The row and text of the first cell that is not a number."""
        self._number_lead = 0  # how many more cells look like numbers than like words
        self._precision: type[np.floating] = np.float32

    def add(self, piece: pa.Array, decimal_mark: str | None = None) -> None:
        self.pieces.append(self._packed(piece, decimal_mark))
        self.rows += len(piece)

    def _packed(self, piece: pa.Array, decimal_mark: str | None) -> pa.Array:
        numbers, words = cells.as_numbers(piece, decimal_mark)
        self._number_lead += int(np.count_nonzero(~np.isnan(numbers)))
        if not words.any():
            numbers = packed(numbers)
            if numbers.dtype == np.float64:
                self._precision = np.float64
            return pa.array(numbers, from_pandas=True)
        first = int(words.argmax())
        self.first_word = self.first_word or (self.rows + first, piece[first].as_py())
        coded = piece.fill_null("").dictionary_encode()
        either = cells.matches(coded.dictionary, f"{cells.NUMBER['.']}|{cells.NUMBER[',']}")
        self._number_lead += int(2 * either[coded.indices.to_numpy()][words].sum() - words.sum())
        return coded

    @property
    def holds_numbers(self) -> bool:
        return self.first_word is None or self._number_lead > 0

    def numbers(self) -> Numbers:
        pieces = (piece.to_numpy(zero_copy_only=False) for piece in self.pieces)
        return joined(pieces, self.rows, self._precision)

    def labels(self) -> Labels | None:
        """None if there are too many different texts to keep."""
        vocabulary = Vocabulary(limits.DISTINCT_TEXTS)
        codes, start = np.empty(self.rows, np.int32), 0
        for piece in self.pieces:
            own = Labels.of(piece if pa.types.is_dictionary(piece.type) else piece.cast("double"))
            shared = vocabulary.codes(own.values.to_pylist())
            if shared.min() < 0:
                return None
            codes[start : start + len(piece)] = shared[own.codes]
            start += len(piece)
        return Labels(codes, pa.array(vocabulary.texts, cells.TEXT))


def joined(pieces: Iterable[np.ndarray], rows: int, dtype: type) -> np.ndarray:
    """Like `np.concatenate`, without holding all the pieces at once."""
    whole: np.ndarray = np.empty(rows, dtype)
    start = 0
    for piece in pieces:
        whole[start : start + len(piece)] = piece
        start += len(piece)
    return whole
