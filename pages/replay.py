import streamlit as st

from bandit.reporting.replay_sentences import EVIDENCE, PAIRING, summary
from bandit.reporting.tables import evidence_table, replay_table
from bandit.studies.requests import ReplayRequest
from bandit.studies.results import Replay
from bandit.ui.common import markup
from bandit.ui.replay import results
from bandit.ui.replay.form import first_replay, replay_form
from bandit.ui.replay.full_traffic import full_traffic
from bandit.ui.replay.next_step import next_step
from bandit.ui.workspace.open_study import open_study, study_status
from bandit.ui.workspace.study_results import captioned_table, overview, verdicts

study, form = open_study(
    "Replay",
    "What would each policy have earned on this log, and can I trust that?",
    first_replay(),
)
replay_form(form)
study_status(form, study)

if study and isinstance(result := study.result, Replay):
    assert isinstance(study.request, ReplayRequest)
    overview(result, replay_table(result), summary(result))
    if any(policy.learned_from for policy in result.policies):
        full_traffic(study.request, study.id)
    if result.warnings:
        markup.bullets(result.warnings, result.specs)
    results.charts(result, study.id)
    captioned_table(evidence_table(result), EVIDENCE, "evidence")
    results.against_the_truth(result, study.request, study.id, form.busy)
    verdicts(result, PAIRING)
    st.subheader("How the log was read", anchor=False)
    markup.bullets(result.log_notes)
    next_step(result, study.request, study.id)
