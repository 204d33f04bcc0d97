"""Which columns may be features, and of what."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.checks.diagnostics import Diagnostics
from bandit.logs.checks.leaks import LeakCheck
from bandit.logs.features.fitting import as_categories, feature_column, small_codes, useless
from bandit.logs.ingest_report import IDS, SELDOM_REPEATS, IngestReport
from bandit.logs.roles import ID, OF_ARTICLE, POSITION, LogOptions, Roles, named_like, resolve_all
from bandit.logs.sampling.pages import Pages
from bandit.logs.table import times
from bandit.logs.table.columns import Column, Labels
from bandit.logs.table.table import LogTable
from bandit.logs.wording import quoted

ADVICE = "Correct the cell, name the column in --categories, or name the others in --features."
_LONGEST_SERIES = 12  # more columns that are named alike are a vector of counts, and no codes


def usable_columns(
    table: LogTable,
    roles: Roles,
    time: str | None,
    pages: Pages | None,
    leaks: LeakCheck,
    report: IngestReport,
    diagnostics: Diagnostics,
) -> Iterator[tuple[str, Column, bool]]:
    """Each column that may be a feature, and whether it describes the article shown."""
    left_out = roles.left_out | {name: "times" for name in roles.times if name != time}
    series = Counter(map(_stem, roles.features))
    for name in roles.features:
        guessed = name not in roles.chosen
        if guessed and name in report:
            continue
        column = _column(table, name, not guessed, roles.categories, name in roles.ids)
        if isinstance(column, str):
            left_out[name] = column
        elif leaks.like_sampling(column, late := leaks.follows_click(column)) and guessed:
            raise BanditError(
                f"{quoted(name)} sets clicks apart from other rows, as a sample weight, a sampling "
                "rate or a count of rows does. If it is one, give --weight. Otherwise --ignore it, "
                "or name it in --features."
            )
        elif late and guessed:
            left_out[name] = "known only after the article was shown"
        else:
            by_name = guessed and named_like(OF_ARTICLE, name)
            of_article = by_name or leaks.describes_article(column)
            if pages and not of_article and pages.differ(column):
                left_out[name] = "differing within a page, which has one context"
                continue
            if not (pages or of_article) and named_like(POSITION, name):
                diagnostics.doubts.append(
                    f"{quoted(name)} is in the context, so a policy may put one article in every "
                    "position. If those share a page, give it as --position instead."
                )
            if late and not of_article:
                diagnostics.doubts.append(
                    f"{quoted(name)} is in the context as asked, but it seems to be known only "
                    "after the click. If it is, the estimates can't be trusted."
                )
            if roles.categories is None and not of_article:
                column = _uncoded(column, name, series)
            yield name, column, of_article
    report.leave_out({name: why for name, why in left_out.items() if name not in report})


def plain_columns(
    table: LogTable, label: str, options: LogOptions, source: str, report: IngestReport
) -> Iterator[tuple[str, Column]]:
    """The features of a labelled table, which has no choices or clicks to give away."""
    ignored, chosen, coded = (
        resolve_all(names or (), table.names, source)
        for names in (options.ignore, options.features, options.categories)
    )
    if label in chosen + coded:
        raise BanditError(f"{quoted(label)} is the label, so it cannot be a feature too.")
    left_out = dict.fromkeys(ignored, "asked")
    names = table.names if options.features is None else chosen
    series = Counter(map(_stem, names))
    for name in (name for name in names if name not in [label, *ignored]):
        is_id = "=" not in name and named_like(ID, name)
        if isinstance(column := _column(table, name, name in chosen, coded, is_id), str):
            left_out[name] = column
        else:
            yield name, column if options.categories is not None else _uncoded(column, name, series)
    report.leave_out(left_out)


def _uncoded(column: Column, name: str, series: Counter[str]) -> Column:
    if isinstance(column, Labels) or series[_stem(name)] > _LONGEST_SERIES:
        return column
    return as_categories(column) if small_codes(column) else column


def _column(
    table: LogTable, name: str, chosen: bool, categories: list[str] | None, is_id: bool
) -> Column | str:
    """Or why it is left out."""
    coded = name in (categories or ())
    guessed = not (chosen or coded)
    if guessed and is_id:  # such as `segment_id`, if it has few values
        labels = table.columns[name].labels(most=min(limits.CATEGORIES, table.rows // 10))
        column = labels and labels[table.order].normalised()
        return IDS if column is None or useless(column) else column
    if guessed and times.holds_times(table, name):
        return "times"
    if (found := feature_column(table, name, ADVICE, coded)) is None:
        return SELDOM_REPEATS
    return useless(found) or (IDS if guessed and _numbers_things(found) else found)


def _stem(name: str) -> str:
    return re.sub(r"\d+", "", name)


def _numbers_things(column: Column) -> bool:
    """Whether it holds whole numbers that only rise or only fall, as row numbers do, or many long
    ones of one length, as ids do."""
    if isinstance(column, Labels) or len(column) < 10 or (column[:100] % 1).any():
        return False
    if (column[1:] > column[:-1]).all() or (column[1:] < column[:-1]).all():
        return True
    digits = np.log10(np.maximum([column.min(), column.max()], 1)) // 1 + 1
    return bool(digits[0] == digits[1] >= 7 and len(np.unique(column[:1000])) > limits.CATEGORIES)
