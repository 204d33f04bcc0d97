"""The settings of a comparison."""

import streamlit as st

from bandit.environments.loading import load_scenario
from bandit.studies.requests import CompareRequest
from bandit.ui.forms.fields import count_field, rare_settings
from bandit.ui.forms.line_up_picker import line_up_picker
from bandit.ui.forms.scenario_picker import scenario_picker
from bandit.ui.workspace.open_study import run_button
from bandit.ui.workspace.study_form import Form


def first_comparison() -> CompareRequest:
    """One day, not the scenario's week, so that the page has something to show in seconds."""
    today = load_scenario("today")
    return CompareRequest(scenario=today, policies=list(today.line_up), visits=today.visits_per_day)


def compare_form(form: Form) -> None:
    """Another scenario brings its own length."""
    fields, base = form.fields, form.base
    assert isinstance(base, CompareRequest)
    first, second, third, last = st.columns([4, 2, 2, 2], vertical_alignment="bottom")
    below = st.container(key="scenario-data")
    with first:
        scenario = scenario_picker(fields, base.scenario, below)
    with second:
        usual = base.visits if scenario.visits == base.scenario.visits else scenario.visits
        day = scenario.visits_per_day
        visits = count_field(fields, "Visits", usual, f"A day has {day:,}.", day, scenario.visits)
    with third:
        about = "Each seed is a new world. More seeds make narrower intervals."
        seeds = count_field(fields, "Seeds", base.seeds, about)
    with st.expander("Policies and more settings", icon=":material/tune:"):
        policies = line_up_picker(fields.key, base.policies, scenario.line_up)
        rare = rare_settings(fields, base)
    request = CompareRequest(
        scenario=scenario, policies=policies, visits=visits, seeds=seeds, **rare
    )
    run_button(last, "Run comparison", form, lambda: request)
