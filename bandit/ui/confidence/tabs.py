"""The Confidence page's views, and which of them is open."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import streamlit as st

from bandit.policies.policy import Policy
from bandit.runs.confidence import Knowledge
from bandit.ui.common import markup
from bandit.ui.confidence.controls import Controls
from bandit.ui.confidence.inside import inside
from bandit.ui.confidence.views import ellipses, ranking, unknowns


class View(NamedTuple):
    draw: Callable[[Controls, Sequence[Knowledge]], None]
    suits: Callable[[Policy], bool]
    needs: str


_AN_ELLIPSOID = attrgetter("has_ellipsoid"), "an ellipsoid"
VIEWS = {
    "Ellipses": View(partial(ellipses, solid=False), *_AN_ELLIPSOID),
    "Ranking": View(ranking, attrgetter("learns"), "estimates"),
    "In 3D": View(partial(ellipses, solid=True), *_AN_ELLIPSOID),
    "Still unknown": View(unknowns, attrgetter("has_width"), "widths"),
    "Inside one story": View(inside, *_AN_ELLIPSOID),
}


def follow_link() -> None:
    """Call it outside the fragment, whose ticks may carry an address from before a click."""
    if st.query_params.get("view") in VIEWS:
        st.session_state["view-asked"] = st.query_params["view"]


def view_tabs(controls: Controls, chosen: Sequence[Knowledge]) -> None:
    """Opens the view that the user last asked for, or else the first with something to show."""
    state = st.session_state
    subjects = {
        name: [known for known in chosen if view.suits(known.spec.policy)]
        for name, view in VIEWS.items()
    }

    def remember() -> None:
        if "view" in state:
            st.query_params["view"] = state["view-asked"] = state["view"]

    name = state.get("view-asked") or max(VIEWS, key=lambda name: bool(subjects[name]))
    if state.get("view") != name:
        state["view"] = name
    with st.tabs(list(VIEWS), key="view", on_change=remember)[list(VIEWS).index(name)]:
        if subjects[name]:
            VIEWS[name].draw(controls, subjects[name])
        else:
            others = " or ".join(other for other in VIEWS if subjects[other])
            markup.text(
                f"Nothing to draw: this view needs a policy with {VIEWS[name].needs}, such as "
                f"LinUCB. Choose {f'{others}, or ' if others else ''}another policy."
            )
