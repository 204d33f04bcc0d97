"""What every page uses: the look, the database, errors, and a tab's own memory."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st

from bandit.errors import BanditError
from bandit.paths import database_path
from bandit.store import Store
from bandit.text import plain_in_markdown
from bandit.ui.common.workarounds import draw_from_the_top, went_back_or_forward

ASSETS = Path(__file__).parents[1] / "assets"
COMPILING = "Compiling the policies for this computer. That takes a few seconds, once."

T = TypeVar("T")
_numbers = count()


@dataclass
class Tab:
    """One browser tab's memory. Callbacks use this and not `st.session_state`, at each use of
    which Streamlit may stop them halfway."""

    page: str | None = None
    """The last one that was drawn to its end."""
    arriving: bool = True
    """Whether a link, a reload or Back has just led here."""
    live_run: int | None = None
    """The run that Live is advancing."""
    playing: int | None = None
    """The run whose history Confidence is playing."""
    messages: list[str] = field(default_factory=list)

    def attempt(self, action: Callable[..., object], *args: Any, **kwargs: Any) -> None:
        """Does `action` in a callback, where an exception would leave the page undrawn."""
        try:
            action(*args, **kwargs)
        except Exception as error:
            self.messages.append(explain(error))


def this_tab() -> Tab:
    return tab_memory("tab", Tab)


def tab_memory(key: str, make: Callable[[], T]) -> T:
    """What this tab keeps under `key`, made at its first use."""
    if key not in st.session_state:
        st.session_state[key] = make()
    kept: T = st.session_state[key]
    return kept


def new_key(name: str) -> str:
    """Widgets under a new key start afresh, and nothing sent for the old ones reaches them."""
    return f"{name}-{next(_numbers)}"


def component(name: str, html: str | None = None, **arguments: Any) -> None:
    """Runs assets/NAME.js on `html`, within the page's own styles."""
    script = read_asset(f"{name}.js")
    st.components.v2.component(name, html=html, js=script, isolate_styles=False)(**arguments)


@cache
def read_asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def dress() -> None:
    """Before `st.navigation`, which would otherwise fetch the page's icon from Google."""
    draw_from_the_top()
    icon = str(ASSETS / "icon.svg")
    st.set_page_config(page_title="newsbandit", page_icon=icon, layout="wide")
    st.logo(icon)
    st.html(ASSETS / "style.css")
    component("page", key="page-script")


def show_page(page: st.Page) -> None:
    tab = this_tab()
    tab.arriving = page.title != tab.page or went_back_or_forward()
    with errors_shown():
        page.run()
    tab.page, tab.arriving = page.title, False
    while tab.messages:
        st.toast(plain_in_markdown(tab.messages[0]), duration="long")
        del tab.messages[0]


@contextmanager
def errors_shown() -> Iterator[None]:
    """Shows an exception as a message. It also decorates fragments and dialogs.

    Streamlit drops a page's old fragments only after a run that raises nothing, not even
    `st.stop`. One that outlives its page leaves the browser blank at its next tick.
    """
    try:
        yield
    except Exception as error:
        show_error(explain(error))


def show_error(message: str) -> None:
    st.error(plain_in_markdown(message), icon=":material/error:")


def explain(error: Exception) -> str:
    """A refusal's own message. Anything else is a bug, whose traceback goes to the terminal."""
    if isinstance(error, BanditError):
        return str(error)
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return f"Something went wrong ({type(error).__name__}). The terminal has the details."


def store() -> Store:
    return _open_store(database_path())


_open_store = cache(Store)


def heading(title: str, tagline: str) -> Any:
    """A page's title. Returns the space to its right, which drops below it in a narrow window."""
    row = st.container(horizontal=True, vertical_alignment="center", key="heading")
    with row.container(gap=None):
        st.title(title, anchor=False)
        st.caption(tagline)
    return row.container(horizontal=True, vertical_alignment="center", width="content")
