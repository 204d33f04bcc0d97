"""A running study's chart. Like its progress bar, the browser polls for it."""

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from bandit.reporting.drafts import draft_figure
from bandit.ui.common import jobs
from bandit.ui.common.chart import chart

_PATH = "/newsbandit/drafts/{id}"
_READING = "The study so far, which can still change. The verdict comes when it is done."


def draft_chart(job: jobs.Job) -> None:
    chart(draft_figure(None), "draft", _READING, feed=_PATH.format(id=job.id))


def _latest(request: Request) -> JSONResponse:
    """Nothing, unless there is a newer draft than the one that the browser has seen."""
    job = jobs.find(request.path_params["id"])
    draft = job.draft if isinstance(job, jobs.StudyJob) else None
    if draft is None or draft.basis == request.query_params.get("seen"):
        return JSONResponse(None)
    return JSONResponse({"basis": draft.basis, "figure": draft_figure(draft).to_json(False)})


ROUTE = Route(_PATH, _latest)
