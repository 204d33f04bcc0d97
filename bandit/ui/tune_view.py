"""A sweep's result, and where to take its winner."""

from typing import Any

import streamlit as st

from bandit.runs.saved import SavedRun
from bandit.studies import tune_recipe
from bandit.studies.requests import CompareRequest, ReplayRequest, TuneRequest
from bandit.studies.tune_result import Tuning
from bandit.ui import markup
from bandit.ui.chart import chart
from bandit.ui.open_study import start_study
from bandit.ui.page import store
from bandit.world.scenario import Scenario, load_scenario


def sweep(result: Tuning, subject: object) -> None:
    if len(result.axes) == 1:
        reading = (
            "Each setting's click rate, with a 95% band. The learning curve pays for exploring, "
            "so it falls on both sides of the best. The deployed one does not pay."
        )
        chart(result.figure(), "sweep", reading, subject)
        return
    readings = (
        "Learning CTR. The star is the best setting, and bold ones are too close to it to call.",
        "Deployed CTR: what each setting's estimates would earn with exploring off.",
    )
    for deployed, column in enumerate(st.columns(2, gap="medium")):
        with column:
            chart(result.figure(bool(deployed)), f"sweep-{deployed}", readings[deployed], subject)


def take_the_winner(result: Tuning, request: TuneRequest) -> None:
    scenario = request.source if isinstance(request.source, Scenario) else load_scenario("today")
    where = " (simulated)" if request.paths else ""
    policies = list(dict.fromkeys([result.best, *scenario.line_up]))
    shared: dict[str, Any] = {"seed": request.seed, "learn_share": request.learn_share}
    with st.container(horizontal=True):
        if request.paths and st.button("Replay it on the whole log", icon=":material/replay:"):
            options = {"repeats": 5, **request.options}
            fields = {"log": request.paths, "repeats": options.pop("repeats"), "options": options}
            start_study(ReplayRequest(policies=[result.best, "auto"], **fields, **shared))
            st.switch_page("pages/replay.py")
        if st.button(f"Watch it on Live{where}", icon=":material/monitoring:"):
            saved = SavedRun.create(store(), f"Tuned {result.policy}", scenario, policies)
            st.switch_page("pages/live.py", query_params={"run": str(saved.id)})
        if st.button(f"Compare it with the line-up{where}", icon=":material/balance:"):
            # On the search's own seeds, the winner would bring its luck along.
            fields = {**shared, "seed": request.seed + 1, "scenario": scenario}
            visits = request.options.get("visits", scenario.visits)
            start_study(CompareRequest(policies=policies, visits=visits, **fields))
            st.switch_page("pages/compare.py")


def recipe(result: Tuning, request: TuneRequest) -> None:
    with st.expander("Every setting's figures", icon=":material/table:"):
        markup.table(*result.readable_table())
    st.subheader("Repeat this study", anchor=False)
    if isinstance(request.source, Scenario) and tune_recipe.needs_file(request):
        name = tune_recipe.SCENARIO_FILE
        st.download_button(f"First save {name}", request.source.to_toml, name, on_click="ignore")
    left, right = st.columns(2, gap="medium")
    left.code(tune_recipe.command(request), "bash", wrap_lines=True)
    right.code(tune_recipe.python(request), "python", wrap_lines=True)
