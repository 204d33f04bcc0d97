"""Keeping users' text as text, and putting numbers and names in words and in order."""

import re
from typing import TYPE_CHECKING

from bandit.errors import BanditError

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def plain_in_markdown(text: str) -> str:
    """Markdown that shows `text` as it is."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.splitlines()))
    # Links, emoji and icons are found after escapes are read; an invisible joiner breaks them up.
    return re.sub(r"(:(?=\\/|\w+\\[:/_])|@|(?<=www)(?=\\\.))", "\\1\u2060", escaped)


def plain_in_spreadsheet(cell: object) -> object:
    """A cell that a spreadsheet will not run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def to_csv(table: "pd.DataFrame") -> bytes:
    """With a byte-order mark, without which Excel garbles accented letters."""
    safe = table.map(plain_in_spreadsheet).rename(columns=plain_in_spreadsheet)
    return str(safe.to_csv(index=False)).encode("utf-8-sig")


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def rate_style(in_clicks: bool) -> str:
    """Click rates are percentages, and other rewards plain numbers."""
    return ".2%" if in_clicks else ".4g"


def naturally(name: str) -> str:
    """A key that sorts `day9` before `day10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def refuse_decimal_comma(name: str, text: str) -> None:
    """In a form's list of numbers, unlike in a command, 0,5 may be a half."""
    for word in re.split(r"[\s;]+", text):
        if pair := re.fullmatch(r"(\d+),(\d+),?", word):
            first, second = pair.groups()
            raise BanditError(
                f"In the values of {name}, {first},{second} could be one number or two. Write "
                f"{first}.{second} for a decimal, or put a space after the comma."
            )
