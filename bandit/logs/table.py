"""The rows of one or more sources, held as compact columns that remember where they came from."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandit.errors import BanditError
from bandit.logs import cells, formats, limits
from bandit.logs.columns import Codes, Column, ColumnBuilder, Labels, Numbers
from bandit.logs.formats.chunk import Chunk, HeaderTest
from bandit.logs.wording import listed, quoted
from bandit.visits import Flags

LARGEST = 1e150  # whose square is still finite


class Table:
    """Columns are handed out in `order`, and rows are numbered that way too."""

    def __init__(self, names: list[str], text: Collection[str], skip: Collection[str]) -> None:
        self.names = names
        self.columns = {name: ColumnBuilder(name in text) for name in names if name not in skip}
        self.rows = 0
        self.order: Codes | slice = slice(None)
        self._starts: list[int] = []
        self._origins: list[tuple[str, Codes]] = []  # for each chunk, its file and lines
        self._bytes = 0

    def read(
        self,
        sources: Sequence[formats.Source],
        is_header: HeaderTest,
        progress: Callable[[float], None] = lambda share: None,
    ) -> None:
        for number, source in enumerate(sources):
            mark = None
            for chunk, done in formats.read(source, is_header):
                mark = self._add(chunk, formats.name_of(source), mark)
                progress((number + done) / len(sources))
        if not self.rows:
            raise BanditError(f"{formats.name_of(sources[0])} has only empty rows. Add some data.")

    def _add(self, chunk: Chunk, source: str, mark: str | None) -> str | None:
        """Add a chunk, and return its file's decimal mark as far as that is known."""
        given = self._by_name(chunk, source)
        pieces = {name: cells.tidy(given[name]) for name in self.columns}
        lines = chunk.lines.astype(np.uint32)
        if all(piece.null_count for piece in pieces.values()):
            filled = reduce(pc.or_, map(pc.is_valid, pieces.values()))
            pieces = {name: piece.filter(filled) for name, piece in pieces.items()}
            lines = lines[filled.to_numpy(zero_copy_only=False)]
        mark = mark or cells.decimal_mark(
            piece for name, piece in pieces.items() if not self.columns[name].is_text
        )
        for name, column in self.columns.items():
            column.add(pieces[name], mark)
            self._bytes += column.pieces[-1].nbytes
        self._starts.append(self.rows)
        self._origins.append((f"{source}, {chunk.unit}", lines))
        self.rows += len(lines)
        if self._bytes > limits.TABLE_BYTES:
            raise BanditError(
                f"{source} takes the log past {limits.TABLE_BYTES / 1e9:g} GB of memory, after "
                f"{self.rows:,} rows. Use fewer rows, or name fewer columns with --features."
            )
        return mark

    def _by_name(self, chunk: Chunk, source: str) -> dict[str, pa.Array]:
        """Later files may order and capitalise the columns differently."""
        ours = {name.casefold(): name for name in self.names}
        names = [n if n in self.names else ours.get(n.casefold(), n) for n in chunk.names]
        if odd := sorted(set(names) ^ set(self.names)):
            raise BanditError(
                f"{source} differs from the first file in the columns {listed(odd)}. "
                "Give files that have the same columns."
            )
        return dict(zip(names, chunk.columns, strict=True))

    def holds_numbers(self, name: str) -> bool:
        column = self.columns[name]
        return not column.is_text and (column.first_word is None or column.mostly_numbers)

    def column(self, name: str, advice: str) -> Column:
        return self.numbers(name, advice) if self.holds_numbers(name) else self.labels(name)

    def labels(self, name: str) -> Labels:
        return self.columns[name].labels()[self.order]

    def numbers(self, name: str, advice: str) -> Numbers:
        if word := self.columns[name].first_word:
            raise BanditError(
                f"{self._where(word[0], name)}: {quoted(word[1])} is not a number, or not one "
                f"that can be read with certainty. {advice}"
            )
        numbers = self.columns[name].numbers()[self.order]
        self.refuse(np.abs(numbers) > np.float64(LARGEST), name, f"is too large. {advice}")
        return numbers

    def release(self, name: str) -> None:
        """Free a column that won't be asked for again."""
        del self.columns[name]
        pa.default_memory_pool().release_unused()

    def refuse(self, bad: Flags, name: str, problem: str) -> None:
        """If any row is bad, name the first, and say `problem` of its cell in this column."""
        if not bad.any():
            return
        row = int(np.arange(self.rows)[self.order][bad].min())
        chunk = bisect_right(self._starts, row) - 1
        cell = self.columns[name].pieces[chunk][row - self._starts[chunk]].as_py()
        text = f"{cell:.12g}" if isinstance(cell, float) else cell
        raise BanditError(
            f"{self._where(row, name)}: {quoted(text) if text else 'a missing value'} {problem}"
        )

    def _where(self, row: int, name: str) -> str:
        chunk = bisect_right(self._starts, row) - 1
        origin, lines = self._origins[chunk]
        return f"{origin} {lines[row - self._starts[chunk]]}, column {quoted(name)}"
