"""Choosing a scenario: a built-in one, an edited one, or the one that a saved run has."""

from collections.abc import Callable
from functools import cache, partial
from itertools import chain, count

import streamlit as st

from bandit.runs.saved import SavedRun
from bandit.ui.page import store
from bandit.ui.scenario_editor import scenario_editor
from bandit.world.scenario import Scenario, built_in_scenarios, load_scenario

_built_in = cache(load_scenario)
_yours: dict[str, Scenario] = {}  # shared by all tabs, so that it outlives a reload
_MOST_RUNS = 20


def scenario_picker(key: str, current: Scenario) -> Scenario:
    built_in = built_in_scenarios()
    offered: dict[str, Callable[[], Scenario]] = {n: partial(_built_in, n) for n in built_in}
    name = current.name
    if name in built_in and _built_in(name).model_dump() != current.model_dump():
        name = f"{name} (as saved)"
    offered[name] = lambda: current
    offered |= {label: partial(_yours.__getitem__, label) for label in _yours}
    for run in [run for run in store().runs.summaries() if run.scenario not in built_in][
        :_MOST_RUNS
    ]:
        offered[f"From the run {run.name}"] = SavedRun(store(), run.id).scenario
    choice = f"{key}-scenario"
    if st.session_state.get(choice) not in offered:
        st.session_state[choice] = name

    def adopt(scenario: Scenario) -> None:
        """Only an edit of one of yours replaces it, since another page may be using it."""
        label, wish = st.session_state[choice], f"Yours: {scenario.name}"
        if label not in _yours or _yours[label].name != scenario.name:
            labels = chain([wish], (f"{wish} {number}" for number in count(2)))
            label = next(label for label in labels if label not in _yours)
        st.session_state[choice], _yours[label] = label, scenario

    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        about = "\n\n".join(f"**{n}**: {_built_in(n).description}" for n in built_in)
        label = st.selectbox("Scenario", offered, key=choice, help=about, persist_state="session")
        chosen = offered[label]()
        editor = st.popover("Edit", key=f"{key}-edit", on_change="rerun")
        if editor.open:
            with editor:
                scenario_editor(key, chosen, adopt)
    return chosen
