"""Tune, the paper's table, the scenario editor and plugins."""

import re

from playwright.sync_api import expect

import bandit
from bandit.environments.loading import load_scenario
from bandit.execution.threads import silent
from bandit.runs.saved import SavedRun
from bandit.store import Store
from bandit.studies.requests import PaperRequest, TuneRequest
from bandit.studies.saved import load_study, run_study
from tests.browser.actions import (
    button,
    charts,
    choose,
    field,
    go_to,
    press,
    scrolls_sideways,
    sees,
    settle,
    type_in,
)
from tests.policies.test_plugins import EXAMPLE


def latest_study():
    return load_study(Store(), Store().studies.summaries()[0].id)


def test_tune_sweeps_and_hands_its_winner_on(site):
    request = TuneRequest(
        source=load_scenario("classroom"), policy="linucb", grid={"alpha": [1, 9]}
    )
    run_study(Store(), request, silent)
    tab = site.open("/tune")
    sees(tab, "is on the grid's edge")
    expect(charts(tab, 1)).to_contain_text("Deployed")
    choose(tab, "Sweep one or two", "ridge")
    tab.keyboard.press("Escape")
    type_in(tab, "Values of alpha", "0.1, lots")
    press(tab, "Run sweep")
    sees(tab, "alpha must be a number")
    type_in(tab, "Values of alpha", "0,5")
    press(tab, "Run sweep")
    sees(tab, "0,5 could be one number or two")
    type_in(tab, "Values of alpha", "0.1, 0.6, 9")
    go_to(tab, "Runs")
    go_to(tab, "Tune")
    press(tab, "Run sweep")
    sees(tab, "--grid alpha=0.1,0.6,9 --grid ridge=")
    expect(charts(tab, 2).first).to_contain_text("★")
    assert not scrolls_sideways(tab)

    best = latest_study().result.best
    press(tab, "Compare it with the line-up")
    expect(tab.locator(".st-key-standings").get_by_title(best, exact=True)).to_be_visible()
    go_to(tab, "Tune")
    press(tab, "Watch it on Live")
    expect(tab.locator(".st-key-scoreboard").get_by_title(best, exact=True)).to_be_visible()


def test_long_work_outlives_a_change_of_page_and_can_be_cancelled(site):
    run_study(Store(), PaperRequest(seeds=2, visits_per_day=24), silent)
    tab = site.open("/compare")
    sees(tab, "Our figures come from a simulation")
    sees(tab, "at the paper's ridge of 1, and")
    charts(tab, 2)
    type_in(tab, "Visits", 50_000)
    type_in(tab, "Seeds", 10_000)
    press(tab, "Run comparison")
    field(tab, "Visits").fill("123")
    so_far = tab.locator(".st-key-chart-draft").get_by_text("of 10,000 seeds")
    expect(so_far).not_to_have_text(so_far.text_content())
    expect(field(tab, "Visits")).to_have_value("123")
    expect(field(tab, "Visits")).to_be_focused()
    go_to(tab, "Runs")
    sees(tab, "The paper's table")
    go_to(tab, "Compare")
    expect(so_far).to_be_visible()
    button(tab, "Cancel").click()
    expect(button(tab, "Run comparison")).to_be_enabled()
    sees(tab, "These settings have not been run")
    assert len(Store().studies.summaries()) == 1


def test_the_last_lesson_leads_to_a_comparison(site):
    tab = site.open("/learn?lesson=breaks")
    tab.get_by_role("radio", name="Just show me").click()
    charts(tab, 2)
    tab.get_by_role("radio", name="Curves").click()
    press(tab, "Compare over ten seeds of nonlinear")
    sees(tab, "policies on nonlinear")
    expect(field(tab, "Visits")).to_have_value("60000")
    expect(field(tab, "Seeds")).to_have_value("10")


def test_a_scenario_is_edited_saved_and_loaded(site, tmp_path):
    tab = site.open("/live")
    press(tab, "New run")
    choose(tab, "Scenario", "drift")
    press(tab, "Edit")
    type_in(tab, "Stories in the pool", 0)
    sees(tab, "“Stories in the pool”: Input should be greater")
    field(tab, "Stories in the pool").fill("3")
    type_in(tab, "Looks by position", "0.9")
    type_in(tab, "Stories on a page", 2)
    expect(field(tab, "Looks by position")).to_have_value("")
    type_in(tab, "Shift every (hours)", 0.25)
    sees(tab, "Now using drift (edited)")

    def upload(view, name, text):
        tab.get_by_role("tab", name=view).click()
        (tmp_path / name).write_text(text, encoding="utf-8")
        tab.get_by_role("tabpanel", name=view).locator("input[type=file]").set_input_files(
            tmp_path / name
        )

    upload("Headlines", "mine.csv", "Topic;Headline\nChess;Pawn resigns\nKnitting;Wool is back\n")
    sees(tab, "Now 2 headlines on 2 topics")
    upload("Save or load", "bad.toml", "artciles = 3")
    sees(tab, "no setting 'artciles'")
    with tab.expect_download() as download:
        button(tab, "Save as TOML").click()
    upload("Save or load", "mine.toml", download.value.path().read_text().replace("drift", "club"))
    sees(tab, "Now using club (edited)")
    press(tab, "Edit")
    press(tab, "Create run")
    sees(tab, "Pawn resigns")

    press(tab, "Step")
    sees(tab, re.compile("^1,000 visits.* 3 stories in the pool, 2 on a page"))
    marks = charts(tab, 5).first.get_by_text("tastes shift")
    expect(marks).to_have_count(1)
    press(tab, "Shift tastes")
    expect(marks).to_have_count(2)
    assert not scrolls_sideways(tab)
    tab.reload()
    press(tab, "New run")
    choose(tab, "Scenario", "From the run Run on club")
    sees(tab, "Made from club")


def test_a_plugin_joins_the_dashboard_and_its_run_opens_without_it(site, tmp_path):
    (tmp_path / "mine.py").write_text(EXAMPLE)
    specs = [*bandit.load_plugin(tmp_path / "mine.py"), "lasso", "squarecb"]
    SavedRun.create(Store(), "mine", load_scenario("classroom"), specs).advance(50, seconds=60)
    tab = site.open("/live")
    sees(tab, "Start with --plugin mine.py")
    expect(tab.locator(".st-key-scoreboard")).to_contain_text("Hopeful")
    charts(tab, 5)
    for page in ("Play", "Confidence"):
        go_to(tab, page)
        sees(tab, "can only be read")

    site.stop()
    site.start("--", "--plugin", "mine.py")
    tab = site.open()
    button(tab, "Why these stories?").click()
    for policy, reason in [("Lasso", "forced round"), ("SquareCB", "The lead had a chance")]:
        tab.get_by_role("radio", name=policy).click()
        sees(tab, reason)
    press(tab, "Next edition")
    sees(tab, "Round 2")
    press(tab, "New run")
    choose(tab, "Add a policy", "hopeful")
    settle(tab)
    expect(tab.locator('input[aria-label="hope"]')).to_have_value("0.05")
