"""Putting events in time order."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bandit.errors import BanditError
from bandit.logs import cells
from bandit.logs.ingest_report import IngestReport
from bandit.logs.roles import Roles, find, words
from bandit.logs.table.columns import Codes, Labels, Numbers, joined
from bandit.logs.table.table import LogTable
from bandit.logs.wording import quoted
from bandit.visits import Flags, Floats, Ints

YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b"
DATE = rf"{YEAR_LAST}|^\d{{4}}[-/.] ?\d\d?[-/.] ?\d|^(\d\d?[ -]\pL{{3,}}|\pL{{3,}} \d\d?),?[ -]\d\d"
CLOCK = r"^\d\d?:\d\d"
YYYYMMDD = r"^(19|20)\d\d[01]\d[0-3]\d$"
HHMMSS = r"^([01]\d|2[0-3]):[0-5]\d:[0-5]\d$"
ADVICE = "Write times like 2024-01-31 18:05:00."
BINS = 120
MOST_TIES = 0.9  # past this share, ten events or more have each time


class Timeline(NamedTuple):
    column: str | None = None
    """The one that decided the order."""
    moments: pd.DatetimeIndex | None = None
    """When each bin of events starts, if the times are dates."""
    ties: Flags | None = None
    """[event]: whether it has the time of the one before."""


def bin_starts(events: int) -> Ints:
    return np.unique(np.arange(BINS) * events // BINS)


def holds_times(table: LogTable, name: str) -> bool:
    """Whether a column starts with dates, or with this century's Unix times in any unit."""
    start = table.columns[name].arrays[0].drop_null()[:100]
    if pa.types.is_dictionary(start.type):
        return _starts_like(table, name, DATE)
    return _ticks_a_second(start.to_numpy().astype(float)) is not None


def _ticks_a_second(numbers: Floats) -> float | None:
    for ticks in (1, 1e3, 1e6, 1e9) if len(numbers) else ():
        if ((numbers > 0.9e9 * ticks) & (numbers < 4e9 * ticks)).all():
            return ticks
    return None


def put_in_order(table: LogTable, roles: Roles, report: IngestReport) -> Timeline:
    """Sets the table's order."""
    others = [name for name in roles.features if holds_times(table, name)]
    for name in roles.times + others:
        # Any other column may be a reader's birthday, the hour of the day or the time spent.
        # It counts only if the file is sorted by it, one way or the other.
        trusted = name in roles.times and (words(name) != "time" or holds_times(table, name))
        trusted = trusted or roles.time_given
        if not trusted and not (table.columns[name].holds_numbers or holds_times(table, name)):
            continue
        parsings = _parsings(table, name, roles.times)
        times = min(parsings, key=lambda parsing: np.isnan(parsing).sum())
        rises, falls = _steps(times)
        if not trusted and (bool(rises) == bool(falls) or np.isnan(times).any()):
            continue
        table.refuse(np.isnan(times), name, f"is not a time. {ADVICE}")
        for other in parsings:
            if other is not times and not np.isnan(other).any():
                order, unsure = _order(times, table.seams), np.zeros(table.rows, bool)
                unsure[order] = order != _order(other, table.seams)
                table.refuse(unsure, name, f"may have the day or the month first. {ADVICE}")
        if falls:
            table.order = _order(times, table.seams)
            report.remarks.append(f"Events were put in the order of {quoted(name)}.")
        report.use(name, "time")
        sure = sum(not np.isnan(parsing).any() for parsing in parsings) == 1
        times = times[table.order]
        marks = times[[*bin_starts(table.rows), -1]].astype(float)
        ticks = _ticks_a_second(marks) if sure else None
        dates = None if ticks is None else pd.to_datetime(marks // ticks, unit="s")
        if dates is not None:
            report.remarks.append(
                f"The events run from {dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}."
            )
        ties = np.append(False, times[1:] == times[:-1])
        return Timeline(name, None if dates is None else dates[:-1], ties)
    report.remarks.append("No column gives the events' time, so they are taken as they stand.")
    return Timeline()


def check_partitions(partitions: Sequence[str], roles: Roles, timeline: Timeline) -> None:
    """Folders by article or by click put like events together, and only times can undo that."""
    sorting = find([roles.article, roles.click], partitions)
    if sorting and (timeline.ties is None or timeline.ties.mean() > MOST_TIES):
        lack = f"{quoted(timeline.column)} is too coarse" if timeline.column else "it has no time"
        raise BanditError(
            f"The log is sorted into folders by {quoted(sorting[0])}, and {lack} to restore the "
            "events' order. Export it with each event's timestamp, or name that with --time."
        )


def _steps(times: Numbers) -> tuple[int, int]:
    """How often the time rises from one row to the next, and how often it falls."""
    return int((times[1:] > times[:-1]).sum()), int((times[1:] < times[:-1]).sum())


def _order(times: Numbers, seams: list[int]) -> Codes:
    """In a file sorted newest first, events that share a time are backwards too."""
    rises, falls = np.sum([_steps(of_file) for of_file in np.split(times, seams)], axis=0)
    if falls > rises:
        return len(times) - 1 - np.argsort(times[::-1], kind="stable").astype(np.int32)
    return np.argsort(times, kind="stable").astype(np.int32)


def _starts_like(table: LogTable, name: str, pattern: str) -> bool:
    start = _text(table.columns[name].arrays[0][:100]).drop_null()
    return 2 * int(cells.matches(start, pattern).sum()) > len(start)


def _text(array: pa.Array) -> pa.Array:
    """In single precision, 20240301 would be written with an exponent."""
    return cells.as_text(array if pa.types.is_dictionary(array.type) else array.cast("double"))


def _holds_clocks(table: LogTable, name: str) -> bool:
    """Numbers may be the time spent, so they count only if every one is a time like 180500."""
    if table.columns[name].first_word:
        return _starts_like(table, name, CLOCK)
    if not _starts_like(table, name, r"^\d{5,6}$"):
        return False
    return all(cells.matches(_clock(a), HHMMSS).all() for a in table.columns[name].arrays)


def _clock(array: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(array.type):
        return cells.as_text(array)
    return pc.replace_substring_regex(pc.utf8_lpad(_text(array), 6, "0"), r"^(..)(..)", r"\1:\2:")


def _at_clock(days: pa.Array, clocks: pa.Array) -> pa.Array:
    """A spreadsheet or a DataFrame keeps a date as its midnight."""
    text = pc.replace_substring_regex(_text(days), r"[ T]00:00:00(\.0+)?$", "")
    return pc.binary_join_element_wise(text, _clock(clocks), pa.scalar(" ", cells.TEXT))


def _parsings(table: LogTable, name: str, named: list[str]) -> list[Numbers]:
    """The column's times, or two versions where dates may have the day or the month first."""
    clocks = [other for other in named if other != name and _holds_clocks(table, other)]
    dated = bool(clocks) and words(name) == "date"
    if table.columns[name].holds_numbers and not (dated and _starts_like(table, name, YYYYMMDD)):
        return [table.numbers(name, ADVICE)]

    def arrays() -> Iterable[pa.Array]:
        own = table.columns[name].arrays
        return map(_at_clock, own, table.columns[clocks[0]].arrays) if dated else own

    rewrites = [r"\3-\2-\1", r"\3-\1-\2"][: 2 if _starts_like(table, name, YEAR_LAST) else 1]
    return [joined((_seconds(p, way) for p in arrays()), table.rows, float) for way in rewrites]


def _seconds(array: pa.Array, rewrite: str) -> Floats:
    """Unix times, with NaN for what is not one."""
    labels = Labels.of(array)  # each distinct time is read once
    text = pc.replace_substring_regex(labels.values, YEAR_LAST, rewrite)
    text = pc.replace_substring_regex(text, r"^(\d\d-\d)", r"20\1")
    # Left alone, the parser would quietly take a thirteenth month for a day.
    possible = ~cells.matches(text, r"^\d{4}-(1[3-9]|[2-9]\d)") & cells.matches(text, r"\d{4}|\pL")
    dates = pc.if_else(possible, text, None).to_pandas()
    times = pd.to_datetime(dates, format="mixed", utc=True, errors="coerce")
    since = times.dt.as_unit("us") - pd.Timestamp(0, unit="s", tz="UTC")
    return since.dt.total_seconds().to_numpy()[labels.codes]
