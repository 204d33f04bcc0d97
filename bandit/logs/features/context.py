"""Sorting a log's other columns into those of the reader, those of the article, and the rest."""

from collections.abc import Iterator

from bandit.logs import roles
from bandit.logs.checks.diagnostics import Evidence
from bandit.logs.checks.leaks import Leaks
from bandit.logs.features import encoder
from bandit.logs.ingest_report import IngestReport
from bandit.logs.table import times
from bandit.logs.table.columns import Column, Labels
from bandit.logs.table.table import Table
from bandit.logs.wording import quoted

ADVICE = "Correct the cell, or name the other features with --features."


def usable_columns(
    table: Table,
    parts: roles.Roles,
    time: str | None,
    leaks: Leaks,
    account: IngestReport,
    evidence: Evidence,
) -> Iterator[tuple[str, Column, bool]]:
    """Each column that may be a feature, and whether it describes the article shown."""
    left_out = parts.left_out | {name: "times" for name in parts.times if name != time}
    for name in parts.features:
        if not parts.chosen and times.holds_times(table, name):
            left_out |= {name: "times"} if name != time else {}
        elif (column := feature_column(table, name, ADVICE)) is None:
            left_out[name] = encoder.SELDOM_REPEATS
        elif why := encoder.useless(column):
            left_out[name] = why
        elif not parts.chosen and encoder.counts_rows(column):
            left_out[name] = "ids or row numbers"
        elif (late := leaks.follows_click(column)) and not parts.chosen:
            left_out[name] = "known only after the article was shown"
        else:
            by_name = not parts.chosen and roles.named_like(roles.OF_ARTICLE, name)
            of_article = by_name or leaks.describes_article(column)
            if late and not of_article:
                evidence.doubts.append(
                    f"{quoted(name)} is in the context as asked, but it seems to be known only "
                    "after the click. If it is, the estimates can't be trusted."
                )
            yield name, column, of_article
    if slots := roles.find(roles.SLOT, table.names):
        evidence.doubts.append(
            f"{quoted(slots[0])} shows that a page has several slots. Each row is one slot's "
            "decision: whole pages are not evaluated."
        )
    account.leave_out(left_out)


def feature_column(table: Table, name: str, advice: str) -> Column | None:
    """None for text with too many different values to keep."""
    column = table.column(name, advice)
    if column is None:
        return None
    if isinstance(column, Labels):
        return encoder.spelled_alike(column)
    # Such numbers name things, and don't measure them.
    if roles.find(roles.SLOT, [name]) or roles.named_like(roles.ID, name):
        return encoder.as_categories(column)
    return column
