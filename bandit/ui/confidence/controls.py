"""Choosing what the Confidence page shows: policies, a radius, readers and stories."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from bandit.runs.confidence import clearest_policy, readers, telling_stories
from bandit.runs.moment import Moment
from bandit.runs.run import Run
from bandit.stats.geometry import Radius
from bandit.ui.common.widgets import persisted, policy_dropdown, switch
from bandit.visits import Floats

MOST_STORIES = 6
RADII: dict[Radius, str] = {
    "policy": "The policy's own",
    "classical": "Classical 95%",
    "proven": "Proven bound",
}
_RADIUS_HELP = """
**The policy's own:** the bonus that it adds, alpha x width. For Linear Thompson it is sigma x
width, and for a greedy policy one width. It is tuned for clicks, and promises nothing.

**Classical 95%:** regression's usual interval, kept wide while clicks are few. It assumes that the
views were not chosen by looking at the clicks, which a bandit does.

**Proven bound:** holds at all times with chance 95%, however the views were chosen, provided that
a story's appeal never changes and its weights are at most 1 long.
"""


def policies_and_radius(key: str, run: Run) -> tuple[list[int], Radius]:
    policies, places = [spec.policy for spec in run.specs], range(len(run.specs))
    with st.container(horizontal=True):
        first = policy_dropdown("Policy", run.names, clearest_policy(run), f"{key}-policy")
        others, hint = [at for at in places if at != first], "No other policy"
        beside = policy_dropdown(
            "Side by side with", run.names, None, f"{key}-second", others, placeholder=hint
        )
        chosen = [first] if beside is None else [first, beside]
        idle = not any(policies[at].has_ellipsoid for at in chosen)
        style: Any = {"help": _RADIUS_HELP, "disabled": idle, "label_visibility": "visible"}
        return chosen, switch("Radius", RADII, "policy", "radius", RADII.__getitem__, **style)


class Controls(NamedTuple):
    """A view's own choices. What is shown for want of a choice is never kept as one."""

    key: str
    """Names the run."""
    run: Run
    playing: bool

    def readers(self, labels: Sequence[str]) -> tuple[list[str], Floats]:
        """A reader for each label."""
        contexts = readers(self.run)
        names = [
            st.selectbox(label, contexts, at, **persisted(f"{self.key}-reader-{at}"))
            for at, label in enumerate(labels)
        ]
        return names, np.array([contexts[name] for name in names])

    def wanted(self, moment: Moment, contexts: Floats, choice: str = "stories") -> list[str]:
        """The user's stories that are in this moment's pool, or else a few telling ones."""
        present = {story.id for story in moment.pool}
        for kept in (choice, "stories"):
            ids = st.session_state.get(f"{self.key}-{kept}", [])
            if chosen := [id for id in ids if id in present]:
                return chosen
        return telling_stories(moment, contexts)

    def stories(self, moment: Moment, contexts: Floats) -> list[str]:
        with st.popover("Choose stories", icon=":material/list:", width="stretch"):
            st.multiselect(
                "Stories",
                default=self.wanted(self._listed(moment), contexts),
                max_selections=MOST_STORIES,
                help="With none of yours in the pool, each reader's truly best story is drawn.",
                width=480,
                **self._picker(moment, contexts, "stories"),
            )
        return self.wanted(moment, contexts)

    def story(self, moment: Moment, contexts: Floats) -> str:
        picker = self._picker(moment, contexts, "story")
        first = self.wanted(self._listed(moment), contexts, "story")[0]
        st.selectbox("Story", index=picker["options"].index(first), **picker)
        return self.wanted(moment, contexts, "story")[0]

    def zooms_to_fit(self) -> bool:
        return st.toggle(
            "Zoom to fit",
            help="The axes follow each moment. Otherwise they stand still, to show the shrinking.",
            **persisted("zoom-to-fit"),
        )

    def _listed(self, moment: Moment) -> Moment:
        """While the history plays, pickers list the present pool, so that they hold still."""
        return self.run if self.playing else moment

    def _picker(self, moment: Moment, contexts: Floats, choice: str) -> dict[str, Any]:
        listed = self._listed(moment)
        titles = {story.id: f"{story.id}. {story.headline}" for story in listed.pool}
        # A new pool or fallback makes a new widget, so only the user can change this one's value.
        widget = f"{self.key}-{choice}-{hash((*titles, *telling_stories(listed, contexts)))}"

        def remember() -> None:
            if (ids := st.session_state.get(widget)) is not None:
                st.session_state[f"{self.key}-{choice}"] = [ids] if isinstance(ids, str) else ids

        return {
            "options": list(titles),
            "format_func": titles.__getitem__,
            "key": widget,
            "on_change": remember,
        }
