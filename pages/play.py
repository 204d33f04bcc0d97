import streamlit as st

from bandit.engine.warm_up import warm_up
from bandit.runs.play import offer_round
from bandit.ui.common.page import COMPILING
from bandit.ui.play import front_page, insight
from bandit.ui.workspace.open_run import open_run, read_only_notice

saved = open_run(
    "The Daily Bandit",
    "Each policy has picked a story for you. Click those you would read, and watch them learn.",
    suggested="front-page",
)
record, run = saved.load()
read_only_notice(run)
if run.refusal:
    st.page_link("pages/live.py", label="See what its policies earned, on Live")
else:
    with st.spinner(COMPILING):
        shown = offer_round(run)

    front_page.reader_bar(saved, run, shown)
    front_page.cards(saved, run, shown)
    front_page.controls(saved, record, run, shown)
    insight.why(run, shown)
    insight.what_they_learned(run, shown)
    insight.ellipses_moved(run)
    st.page_link(
        "pages/learn.py",
        label="New to this? Learn explains it in short lessons.",
        icon=":material/school:",
    )
    with st.spinner(COMPILING):  # or the first answer would wait for it, with nothing to say why
        warm_up([run.specs[policy] for policy in shown.scores], with_loop=False)
