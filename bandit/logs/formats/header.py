"""Finding a table's header, which may stand under a title or be missing."""

from bandit.logs.cells import is_value

SAMPLE_ROWS = 50


def column_names(rows: list[list[str]], named: int | None) -> tuple[list[str], int]:
    """The names, and how many rows come before the first event.

    `named` is the row that names the needed columns. Failing that, the first full row is taken.
    """
    top = _first_full_row(rows) if named is None else named
    width = len(rows[top])
    while width > 1 and not any(cell for row in rows[top:] for cell in row[width - 1 : width]):
        width -= 1  # a separator that ends every line
    if named is None and any(map(is_value, rows[top])):
        return [str(position + 1) for position in range(width)], top
    return rows[top][:width], top + 1


def _first_full_row(rows: list[list[str]]) -> int:
    """A title fills only a cell or two, and doesn't start with a number."""
    filled = [sum(map(bool, row)) for row in rows]
    return next(
        at
        for at, row in enumerate(rows)
        if filled[at] >= min(3, max(filled)) or any(map(is_value, row[:1]))
    )
