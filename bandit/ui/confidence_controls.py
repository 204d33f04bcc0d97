"""Choosing what the Confidence page shows: policies, a radius, readers and stories."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from bandit.runs.confidence import readers, telling_stories
from bandit.runs.moment import Moment
from bandit.runs.run import Run
from bandit.studies.geometry import Radius
from bandit.visits import Floats

MOST_STORIES = 6
_RADII: dict[Radius, str] = {
    "policy": "The policy's own",
    "classical": "Classical 95%",
    "proven": "Proven bound",
}
_RADIUS_HELP = """
**The policy's own:** the bonus that it adds, alpha x width. For `lints` it is sigma x width, and
for a greedy policy one width. It is tuned for clicks, and promises nothing.

**Classical 95%:** regression's usual interval, from the residuals. It assumes that the views were
not chosen by looking at the clicks, which a bandit does.

**Proven bound:** holds at all times with chance 95%, however the views were chosen, provided that
a story's appeal never changes and its weights are at most 1 long.
"""


def policies_and_radius(key: str, run: Run) -> tuple[list[int], Radius]:
    policies, places = [spec.policy for spec in run.specs], range(len(run.specs))
    usual = max(places, key=lambda at: (policies[at].name == "linucb", policies[at].has_ellipsoid))
    row = st.container(horizontal=True)
    first = row.selectbox(
        "Policy",
        places,
        index=usual,
        format_func=run.names.__getitem__,
        key=f"{key}-policy",
        persist_state="session",
    )
    second = row.selectbox(
        "Side by side with",
        [at for at in places if at != first],
        index=None,
        format_func=run.names.__getitem__,
        placeholder="No other policy",
        key=f"{key}-second",
        persist_state="session",
    )
    radius = row.segmented_control(
        "Radius",
        _RADII,
        default="policy",
        format_func=_RADII.__getitem__,
        required=True,
        help=_RADIUS_HELP,
        key="radius",
        persist_state="session",
    )
    return [first] if second is None else [first, second], radius


def choose_readers(key: str, run: Run, labels: Sequence[str]) -> tuple[list[str], Floats]:
    """A reader for each label. The first ones offered are the largest segments."""
    contexts, shares = readers(run), run.world.audience.shares
    usual = [*np.argsort(-shares, kind="stable").tolist(), *range(len(shares), len(contexts))]
    names = [
        st.selectbox(label, contexts, index=at, key=f"{key}-reader-{axis}", persist_state="session")
        for axis, (label, at) in enumerate(zip(labels, usual, strict=False))
    ]
    return names, np.array([contexts[name] for name in names])


def wanted_stories(key: str, moment: Moment, contexts: Floats) -> list[str]:
    """Those that the user chose and that are in this moment's pool, or else a few telling ones."""
    present = {story.id for story in moment.pool}
    chosen = [id for id in st.session_state.get(f"{key}-stories", []) if id in present]
    return chosen or telling_stories(moment, contexts)


def choose_stories(key: str, moment: Moment, contexts: Floats) -> list[str]:
    titles = {story.id: f"{story.id}. {story.headline}" for story in moment.pool}
    widget = f"{key}-story-picker"
    stories = st.session_state[widget] = wanted_stories(key, moment, contexts)

    def remember() -> None:
        st.session_state[f"{key}-stories"] = st.session_state[widget]

    with st.popover("Choose stories", icon=":material/list:", width="stretch"):
        st.multiselect(
            "Stories",
            titles,
            format_func=titles.__getitem__,
            max_selections=MOST_STORIES,
            help="With none of yours in the pool, each reader's truly best story is drawn.",
            key=widget,
            on_change=remember,
            width=480,
        )
    return stories
