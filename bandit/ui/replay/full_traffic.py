"""From a replay to a comparison of its policies on a scenario fitted to its log."""

import streamlit as st

from bandit.studies import follow_ups
from bandit.studies.requests import ReplayRequest
from bandit.ui.common.jobs import Job
from bandit.ui.common.page import show_error, tab_memory
from bandit.ui.common.progress import progress_bar
from bandit.ui.forms.scenario_picker import offer_everywhere
from bandit.ui.workspace.open_study import go_to_study


def full_traffic(request: ReplayRequest, study: int) -> None:
    jobs: dict[int, Job] = tab_memory("full-traffic", dict)

    def start() -> None:
        jobs[study] = Job(
            "Fitting a scenario to the log", None, lambda p: follow_ups.full_traffic(request, p)
        )

    job = jobs.get(study)
    with st.container(key="full-traffic"):
        if job and not job.done:
            progress_bar(job, "Stop fitting")
            return
        if job and job.result:
            comparison = jobs.pop(study).result
            if comparison.scenario.data:
                offer_everywhere(comparison.scenario)
            go_to_study(comparison)
        st.button(
            "See this at full traffic",
            key=f"full-traffic-{study}",
            icon=":material/groups:",
            help="A replay lets a policy learn only where it matches the log. This compares the "
            "same policies on a model of your site, where they learn from every visit.",
            on_click=start,
        )
        if job and job.failure:
            show_error(job.failure)
