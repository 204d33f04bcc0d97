import streamlit as st

from bandit.runs.caveats import caveats
from bandit.runs.confidence import Knowledge
from bandit.ui.common import markup
from bandit.ui.common.conclusions import conclusions
from bandit.ui.common.page import ASSETS, COMPILING, errors_shown
from bandit.ui.confidence.controls import Controls, policies_and_radius
from bandit.ui.confidence.history_bar import SECONDS_A_MOMENT, history_bar, is_playing, preview_bar
from bandit.ui.confidence.tabs import follow_link, view_tabs
from bandit.ui.workspace.open_run import open_run, run_notices
from bandit.ui.workspace.preview import previewed

st.html(ASSETS / "projector.css")
saved = open_run(
    "Confidence",
    "What does a policy know about each story, and is its confidence justified?",
    suggested="steady",
)
record, opened = saved.load()
run = opened if opened.play_state.turns else previewed(saved, record, opened)
controls = Controls(f"confidence-{saved.id}", run, is_playing(saved))
policies, radius = policies_and_radius(controls.key, run)
follow_link()
run_notices(run)
with st.spinner(COMPILING):
    for policy in policies:
        run.scores(policy, run.audience.context_of({}))
if notes := caveats(run, policies, radius):
    markup.text(" ".join(notes), "nb-verdict nb-small", run.names)


@st.fragment(run_every=SECONDS_A_MOMENT if controls.playing else None)
@errors_shown()
def pictures() -> None:
    moment = history_bar(saved, run, policies) if run is opened else preview_bar(saved, opened, run)
    conclusions(moment, policies)
    view_tabs(controls, [Knowledge(moment, policy, radius) for policy in policies])


pictures()
