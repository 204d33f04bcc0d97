import asyncio
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
import streamlit as st

from bandit.paths import SITE
from bandit.ui.server import OwnPagesOnly

CONFIG = tomllib.loads((SITE / ".streamlit" / "config.toml").read_text())


def test_the_settings_are_those_of_a_desktop_app():
    assert CONFIG["server"]["address"] == "127.0.0.1"
    assert CONFIG["browser"]["gatherUsageStats"] is False


@pytest.mark.parametrize(
    ("origin", "seen"),
    [
        ("http://127.0.0.1:8501", "app"),
        ("http://localhost:8501", "app"),
        ("https://elsewhere.example", "websocket.close"),
        ("null", "websocket.close"),
    ],
)
def test_another_sites_socket_never_reaches_streamlit(origin, seen, monkeypatch):
    monkeypatch.setattr(st, "get_option", lambda name: CONFIG["server"]["allowedHosts"])
    happened = []

    async def app(scope, receive, send):
        happened.append("app")

    async def send(message):
        happened.append(message["type"])

    scope = {"type": "websocket", "headers": [(b"origin", origin.encode())]}
    with ThreadPoolExecutor(1) as thread:  # Playwright keeps an event loop going in this one
        thread.submit(asyncio.run, OwnPagesOnly(app)(scope, None, send)).result()
    assert happened == [seen]
