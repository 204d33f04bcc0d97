"""Choosing a line-up of policies, and their parameters."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from itertools import count
from typing import Any

import streamlit as st

from bandit.errors import BanditError
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.names import display_name
from bandit.policies.policy import Parameter
from bandit.policies.spec import MOST_POLICIES, parse_spec, write_spec
from bandit.ui.common import markup
from bandit.ui.common.page import tab_memory
from bandit.ui.common.picker import Picker
from bandit.ui.common.widgets import persisted

_row_numbers = count()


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


def line_up_picker(key: str, initial: Sequence[str], usual: Sequence[str] = ()) -> list[str]:
    """A row of parameters for each policy. One policy can be there with several settings.

    `usual` is the chosen scenario's line-up, which is followed until the user makes their own.
    """
    key = f"{key}-line-up"
    rows, adder = tab_memory(key, lambda: (_first_rows(initial), Picker()))
    if name := adder.picked():
        rows.append(_Row(name, dict(CATALOGUE[name].defaults)))

    def follow() -> None:
        rows[:] = _first_rows(usual)

    earlier = tab_memory(f"{key}-usual", lambda: list(usual))
    if [row.spec for row in rows] == earlier != list(usual):
        follow()
    earlier[:] = usual
    full = len(rows) >= MOST_POLICIES

    def add(name: str, values: dict[str, float | str], at: int) -> None:
        rows.insert(at, _Row(name, values))

    def remove(row: _Row) -> None:
        if row in rows and len(rows) > 1:
            rows.remove(row)

    abouts = []
    for at, row in enumerate(rows):
        policy = CATALOGUE[row.name]
        about, fields, buttons = st.columns([5, 7, 1], vertical_alignment="center")
        abouts.append(about)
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

    # Only now are the settings known that tell the rows' names apart.
    specs = [row.spec for row in rows]
    for about, row, chip in zip(abouts, rows, markup.policy_chips(specs), strict=True):
        summary = escape(CATALOGUE[row.name].summary)
        about.html(f'<b>{chip}</b><br><span class="nb-muted nb-small">{summary}</span>')

    foot = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    policies = sorted(CATALOGUE.values(), key=lambda policy: not policy.usual)
    with foot:
        adder.draw(
            "Add a policy",
            {p.name: f"{display_name(p.name)} ({p.name}) · {p.summary}" for p in policies},
            None,
            filter_mode="contains",
            placeholder="Add a policy",
            label_visibility="collapsed",
            disabled=full,
        )
    if usual and specs != list(usual):
        foot.button(
            "Use the scenario's line-up", key=f"{key}-follow", type="tertiary", on_click=follow
        )
    return specs


def parameter_field(parameter: Parameter, value: float | str, key: str) -> float | str:
    common: dict[str, Any] = {"help": parameter.help, "width": 135, **persisted(key)}
    if isinstance(value, str) or parameter.default is None:
        return st.text_input(parameter.name, str(value), **common).strip()
    step = 1.0 if parameter.whole or parameter.default >= 1 else 0.05
    # With bounds, Streamlit would go on with the last value within them.
    return st.number_input(parameter.name, value=value, step=step, format="%.9g", **common)
