"""Choosing a scenario and a line-up of policies."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from html import escape
from itertools import count
from typing import Any

import streamlit as st

from bandit.errors import BanditError
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.policy import Parameter
from bandit.policies.spec import MOST_POLICIES, parse_spec, write_spec
from bandit.ui import markup
from bandit.ui.page import this_tab
from bandit.ui.scenario_editor import scenario_editor
from bandit.world.scenario import Scenario, built_in_scenarios, load_scenario

_built_in = cache(load_scenario)
_row_numbers = count()


def scenario_picker(key: str, current: Scenario) -> Scenario:
    """The built-in scenarios, `current` if it is none of them, and the user's latest edit."""
    scenarios = {name: _built_in(name) for name in built_in_scenarios()}
    name = current.name
    if name in scenarios and scenarios[name].model_dump() != current.model_dump():
        name = f"{name} (as saved)"
    scenarios[name] = current
    tab = this_tab()
    if tab.own_scenario:
        scenarios[_own_label(tab.own_scenario)] = tab.own_scenario
    choice = f"{key}-scenario"
    if st.session_state.get(choice) not in scenarios:
        st.session_state[choice] = name

    def adopt(scenario: Scenario) -> None:
        tab.own_scenario, st.session_state[choice] = scenario, _own_label(scenario)

    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        about = "\n\n".join(f"**{n}**: {_built_in(n).description}" for n in built_in_scenarios())
        chosen = st.selectbox(
            "Scenario", scenarios, key=choice, help=about, persist_state="session"
        )
        editor = st.popover("Edit", key=f"{key}-edit", on_change="rerun")
        if editor.open:
            with editor:
                scenario_editor(key, scenarios[chosen], adopt)
    return scenarios[chosen]


def _own_label(scenario: Scenario) -> str:
    return f"Yours: {scenario.name}"


@dataclass
class _Row:
    name: str
    values: dict[str, float | str]
    given: str | None = None
    """The spec's own spelling, which is kept until a value changes."""
    number: int = field(default_factory=lambda: next(_row_numbers))

    @property
    def spec(self) -> str:
        defaults = CATALOGUE[self.name].defaults
        # The first parameter is the one that people tune, so it is always spelled out.
        first = next(iter(defaults), None)
        shown = {k: v for k, v in self.values.items() if k == first or v != defaults[k]}
        return self.given or write_spec(self.name, shown)


def _first_rows(specs: Sequence[str]) -> list[_Row]:
    """Without any that a saved study took from a plugin that is not loaded."""
    rows = []
    for text in specs:
        with suppress(BanditError):
            spec = parse_spec(text)
            rows.append(_Row(spec.policy.name, dict(spec.values), text))
    return rows or _first_rows(["linucb"])


def line_up_picker(key: str, initial: Sequence[str]) -> list[str]:
    """A row of parameters for each policy. One policy can be there with several settings."""
    key = f"{key}-line-up"
    if key not in st.session_state:
        st.session_state[key] = _first_rows(initial)
    rows: list[_Row] = st.session_state[key]
    full = len(rows) >= MOST_POLICIES

    def add(name: str, values: dict[str, float | str], at: int) -> None:
        rows.insert(at, _Row(name, values))

    def remove(row: _Row) -> None:
        if row in rows and len(rows) > 1:
            rows.remove(row)

    for at, (row, chip) in enumerate(
        zip(rows, markup.policy_chips([r.name for r in rows]), strict=True)
    ):
        policy = CATALOGUE[row.name]
        about, fields, buttons = st.columns([5, 7, 1], vertical_alignment="center")
        summary = escape(policy.summary)
        about.html(f'<b>{chip}</b><br><span class="nb-muted nb-small">{summary}</span>')
        fields = fields.container(horizontal=True)
        for parameter in policy.parameters:
            with fields:
                value = parameter_field(
                    parameter, row.values[parameter.name], f"{parameter.name}-{row.number}"
                )
            if value != row.values[parameter.name]:
                row.values[parameter.name], row.given = value, None
        with buttons.container(horizontal=True, horizontal_alignment="right", wrap=False):
            if policy.parameters:
                st.button(
                    ":material/content_copy:",
                    key=f"copy-{row.number}",
                    help="Add another setting of this policy",
                    type="tertiary",
                    disabled=full,
                    on_click=add,
                    args=(row.name, dict(row.values), at + 1),
                )
            st.button(
                ":material/close:",
                key=f"remove-{row.number}",
                help="Remove",
                type="tertiary",
                disabled=len(rows) == 1,
                on_click=remove,
                args=(row,),
            )

    def add_chosen() -> None:
        if name := st.session_state[f"{key}-add"]:
            add(name, CATALOGUE[name].defaults, len(rows))
        st.session_state[f"{key}-add"] = None

    st.selectbox(
        "Add a policy",
        sorted(CATALOGUE, key=lambda name: not CATALOGUE[name].usual),
        index=None,
        placeholder="Add a policy",
        label_visibility="collapsed",
        key=f"{key}-add",
        on_change=add_chosen,
        disabled=full,
        width=260,
    )
    return [row.spec for row in rows]


def parameter_field(parameter: Parameter, value: float | str, key: str) -> float | str:
    common: dict[str, Any] = {"help": parameter.help, "width": 135, "persist_state": "session"}
    if isinstance(value, str) or parameter.default is None:
        return st.text_input(parameter.name, str(value), key=key, **common).strip()
    return st.number_input(
        parameter.name,
        float(parameter.low),
        float(parameter.high),
        value,
        step=1.0 if parameter.whole or parameter.default >= 1 else 0.05,
        format="%.9g",
        key=key,
        **common,
    )
