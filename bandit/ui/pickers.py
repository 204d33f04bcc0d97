"""Choosing a scenario and a line-up of policies."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count

import streamlit as st

from bandit.policies.catalogue import CATALOGUE
from bandit.policies.policy import Parameter
from bandit.policies.spec import MOST_POLICIES, parse_spec, write_spec
from bandit.ui import markup
from bandit.world.scenario import Scenario, built_in_scenarios, load_scenario

_built_in = cache(load_scenario)
_row_numbers = count()


def scenario_picker(key: str, current: Scenario) -> Scenario:
    """The built-in scenarios, and `current` too if it is none of them."""
    scenarios = {name: _built_in(name) for name in built_in_scenarios()}
    name = current.name
    if name not in scenarios or scenarios[name].model_dump() != current.model_dump():
        name = f"{name} (as saved)"
    scenarios[name] = current
    chosen = st.selectbox(
        "Scenario",
        scenarios,
        index=list(scenarios).index(name),
        key=f"{key}-scenario",
        help="\n\n".join(f"**{n}**: {_built_in(n).description}" for n in built_in_scenarios()),
        persist_state="session",
    )
    return scenarios[chosen]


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


def line_up_picker(key: str, initial: Sequence[str]) -> list[str]:
    """A row of parameters for each policy. One policy can be there with several settings."""
    key = f"{key}-line-up"
    if key not in st.session_state:
        specs = map(parse_spec, initial)
        st.session_state[key] = [_Row(s.policy.name, dict(s.values), s.text) for s in specs]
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
        about.html(f'<b>{chip}</b><br><span class="nb-muted nb-small">{policy.summary}</span>')
        fields = fields.container(horizontal=True)
        for parameter in policy.parameters:
            with fields:
                value = _parameter_field(parameter, row)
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


def _parameter_field(parameter: Parameter, row: _Row) -> float | str:
    value, key = row.values[parameter.name], f"{parameter.name}-{row.number}"
    if isinstance(value, str):
        return st.text_input(parameter.name, value, key=key, help=parameter.help, width=135).strip()
    return st.number_input(
        parameter.name,
        parameter.low,
        parameter.high,
        value,
        step=1.0 if parameter.default == 1 else 0.05,
        format="%g",
        key=key,
        help=parameter.help,
        width=135,
    )
