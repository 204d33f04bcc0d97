"""The settings of a comparison and of a replay."""

from typing import Any

import streamlit as st

from bandit.studies.compare import MOST_SEEDS
from bandit.studies.replay import LINE_UP, MOST_REPEATS
from bandit.studies.saved import CompareRequest, ReplayRequest, Simulation
from bandit.ui.log_form import own_log_form
from bandit.ui.open_study import busy, start_study
from bandit.ui.page import this_tab
from bandit.ui.pickers import line_up_picker, scenario_picker
from bandit.world.scenario import MOST_VISITS, load_scenario

_LOGGERS = ("random", "egreedy:epsilon=0.3", "egreedy-disjoint:epsilon=0.3")
_SIMULATED, _OWN = "A simulated log", "Your own log"


def first_comparison() -> CompareRequest:
    """One day, not the scenario's week, so that the page has something to show in seconds."""
    today = load_scenario("today")
    return CompareRequest(
        scenario=today, policies=list(today.line_up), visits=today.visits_per_day, seeds=10
    )


def first_replay() -> ReplayRequest:
    return ReplayRequest(log=_first_simulation(), policies=list(LINE_UP), repeats=5)


def _first_simulation() -> Simulation:
    return Simulation(scenario=load_scenario("today"), events=450_000)


def compare_form(key: str, base: CompareRequest) -> None:
    """Starts from `base`. Another scenario brings its own line-up and length."""
    first, second, third, last = st.columns([3, 3, 2, 2], vertical_alignment="bottom")
    with first:
        scenario = scenario_picker(key, base.scenario)
    if scenario is not base.scenario:
        key = f"{key}-{scenario.name}"
        base = base.model_copy(update={"policies": scenario.line_up, "visits": scenario.visits})
    day = scenario.visits_per_day
    with second:
        visits = _count(key, "Visits", base.visits, MOST_VISITS, f"A day has {day:,}.", day)
    with third:
        about = "Each seed is a new world. More seeds make narrower intervals."
        seeds = _count(key, "Seeds", base.seeds, MOST_SEEDS, about)
    with st.expander("Policies and more settings", icon=":material/tune:"):
        policies = line_up_picker(key, base.policies)
        rare = _rare_settings(key, base)
    if last.button("Run comparison", type="primary", width="stretch", disabled=busy("compare")):
        start_study(
            CompareRequest(scenario=scenario, policies=policies, visits=visits, seeds=seeds, **rare)
        )
        st.rerun()


def replay_form(key: str, base: ReplayRequest) -> None:
    simulation = base.log if isinstance(base.log, Simulation) else None
    source = st.segmented_control(
        "Log",
        [_SIMULATED, _OWN],
        default=_SIMULATED if simulation else _OWN,
        required=True,
        label_visibility="collapsed",
        key=f"{key}-source",
        persist_state="session",
    )
    fields, last = st.columns([8, 2], vertical_alignment="bottom")
    log: Simulation | list[str]
    options: dict[str, Any]
    if source == _SIMULATED:
        with fields:
            log, options = _simulation_form(key, simulation or _first_simulation()), {}
    else:
        log, options = own_log_form(
            fields, key, base.log if isinstance(base.log, list) else [], base.options
        )
    with st.expander("Policies and more settings", icon=":material/tune:"):
        policies = line_up_picker(key, base.policies)
        rare = _rare_settings(key, base, repeats=base.repeats)
    if last.button("Run replay", type="primary", width="stretch", disabled=busy("replay")):
        if log:
            start_study(ReplayRequest(log=log, options=options, policies=policies, **rare))
        else:
            this_tab().failures["replay"] = "Upload a log, or give its path."
        st.rerun()


def _simulation_form(key: str, base: Simulation) -> Simulation:
    first, second, third = st.columns(3)
    with first:
        scenario = scenario_picker(key, base.scenario)
    with second:
        usual = base.events if scenario is base.scenario else max(scenario.visits, 100_000)
        about = "With K stories in the pool, a policy matches about one event in K."
        events = _count(f"{key}-{scenario.name}", "Events", usual, MOST_VISITS, about, 50_000)
    loggers = list(dict.fromkeys([*_LOGGERS, base.logger]))
    logger = third.selectbox(
        "Logged by",
        loggers,
        index=loggers.index(base.logger),
        help="The policy that served the readers. Unless it is random, events need weights.",
        key=f"{key}-logger",
        persist_state="session",
    )
    return Simulation(scenario=scenario, events=events, logger=logger)


def _rare_settings(
    key: str, base: CompareRequest | ReplayRequest, repeats: int | None = None
) -> dict[str, Any]:
    first, second, third = st.columns(3)
    percent = first.number_input(
        "Learn from (% of outcomes)",
        min(0.01, 100 * base.learn_share),
        100.0,
        100 * base.learn_share,
        step=10.0,
        format="%g",
        help="Every visit is scored, but policies learn from only this share: a smaller site.",
        key=f"{key}-share",
        persist_state="session",
    )
    settings: dict[str, Any] = {"learn_share": percent / 100}
    with second:
        about = "Decides every random number."
        settings["seed"] = _count(key, "Seed", base.seed, max(10**9, base.seed), about, low=0)
    if repeats is not None:
        with third:
            about = "A learner's path is random, so each walks the log this many times."
            settings["repeats"] = _count(key, "Repeats", repeats, MOST_REPEATS, about)
    return settings


def _count(
    key: str, label: str, value: int, high: int, help: str, step: int = 1, low: int = 1
) -> int:
    return st.number_input(
        label, low, high, value, step, key=f"{key}-{label}", help=help, persist_state="session"
    )
