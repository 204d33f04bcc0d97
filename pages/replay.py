import streamlit as st

from bandit.studies.replay_request import ReplayRequest
from bandit.studies.replay_result import Replay
from bandit.ui import markup
from bandit.ui.chart import chart
from bandit.ui.open_study import open_study, standings, study_progress, verdicts
from bandit.ui.replay_form import first_replay, replay_form

first = first_replay()
study = open_study("Replay", "What would each policy have earned on a log of past visits?", first)
request = study.request if study else first
assert isinstance(request, ReplayRequest)
replay_form(f"replay-{study and study.id}", request)
study_progress("replay")

if study and isinstance(result := study.result, Replay):
    standings(result)
    simulated = result.curves.truth is not None
    left, right = st.columns(2, gap="medium")
    with left:
        chart(
            result.figure().update_layout(showlegend=False),
            "replay",
            "Each estimate as the log goes by. It rests on few matches at first."
            + " A dotted line of the same colour is the truth." * simulated,
            study.id,
        )
    with right:
        chart(
            result.interval_figure(),
            "intervals",
            "The final estimates. An interval covers both the log's luck and the policy's own."
            + " It should hold the truth about 19 times in 20." * simulated,
            study.id,
        )
    verdicts(result, "Gaps in learning CTR, paired by event and corrected for the number of pairs.")
    st.subheader("How the log was read", anchor=False)
    markup.bullets(result.notes)
