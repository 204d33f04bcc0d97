"""A job's progress bar.

The browser polls for it, outside Streamlit. A ticking fragment would race every edit and every
change of page with a copy of the page's older state.
"""

import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from bandit.ui.common import jobs
from bandit.ui.common.page import component

_PATH = "/newsbandit/jobs/{id}"
_HTML = '<label class="nb-progress"><span></span><progress></progress></label>'


def progress_bar(job: jobs.Job, cancel: str, starting: str = "Starting.") -> None:
    """The page is drawn again when `job` is done. `cancel` is its button's label."""
    data = {
        "url": _PATH.format(id=job.id),
        "title": job.title,
        "starting": starting,
        "fraction": job.fraction,
    }
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        component("progress", _HTML, key=f"job-{job.id}", data=data, on_done_change=lambda: None)
        st.button(cancel, key=f"cancel-{job.id}", icon=":material/close:", on_click=job.cancel)


async def _report(request: Request) -> JSONResponse:
    job = jobs.find(request.path_params["id"])
    return JSONResponse({"fraction": job.fraction if job else 1, "done": not job or job.done})


ROUTE = Route(_PATH, _report)
