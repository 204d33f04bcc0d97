"""Sorting a log's other columns into those of the reader, those of the article, and the rest."""

from dataclasses import dataclass, field

from bandit.logs import features, roles, times
from bandit.logs.columns import Column, Labels
from bandit.logs.leaks import Leaks
from bandit.logs.table import Table
from bandit.logs.wording import listed, quoted

ADVICE = "Correct the cell, or name the other features with --features."


@dataclass
class Sorted:
    of_reader: dict[str, Column] = field(default_factory=dict)
    of_article: dict[str, Column] = field(default_factory=dict)


def sort_columns(
    table: Table, parts: roles.Roles, time: str | None, leaks: Leaks, notes: list[str]
) -> Sorted:
    found = Sorted()
    left_out = parts.left_out | {name: "times" for name in parts.times if name != time}
    for name in parts.features:
        if not parts.chosen and times.holds_times(table, name):
            left_out |= {name: "times"} if name != time else {}
            continue
        column = feature_column(table, name, ADVICE)
        table.release(name)
        by_name = not parts.chosen and roles.named_like(roles.OF_ARTICLE, name)
        if why := features.useless(column):
            left_out[name] = why
        elif not parts.chosen and features.counts_rows(column):
            left_out[name] = "ids or row numbers"
        elif not parts.chosen and leaks.follows_click(column):
            left_out[name] = "known only after the article was shown"
        elif by_name or leaks.describes_article(column):
            found.of_article[name] = column
        else:
            found.of_reader[name] = column
            if parts.chosen and leaks.follows_click(column):
                notes.append(
                    f"{quoted(name)} is in the context as asked, but it seems to be known only "
                    "after the click. If it is, the estimates can't be trusted."
                )
    if slots := roles.find(roles.SLOT, table.names):
        notes.append(
            f"{quoted(slots[0])} shows that a page has several slots. Each row is one slot's "
            "decision: whole pages are not evaluated."
        )
    if found.of_article:
        notes.append(
            "Used as article features and not as context, since they describe the shown article "
            f"and would give the logged choice away: {listed(list(found.of_article))}."
        )
    notes += left_out_notes(left_out, "Left out")
    return found


def feature_column(table: Table, name: str, advice: str) -> Column:
    column = table.column(name, advice)
    if isinstance(column, Labels):
        return features.spelled_alike(column)
    # Such numbers name things, and don't measure them.
    if roles.find(roles.SLOT, [name]) or roles.named_like(roles.ID, name):
        return features.as_categories(column)
    return column


def left_out_notes(reasons: dict[str, str], opening: str) -> list[str]:
    return [
        f"{opening}, as {reason}: {listed([name for name in reasons if reasons[name] == reason])}."
        for reason in sorted(set(reasons.values()))
    ]
