"""The settings of a comparison."""

import streamlit as st

from bandit.studies.counts import MOST_SEEDS
from bandit.studies.requests import CompareRequest
from bandit.ui.open_study import busy, start_study
from bandit.ui.pickers import line_up_picker, scenario_picker
from bandit.ui.study_fields import count_field, rare_settings
from bandit.world.scenario import MOST_VISITS, load_scenario


def first_comparison() -> CompareRequest:
    """One day, not the scenario's week, so that the page has something to show in seconds."""
    today = load_scenario("today")
    return CompareRequest(scenario=today, policies=list(today.line_up), visits=today.visits_per_day)


def compare_form(key: str, base: CompareRequest) -> None:
    """Starts from `base`. Another scenario brings its own line-up and length."""
    first, second, third, last = st.columns([4, 2, 2, 2], vertical_alignment="bottom")
    with first:
        scenario = scenario_picker(key, base.scenario)
    if (own := (scenario.line_up, scenario.visits)) != (
        base.scenario.line_up,
        base.scenario.visits,
    ):
        key = f"{key}-{hash(own)}"
        base = base.model_copy(update={"policies": scenario.line_up, "visits": scenario.visits})
    day = scenario.visits_per_day
    with second:
        visits = count_field(key, "Visits", base.visits, MOST_VISITS, f"A day has {day:,}.", day)
    with third:
        about = "Each seed is a new world. More seeds make narrower intervals."
        seeds = count_field(key, "Seeds", base.seeds, MOST_SEEDS, about)
    with st.expander("Policies and more settings", icon=":material/tune:"):
        policies = line_up_picker(key, base.policies)
        rare = rare_settings(key, base)
    if last.button("Run comparison", type="primary", width="stretch", disabled=busy("compare")):
        start_study(
            CompareRequest(scenario=scenario, policies=policies, visits=visits, seeds=seeds, **rare)
        )
        st.rerun()
