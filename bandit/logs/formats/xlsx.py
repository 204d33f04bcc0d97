"""Excel workbooks."""

import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.formats.chunk import READABLE, Chunk, Format, ReadOptions, check_width, chunk_rows
from bandit.logs.formats.header import SAMPLE_ROWS, column_names
from bandit.logs.formats.nested import flat
from bandit.logs.wording import listed, quoted

FORMAT = Format("an Excel table", unit="row")
STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # the second: .xls, or a workbook with a password
MOST_ROWS = 2**20  # Excel's own limit

# These are about styles and extensions, on which no cell's value depends.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def read(file: BinaryIO, name: str, options: ReadOptions) -> Iterator[Chunk]:
    import openpyxl  # slow to import, and seldom needed

    try:
        _check_size(file, name)
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        yield from _chunks(workbook.worksheets, name, options)
    except (zipfile.BadZipFile, LookupError, ValueError, TypeError, SyntaxError, RuntimeError):
        raise BanditError(
            f"{name} is an archive, or a workbook that is old, locked or damaged. Unpack it, or "
            f"save it as xlsx or CSV. {READABLE}"
        ) from None


def _check_size(file: BinaryIO, name: str) -> None:
    """No part is ever unpacked past the size that it declares."""
    with zipfile.ZipFile(file) as archive:
        archive.getinfo("[Content_Types].xml")
        size = sum(part.file_size for part in archive.infolist())
    if size > limits.WORKBOOK_BYTES:
        raise BanditError(
            f"{name} unpacks to {size / 1e6:,.0f} MB, and the limit is "
            f"{limits.WORKBOOK_BYTES / 1e6:,.0f} MB. Save the log's sheet as CSV."
        )


def _chunks(sheets: list[Any], name: str, options: ReadOptions) -> Iterator[Chunk]:
    samples = {sheet: rows for sheet in sheets if any(map(any, rows := _sample(sheet)))}
    if not samples:
        return
    logs = [sheet for sheet, rows in samples.items() if any(map(options.is_header, rows))]
    if len(logs) > 1:
        raise BanditError(
            f"{name} has a log in several sheets: {listed([sheet.title for sheet in logs])}. "
            "Save each as a file of its own, and give those that you mean."
        )
    sheet = next(chain(logs, samples))
    named = next((at for at, row in enumerate(samples[sheet]) if options.is_header(row)), None)
    names, done = column_names(samples[sheet], named)
    check_width(len(names), name)
    only = f"Of {name}, only the sheet {quoted(sheet.title)} was read."
    remarks = (only,) if len(samples) > 1 else ()
    events = islice(sheet.iter_rows(max_col=len(names), values_only=True), done, MOST_ROWS)
    # Cells come slowly, so chunks are small.
    while batch := list(islice(events, chunk_rows(20 * len(names)))):
        _, columns = flat(zip(names, zip(*batch, strict=True), strict=True), name)
        yield Chunk(FORMAT, names, columns, np.arange(len(batch)) + done + 1, remarks=remarks)
        done += len(batch)


def _sample(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # some programs declare a wrong size
    rows = islice(sheet.iter_rows(values_only=True), SAMPLE_ROWS)
    return [["" if cell is None else str(cell).strip() for cell in row] for row in rows]
