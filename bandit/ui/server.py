"""What the dashboard adds to Streamlit's server."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from fnmatch import fnmatch
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.cli_util import open_browser

from bandit.scratch import sweep
from bandit.stopping import stop_on_signals
from bandit.ui.common import chart, download_button, draft_chart, progress


def settings() -> dict[str, Any]:
    """The keyword arguments of `st.App`."""
    return {
        "routes": [chart.ROUTE, progress.ROUTE, draft_chart.ROUTE, download_button.ROUTE],
        "middleware": [Middleware(OwnPagesOnly)],
        "lifespan": _lifespan,
    }


class OwnPagesOnly:
    """Turns away a WebSocket that another site opens.

    Streamlit would too, but only after asking a web service for this machine's outside address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        origin = Headers(scope=scope).get("origin") if scope["type"] == "websocket" else None
        allowed = st.get_option("server.allowedHosts") or ["*"]
        if origin and not any(fnmatch(urlsplit(origin).hostname or "", host) for host in allowed):
            await WebSocketClose(1008)(scope, receive, send)
        else:
            await self._app(scope, receive, send)


@asynccontextmanager
async def _lifespan(app: st.App) -> AsyncIterator[None]:
    from bandit.engine.warm_up import compile_ahead

    with stop_on_signals():  # the server's own handlers miss SIGHUP, and wait for no write
        sweep()
        threading.Thread(target=compile_ahead, daemon=True).start()
        if not st.get_option("server.headless"):  # an st.App does not open the browser itself
            open_browser(f"http://127.0.0.1:{st.get_option('server.port')}")
        yield
