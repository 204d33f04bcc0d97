import streamlit as st

from bandit.reporting.figures import regret_figure
from bandit.reporting.sentences import compare_summary
from bandit.reporting.tables import compare_table
from bandit.studies.results import Comparison, Paper
from bandit.ui.common.chart import chart
from bandit.ui.compare.form import compare_form, first_comparison
from bandit.ui.compare.paper import offer_paper, show_paper
from bandit.ui.workspace.open_study import open_study, study_status
from bandit.ui.workspace.study_results import overview, verdicts

study, form = open_study(
    "Compare", "Which policy is better, by how much, and is that beyond chance?", first_comparison()
)
compare_form(form)
study_status(form, study)

if study and isinstance(result := study.result, Comparison):
    overview(result, compare_table(result), compare_summary(result))
    left, right = st.columns(2, gap="medium")
    with left:
        chart(
            result.figure().update_layout(showlegend=False),
            "ctr",
            "Each policy's click rate since the start, with a 95% band over the seeds. Bands can "
            "overlap and a gap still be real, since all policies share each seed's luck.",
            study.id,
        )
    with right:
        chart(
            regret_figure(result).update_layout(showlegend=False),
            "regret",
            "Clicks lost against an oracle that knows each reader's tastes. Lower is better.",
            study.id,
        )
    verdicts(result, "Gaps in learning CTR, paired by seed and corrected for the number of pairs.")
if study and isinstance(study.result, Paper):
    show_paper(study.result, study.id)
else:
    offer_paper(form.busy)
