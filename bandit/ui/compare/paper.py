"""The paper's experiment, on Compare."""

import streamlit as st

from bandit.reporting.sentences import paper_claims
from bandit.reporting.tables import paper_table
from bandit.studies.requests import PaperRequest
from bandit.studies.results import Paper
from bandit.ui.common import markup
from bandit.ui.common.chart import chart
from bandit.ui.common.widgets import switch
from bandit.ui.workspace.open_study import start_study
from bandit.ui.workspace.study_results import captioned_table


def offer_paper(busy: bool) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(
            "**The paper's table.** Repeat the experiment of Li et al. 2010 in the simulator: "
            "eight algorithms, with all the data down to 1% of it. It takes a few minutes."
        )
        if st.button("Run the experiment", icon=":material/science:", disabled=busy):
            start_study(PaperRequest())
            st.rerun()


def show_paper(result: Paper, subject: object) -> None:
    markup.verdict(result.verdict, result.specs)
    bucket = switch("Bucket", ["deployed", "learning"], "deployed", "bucket", str.capitalize)
    captioned_table(paper_table(result, bucket), result.summary)
    readings = (
        "Ours, from a simulation. Every algorithm loses as the data shrink; see which loses least.",
        "The published figures, from a replay of Yahoo's log, on the same scale.",
    )
    for published, column in enumerate(st.columns(2, gap="medium")):
        with column:
            figure = result.figure(bucket, bool(published))
            chart(figure, f"paper-{published}", readings[published], (subject, bucket))
    st.subheader("The paper's findings, in the simulation", anchor=False)
    markup.bullets(paper_claims(result), result.specs)
