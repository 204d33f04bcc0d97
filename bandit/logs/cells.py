"""What cells hold: text, and numbers as people write them."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandit.visits import Flags, Floats

TEXT = pa.large_string()
MISSING = ["na", "n/a", "#n/a", "nan", "null", "none", "\\n"]
YES, NO = ["true", "yes"], ["false", "no"]
SPACES = " '\xa0\u202f"
_MANY = 1000


def _number(point: str, thousands: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands}{SPACES}]\d{{3}})+)"
    return rf"^[-+\x{{2212}}]?({whole}([{point}]\d*)?|[{point}]\d+)(e[-+]?\d+|[{SPACES}]?%)?$"


# By decimal mark. While a file has shown none, 1,234 could be either of two numbers.
THOUSANDS = {".": ",", ",": ".", None: ""}
NUMBER = {mark: _number(mark or ".", thousands) for mark, thousands in THOUSANDS.items()}


def is_value(cell: str) -> bool:
    """Whether a cell looks like data, and not like the name of a column."""
    return cell.lower() in YES + NO or bool(re.fullmatch(r"[-+]?[.,]?\d[\d.,eE+%-]*", cell))


def as_text(cells: pa.Array) -> pa.Array:
    """Trimmed text, null where the cell is empty. Lists are joined as a pool is."""
    if pa.types.is_dictionary(cells.type):
        return as_text(cells.dictionary).take(cells.indices)
    if pa.types.is_timestamp(cells.type):
        cells = cells.cast(pa.timestamp(cells.type.unit))  # UTC, with no zone to look up
    decimal = pa.types.is_decimal(getattr(cells.type, "value_type", cells.type))
    try:
        if pa.types.is_nested(cells.type):
            cells = pc.binary_join(cells.cast(pa.list_(TEXT)), pa.scalar("|", TEXT))
        text = cells.cast(TEXT)
        if decimal:  # the id 103 is written 103.000000000, and 0 is written 0E-9
            text = pc.replace_substring_regex(text, r"(\.0+|\b(0)E-\d+)(\||$)", r"\2\3")
    except pa.ArrowException:
        text = pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()], TEXT)
    if _is_trim(text):
        return text
    text = pc.utf8_trim_whitespace(text)
    empty = pc.equal(text, "")
    return pc.if_else(empty, None, text) if empty.true_count else text


def _is_trim(text: pa.Array) -> bool:
    """Whether every cell starts and ends with visible ASCII: quicker to see than to trim a copy."""
    if len(text) < _MANY:
        return False
    _, offsets, data = text.buffers()
    edges = np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset)
    if (edges[1:] == edges[:-1]).any():
        return False
    letters = np.frombuffer(data, np.int8)  # in which all beyond ASCII is negative
    return bool(min(letters.take(edges[:-1]).min(), letters.take(edges[1:] - 1).min()) > ord(" "))


def tidy(cells: pa.Array) -> pa.Array:
    """Stored numbers as they are, and anything else as text."""
    stored = pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)
    return cells if stored else as_text(cells)


def matches(text: pa.Array, pattern: str) -> Flags:
    found = pc.match_substring_regex(text, pattern, ignore_case=True)
    return found.fill_null(False).to_numpy(zero_copy_only=False)


def decimal_mark(columns: Iterable[pa.Array]) -> str | None:
    """The mark that more of the first cells can only be read with, if there is one."""
    votes = 0
    for cells in columns:
        if cells.type == TEXT:
            votes += matches(cells[:500], NUMBER["."]).sum()
            votes -= matches(cells[:500], NUMBER[","]).sum()
    return "." if votes > 0 else "," if votes < 0 else None


def as_numbers(cells: pa.Array, mark: str | None) -> tuple[Floats, Flags]:
    """Each cell's number or NaN, and which cells hold something that is not a number."""
    if (plain := plain_numbers(cells, mark)) is not None:
        return plain, np.zeros(len(cells), bool)
    coded = as_coded(cells)
    (numbers, words), codes = written_numbers(coded.dictionary, mark), coded.indices.to_numpy()
    return numbers[codes], words[codes]


def as_coded(text: pa.Array) -> pa.DictionaryArray:
    """So that each distinct cell is read once. An empty one is the empty string."""
    return (text.fill_null("") if text.null_count else text).dictionary_encode()


def plain_numbers(cells: pa.Array, mark: str | None) -> Floats | None:
    """None unless each is empty or written as a program writes numbers."""
    if cells.type == TEXT and mark == ",":
        return None
    try:
        cells[:20].cast(pa.float64(), safe=False)  # a cast is slow to fail on many words
        return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def written_numbers(values: pa.Array, mark: str | None) -> tuple[Floats, Flags]:
    """`as_numbers`, for the values of `as_coded`."""
    text = pc.utf8_lower(values)
    digits = pc.if_else(matches(text, NUMBER[mark]), text, None)
    digits = pc.replace_substring_regex(digits, f"[{THOUSANDS[mark]}{SPACES}]", "")
    for written, meant in (",", "."), ("%", "e-2"), ("\u2212", "-"):
        digits = pc.replace_substring(digits, written, meant)
    numbers = digits.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    numbers[among(text, YES)] = 1
    numbers[among(text, NO)] = 0
    return numbers, np.isnan(numbers) & ~among(text, ["", *MISSING])


def among(text: pa.Array, words: list[str]) -> Flags:
    return pc.is_in(text, pa.array(words, TEXT)).to_numpy(zero_copy_only=False)
