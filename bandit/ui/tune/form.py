"""The settings of a sweep."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bandit.environments.loading import load_scenario
from bandit.environments.scenario import Scenario
from bandit.errors import BanditError
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.names import display_name
from bandit.policies.spec import Spec, parse_spec, policy_name, write_spec
from bandit.studies.defaults import REPEATS, SEEDS
from bandit.studies.requests import TuneRequest
from bandit.studies.tune.grid import make_grid, parse_grid_fields, tunable, usual_values
from bandit.ui.common.widgets import dropdown, persisted, switch
from bandit.ui.forms.fields import Fields, count_field, rare_settings
from bandit.ui.forms.line_up_picker import parameter_field
from bandit.ui.forms.log_form import NO_LOG, own_log_form
from bandit.ui.forms.scenario_picker import scenario_picker
from bandit.ui.workspace.open_study import run_button
from bandit.ui.workspace.study_form import Form

_SCENARIO, _LOG = "A scenario", "Your own log"
_OF_LOG = ("repeats", "delay")


def first_sweep() -> TuneRequest:
    """One day, so that the page has something to show in seconds."""
    today = load_scenario("today")
    return TuneRequest(
        source=today,
        policy="linucb",
        grid=make_grid(parse_spec("linucb"), None).axes,
        options={"visits": today.visits_per_day, "seeds": SEEDS},
    )


def tune_form(form: Form) -> None:
    fields, key, base = form.fields, form.fields.key, form.base
    assert isinstance(base, TuneRequest)
    kinds, top, last = st.columns([5, 12, 3], vertical_alignment="bottom")
    choices, first = [_SCENARIO, _LOG], _LOG if base.paths else _SCENARIO
    with kinds:
        kind = switch("Tune on", choices, first, f"{key}-source", label_visibility="visible")
    source: Scenario | list[str]
    if kind == _SCENARIO:
        below = st.container(key="scenario-data")
        with top:
            source, options = _scenario_form(fields, first_sweep() if base.paths else base, below)
    else:
        earlier = {k: v for k, v in base.options.items() if k not in _OF_LOG and base.paths}
        source, options, _ = own_log_form(top, fields, base.paths, earlier)
    spec, grid = _grid_form(key, base)
    with st.expander("More settings", icon=":material/tune:"):
        policy = _other_parameters(f"{key}-{spec.policy.name}", spec, grid)
        of_log = base.options.get("repeats", REPEATS), base.options.get("delay", 0)
        rare = rare_settings(fields, base, of_log if kind == _LOG else None)
    if kind == _LOG:
        options = options | {name: rare.pop(name) for name in _OF_LOG}

    def request() -> TuneRequest:
        if not source:
            raise BanditError(NO_LOG)
        axes = make_grid(parse_spec(policy), parse_grid_fields(grid)).axes
        return TuneRequest(source=source, policy=policy, grid=axes, options=options, **rare)

    run_button(last, "Run sweep", form, request)


def _scenario_form(
    fields: Fields, base: TuneRequest, below: DeltaGenerator
) -> tuple[Scenario, dict[str, Any]]:
    assert isinstance(base.source, Scenario)
    first, second, third = st.columns([4, 3, 2])
    with first:
        scenario = scenario_picker(fields, base.source, below)
    with second:
        same = scenario.visits == base.source.visits
        usual = base.options.get("visits", scenario.visits) if same else scenario.visits
        about = "The best setting depends on how long the policy has to learn."
        visits = count_field(
            fields, "Visits", usual, about, scenario.visits_per_day, scenario.visits
        )
    with third:
        about = "As many again, all new, confirm the winner."
        seeds = count_field(fields, "Seeds", base.options.get("seeds", SEEDS), about)
    return scenario, {"visits": visits, "seeds": seeds}


def _grid_form(key: str, base: TuneRequest) -> tuple[Spec, dict[str, str]]:
    """The policy, and the text of each swept parameter's values."""
    policies = sorted(CATALOGUE.values(), key=lambda policy: not policy.usual)
    names = [p.name for p in policies if any(one.default is not None for one in p.parameters)]
    earlier = policy_name(base.policy)
    left, middle, right = st.columns([5, 5, 10], vertical_alignment="bottom")
    with left:
        usual = earlier if earlier in names else "linucb"
        name = dropdown("Policy", names, usual, f"{key}-policy", display_name)
    spec = parse_spec(base.policy if name == earlier else name)
    given = base.grid if name == earlier else {}
    parameters = tunable(spec)
    first = list(parameters)[:1]
    swept = middle.multiselect(
        "Sweep one or two",
        parameters,
        default=list(given) or first,
        max_selections=2,
        **persisted(f"{key}-{name}-swept"),
    )
    swept = swept or first
    grid = {
        one: column.text_input(
            f"Values of {one}",
            ", ".join(f"{value:.9g}" for value in given.get(one) or usual_values(spec, one)),
            help=parameters[one].help,
            **persisted(f"{key}-{name}-values-{one}"),
        )
        for one, column in zip(swept, right.columns(len(swept)), strict=True)
    }
    return spec, grid


def _other_parameters(key: str, spec: Spec, swept: dict[str, str]) -> str:
    with st.container(horizontal=True):
        values = {
            name: parameter_field(parameter, spec.values[name], f"{key}-{name}")
            for name, parameter in tunable(spec).items()
            if name not in swept
        }
    defaults = spec.policy.defaults
    return write_spec(spec.policy.name, {k: v for k, v in values.items() if v != defaults[k]})
