"""How long one waits for each study, through the library, the command and the page.

Run it as `python -m tests.benchmarks.interfaces`, with the extras `dev` and `benchmarks`. It counts
seconds on the clock, with all cores. A first round on a tiny input does the compiling.
"""

import shutil
import subprocess
import sys
import time

from playwright.sync_api import expect, sync_playwright

import bandit
from bandit.environments.loading import load_scenario
from bandit.execution.threads import silent
from bandit.store import Store
from bandit.studies.replay.study import LINE_UP
from bandit.studies.requests import CompareRequest, ReplayRequest, Simulation, TuneRequest
from bandit.studies.saved import run_study
from bandit.ui.tune.form import first_sweep
from tests.benchmarks.feel import serving
from tests.benchmarks.large_logs import write_csv
from tests.browser.actions import button, choose, field, sees, settle, type_in
from tests.browser.conftest import BROWSERS, QUIET

SIZES = 3000, 20_000, 1_000_000  # visits of each seed, or rows of the log


def timed(work, *given, **options):
    started = time.perf_counter()
    work(*given, **options)
    return time.perf_counter() - started


def library(study, path, size):
    if study == "compare":
        return timed(bandit.compare, "today", visits=size)
    return timed(getattr(bandit, study), path)


def run(*words):
    subprocess.run([sys.executable, "-m", "bandit.cli", *words], check=True, capture_output=True)


def command(study, path, size):
    if study == "compare":
        return timed(run, study, "today", "--visits", str(size))
    out = ["--force", "--out", path.with_name("out.nbscenario")]
    return timed(run, study, path, *out * (study in ("train", "fit")))


def finish(tab, label):
    saved = len(Store().studies.summaries())
    button(tab, label).click()
    while len(Store().studies.summaries()) == saved:
        tab.wait_for_timeout(50)
    expect(button(tab, label)).to_be_enabled()


def give(tab, path):
    field(tab, "Or give its path").fill(str(path))
    field(tab, "Or give its path").press("Enter")
    sees(tab, "This log can ")


def download(tab):
    with tab.expect_download() as arriving:
        button(tab, "Download the trained agent").click()
    arriving.value.path()


def pages(site, path, size):
    """From giving the input until the result is there. `train` follows its replay."""
    tab = site.open("/compare")
    type_in(tab, "Visits", size)
    seconds = {"compare": timed(finish, tab, "Run comparison")}
    choose(tab, "Scenario", "From your data")
    seconds["fit"] = timed(give, tab, path) + timed(button(tab, "Fit it").click)
    seconds["fit"] += timed(sees, tab, "About this")
    for study, label in ("tune", "Run sweep"), ("replay", "Run replay"):
        tab.goto(f"{site.url}/{study}")
        tab.get_by_role("radio", name="Your own log").click()
        settle(tab)
        seconds[study] = timed(give, tab, shutil.copy(path, path.with_stem(f"{study}{size}")))
        seconds[study] += timed(finish, tab, label)
    settle(tab)
    choose(tab, "Train", "Auto")
    seconds["train"] = timed(download, tab)
    tab.close()
    return seconds


def forms_at_their_defaults():
    """With a study of each kind saved, no page starts its example."""
    today, grid = load_scenario("today"), first_sweep().grid
    for request in (
        CompareRequest(scenario=today, policies=list(today.line_up), visits=100),
        TuneRequest(source=today, policy="linucb", grid=grid, options={"visits": 100, "seeds": 2}),
        ReplayRequest(log=Simulation(scenario=today, events=500), policies=list(LINE_UP)),
    ):
        run_study(Store(), request, silent)


def main(browser):
    print("| Study | Visits or rows | Library | Command | Page |\n|---|--:|--:|--:|--:|")
    for size in SIZES:
        with serving(browser, forms_at_their_defaults) as site:
            write_csv(path := site.folder / "log.csv", size)
            for study, page in sorted(pages(site, path, size).items()):
                waits = library(study, path, size), command(study, path, size), page
                cells = " | ".join(f"{wait:.1f}" for wait in waits)
                if size > SIZES[0]:
                    print(f"| `{study}` | {size:,} | {cells} |", flush=True)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chrome = next(filter(None, map(shutil.which, BROWSERS)))
        main(playwright.chromium.launch(executable_path=chrome, args=QUIET.split()))
