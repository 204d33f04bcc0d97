"""A button for a file that is made only when it is asked for.

Streamlit's own forgets the file after two reruns in any tab, which Live makes in under a second,
and cannot say why a file was refused.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from uuid import uuid4
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from bandit.ui.common.page import component, explain, tab_memory

_PATH = "/newsbandit/downloads/{id}"
_HTML = '<div class="nb-download"><button type="button"></button><span role="alert"></span></div>'


@dataclass
class _Offer:
    make: Callable[[], bytes]
    id: str = field(default_factory=lambda: uuid4().hex)


_offers: WeakValueDictionary[str, _Offer] = WeakValueDictionary()  # each lasts as long as its tab


def download_button(
    label: str, name: str, ending: str, key: str, make: Callable[[], bytes]
) -> None:
    offer = tab_memory(f"{key}-offer", lambda: _Offer(make))
    offer.make, _offers[offer.id] = make, offer
    stem = re.sub(r"\W+", "-", name).strip("-")[:100] or "_"
    data = {"label": label, "name": f"{stem}.{ending}", "url": _PATH.format(id=offer.id)}
    component("download", _HTML, key=key, data=data, width="content")


def _serve(request: Request) -> Response:
    """A refusal is an answer too: text in place of an attachment."""
    if (offer := _offers.get(request.path_params["id"])) is None:
        return PlainTextResponse("This page is out of date. Reload it.")
    try:
        return Response(
            offer.make(), 200, {"Content-Disposition": "attachment"}, "application/octet-stream"
        )
    except Exception as error:
        return PlainTextResponse(explain(error))


ROUTE = Route(_PATH, _serve, methods=["POST"])
