"""How quick the dashboard feels, in Chromium. It prints the figures in docs/performance.md.

Run it as `python -m tests.benchmarks.feel [PART]...`, with the extras `dev` and `benchmarks`.
"""

import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from bandit.environments.loading import load_scenario
from bandit.runs.saved import SavedRun
from bandit.store import Store
from bandit.ui.learn import LESSONS
from tests.browser.actions import button, cards, charts, press, sees, settle
from tests.browser.conftest import BROWSERS, QUIET, Site

# Timed inside the page: from an action until what `read` returns has changed and been painted.
UNTIL_CHANGED = """async ([act, read]) => {
  const look = new Function(`return ${read}`), before = look(), started = performance.now();
  new Function(act)();
  do await new Promise(requestAnimationFrame); while (look() === before);
  await new Promise(requestAnimationFrame);
  return (performance.now() - started) / 1000;
}"""
DRAWN = "JSON.stringify([...document.querySelectorAll('.js-plotly-plot')].map(c => c.data))"


def click(text):
    found = f"[...document.querySelectorAll('button')].find(b => b.innerText.includes({text!r}))"
    return f"{found}.click()"


def report(name, seconds):
    print(
        f"{name}: median {statistics.median(seconds):.3f} s, worst {max(seconds):.3f} s", flush=True
    )


@contextmanager
def serving(browser, prepare=lambda: None):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NEWSBANDIT_DB"] = str(Path(folder) / "feel.db")
        prepare()
        site = Site(browser, Path(folder))
        site.launched = time.perf_counter()
        site.start()
        try:
            yield site
        finally:
            site.stop()


def six_policies(visits=0):
    today = load_scenario("today")
    saved = SavedRun.create(Store(), "six", today, today.line_up[:6])
    while saved.advance(until=visits).visits < visits:
        pass


def launch(browser):
    """From starting the process to a card that can be clicked, with an empty database."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"], seconds = cache, []
        for _ in range(6):
            with serving(browser) as site:
                tab = site.open()
                cards(tab).first.wait_for()
                seconds.append(time.perf_counter() - site.launched)
                press(tab, "Let 100 readers through")
        del os.environ["NUMBA_CACHE_DIR"]
    report("The very first launch", seconds[:1])
    report("Later launches", seconds[1:])


def play(browser):
    root = "document.querySelector('.nb-play')"
    card = f"{root}.querySelector('.nb-card')"
    steps = {
        "A card is opened": [f"{card}.click()", f"{card}.ariaPressed"],
        "The next round is drawn": [click("Next edition"), f"{root}.querySelector('b').innerText"],
    }
    with serving(browser) as site:
        tab, times = site.open(), {name: [] for name in steps}
        cards(tab).first.wait_for()
        for _ in range(20):
            for name, step in steps.items():
                settle(tab)
                times[name].append(tab.evaluate(UNTIL_CHANGED, step))
        for name, seconds in times.items():
            report(name, seconds)


def live(browser, minutes=0.0):
    board = "document.querySelector('.st-key-scoreboard').innerText"
    with serving(browser, six_policies) as site:
        tab = site.open("/live")
        tab.get_by_role("radio", name="Flat out").click()
        button(tab, "Start").click()
        charts(tab, 5)
        tab.wait_for_timeout(5000)
        gaps = [tab.evaluate(UNTIL_CHANGED, ["", board]) for _ in range(40)]
        print(f"Live, flat out: {len(gaps) / sum(gaps):.1f} updates a second")
        label, seconds = "document.querySelector('[class*=st-key-running-]').innerText", []
        for name in ["Pause", "Start"] * 5:
            tab.wait_for_timeout(1100)
            seconds.append(tab.evaluate(UNTIL_CHANGED, [click(name), label]))
        report("Pause and Start", seconds)
        server, page = psutil.Process(site.process.pid), tab.context.new_cdp_session(tab)
        for minute in range(2, int(minutes) + 1, 2):
            tab.wait_for_timeout(120_000)
            page.send("HeapProfiler.collectGarbage")
            heap, visits = (
                page.send("Runtime.getHeapUsage")["usedSize"],
                tab.evaluate(board).split()[0],
            )
            used = f"server {server.memory_info().rss >> 20} MB, page {int(heap) >> 20} MB"
            print(f"{minute} minutes, {visits} visits: {used}", flush=True)


def memory(browser):
    live(browser, minutes=20)


def pictures(browser):
    with serving(browser, lambda: six_policies(500_000)) as site:
        tab, seconds = site.open("/confidence"), []
        charts(tab, 1)
        for _ in range(15):
            settle(tab)
            before, started = tab.evaluate(DRAWN), time.perf_counter()
            tab.get_by_role("slider").press("ArrowLeft")
            tab.wait_for_function(f"old => {DRAWN} !== old", arg=before)
            seconds.append(time.perf_counter() - started)
        report("A moment of the history", seconds)
        for lesson in LESSONS:
            tab = site.open(f"/learn?lesson={lesson.slug}")
            sees(tab, re.compile("Just show me"))
            tab.wait_for_timeout(1500)  # a very quick reader
            report(lesson.title, [tab.evaluate(UNTIL_CHANGED, [click("Just show me"), DRAWN])])
            tab.close()


if __name__ == "__main__":
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, BROWSERS)))
        chromium = playwright.chromium.launch(executable_path=path, args=QUIET.split())
        for part in (launch, play, live, pictures, memory):
            if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                part(chromium)
