"""A sweep's result, and where to take its winner."""

import streamlit as st

from bandit.environments.scenario import Scenario
from bandit.policies.names import display_name
from bandit.reporting.tables import tune_table
from bandit.runs.saved import SavedRun
from bandit.studies import follow_ups, recipe
from bandit.studies.requests import TuneRequest
from bandit.studies.results import Tuning
from bandit.ui.common import markup
from bandit.ui.common.chart import chart
from bandit.ui.common.downloads import scenario_download
from bandit.ui.common.page import store
from bandit.ui.workspace.open_study import go_to_study


def sweep(result: Tuning, subject: object) -> None:
    if len(result.axes) == 1:
        reading = (
            "Each setting's click rate, with a 95% band. The learning curve pays for exploring "
            "too much, and for exploring too little. The deployed one pays only for too little."
        )
        chart(result.figure(), "sweep", reading, subject)
        return
    readings = (
        "The star is the best setting, and bold ones are too close to it to call.",
        "What each setting's estimates would earn with exploring off.",
    )
    for deployed, column in enumerate(st.columns(2, gap="medium")):
        with column:
            st.markdown(f"**{'Deployed' if deployed else 'Learning'} CTR**")
            chart(result.figure(bool(deployed)), f"sweep-{deployed}", readings[deployed], subject)


def take_the_winner(result: Tuning, request: TuneRequest, study: int) -> None:
    where = " (simulated)" if request.paths else ""
    comparison = follow_ups.comparison(request, result.best)
    with st.container(horizontal=True):
        if request.paths and st.button(
            "Replay it on the whole log", key=f"replay-{study}", icon=":material/replay:"
        ):
            go_to_study(follow_ups.whole_replay(request, result.best))
        if st.button(f"Watch it on Live{where}", key=f"live-{study}", icon=":material/monitoring:"):
            name = f"Tuned {display_name(result.policy)}"
            saved = SavedRun.create(store(), name, comparison.scenario, comparison.policies)
            st.switch_page("pages/live.py", query_params={"run": str(saved.id)})
        if st.button(
            f"Compare it with the line-up{where}", key=f"compare-{study}", icon=":material/balance:"
        ):
            go_to_study(comparison)


def how_to_repeat(result: Tuning, request: TuneRequest) -> None:
    with st.expander("Every setting's figures", icon=":material/table:"):
        markup.table(*tune_table(result))
    st.subheader("Repeat this study", anchor=False)
    if isinstance(source := request.source, Scenario) and recipe.needs_file(request):
        stem = recipe.FILE_STEM
        scenario_download(f"First save {stem}{source.suffix}", stem, "recipe", source)
    left, right = st.columns(2, gap="medium")
    left.code(recipe.command(request), "bash", wrap_lines=True)
    right.code(recipe.python(request), "python", wrap_lines=True)
