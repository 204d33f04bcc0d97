"""A column held compactly: as numbers while every cell is one, and otherwise as coded text."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bandit.logs import cells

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

    def __getitem__(self, rows: Codes | slice) -> "Labels":
        return Labels(self.codes[rows], self.values)

    def merged(self, values: pa.Array) -> "Labels":
        """Replace each value, and make one of those that become equal."""
        coded = values.dictionary_encode()
        return Labels(coded.indices.to_numpy()[self.codes], coded.dictionary)


Column = Numbers | Labels


class ColumnBuilder:
    """Takes a column chunk by chunk."""

    def __init__(self, is_text: bool) -> None:
        self.is_text = is_text
        self.pieces: list[pa.Array] = []
        self.rows = 0
        self.first_word: tuple[int, str] | None = None
        """The row and text of the first cell that is not a number."""
        self._number_lead = 0  # how many more cells look like numbers than like words

    def add(self, piece: pa.Array, decimal_mark: str | None) -> None:
        if self.is_text:
            self.pieces.append(cells.as_text(piece).fill_null("").dictionary_encode())
        else:
            self.pieces.append(self._packed(piece, decimal_mark))
        self.rows += len(piece)

    def _packed(self, piece: pa.Array, decimal_mark: str | None) -> pa.Array:
        numbers, words = cells.as_numbers(piece, decimal_mark)
        self._number_lead += int(np.count_nonzero(~np.isnan(numbers)))
        if not words.any():
            with np.errstate(over="ignore"):
                single = numbers.astype(np.float32)
            exact = np.array_equal(single, numbers, equal_nan=True)
            return pa.array(single if exact else numbers, from_pandas=True)
        first = int(words.argmax())
        self.first_word = self.first_word or (self.rows + first, piece[first].as_py())
        either = cells.matches(piece, f"{cells.NUMBER['.']}|{cells.NUMBER[',']}")
        self._number_lead += int((words & either).sum() - (words & ~either).sum())
        return piece.fill_null("").dictionary_encode()

    @property
    def mostly_numbers(self) -> bool:
        return self._number_lead > 0

    def numbers(self) -> Numbers:
        return np.concatenate([piece.to_numpy(zero_copy_only=False) for piece in self.pieces])

    def labels(self) -> Labels:
        coded = pa.chunked_array(
            piece
            if pa.types.is_dictionary(piece.type)
            else cells.as_text(piece.cast(pa.float64())).fill_null("").dictionary_encode()
            for piece in self.pieces
        ).combine_chunks()
        labels = Labels(coded.indices.to_numpy(), coded.dictionary)
        if pc.all(pc.string_is_ascii(labels.values)).as_py():
            return labels
        # One accent has two spellings in Unicode.
        composed = labels.values.to_pandas().str.normalize("NFC")
        return labels.merged(pa.array(composed.tolist(), cells.TEXT))
