"""What every page uses: the look, the database, and a tab's own memory."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from bandit.errors import BanditError
from bandit.paths import database_path
from bandit.store import Store
from bandit.text import plain_in_markdown

ASSETS = Path(__file__).parent / "assets"
COMPILING = "Compiling the policies for this computer. That takes a few seconds, once."
_DOUBLE_CLICK_SECONDS = 0.35


@dataclass
class Tab:
    """One browser tab's memory. Callbacks use this and not `st.session_state`, at each use of
    which Streamlit may stop them halfway."""

    run: int | None = None
    studies: dict[str, int] = field(default_factory=dict)
    """The open study of each kind."""
    live_run: int | None = None
    """The run that Live is advancing."""
    started_by_itself: set[str] = field(default_factory=set)
    messages: list[str] = field(default_factory=list)
    watched: dict[str, object] = field(default_factory=dict)
    """The job of each kind whose progress this tab has shown."""
    failures: dict[str, str] = field(default_factory=dict)
    """Why the last study of each kind failed."""
    _last_click: tuple[float, str | None] = (0.0, None)

    def attempt(self, action: Callable[..., object], *args: Any, **kwargs: Any) -> None:
        """Does `action` in a callback, keeping a refusal for the page to show."""
        try:
            action(*args, **kwargs)
        except BanditError as error:
            self.messages.append(str(error))

    def once(self, action: Callable[..., object], *args: Any, toggle: str | None = None) -> None:
        """Like `attempt`, but the second half of a double click does nothing.

        Most actions redraw the page, so that half may land on any button. A `toggle` stays where it
        is, and holds back only itself.
        """
        when, last_toggle = self._last_click
        if time.monotonic() - when < _DOUBLE_CLICK_SECONDS and last_toggle in (None, toggle):
            return
        started = time.monotonic()
        self.attempt(action, *args)
        # If the action was slow, the other half has been waiting behind it.
        self._last_click = max(started, time.monotonic() - _DOUBLE_CLICK_SECONDS / 2), toggle


def this_tab() -> Tab:
    tab: Tab = st.session_state.setdefault("tab", Tab())
    return tab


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


def dress() -> None:
    icon = str(ASSETS / "icon.svg")
    st.set_page_config(page_title="newsbandit", page_icon=icon, layout="wide")
    st.logo(icon)
    st.html(ASSETS / "style.css")
    messages = this_tab().messages
    while messages:
        st.toast(plain_in_markdown(messages.pop(0)), duration="long")


@contextmanager
def refusals_shown() -> Iterator[None]:
    """Shows a refusal as a message, where Streamlit would print a traceback."""
    try:
        yield
    except BanditError as error:
        st.error(plain_in_markdown(str(error)), icon=":material/error:")


def store() -> Store:
    return _open_store(database_path())


_open_store = cache(Store)


def id_in_url(name: str, known: list[int], otherwise: int | None) -> int | None:
    """The id that the URL names, or else this tab's, or else the first that is known."""
    asked = st.query_params.get(name)
    named = next((id for id in known if str(id) == asked), None)
    if asked and named is None:
        st.toast(f"The {name} in that link is not in this database.", duration="long")
    chosen = named or (otherwise if otherwise in known else next(iter(known), None))
    if chosen is None:
        st.query_params.pop(name, None)
    elif chosen != named:
        st.query_params[name] = str(chosen)
    return chosen


def heading(title: str, tagline: str) -> Any:
    """A page's title. Returns the space to its right."""
    row = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    with row.container(gap=None):
        st.title(title, anchor=False)
        st.caption(tagline)
    return row.container(horizontal=True, width="content", wrap=False)
