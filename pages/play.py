import streamlit as st

from bandit.runs.play import offer_round
from bandit.ui import play_insight, play_round
from bandit.ui.open_run import open_run
from bandit.ui.page import COMPILING

saved = open_run(
    "The Daily Bandit",
    "Each policy has picked a story for you. Click those you would read, and watch them learn.",
    suggested="front-page",
)
record, run = saved.load()
with st.spinner(COMPILING):
    shown = offer_round(run)

play_round.reader_bar(saved, run, shown)
play_round.cards(saved, run, shown)
play_round.controls(saved, record, run, shown)
play_insight.why(run, shown)
play_insight.what_they_learned(run, shown)
play_insight.ellipses_moved(run)
