"""What the Replay page shows of a finished study."""

import streamlit as st

from bandit.reporting import replay_figures as replay_figures
from bandit.reporting.replay_figures import Chart
from bandit.studies import follow_ups
from bandit.studies.replay.result import Replay
from bandit.studies.requests import ReplayRequest, Simulation
from bandit.ui.common import markup
from bandit.ui.common.chart import chart
from bandit.ui.replay.form import BIASED_LOGGER
from bandit.ui.workspace.open_study import start_study


def charts(result: Replay, study: int) -> None:
    shown = [
        replay_figures.forest(result),
        replay_figures.learning(result),
        replay_figures.segments(result),
        replay_figures.weights(result),
    ]
    places = [place for _ in range(2) for place in st.columns(2, gap="medium")]
    for at, (place, exhibit) in enumerate(zip(places, filter(None, shown), strict=False)):
        with place:
            st.subheader(exhibit.title, anchor=False)
            _draw(exhibit, f"replay-{at}", study)


def evidence(result: Replay) -> None:
    with st.container(gap="xsmall", key="evidence"):
        markup.policy_table(*result.evidence_table())
        markup.text(replay_figures.EVIDENCE, "nb-muted nb-small")


def against_the_truth(result: Replay, request: ReplayRequest, study: int, busy: bool) -> None:
    if not isinstance(request.log, Simulation):
        return
    st.subheader("Against the truth", anchor=False)
    left, right = st.columns([3, 1], gap="medium")
    at = right.selectbox(
        "Policy",
        range(len(result.specs)),
        replay_figures.most_telling(result),
        format_func=result.specs.__getitem__,
        key=f"truth-{study}",
        persist_state="session",
    )
    with left:
        _draw(replay_figures.truth(result, at), "replay-truth", (study, at))
    if result.uniform:
        right.caption("Most real logs favour some stories. See what that does to plain replay.")
        label = "Replaying…" if busy else "Try a biased logger"
        if right.button(label, key=f"biased-{study}", disabled=busy):
            biased = request.log.model_copy(update={"logger": BIASED_LOGGER})
            start_study(request.model_copy(update={"log": biased}))
            st.rerun()


def next_step(result: Replay, request: ReplayRequest, study: int) -> None:
    st.subheader("Next step", anchor=False)
    for advice in result.next_step.advice:
        markup.text(advice)
    if request.paths and st.button("Tune on this log", key=f"tune-{study}", icon=":material/tune:"):
        start_study(follow_ups.tuning(request))
        st.switch_page("pages/tune.py")
    if code := result.next_step.code:
        st.code(code, height=560 if code.count("\n") > 25 else "content")


def _draw(exhibit: Chart, key: str, subject: object) -> None:
    chart(exhibit.figure, key, exhibit.reading, subject)
