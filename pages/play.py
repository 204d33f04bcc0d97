import streamlit as st

from bandit.engine.warm_up import warm_up
from bandit.runs.play import offer_round
from bandit.ui.common.page import COMPILING
from bandit.ui.play.front_pages import FrontPages
from bandit.ui.play.masthead import follow_reader, masthead, settings
from bandit.ui.play.why import why
from bandit.ui.workspace.open_run import choose_run, run_notices

for_settings, for_run = masthead()
saved = choose_run(for_run, suggested="edition")
pages = FrontPages.of(saved)
follow_reader(saved)
pages.obey()
record, run = saved.load()
run_notices(run)
if run.refusal:
    st.page_link("pages/live.py", label="See what its policies earned, on Live")
else:
    with for_settings:
        settings(saved, run)
    with st.spinner(COMPILING):
        shown = offer_round(run)
    pages.draw(record, run, shown)
    if pages.why:
        why(run, shown)
    with st.spinner(COMPILING):  # or the first answer would wait for it, with nothing to say why
        warm_up([run.specs[policy] for policy in shown.scores], with_loop=False)
