"""A slider and a play button over a run's saved history."""

import streamlit as st

from bandit.runs.moment import Moment
from bandit.runs.run import Run
from bandit.runs.saved import SavedRun
from bandit.text import counted
from bandit.ui.open_run import offer_readers

SECONDS_A_MOMENT = 0.5
_PLAYING = "history-playing"


def is_playing(saved: SavedRun) -> bool:
    return bool(st.session_state.get(_PLAYING) == saved.id)


def history_bar(saved: SavedRun, run: Run) -> Moment:
    """Returns the chosen moment. Call it in a fragment that reruns while `is_playing`."""
    history = saved.history(run)
    labels = {_label(*when, with_turns=run.desk.turns > 0): id for when, id in history.items()}
    names = list(labels)
    if len(names) == 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            offer_readers(saved, run)
            st.caption("No reader has come yet, so the policies know nothing.")
        return run
    # The key names the present, so the slider goes there when the run has moved on.
    key, playing = f"moment-{saved.id}-{names[-1]}", is_playing(saved)
    at = (
        names.index(st.session_state[key]) if st.session_state.get(key) in names else len(names) - 1
    )

    with st.container(
        horizontal=True, vertical_alignment="center", gap="medium", wrap=False, key="history"
    ):
        icon = ":material/pause:" if playing else ":material/play_arrow:"
        if st.button("Pause" if playing else "Play history", icon=icon, width=135):
            st.session_state[_PLAYING] = None if playing else saved.id
            st.session_state["history-from"] = 0 if at == len(names) - 1 and not playing else at
            st.rerun()
        if (start := st.session_state.pop("history-from", None)) is not None:
            at = min(start, len(names) - 1)
        elif playing and at == len(names) - 1:
            st.session_state[_PLAYING] = None
            st.rerun()
        elif playing:
            at += 1
        st.session_state[key] = names[at]
        st.select_slider(
            "Moment", names, key=key, label_visibility="collapsed", persist_state="session"
        )
        offer_readers(saved, run)
    return saved.moment(run, labels[names[at]])


def _label(visit: int, turn: int, with_turns: bool) -> str:
    return counted(visit, "visit") + f", {counted(turn, 'round')}" * with_turns
