"""Logs whose rows are the positions of a page, which replay would take for separate visits."""

import pandas as pd

from bandit.logs.checks.diagnostics import Diagnostics
from bandit.logs.checks.duplicates import events_by_id
from bandit.logs.pools.pools import Pools
from bandit.logs.roles import PAGE_ID, POSITION, Roles, find, named_like
from bandit.logs.table.table import LogTable
from bandit.logs.wording import quoted


def check_pages(table: LogTable, roles: Roles, pools: Pools, diagnostics: Diagnostics) -> None:
    for name in (name for name in roles.ids if named_like(PAGE_ID, name)):
        rows, ids = events_by_id(table, name)
        events = pd.DataFrame({"page": ids, "article": pools.shown[rows]})
        again = events.duplicated("page").sum()
        if again > 0.2 * len(rows) and events.duplicated().sum() < 0.01 * again:
            diagnostics.refusal = (
                f"Rows that share {quoted(name)} are one page, and a policy would put its best "
                "article in every position, which no page can. Keep the rows of one position."
            )
            return
    if positions := find(POSITION, table.names):
        diagnostics.doubts.append(
            f"{quoted(positions[0])} shows that a page has several slots. Each row is one slot's "
            "decision: whole pages are not evaluated, and would gain less."
        )
