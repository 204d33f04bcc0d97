"""Bytes in, lines out."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO, TextIO

import chardet

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.formats.chunk import READABLE

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp949"]
SAMPLE_BYTES = 2**20
SEARCHED_BYTES = 2**26  # for a sample that is not all ASCII
READ_CHARACTERS = 2**18  # fewer than a line may have
_BEFORE_EMPTY_LINE = re.compile(r'\n(?=[ \t,;|"{}]*+\n)')


def decoded(file: BinaryIO, name: str) -> TextIO:
    sample = file.read(SAMPLE_BYTES)
    while sample.isascii() and file.tell() < SEARCHED_BYTES and (more := file.read(SAMPLE_BYTES)):
        sample = more
    # A table is mostly digits, which drown the few words that tell one encoding from another.
    words = re.findall(rb"[A-Za-z\x80-\xff]+", sample)
    whole = words[:-1] if len(sample) == SAMPLE_BYTES else words
    telling = b" ".join(word for word in dict.fromkeys(whole) if not word.isascii())
    encoding = chardet.detect(telling, include_encodings=ENCODINGS)["encoding"]
    if encoding is None or (b"\0" in sample and encoding != "UTF-16"):
        raise BanditError(f"{name} is not text in a known encoding, or holds a NUL. {READABLE}")
    file.seek(0)
    return io.TextIOWrapper(file, encoding)


def lines(text: TextIO, name: str) -> Iterator[str]:
    """Without their ends. On long lines, this is faster than `readline` or `split`."""
    done, empty, rest = 0, 0, ""
    while block := _block(text, name, done):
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
            f"{name}, from line {done + 1} or soon after: the text is not {text.encoding}, as the "
            "file's start suggests. Save it as UTF-8."
        ) from None
