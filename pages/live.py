import streamlit as st

from bandit.engine.warm_up import warm_up
from bandit.runs.views import EDITS
from bandit.ui.common.page import ASSETS, COMPILING, errors_shown, store
from bandit.ui.live import board
from bandit.ui.live.controls import Pace, controls, next_update
from bandit.ui.live.wall import wall
from bandit.ui.workspace.open_run import open_run, run_notices
from bandit.ui.workspace.preview import previewed

SECONDS_A_TICK = 0.4
SECONDS_A_VISIT = 1.0  # one visit at a time is for reading along

st.html(ASSETS / "live.css")
saved = open_run(
    "Live", "Every policy meets the same simulated readers, with the same luck.", suggested="today"
)
record, opened = saved.load()
with st.spinner(COMPILING):
    warm_up(opened.specs)
run_notices(opened)
pace = Pace(running=False, visits=0) if opened.refusal else controls(saved, record.name, opened)
tick = SECONDS_A_VISIT if pace.visits == 1 else SECONDS_A_TICK


@st.fragment(run_every=tick if pace.running else None)
@errors_shown()
def refresh() -> None:
    run = next_update(saved, pace) or previewed(saved, record, opened)
    is_preview = not pace.running and run is not opened
    subject = saved.id, is_preview
    left, right = st.container(key="live-top").columns(2, gap="medium")
    with left:
        board.scoreboard(run, pace.visits == 1, is_preview)
    with right:
        policy = wall(run, subject)
    if not run.visits:
        return
    places = [left, *st.columns(2, gap="medium")]
    board.curves(run, store().runs.journal(saved.id, *EDITS), subject, places)
    left, right = st.columns(2, gap="medium")
    with left:
        board.traffic(run, subject)
    with right:
        board.widths(run, policy, subject)


refresh()
