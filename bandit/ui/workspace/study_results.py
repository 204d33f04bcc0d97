"""What Compare and Replay both show of a result."""

import streamlit as st

from bandit.studies.compare.result import Comparison
from bandit.studies.replay.result import Replay
from bandit.ui.common import markup


def standings(result: Comparison | Replay) -> None:
    markup.verdict(result.verdict)
    with st.container(gap="xsmall", key="standings"):
        markup.policy_table(*result.readable_table())
        brackets = any(policy.ctr and policy.ctr.low is not None for policy in result.policies)
        markup.text(
            result.summary + " Brackets hold 95% intervals." * brackets, "nb-muted nb-small"
        )


def verdicts(result: Comparison | Replay, method: str) -> None:
    if not result.pairs:
        return
    st.subheader("Head to head", anchor=False)
    in_points = not isinstance(result, Replay) or result.in_clicks
    st.caption(method + " A point is one click in a hundred visits." * in_points)
    neighbours = result.neighbours()
    markup.bullets(pair.verdict for pair in neighbours)
    if others := [pair for pair in result.pairs if pair not in neighbours]:
        with st.expander(f"The other pairs ({len(others)})"):
            markup.bullets(pair.verdict for pair in others)
