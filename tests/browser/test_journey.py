import re
import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

from bandit.environments.loading import load_scenario
from bandit.execution.threads import silent
from bandit.runs.saved import SavedRun
from bandit.store import Store
from bandit.studies.requests import ReplayRequest, Simulation
from bandit.studies.saved import run_study
from tests.browser.actions import (
    button,
    cards,
    charts,
    choose,
    go_to,
    press,
    scrolls_sideways,
    sees,
    settle,
    type_in,
)

MARKUP = "![x](http://127.0.0.1:1/x) <b>bold</b> *star* :smile:"


def more(tab, row, choice):
    press(tab, "More", row)
    tab.get_by_role("menuitem", name=choice).click()
    settle(tab)


def test_from_an_empty_database_to_a_restart(site):
    tab = site.open()
    cards(tab).first.click()
    button(tab, "Next edition").click()
    sees(tab, "Round 2. You ")
    button(tab, "Why these stories?").click()
    expect(charts(tab, 2).last).to_contain_text("Opened: ")

    go_to(tab, "Live")
    press(tab, "Step")
    sees(tab, re.compile("^100 visits"))
    button(tab, "Start").click()
    sees(tab, re.compile(r"^([5-9]|\d,\d)\d\d visits"))
    press(tab, "Pause")
    charts(tab, 5)
    board = tab.locator(".st-key-scoreboard").inner_text()

    go_to(tab, "Compare")
    press(tab, "Cancel")
    choose(tab, "Scenario", "classroom")
    press(tab, "Run comparison")
    sees(tab, "classroom, 5,000 visits on each of 10 seeds")
    charts(tab, 2)
    compared = tab.locator(".st-key-standings").inner_text()

    go_to(tab, "Replay")
    expect(tab.get_by_role("columnheader", name="Truth")).to_be_visible()
    charts(tab, 5)
    replayed = tab.locator(".st-key-standings").inner_text()

    site.stop()
    site.start()
    sees(site.open(), "1 of 8 opened")
    for path, part, text in [
        ("/live", "scoreboard", board),
        ("/compare", "standings", compared),
        ("/replay", "standings", replayed),
    ]:
        expect(site.open(path).locator(f".st-key-{part}")).to_have_text(text, use_inner_text=True)
    tab = site.open("/runs")
    for name in ("My front page", "Compare on classroom", "Replay of simulated today"):
        sees(tab, name)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("/?run=junk", "Next edition"),
        ("/live", "which have yet to come"),
        ("/confidence", "Each ellipse holds"),
        ("/learn", "Explore or exploit"),
        ("/compare", "Head to head"),
        ("/tune", "Repeat this study"),
        ("/replay", "Run replay"),  # the journey above waits for its example
        ("/runs", "None yet"),
    ],
)
def test_every_page_opens_from_a_cold_deep_link(site, path, text):
    tab = site.open(path, "dark")
    sees(tab, text)
    expect(tab.get_by_test_id("stTopNavLink").filter(has_text="Runs").last).to_be_visible()
    assert not scrolls_sideways(tab)


def test_the_dashboard_and_a_command_write_at_once(site):
    saved = SavedRun.create(Store(), "shared", load_scenario("today"), ["linucb"])
    arguments = ["-m", "bandit.cli", "run", "--name", "shared", "--visits", str(10**11)]
    tab = site.open()
    with subprocess.Popen([sys.executable, *arguments]) as command:
        try:
            while not saved.load()[1].visits and command.poll() is None:
                tab.wait_for_timeout(100)
            before = saved.load()[1].visits
            for turn in range(2, 6):
                press(tab, "Next edition")
                sees(tab, f"Round {turn}.")
            while saved.load()[1].visits == before and command.poll() is None:
                tab.wait_for_timeout(100)
            assert command.poll() is None
        finally:
            command.kill()
    assert saved.load()[1].play_state.turns == 4


def test_live_keeps_its_zoom_and_obeys_the_editor(site):
    tab = site.open("/live")
    press(tab, "New run")
    choose(tab, "Scenario", "steady")
    choose(tab, "Add a policy", "beta-ts")
    press(tab, "Create run")
    sees(tab, "Beta Thompson")
    button(tab, "Start").click()
    sees(tab, "20 stories in the pool")
    chart = charts(tab, 5).first
    chart.scroll_into_view_if_needed()
    box = chart.bounding_box()
    tab.mouse.move(box["x"] + 120, box["y"] + 60)
    tab.mouse.down()
    tab.mouse.move(box["x"] + 220, box["y"] + 160, steps=5)
    tab.mouse.up()
    handle, view = chart.element_handle(), "c => [c.layout.xaxis.range, c.layout.yaxis.range]"
    tab.wait_for_function("c => c.layout.xaxis.autorange === false", arg=handle)
    zoomed, end = handle.evaluate(view), handle.evaluate("c => c._fullData[0].x.at(-1)")
    tab.wait_for_function("([c, end]) => c._fullData[0].x.at(-1) > end + 20000", arg=[handle, end])
    assert handle.evaluate(view) == zoomed

    press(tab, "Publish")
    tab.get_by_label("Headline").fill(MARKUP)
    button(tab.get_by_role("dialog"), "Publish").click()
    sees(tab, "21 stories in the pool")
    breaking = tab.locator(".nb-wall > div").filter(has_text=MARKUP)
    expect(breaking.locator("ellipse")).to_be_visible()
    expect(tab.locator(".nb-wall")).to_be_in_viewport(ratio=1)
    press(tab, "Pull")
    choose(tab, "Story", MARKUP)
    button(tab.get_by_role("dialog"), "Pull").click()
    sees(tab, "20 stories in the pool")
    expect(breaking).to_have_count(0)
    assert handle.evaluate("c => c.isConnected")


def test_replay_reads_real_logs(own_log, shared_data):
    tab = own_log
    type_in(tab, "Or give its path", shared_data / "open-bandit" / "random" / "all.csv")
    press(tab, "Run replay")
    sees(tab, "all.csv: 10,000 events, 38 clicks and 80 articles")
    sees(tab, "No clear winner")

    tab.locator("input[type=file]").first.set_input_files(shared_data / "course" / "dataset.txt")
    expect(tab.get_by_role("combobox", name="Article column")).to_be_visible()
    settle(tab)
    choose(tab, "Article column", "1")
    choose(tab, "Click column", "2")
    press(tab, "Run replay")
    expect(tab.get_by_role("alert").filter(has_text="--uniform").last).to_be_visible()
    tab.get_by_text("It has no propensities").click()
    settle(tab)
    press(tab, "Run replay")
    sees(tab, "dataset.txt: 10,000 events, 1,039 clicks and 10 articles")
    expect(tab.locator(".st-key-standings tbody tr")).to_have_count(5)
    press(tab, "Tune on this log")
    sees(tab, "The log itself earned")
    sees(tab, "events of dataset.txt")


def test_a_biased_logger_is_shown_up_and_the_study_exports(site, tmp_path):
    simulation = Simulation(scenario=load_scenario("classroom"), events=20_000)
    run_study(Store(), ReplayRequest(log=simulation, policies=["linucb"], repeats=5), silent)
    tab = site.open("/replay")
    sees(tab, "LinUCB would gain")
    press(tab, "Try a biased logger")
    sees(tab, "counts the logger's favourites too often")
    expect(charts(tab, 5).last).to_contain_text("plain replay")
    verdict = tab.locator(".nb-verdict").inner_text()

    press(tab, "Export")
    for label, name in [("Table as CSV", "table.csv"), ("Report as HTML", "report.html")]:
        with tab.expect_download() as download:
            button(tab, label).click()
        download.value.save_as(tmp_path / name)
    (row,) = pd.read_csv(tmp_path / "table.csv").itertuples()
    assert f"{row.ctr:.2%} against" in verdict

    report, requests = tab.context.new_page(), []
    report.on("request", lambda request: requests.append(request.url))
    report.on("pageerror", lambda error: site.faults.append(error))
    report.goto((tmp_path / "report.html").as_uri())
    expect(report.locator(".js-plotly-plot")).to_have_count(5)
    sees(report, verdict.replace("LinUCB", "linucb"))
    expect(report.get_by_role("heading").last).to_have_text("Next step")
    assert requests == [report.url]


def test_runs_can_be_managed(site):
    store = Store()
    saved = SavedRun.create(store, "first", load_scenario("classroom"))
    clicks = saved.advance(700, seconds=60).clicks
    tab = site.open("/runs")
    row = tab.locator(f".st-key-run-{saved.id}")
    more(tab, row, "Rename")
    type_in(tab, "Name", MARKUP)
    sees(row, MARKUP)
    more(tab, row, "Duplicate")
    sees(tab, f"{MARKUP} copy")

    press(tab, "Export", row)
    with tab.expect_download() as download:
        button(tab, "Curves as CSV").click()
    table = pd.read_csv(download.value.path())
    assert table.groupby("policy", sort=False)["clicks"].last().tolist() == clicks
    tab.keyboard.press("Escape")

    more(tab, row, "Restart")
    press(tab, "Erase and start over")
    sees(row, "· 0 visits")
    more(tab, row, "Delete")
    press(tab, "Cancel")
    assert len(store.runs.summaries()) == 2
    more(tab, row, "Delete")
    press(tab, "Delete", tab.get_by_role("dialog"))
    expect(row).to_have_count(0)
    press(tab, "Live")
    sees(tab, re.compile("^700 visits"))
