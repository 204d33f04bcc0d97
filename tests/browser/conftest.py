import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

APP = Path(__file__).resolve().parents[2] / "app.py"
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
QUIET = (
    "--disable-background-networking --disable-component-update --disable-sync --no-first-run "
    "--disable-quic"
)

expect.set_options(timeout=120_000)  # the first page may have to compile


@pytest.fixture(scope="session")
def browser(unavailable):
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        unavailable("no Chromium or Chrome is on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET.split())


class Site:
    """A real server on this test's database, and tabs that note all that should never happen."""

    def __init__(self, browser, folder, command=(sys.executable, "-m", "streamlit", "run", APP)):
        self.command = command
        self.browser, self.folder, self.faults, self.tabs = browser, folder, [], []
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self, *more):
        options = ["--server.port", str(self.port), "--server.headless", "true"]
        with (self.folder / "server.log").open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, *options, *more],
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.1)
        pytest.fail((self.folder / "server.log").read_text())

    def stop(self):
        for tab in self.tabs:
            tab.context.close()
        self.tabs.clear()
        self.process.kill()
        self.process.wait()

    def open(self, path="/", scheme="light", zoom=1):
        size = {"width": round(1280 / zoom), "height": round(800 / zoom)}
        tab = self.browser.new_context(
            viewport=size, device_scale_factor=zoom, color_scheme=scheme
        ).new_page()
        tab.set_default_timeout(120_000)
        tab.on("pageerror", lambda error: self.faults.append(error))
        tab.route(lambda url: not url.startswith(self.url), self._refuse)
        tab.goto(self.url + path)
        self.tabs.append(tab)
        return tab

    def _refuse(self, route):
        self.faults.append(route.request.url)
        route.abort()


@pytest.fixture
def site(browser, tmp_path):
    site = Site(browser, tmp_path)
    site.start()
    yield site
    site.stop()
    assert site.faults == []
    assert "Traceback" not in (tmp_path / "server.log").read_text()
