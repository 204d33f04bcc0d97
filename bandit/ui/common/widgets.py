"""Widgets whose values outlast a change of page, and whose actions cannot blank one."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import streamlit as st

from bandit.policies.names import display_names
from bandit.text import plain_in_markdown
from bandit.ui.common.page import this_tab


def persisted(key: str) -> dict[str, Any]:
    """The keywords that keep a widget's value."""
    return {"key": key, "persist_state": "session"}


def remembered(key: str, first: Any) -> Any:
    """The default for a widget that has no `persist_state`: its value when it was last drawn.

    That changes only while the widget is away, since a new default would make it a new widget.
    """
    state = st.session_state
    if key in state:
        state[f"{key}-latest"] = state[key]
    else:
        state[f"{key}-default"] = state.get(f"{key}-latest", first)
    return state.get(f"{key}-default", first)


def switch(
    label: str, options: Iterable[Any], first: Any, key: str, name: Callable = str, **style: Any
) -> Any:
    """A row of buttons, of which one is always on."""
    style = {"label_visibility": "collapsed", "format_func": name, **persisted(key), **style}
    return st.segmented_control(label, options, default=first, required=True, **style)


def dropdown(
    label: str, options: Sequence[Any], first: Any, key: str, name: Callable = str, **style: Any
) -> Any:
    """For options that stay as they are while `key` does. Others need a `Picker`."""
    index = None if first is None else options.index(first)
    return st.selectbox(label, options, index, name, **persisted(key), **style)


def policy_dropdown(
    label: str,
    specs: Sequence[str],
    first: int | None,
    key: str,
    among: Sequence[int] | None = None,
    help: str = "",
    **style: Any,
) -> Any:
    """Returns a place in `specs`. The box has their names, and its help their specs."""
    names, places = display_names(specs), range(len(specs)) if among is None else among
    about = "  \n".join(plain_in_markdown(f"{names[at]} is {specs[at]}") for at in places)
    style["help"] = f"{help}\n\n{about}".strip()
    return dropdown(label, places, first, key, names.__getitem__, **style)


def action_button(label: str, key: str, icon: str | None, *call: Any, **style: Any) -> None:
    """`call` is a function and its arguments. What it raises is shown as a message."""
    icon = icon and f":material/{icon}:"
    st.button(label, key, icon=icon, on_click=this_tab().attempt, args=call, **style)
