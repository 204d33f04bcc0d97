"""What the Replay page shows of a finished study."""

import streamlit as st

from bandit.reporting import replay_figures
from bandit.studies.requests import ReplayRequest, Simulation
from bandit.studies.results import Replay
from bandit.ui.common.chart import chart
from bandit.ui.common.widgets import policy_dropdown
from bandit.ui.replay.form import BIASED_LOGGER
from bandit.ui.workspace.open_study import start_study


def charts(result: Replay, study: int) -> None:
    places = [place for _ in range(2) for place in st.columns(2, gap="medium")]
    for at, (place, shown) in enumerate(zip(places, replay_figures.overview(result), strict=False)):
        with place:
            st.subheader(shown.title, anchor=False)
            chart(shown.figure, f"replay-{at}", shown.reading, study)


def against_the_truth(result: Replay, request: ReplayRequest, study: int, busy: bool) -> None:
    if not isinstance(request.log, Simulation):
        return
    st.subheader("Against the truth", anchor=False)
    left, right = st.columns([3, 1], gap="medium")
    first = replay_figures.most_telling(result)
    with right:
        at = policy_dropdown("Policy", result.specs, first, f"truth-{study}")
    with left:
        truth = replay_figures.truth(result, at)
        chart(truth.figure, "replay-truth", truth.reading, (study, at))
    if result.uniform:
        right.caption("Most real logs favour some stories. See what that does to plain replay.")
        label = "Replaying…" if busy else "Try a biased logger"
        if right.button(label, key=f"biased-{study}", disabled=busy):
            biased = request.log.model_copy(update={"logger": BIASED_LOGGER})
            start_study(request.model_copy(update={"log": biased}))
            st.rerun()
