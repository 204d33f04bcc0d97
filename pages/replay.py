import streamlit as st

from bandit.studies.replay_exhibits import PAIRING
from bandit.studies.replay_result import Replay
from bandit.studies.requests import ReplayRequest
from bandit.ui import markup, replay_findings
from bandit.ui.open_study import open_study, study_status
from bandit.ui.replay_form import first_replay, replay_form
from bandit.ui.study_results import standings, verdicts

study, form = open_study(
    "Replay",
    "What would each policy have earned on this log, and can I trust that?",
    first_replay(),
)
replay_form(form)
study_status(form, study)

if study and isinstance(result := study.result, Replay):
    assert isinstance(study.request, ReplayRequest)
    standings(result)
    if result.warnings:
        markup.bullets(result.warnings)
    replay_findings.charts(result, study.id)
    replay_findings.evidence(result)
    replay_findings.against_the_truth(result, study.request, study.id, form.busy)
    verdicts(result, PAIRING)
    st.subheader("How the log was read", anchor=False)
    markup.bullets(result.log_notes)
    replay_findings.next_step(result, study.request, study.id)
