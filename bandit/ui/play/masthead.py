"""The top of Play: who is reading, and which policies have a column."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bandit.policies.names import display_names
from bandit.runs.play import playing
from bandit.runs.play_state import MOST_FEATURED
from bandit.runs.run import Run
from bandit.runs.saved import SavedRun
from bandit.text import plain_in_markdown
from bandit.ui.common.page import ASSETS, tab_memory, this_tab
from bandit.ui.common.picker import Picker

# An option is a role, with a persona's name if it needs one.
_ROLES = {("own", ""): "My own mix", ("arriving", ""): "Each arriving reader"}


def masthead() -> tuple[DeltaGenerator, DeltaGenerator]:
    """Returns the places for `settings` and for the choice of run."""
    st.html(ASSETS / "play.css")
    row = st.container(horizontal=True, vertical_alignment="center", key="masthead", gap="xsmall")
    row.title("The Daily Bandit", anchor=False)
    group = partial(
        row.container, horizontal=True, vertical_alignment="center", width="content", gap="xsmall"
    )
    return group(), group()


def follow_reader(saved: SavedRun) -> None:
    """Saves the reader that has just been picked. It comes before the run is loaded."""
    if picked := _picker(saved).picked():
        role, persona = picked
        this_tab().attempt(saved.set_up, role=role, **({"persona": persona} if persona else {}))


def settings(saved: SavedRun, run: Run) -> None:
    setup, persona, names = run.play_state.setup, playing(run), display_names(run.names)
    personas = {("persona", one.name): one.name for one in run.audience.personas()}
    st.markdown("Reading as", width="content")
    _picker(saved).draw(
        "Reading as",
        personas | _ROLES,
        (setup.role, persona.name if persona else ""),
        label_visibility="collapsed",
        icon=":material/person:",
        width=220,
    )
    # Always drawn, since a widget that gets another place is closed.
    with st.container(width="content", key="interests"):
        if setup.role == "own":
            _interests(saved, run)
    with st.popover("Policies", icon=":material/view_column:"):
        st.multiselect(
            "Policies that have a column",
            range(len(names)),
            format_func=names.__getitem__,
            max_selections=MOST_FEATURED,
            help="Up to four of this run's policies. For others, make a new run.",
            width=420,
            **_stored(saved, "featured", setup.featured, lambda new: {"featured": sorted(new)}),
        )


def _picker(saved: SavedRun) -> Picker:
    return tab_memory(f"reader-{saved.id}", Picker)


def _interests(saved: SavedRun, run: Run) -> None:
    interests = run.play_state.setup.interests
    with st.popover("Mix", icon=":material/tune:"):
        for at, segment in enumerate(run.audience.names):

            def with_level(level: int, segment: str = segment) -> dict[str, Any]:
                return {"interests": {**interests, segment: level / 100}}

            level = round(100 * interests.get(segment, 0))
            stored = _stored(saved, f"interest-{at}", level, with_level)
            st.slider(plain_in_markdown(segment), 0, 100, step=5, **stored)
        st.caption("Policies see these as shares that add up to 100%, and nothing else.")


def _stored(saved: SavedRun, name: str, value: Any, change: Callable[[Any], Any]) -> dict[str, Any]:
    """Ties a widget to one of the run's Play settings, so that it survives a reload."""
    key = f"setup-{saved.id}-{name}"
    st.session_state[key] = value

    def save() -> None:
        saved.set_up(**change(st.session_state.get(key, value)))

    return {"key": key, "on_change": partial(this_tab().attempt, save)}
