"""What was understood of a log, shown before it is replayed."""

from pathlib import Path
from typing import Any

import streamlit as st

from bandit.charts.log_balance import balance_chart
from bandit.charts.log_pool import pool_chart
from bandit.logs import LogOptions
from bandit.logs.checks.diagnostics import BALANCE
from bandit.logs.holding import hold
from bandit.logs.log import Inspection
from bandit.logs.sources import stamps
from bandit.text import plain_in_markdown
from bandit.ui.common import markup
from bandit.ui.common.chart import chart
from bandit.ui.common.jobs import Job
from bandit.ui.common.progress import progress_bar

QUICK_BYTES = 20 * 10**6
_ALERTS = {
    "good": (st.success, ":material/check_circle:"),
    "limited": (st.warning, ":material/warning:"),
    "none": (st.warning, ":material/block:"),
}


def log_report(paths: list[str], options: dict[str, Any], is_new: bool) -> None:
    """A large log that was already replayed is read again only on request."""
    held, files = hold(paths, LogOptions.typed(**options)), stamps(paths)
    job = st.session_state.get("log-reading")
    if job and job.subject is not held:
        job.cancel()
        job = st.session_state["log-reading"] = None
    cancelled = job and job.done and not (job.result or job.failure)
    if cancelled or not job:
        unasked = not cancelled and (is_new or sum(size for _, size, _ in files) < QUICK_BYTES)
        place = st.empty()
        if not (unasked or place.button("Read the log", icon=":material/search:")):
            return
        place.empty()
        job = st.session_state["log-reading"] = Job(
            f"Reading {Path(paths[0]).name}",
            held,  # which the job keeps, so that a study need not read the log again
            lambda progress: held.read(progress).inspection,
        )
        job.wait(seconds=0.5)  # a small log is read before a progress bar could be looked at
    if not job.done:
        progress_bar(job, "Stop reading")
    elif job.result:
        _show(job.result)
    elif job.failure:
        st.warning(plain_in_markdown(job.failure), icon=":material/block:")


def _show(found: Inspection) -> None:
    markup.text(found.summary)
    alert, icon = _ALERTS[found.trust.level]
    findings = (*found.trust.doubts, *found.trust.grounds)
    points = "".join(f"\n- {plain_in_markdown(finding)}" for finding in findings)
    alert(f"**{found.trust.headline}**\n{points}", icon=icon)
    balance, changes = found.trust.balance, found.pool.changes
    left, right = st.columns(2, gap="medium") if balance or changes else (st.container(),) * 2
    with left:
        markup.word_table(*found.readable_uses())
        markup.bullets(found.remarks if changes else [found.pool.summary, *found.remarks])
    with right:
        if balance:
            reading = f"{BALANCE} Tiles redden with the evidence of an excess."
            chart(balance_chart(*balance), "log-balance", reading, found.summary)
        if changes:
            chart(pool_chart(found.pool.table), "log-pool", found.pool.summary, found.summary)
