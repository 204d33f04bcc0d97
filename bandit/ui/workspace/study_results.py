"""What Compare and Replay both show of a result."""

import streamlit as st

from bandit.reporting.tables import TextTable
from bandit.studies.results import Comparison, Replay
from bandit.ui.common import markup


def overview(result: Comparison | Replay, table: TextTable, summary: str) -> None:
    markup.verdict(result.verdict, result.specs)
    if any(policy.ctr and policy.ctr.low is not None for policy in result.policies):
        summary += " Brackets hold 95% intervals."
    captioned_table(table, summary)


def captioned_table(table: TextTable, caption: str, key: str = "standings") -> None:
    with st.container(gap="xsmall", key=key):
        markup.policy_table(*table)
        markup.text(caption, "nb-muted nb-small")


def verdicts(result: Comparison | Replay, method: str) -> None:
    if not result.pairs:
        return
    st.subheader("Head to head", anchor=False)
    in_points = not isinstance(result, Replay) or result.in_clicks
    st.caption(f"{method} A point is one click in 100 stories shown." if in_points else method)
    neighbours = result.neighbours()
    markup.bullets((pair.verdict for pair in neighbours), result.specs)
    if others := [pair for pair in result.pairs if pair not in neighbours]:
        with st.expander(f"The other pairs ({len(others)})"):
            markup.bullets((pair.verdict for pair in others), result.specs)
