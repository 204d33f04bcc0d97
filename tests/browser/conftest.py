import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from bandit.environments.loading import load_scenario
from bandit.execution.threads import silent
from bandit.store import Store
from bandit.studies.replay.study import LINE_UP
from bandit.studies.requests import ReplayRequest, Simulation
from bandit.studies.saved import run_study

APP = Path(__file__).resolve().parents[2] / "app.py"
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
QUIET = (
    "--disable-background-networking --disable-component-update --disable-sync --no-first-run "
    "--disable-quic --disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup"
)

LAGGING = """ms => {
  const { send, addEventListener } = WebSocket.prototype;
  WebSocket.prototype.send = function (data) {
    const copy = data.slice();
    setTimeout(() => this.readyState === WebSocket.OPEN && send.call(this, copy), ms);
  };
  WebSocket.prototype.addEventListener = function (type, listener) {
    const late = (event) => setTimeout(() => listener(event), ms);
    addEventListener.call(this, type, type === "message" ? late : listener);
  };
}"""
# Pauses that stand for a busy machine. After a run, the next one nearly always follows on the same
# thread. Before the callbacks, the user's next action nearly always cuts them short.
AFTER_A_RUN = "scriptrunner.script_runner", "ScriptRunner", "_on_script_finished", 0.25
BEFORE_CALLBACKS = "state.session_state", "SessionState", "set_widgets_from_proto", 0.8
PAUSING = """
import time
from streamlit.runtime.{0} import {1}
from streamlit.web.cli import main
step = {1}.{2}
{1}.{2} = lambda *given: (step(*given), time.sleep({3}))
main()
"""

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
        self.command, self._logged = command, 0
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
        pytest.fail(self.take_log())

    def take_log(self):
        """What the server has printed since this was last asked."""
        text = (self.folder / "server.log").read_text()
        new, self._logged = text[self._logged :], len(text)
        return new

    def stop(self):
        for tab in self.tabs:
            tab.context.close()
        self.tabs.clear()
        self.process.kill()
        self.process.wait()

    def open(self, path="/", scheme="light", zoom=1, lag=0):
        """`lag` holds back every message to the server and from it, by that many seconds."""
        size = {"width": round(1280 / zoom), "height": round(800 / zoom)}
        tab = self.browser.new_context(
            viewport=size, device_scale_factor=zoom, color_scheme=scheme
        ).new_page()
        tab.set_default_timeout(120_000)
        tab.on("pageerror", lambda error: self.faults.append(error))
        tab.on("console", self._note_error)
        if lag:
            tab.add_init_script(f"({LAGGING})({1000 * lag})")
        # A pattern is matched in the driver. A function would send every request through Python.
        tab.route(re.compile(f"^(?!{re.escape(self.url)})"), self._refuse)
        tab.goto(self.url + path)
        self.tabs.append(tab)
        return tab

    def _note_error(self, message):
        # From a deep link, Streamlit finds the server's root by trying the page's own path first.
        url = message.location["url"]
        if message.type == "error" and not re.search(r"/[a-z]+/_stcore/(health|host-config)$", url):
            self.faults.append(f"{message.text} {url}")

    def _refuse(self, route):
        self.faults.append(route.request.url)
        route.abort()


@contextmanager
def watched(site, *arguments):
    site.start(*arguments)
    try:
        yield site
    finally:
        site.stop()
    assert site.faults == []
    assert "Traceback" not in site.take_log()


def racing(browser, folder, pause=AFTER_A_RUN):
    return Site(browser, folder, (sys.executable, "-c", PAUSING.format(*pause), "run", APP))


@pytest.fixture
def site(browser, tmp_path):
    with watched(Site(browser, tmp_path)) as site:
        yield site


@pytest.fixture
def racing_site(browser, tmp_path):
    with watched(racing(browser, tmp_path)) as site:
        yield site


@pytest.fixture
def own_log(site):
    """Replay's form for a log of one's own. A small saved study keeps the example from running."""
    small = Simulation(scenario=load_scenario("classroom"), events=500)
    run_study(Store(), ReplayRequest(log=small, policies=list(LINE_UP), repeats=2), silent)
    tab = site.open("/replay")
    tab.get_by_role("radio", name="Your own log").click()
    return tab
