"""The rows of one or more sources, set aside as columns that remember where they came from."""

from bisect import bisect_right
from collections.abc import Callable, Collection
from functools import partial, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandit.errors import BanditError
from bandit.logs import cells, limits
from bandit.logs.formats.chunk import Chunk, check_width
from bandit.logs.ingest_report import IngestReport
from bandit.logs.table.columns import Codes, Column, ColumnBuilder, Labels, Numbers
from bandit.logs.table.sparse import SparseColumns
from bandit.logs.table.spill import Spill, Stored
from bandit.logs.wording import listed, quoted
from bandit.visits import Flags

LARGEST = 1e150  # whose square is still finite


class LogTable:
    """Columns are handed out one at a time, in `order`, and rows are numbered that way too."""

    def __init__(
        self,
        first: Chunk,
        ids: Collection[str],
        skip: Collection[str] = (),
        verbatim: Callable[[str], bool] = lambda name: False,
        spelled: Collection[str] = (),
    ) -> None:
        """`ids` are columns of text that `add` hands back instead of keeping. Those that are
        `verbatim` are kept as text, and not read as numbers. Those `spelled` are kept as both."""
        self.names = list(first.names)
        self.rows = 0
        self.order: Codes | slice = slice(None)
        self.seams: list[int] = []
        """The first row of each file after the first, in the order of reading."""
        self._spill, self._sparse = Spill(), SparseColumns()
        self._builder = partial(_builder, self._spill, verbatim)
        self.columns = {n: self._builder(n) for n in self.names if n not in {*ids, *skip}}
        given = dict(zip(first.names, first.columns, strict=True))
        self.texts = {n for n, array in given.items() if first.format.typed and _is_text(array)}
        """The columns that are stored as text."""
        self._spellings = {
            name: ColumnBuilder(self._spill, verbatim=True)
            for name in self.columns
            if name in spelled or _would_be_respelled(given[name], name in self.texts)
        }
        self._ids = ids
        self._ragged = first.format.ragged
        self._marks: dict[str, str | None] = {}  # each source's decimal mark, once it shows one
        self._starts: list[int] = []
        self._origins: list[tuple[str, Stored]] = []  # for each chunk, its file and lines

    def add(self, chunk: Chunk) -> dict[str, Labels]:
        """Returns the chunk's ids, or nothing if all its rows are empty."""
        given = self._by_name(chunk)
        arrays = {name: cells.tidy(given[name]) for name in [*self._ids, *self.columns]}
        lines = chunk.lines
        read = [name for name, column in self.columns.items() if not column.verbatim]
        telling = [*self._ids, *read] if self._ids else list(arrays)
        if all(arrays[name].null_count for name in telling):
            filled = reduce(pc.or_, (arrays[name].is_valid() for name in telling))
            arrays = {name: array.filter(filled) for name, array in arrays.items()}
            lines = lines[filled.to_numpy(zero_copy_only=False)]
        if not len(lines):
            return {}
        if self.rows and chunk.source not in self._marks:
            self.seams.append(self.rows)
        mark = self._marks.get(chunk.source) or cells.decimal_mark(map(arrays.get, read))
        self._marks[chunk.source] = mark
        for name, column in self.columns.items():
            column.add(arrays[name], mark)
        for name, column in self._spellings.items():
            column.add(arrays[name])
        if chunk.reader:
            self._sparse.add(chunk.reader)
        self._starts.append(self.rows)
        self._origins.append((f"{chunk.source}, {chunk.format.unit}", self._spill.keep(lines)))
        self.rows += len(lines)
        if self.rows > limits.EVENTS:
            raise BanditError(
                f"{chunk.source} takes the log past the limit of {limits.EVENTS:,} events. "
                "Use a shorter period."
            )
        return {name: Labels.of(arrays[name]) for name in self._ids}

    def finish(self, source: str, report: IngestReport) -> None:
        """Call this after the last chunk."""
        if not self.rows:
            raise BanditError(f"{source} has only empty rows. Add some data.")
        columns = {name: ColumnBuilder(self._spill) for name in self._sparse.choose(report)}
        for matrix in self._sparse.arrays(list(columns)):
            for column, numbers in zip(columns.values(), matrix, strict=True):
                column.add(pa.array(numbers))
        self.names += columns
        self.columns |= columns
        del self._sparse  # which frees its file

    def _by_name(self, chunk: Chunk) -> dict[str, pa.Array]:
        """Later files may order and capitalise the columns differently."""
        ours = {name.casefold(): name for name in self.names}
        known = set(self.names)
        names = [name if name in known else ours.get(name.casefold(), name) for name in chunk.names]
        if (odd := sorted(set(names) ^ known)) and not (self._ragged and chunk.format.ragged):
            raise BanditError(
                f"{chunk.source} differs from the first file in the columns {listed(odd)}. "
                "Give files that have the same columns."
            )
        check_width(len(known | set(names)), chunk.source)
        for name in names:
            if name not in known:
                self.names.append(name)
                self.columns[name] = self._builder(name)
                for _, lines in self._origins:
                    self.columns[name].add(pa.nulls(lines.length, cells.TEXT))
        empty = dict.fromkeys(self.names, pa.nulls(len(chunk.lines), cells.TEXT))
        return empty | dict(zip(names, chunk.columns, strict=True))

    def reorder(self, rows: Codes | slice) -> None:
        """`rows` are numbered in the present order, and may repeat."""
        if not isinstance(rows, slice):
            self.order = np.arange(self.rows, dtype=np.int32)[self.order][rows]

    def numbers(self, name: str, advice: str) -> Numbers:
        if word := self.columns[name].first_word:
            problem = f"is not a number, or not one that can be read with certainty. {advice}"
            raise self.bad_cell(word[0], name, word[1], problem)
        numbers = self.columns[name].numbers()[self.order]
        largest = np.float64(LARGEST)
        self.refuse((numbers > largest) | (numbers < -largest), name, f"is too large. {advice}")
        return numbers

    @property
    def decimal_mark(self) -> str | None:
        return next(filter(None, self._marks.values()), None)

    def spelled(self, name: str) -> Labels | None:
        """A column as text. None if it has too many different values."""
        labels = self._spellings.get(name, self.columns[name]).labels()
        return labels and labels[self.order]

    def holds_answers(self, name: str) -> bool:
        """Whether yes or no stands beside other words, such as `unknown`."""
        if name not in self._spellings or not self.columns[name].first_word:
            return False
        values = self._spellings[name].arrays[0].dictionary
        return bool(cells.among(pc.utf8_lower(values), cells.YES + cells.NO).any())

    def written(self, name: str) -> Column | None:
        """As numbers if the cells were written as numbers, and otherwise `spelled`."""
        column = self._spellings.get(name, self.columns[name])
        plain = column.holds_numbers and not column.first_word
        return column.numbers()[self.order] if plain else self.spelled(name)

    def refuse(self, bad: Flags, name: str, problem: str) -> None:
        """If any row is bad, name the first, and say `problem` of its cell in this column."""
        if bad.any():
            raise self.first_bad(bad, name, problem)

    def first_bad(self, bad: Flags, name: str, problem: str) -> BanditError:
        row = int(np.arange(self.rows)[self.order][bad].min())
        chunk = bisect_right(self._starts, row) - 1
        cell = self.columns[name].arrays[chunk][row - self._starts[chunk]].as_py()
        text = f"{cell:.12g}" if isinstance(cell, float | int) else cell
        return self.bad_cell(row, name, text, problem)

    def bad_cell(self, row: int, name: str, text: str | None, problem: str) -> BanditError:
        """Here `row` counts in the order of reading."""
        chunk = bisect_right(self._starts, row) - 1
        origin, lines = self._origins[chunk]
        return BanditError(
            f"{origin} {lines[:][row - self._starts[chunk]]}, column {quoted(name)}: "
            f"{quoted(text) if text else 'a missing value'} {problem}"
        )


def _is_text(array: pa.Array) -> bool:
    kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
    return kind in (pa.string(), cells.TEXT)


def _would_be_respelled(array: pa.Array, is_text: bool) -> bool:
    """Whether its first cells are read as numbers though they are text, as yes, 5% and "07" are."""
    sample = cells.tidy(array[:500]).drop_null()
    if sample.type != cells.TEXT or not len(sample):
        return False
    worded = cells.matches(sample, f"^({'|'.join(cells.YES + cells.NO)})$|%$").any()
    return bool(worded or (is_text and not cells.as_numbers(sample, None)[1].any()))


def _builder(spill: Spill, verbatim: Callable[[str], bool], name: str) -> ColumnBuilder:
    return ColumnBuilder(spill, verbatim(name))
