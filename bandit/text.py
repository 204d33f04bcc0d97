"""Keeping users' text as text, and putting numbers and names in words and in order."""

import re
from typing import TYPE_CHECKING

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
