"""Bytes in, lines out."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO, TextIO

import chardet

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.formats.chunk import READABLE
from bandit.logs.wording import quoted

# With more to choose from, chardet takes a table's few accents for Thai or Cyrillic.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "cp949"]
SAMPLE_BYTES = 2**24  # more would raise the peak memory of opening a large log
READ_CHARACTERS = 2**18  # fewer than a line may have
_OVERRIDE = "A log in another encoding can be read with --encoding."
_BEFORE_EMPTY_LINE = re.compile(r'\n(?=[ \t,;|"{}]*+\n)')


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


def lines(text: TextIO, name: str) -> Iterator[str]:
    """Without their ends. On long lines, this is faster than `readline` or `split`."""
    done, empty, rest = 0, 0, ""
    while block := _block(text, name, done):
        if "\0" in block:
            raise _not_text(name)
        block, start = rest + block, 0
        if len(block) > limits.LINE_LENGTH and "\n" not in block[: limits.LINE_LENGTH + 1]:
            raise BanditError(
                f"{name}, line {done + 1}: over {limits.LINE_LENGTH:,} characters long. "
                "Write one event a line."
            )
        while (end := block.find("\n", start)) >= 0:
            yield block[start:end]
            start = end + 1
            done += 1
        rest = block[start:]
        empty += len(_BEFORE_EMPTY_LINE.findall(block))
        if empty > limits.EMPTY_LINES + 3 * (done - empty):
            raise BanditError(
                f"{name} has over {limits.EMPTY_LINES:,} empty lines, and little else. "
                "Remove them, or export it again."
            )
    if rest:
        yield rest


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
