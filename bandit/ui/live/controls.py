"""Live's buttons, and the editor's dialogs."""

import math
from typing import NamedTuple

import streamlit as st

from bandit.environments.news.newsroom import LONGEST_HEADLINE
from bandit.environments.protocol import Editable
from bandit.environments.scenario import MOST_VISITS
from bandit.errors import BanditError
from bandit.runs.run import Run
from bandit.runs.saved import SavedRun
from bandit.text import counted
from bandit.ui.common.page import this_tab
from bandit.ui.common.widgets import action_button, switch
from bandit.ui.workspace.open_run import confirm_restart

_SPEEDS = {n: f"{n:,}" for n in (1, 10, 100, 1_000, 10_000)} | {MOST_VISITS: "Flat out"}
_APPEALS = {"A dud": 0.5, "Ordinary": 1.0, "Big": 2.0, "Huge": 4.0}
_LONGEST_STEP_SECONDS = 30.0  # a step makes all its visits on a busy machine too, yet never hangs
_SECONDS_OF_WORK = 0.2  # the rest of a tick is for drawing, and for answering the controls


class Pace(NamedTuple):
    running: bool
    visits: int
    """The most in one update."""


def controls(saved: SavedRun, name: str, run: Run) -> Pace:
    tab = this_tab()
    running = tab.live_run == saved.id

    def start_or_pause() -> None:
        tab.live_run = None if running else saved.id

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Pause" if running else "Start",
            key=f"running-{saved.id}-{running}",
            icon=":material/pause:" if running else ":material/play_arrow:",
            type="primary",
            width=100,
            on_click=start_or_pause,
        )
        step = st.container(width="content")
        st.markdown("Visits a step", width="content")
        # About a simulated day in ten seconds.
        usual = min(_SPEEDS, key=lambda n: abs(math.log(n * 30 / run.scenario.visits_per_day)))
        visits = switch("Visits a step", _SPEEDS, usual, f"speed-{saved.id}", _SPEEDS.__getitem__)
        seconds = _SECONDS_OF_WORK if visits == MOST_VISITS else _LONGEST_STEP_SECONDS
        with step:
            call = saved.advance, visits, seconds
            action_button("Step", f"step-{saved.id}", "skip_next", *call, disabled=running)
        st.space("stretch")
        publish, pull = _editing(saved) if isinstance(run.environment, Editable) else (False, False)
        restart = st.button(
            "Start over", key=f"restart-{saved.id}", icon=":material/restart_alt:", type="tertiary"
        )
    if publish:
        _publish(saved, run)
    elif pull:
        _pull(saved, run)
    elif restart:
        tab.live_run = None
        confirm_restart(saved, name)
    # Traffic waits while a dialog is open, or the pool would turn over under the editor.
    return Pace(running and not (publish or pull or restart), visits)


def _editing(saved: SavedRun) -> tuple[bool, bool]:
    """Returns whether Publish and Pull were pressed."""
    publish = st.button(
        "Publish",
        key=f"publish-{saved.id}",
        icon=":material/campaign:",
        help="Add a breaking story.",
    )
    pull = st.button(
        "Pull",
        key=f"pull-{saved.id}",
        icon=":material/block:",
        help="Take a story out of the pool.",
    )
    tip = "Each segment takes over another's tastes. The policies are not told."
    action_button("Shift tastes", f"shift-{saved.id}", "shuffle", saved.shift_tastes, help=tip)
    return publish, pull


def next_update(saved: SavedRun, pace: Pace) -> Run | None:
    """The run after one more step, or None if it is paused."""
    if not pace.running:
        return None
    try:
        return saved.advance(pace.visits, _SECONDS_OF_WORK)
    except BanditError as error:  # another tab may have deleted it
        this_tab().live_run = None
        this_tab().messages.append(str(error))
        st.rerun()


@st.dialog("Publish a breaking story", on_dismiss="rerun")
def _publish(saved: SavedRun, run: Run) -> None:
    with st.form("publish", border=False):
        headline = st.text_input(
            "Headline", placeholder="Leave empty for an invented one", max_chars=LONGEST_HEADLINE
        )
        topic = st.selectbox("Topic", run.scenario.topics)
        appeal = st.radio(
            "How appealing is it?",
            _APPEALS,
            index=2,
            horizontal=True,
            captions=[f"x{boost:g}" for boost in _APPEALS.values()],
            help="Against an ordinary story on its topic. The policies are not told.",
        )
        if st.form_submit_button("Publish", type="primary"):
            this_tab().attempt(saved.publish, topic, headline, _APPEALS[appeal])
            st.rerun()


@st.dialog("Pull a story", on_dismiss="rerun")
def _pull(saved: SavedRun, run: Run) -> None:
    titles = {story.id: f"{story.headline} (id {story.id})" for story in run.pool}
    story = st.selectbox("Story", titles, format_func=titles.__getitem__)
    st.caption(
        f"It leaves the pool for good. There are {counted(len(titles), 'story', 'stories')}."
    )
    if st.button("Pull", type="primary"):
        this_tab().attempt(saved.pull, story)
        st.rerun()
