"""Users' text stays text on every page. The `site` fixture also fails on any outside request."""

import pandas as pd
from playwright.sync_api import expect

from bandit.environments.loading import load_scenario
from bandit.execution.threads import silent
from bandit.runs import play
from bandit.runs.saved import SavedRun
from bandit.store import Store
from bandit.studies import requests
from bandit.studies.replay.log_file import write_log
from bandit.studies.replay.simulated_log import SimulatedLog
from bandit.studies.saved import run_study
from tests.browser.actions import button, charts, choose, go_to, press, sees, settle

START = "=<u>*x*</u>"
TRICKY = START + " ![a](http://127.0.0.1:1/a) <img src=http://127.0.0.1:1/b> [red]:smile: $x$"


def tricky_scenario():
    headlines = [
        {"topic": f"{TRICKY} {n % 2}", "headline": f"{TRICKY} {n}", "teaser": TRICKY}
        for n in range(9)
    ]
    readers = [{"name": f"{TRICKY} {n}"} for n in range(2)]
    own = {"name": TRICKY, "description": TRICKY, "headlines": headlines, "readers": readers}
    line_up = ["linucb", "linucb-hybrid"]
    return load_scenario("classroom", own | {"stories": [], "line_up": line_up})


def is_literal(tab):
    settle(tab)
    expect(tab.get_by_test_id("stMain")).to_contain_text(START)
    expect(
        tab.locator('u, em:text-is("x"), img[src*=":1/"], .katex, tspan[style*=underline]')
    ).to_have_count(0)


def test_on_every_page_and_in_every_export(site, tmp_path):
    store, scenario = Store(), tricky_scenario()
    saved = SavedRun.create(store, TRICKY, scenario)
    saved.advance(300, seconds=60)
    saved.answer(play.offer_round(saved.load()[1]), [])
    write_log(SimulatedLog(scenario, 2000), tmp_path / "log.csv")
    log = pd.read_csv(tmp_path / "log.csv").drop(columns="pool")
    log = log.rename(columns=lambda name: name.removeprefix("'"))
    log.assign(article=TRICKY + log["article"].astype(str)).to_csv(
        tmp_path / "log.csv", index=False
    )
    fixed = f"fixed:article={TRICKY}1"
    for request in (
        requests.CompareRequest(scenario=scenario, policies=["linucb"], visits=100),
        requests.TuneRequest(source=scenario, policy="linucb", grid={"alpha": [1]}),
        requests.ReplayRequest(
            log=[str(tmp_path / "log.csv")], policies=[fixed, "linucb"], repeats=2
        ),
    ):
        run_study(store, request, silent)

    tab = site.open()
    button(tab, "Why these stories?").click()
    charts(tab, 2)
    choose(tab, "Reading as", "My own mix")
    press(tab, "Mix")
    is_literal(tab)
    tab.keyboard.press("Escape")
    for page in ("Live", "Compare", "Tune", "Replay", "Confidence"):
        go_to(tab, page)
        expect(tab.locator(".js-plotly-plot").filter(visible=True).first).to_be_visible()
        is_literal(tab)
    for view in ("Ranking", "In 3D", "Still unknown", "Inside one story"):
        tab.get_by_role("tab", name=view).click()
        is_literal(tab)
    go_to(tab, "Learn")
    sees(tab, "Predict")

    go_to(tab, "Runs")
    is_literal(tab)
    files = {}
    for row, labels in [
        ("run-1", ["The whole run", "Your clicks as CSV"]),
        ("study-3", ["Report as HTML"]),
    ]:
        press(tab, "Export", tab.locator(f".st-key-{row}"))
        for label in labels:
            with tab.expect_download() as download:
                button(tab, label).click()
            files[label] = download.value.path()
        tab.keyboard.press("Escape")
    clicks = pd.read_csv(files["Your clicks as CSV"])
    assert not any(str(cell).startswith("=") for cell in [*clicks, *clicks.to_numpy().ravel()])
    assert clicks["headline"].str.startswith(f"'{TRICKY}").all()

    press(tab, "Import a run")
    tab.locator("input[type=file]").set_input_files(files["Your clicks as CSV"])
    sees(tab, "It is not an exported run")
    tab.locator("input[type=file]").set_input_files(files["The whole run"])
    expect(tab.locator(".st-key-run-2")).to_contain_text(f"{TRICKY} 2")
    is_literal(tab)
    go_to(tab, "Live")
    assert tab.url.endswith("run=2")

    tab.set_content(files["Report as HTML"].read_text(encoding="utf-8"))
    expect(tab.locator("body")).to_contain_text(fixed)
    expect(tab.locator('u, img[src*=":1/"]')).to_have_count(0)
