"""Putting events in time order."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bandit.logs import cells
from bandit.logs.columns import Codes, Numbers
from bandit.logs.roles import Roles, words
from bandit.logs.table import Table
from bandit.logs.wording import quoted
from bandit.visits import Floats

YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b"
DATE = rf"{YEAR_LAST}|^\d{{4}}[-/.] ?\d\d?[-/.] ?\d|^(\d\d?[ -]\pL{{3,}}|\pL{{3,}} \d\d?),?[ -]\d\d"
CLOCK = r"^\d\d?:\d\d"
ADVICE = "Write times like 2024-01-31 18:05:00."


def holds_times(table: Table, name: str) -> bool:
    """Whether a column starts with dates, or with this century's Unix times in any unit."""
    start = table.columns[name].pieces[0].drop_null()[:100]
    if pa.types.is_dictionary(start.type):
        return _starts_like(table, name, DATE)
    numbers = start.to_numpy()
    return len(numbers) > 0 and any(
        ((numbers > 0.9e9 * unit) & (numbers < 4e9 * unit)).all() for unit in (1, 1e3, 1e6, 1e9)
    )


def put_in_order(table: Table, roles: Roles, notes: list[str]) -> str | None:
    """Set the table's order, and return the column that decided it."""
    others = [name for name in roles.features if holds_times(table, name)]
    for name in roles.times + others:
        # Any other column may be a reader's birthday, the hour of the day or the time spent.
        # It counts only if the file is sorted by it, one way or the other.
        trusted = name in roles.times and (words(name) != "time" or holds_times(table, name))
        if not trusted and not (table.holds_numbers(name) or holds_times(table, name)):
            continue
        readings = _readings(table, name, roles.times)
        times = min(readings, key=lambda reading: np.isnan(reading).sum())
        steps = np.diff(times)
        if not (trusted or (steps.any() and ((steps >= 0).all() or (steps <= 0).all()))):
            continue
        table.refuse(np.isnan(times), name, f"is not a time. {ADVICE}")
        order = _order(times)
        for other in readings:
            if other is not times and not np.isnan(other).any():
                unsure = np.zeros(table.rows, bool)
                unsure[order] = order != _order(other)
                table.refuse(unsure, name, f"may have the day or the month first. {ADVICE}")
        moved = bool((steps < 0).any())
        table.order = order if moved else slice(None)
        notes.append(f"Events {'were put' if moved else 'are'} in the order of {quoted(name)}.")
        return name
    notes.append("No column gives the events' time, so they are taken in the order of the rows.")
    return None


def _order(times: Numbers) -> Codes:
    """In a file sorted newest first, events that share a time are backwards too."""
    steps = np.diff(times)
    if (steps < 0).sum() > (steps > 0).sum():
        return len(times) - 1 - np.argsort(times[::-1], kind="stable")
    return np.argsort(times, kind="stable")


def _starts_like(table: Table, name: str, pattern: str) -> bool:
    start = cells.as_text(table.columns[name].pieces[0][:100]).drop_null()
    return 2 * int(cells.matches(start, pattern).sum()) > len(start)


def _readings(table: Table, name: str, named: list[str]) -> list[Numbers]:
    """The column's times, or two versions where dates may have the day or the month first."""
    if table.holds_numbers(name):
        return [table.numbers(name, ADVICE)]
    pieces = table.columns[name].pieces
    clocks = [other for other in named if other != name and _starts_like(table, other, CLOCK)]
    if clocks and words(name) == "date":
        pieces = [
            pc.binary_join_element_wise(*map(cells.as_text, pair), pa.scalar(" ", cells.TEXT))
            for pair in zip(pieces, table.columns[clocks[0]].pieces, strict=True)
        ]
    rewrites = [r"\3-\2-\1", r"\3-\1-\2"][: 2 if _starts_like(table, name, YEAR_LAST) else 1]
    return [np.concatenate([_seconds(piece, way) for piece in pieces]) for way in rewrites]


def _seconds(piece: pa.Array, rewrite: str) -> Floats:
    """Unix times, with NaN for what is not one."""
    text = pc.replace_substring_regex(cells.as_text(piece), YEAR_LAST, rewrite)
    text = pc.replace_substring_regex(text, r"^(\d\d-\d)", r"20\1")
    # Left alone, the parser would quietly take a thirteenth month for a day.
    possible = ~cells.matches(text, r"^\d{4}-(1[3-9]|[2-9]\d)") & cells.matches(text, r"\d{4}|\pL")
    dates = pc.if_else(possible, text, None).to_pandas()
    times = pd.to_datetime(dates, format="mixed", utc=True, errors="coerce")
    return (times.dt.as_unit("us") - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds().values
