"""The settings of a replay."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bandit.environments.loading import load_scenario
from bandit.errors import BanditError
from bandit.studies.replay.study import LINE_UP
from bandit.studies.requests import ReplayRequest, Simulation
from bandit.ui.common.widgets import policy_dropdown, switch
from bandit.ui.forms.fields import Fields, count_field, rare_settings
from bandit.ui.forms.line_up_picker import line_up_picker
from bandit.ui.forms.log_form import NO_LOG, own_log_form
from bandit.ui.forms.scenario_picker import scenario_picker
from bandit.ui.workspace.open_study import run_button
from bandit.ui.workspace.study_form import Form

BIASED_LOGGER = "egreedy:epsilon=0.3"
_LOGGERS = ("random", BIASED_LOGGER, "egreedy-disjoint:epsilon=0.3")
_SIMULATED, _OWN = "A simulated log", "Your own log"


def first_replay() -> ReplayRequest:
    return ReplayRequest(log=_first_simulation(), policies=list(LINE_UP))


def _first_simulation() -> Simulation:
    return Simulation(scenario=load_scenario("today"), events=450_000)


def replay_form(form: Form) -> None:
    fields, base = form.fields, form.base
    assert isinstance(base, ReplayRequest)
    simulation = base.log if isinstance(base.log, Simulation) else None
    first = _SIMULATED if simulation else _OWN
    source = switch("Log", [_SIMULATED, _OWN], first, f"{fields.key}-source")
    top, last = st.columns([8, 2], vertical_alignment="bottom")
    log: Simulation | list[str]
    options: dict[str, Any]
    rankers: list[str] = []
    if source == _SIMULATED:
        below = st.container(key="scenario-data")
        with top:
            log, options = _simulation_form(fields, simulation or _first_simulation(), below), {}
    else:
        log, options, rankers = own_log_form(top, fields, base.paths, base.options, base.policies)
    with st.expander("Policies and more settings", icon=":material/tune:"):
        policies = line_up_picker(fields.key, base.policies)
        rare = rare_settings(fields, base, (base.repeats, base.delay))

    def request() -> ReplayRequest:
        if not log:
            raise BanditError(NO_LOG)
        return ReplayRequest(log=log, options=options, policies=policies + rankers, **rare)

    run_button(last, "Run replay", form, request)


def _simulation_form(fields: Fields, base: Simulation, below: DeltaGenerator) -> Simulation:
    first, second, third = st.columns(3)
    with first:
        scenario = scenario_picker(fields, base.scenario, below)
    with second:
        same = scenario.visits == base.scenario.visits
        usual = base.events if same else max(scenario.visits, 100_000)
        about = "With K stories in the pool, a policy matches about one event in K."
        events = count_field(fields, "Events", usual, about, 50_000, scenario.visits)
    loggers = list(dict.fromkeys([*_LOGGERS, base.logger]))
    with third:
        about = "The policy that served the readers. Unless it is random, events need weights."
        first_logger, key = loggers.index(base.logger), f"{fields.key}-logger"
        logger = policy_dropdown("Logged by", loggers, first_logger, key, help=about)
    return Simulation(scenario=scenario, events=events, logger=loggers[logger])
