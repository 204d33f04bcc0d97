"""A slider and a play button over a run's history."""

from collections.abc import Sequence

import streamlit as st

from bandit.runs.moment import Moment
from bandit.runs.rerun import rerun, unsaved_moments
from bandit.runs.run import Run
from bandit.runs.saved import SavedRun
from bandit.runs.views import EDITS
from bandit.text import counted
from bandit.ui.common.page import store, this_tab
from bandit.ui.common.widgets import persisted
from bandit.ui.workspace.open_run import offer_readers
from bandit.ui.workspace.preview import preview_notice

SECONDS_A_MOMENT = 0.5
# On a short screen the chart is below the fold until the bar is at the top.
_SHOW_THE_CHART = """<script>
if (document.querySelector(".nb-chart")?.getBoundingClientRect().bottom > window.innerHeight)
  document.querySelector(".st-key-history").scrollIntoView();
</script>"""


def is_playing(saved: SavedRun) -> bool:
    return this_tab().playing == saved.id


def preview_bar(saved: SavedRun, run: Run, ahead: Run) -> Moment:
    """Stands in for the history until there is one."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        offer_readers(saved, run)
        preview_notice(ahead, "Let them through, and then play their history.")
    return ahead


def history_bar(saved: SavedRun, run: Run, policies: Sequence[int]) -> Moment:
    """The chosen moment, for `policies`. Call it in a fragment that reruns while `is_playing`."""
    history = saved.history(run)
    unsaved = unsaved_moments(run, history, store().runs.journal(saved.id, "answer", *EDITS))
    moments = {_label(run, *when): when for when in sorted([*history, *unsaved])}
    if len(moments) == 1:
        st.caption("No reader has come yet, so the policies know nothing.")
        return run
    when = moments[_choose_moment(saved, run, list(moments))]
    if when in history:
        return saved.moment(run, history[when])
    state, wanted = st.session_state, (saved.id, when, policies)
    if state.get("history-rerun", [None])[0] != wanted:
        state["history-rerun"] = wanted, rerun(run, when[0], policies)
    return state["history-rerun"][1]


def _choose_moment(saved: SavedRun, run: Run, names: list[str]) -> str:
    # The key names the present, so the slider goes there when the run has moved on.
    state, key, playing = st.session_state, f"moment-{saved.id}-{names[-1]}", is_playing(saved)
    last = len(names) - 1
    at = names.index(state[key]) if state.get(key) in names else last

    with st.container(
        horizontal=True, vertical_alignment="center", gap="medium", wrap=False, key="history"
    ):
        label, icon = ("Pause", "pause") if playing else ("Play history", "play_arrow")
        if st.button(label, key=f"{label}-{saved.id}", icon=f":material/{icon}:", width=135):
            this_tab().playing = None if playing else saved.id
            state[f"{key}-from"] = 0 if at == last and not playing else at
            st.rerun()
        if (start := state.pop(f"{key}-from", None)) is not None:
            at = min(start, last)
        elif playing and at == last:
            this_tab().playing = None
            st.rerun()
        elif playing:
            at += 1
        state[key] = names[at]
        st.select_slider("Moment", names, label_visibility="collapsed", **persisted(key))
        offer_readers(saved, run)
        if playing:
            st.html(_SHOW_THE_CHART, unsafe_allow_javascript=True)
    return names[at]


def _label(run: Run, visit: int, turn: int) -> str:
    visits = counted(visit, "visit")
    return f"{visits}, {counted(turn, 'round')}" if run.play_state.turns else visits
