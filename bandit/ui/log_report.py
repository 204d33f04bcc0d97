"""What was understood of a log, shown before it is replayed."""

from collections.abc import Callable
from pathlib import Path
from time import monotonic, sleep
from typing import Any

import streamlit as st

from bandit.charts.log_pool import pool_chart
from bandit.logs import Inspection, LogOptions, open_log
from bandit.logs.sources import stamps
from bandit.text import plain_in_markdown
from bandit.ui import markup
from bandit.ui.chart import chart
from bandit.ui.jobs import Job

QUICK_BYTES = 20 * 10**6
_ALERTS = {
    "good": (st.success, ":material/check_circle:"),
    "limited": (st.warning, ":material/warning:"),
    "none": (st.warning, ":material/block:"),
}


class _Reading:
    """Reads a log in the background, and keeps only the account of it."""

    def __init__(self, subject: object, paths: list[str], options: LogOptions) -> None:
        self.subject = subject
        self.found: Inspection | None = None

        def work(report: Callable[[float], None]) -> int:
            self.found = open_log(paths, options, report).inspection
            return 0

        self.job = Job(f"Reading {Path(paths[0]).name}", work)
        # A small log is read before a progress bar could be looked at.
        deadline = monotonic() + 1
        while not self.job.done and monotonic() < deadline:
            sleep(0.02)


def log_report(paths: list[str], options: dict[str, Any], is_new: bool) -> None:
    """A large log that was already replayed is read again only on request."""
    typed, files = LogOptions.typed(**options), stamps(paths)
    subject = paths, files, typed, typed.articles and stamps([typed.articles])
    reading = st.session_state.get("log-reading")
    if reading and reading.subject != subject:
        reading.job.cancel()
        reading = st.session_state["log-reading"] = None
    cancelled = reading and reading.job.done and not (reading.found or reading.job.failure)
    if cancelled or not reading:
        unasked = not cancelled and (is_new or sum(size for _, size, _ in files) < QUICK_BYTES)
        place = st.empty()
        if not (unasked or place.button("Read the log", icon=":material/search:")):
            return
        place.empty()
        reading = st.session_state["log-reading"] = _Reading(subject, paths, typed)
    if not reading.job.done:
        _watch(reading.job)
    elif reading.found:
        _show(reading.found)
    else:
        st.warning(plain_in_markdown(reading.job.failure or ""), icon=":material/block:")


@st.fragment(run_every=0.4)
def _watch(job: Job) -> None:
    if job.done:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(job.fraction, plain_in_markdown(f"{job.title}: {job.fraction:.0%} done"))
        st.button("Stop reading", icon=":material/close:", on_click=job.cancel)


def _show(found: Inspection) -> None:
    markup.text(found.summary)
    alert, icon = _ALERTS[found.trust.level]
    findings = (*found.trust.doubts, *found.trust.grounds)
    points = "".join(f"\n- {plain_in_markdown(finding)}" for finding in findings)
    alert(f"**{found.trust.headline}**\n{points}", icon=icon)
    left, right = st.columns([3, 2], gap="medium") if found.pool.changes else (st.container(), None)
    with left:
        markup.word_table(*found.readable_uses())
        markup.bullets(found.remarks if right else [found.pool.summary, *found.remarks])
    if right:
        with right:
            chart(pool_chart(found.pool.table), "log-pool", found.pool.summary, found.summary)
