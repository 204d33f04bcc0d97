"""Bytes in, lines out."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO, TextIO

import chardet
import numpy as np

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.formats.chunk import READABLE
from bandit.logs.wording import quoted
from bandit.visits import Ints

# With more to choose from, chardet takes a table's few accents for Thai or Cyrillic.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "cp949"]
SAMPLE_BYTES = 2**24  # more would raise the peak memory of opening a large log
READ_CHARACTERS = 2**18  # fewer than a line may have
_OVERRIDE = "A log in another encoding can be read with --encoding."
_BLANKS = ' \t,;|"{}'
_BEFORE_EMPTY_LINE = re.compile(rf"\n(?=[{_BLANKS}]*+\n)")
_NO_LINES = "", np.zeros(1, np.int64)
_IS_BLANK = np.isin(np.arange(256), list(f"{_BLANKS}\n".encode()))


def decoded(file: BinaryIO, name: str, encoding: str | None) -> TextIO:
    if not encoding:
        sample = file.read(SAMPLE_BYTES)
        guess = chardet.detect(sample, max_bytes=SAMPLE_BYTES, include_encodings=ENCODINGS)
        if not (encoding := guess["encoding"]):
            raise _not_text(name)
        encoding = encoding.replace("ascii", "utf-8")  # which the rest of a long file may need
        file.seek(0)
    try:
        return io.TextIOWrapper(file, encoding)
    except (LookupError, ValueError):
        raise BanditError(
            f"{quoted(encoding)} is not a known encoding. Give --encoding a name such as utf-8, "
            "cp1251 or shift_jis."
        ) from None


class Lines:
    """A text's lines: one at a time without their ends, or many at once with them."""

    def __init__(self, text: TextIO, name: str) -> None:
        self._blocks = _blocks(text, name)
        (self._block, self._starts), self._at = _NO_LINES, 0

    def __iter__(self) -> Iterator[str]:
        while self._has_more():
            self._at = at = self._at + 1
            yield self._block[self._starts[at - 1] : self._starts[at] - 1]

    def take(self, most: int) -> tuple[str, int]:
        """Up to `most` lines, and how many they are, which is 0 only at the end."""
        if not self._has_more():
            return "", 0
        first, self._at = self._at, min(self._at + most, len(self._starts) - 1)
        return self._block[self._starts[first] : self._starts[self._at]], self._at - first

    def _has_more(self) -> bool:
        if self._at == len(self._starts) - 1:
            (self._block, self._starts), self._at = next(self._blocks, _NO_LINES), 0
        return bool(self._block)


def _blocks(text: TextIO, name: str) -> Iterator[tuple[str, Ints]]:
    """Pieces of the text, with where each whole line starts and the last one ends."""
    done, empty, rest = 0, 0, ""
    while block := _block(text, name, done):
        if "\0" in block:
            raise _not_text(name)
        block = rest + block
        if len(block) > limits.LINE_LENGTH and "\n" not in block[: limits.LINE_LENGTH + 1]:
            raise BanditError(
                f"{name}, line {done + 1}: over {limits.LINE_LENGTH:,} characters long. "
                "Write one event a line."
            )
        letters = np.frombuffer(block.encode("latin-1", "replace"), np.uint8)  # a byte for each
        ends = np.flatnonzero(letters == ord("\n"))
        starts = np.append(0, ends + 1)
        if len(ends):
            yield block, starts
        done, rest = done + len(ends), block[starts[-1] :]
        if _IS_BLANK[letters[ends - 1]].any():  # which spares most logs the search
            empty += len(_BEFORE_EMPTY_LINE.findall(block))
        if empty > limits.EMPTY_LINES + 3 * (done - empty):
            raise BanditError(
                f"{name} has over {limits.EMPTY_LINES:,} empty lines, and little else. "
                "Remove them, or export it again."
            )
    if rest:
        yield rest + "\n", np.array([0, len(rest) + 1])


def _block(text: TextIO, name: str, done: int) -> str:
    try:
        return text.read(READ_CHARACTERS)
    except UnicodeError:
        raise BanditError(
            f"{name}, from line {done + 1} or soon after: the text is not {text.encoding}. "
            f"Save it as UTF-8. {_OVERRIDE}"
        ) from None


def _not_text(name: str) -> BanditError:
    problem = "is not text in a known encoding, or holds a NUL."
    return BanditError(f"{name} {problem} {READABLE} {_OVERRIDE}")
