"""A setting survives a change of page."""

from playwright.sync_api import expect

from bandit.environments.loading import load_scenario
from bandit.execution.threads import silent
from bandit.runs.saved import SavedRun
from bandit.store import Store
from bandit.studies.requests import CompareRequest, TuneRequest
from bandit.studies.saved import load_study, run_study
from tests.browser.actions import button, charts, choose, field, go_to, press, sees, settle, type_in
from tests.browser.conftest import BEFORE_CALLBACKS, racing, watched
from tests.studies.replay.small_logs import two_article_log


def leave_and_return(tab, page):
    go_to(tab, "Runs")
    sees(tab, "Everything is saved")
    go_to(tab, page)


def test_the_views_of_a_run_and_the_lessons(site):
    saved = SavedRun.create(Store(), "one", load_scenario("classroom"), ["egreedy", "linucb"])
    saved.advance(100, seconds=60)
    tab = site.open()
    button(tab, "Why these stories?").click()
    tab.get_by_role("radio", name="ε-greedy").click()
    sees(tab, "It adds no bonus")
    leave_and_return(tab, "Play")
    sees(tab, "It adds no bonus")

    go_to(tab, "Confidence")
    tab.get_by_role("tab", name="Ranking").click()
    sees(tab, "Stories by score")
    tab.get_by_role("slider").press("Home")
    settle(tab)
    leave_and_return(tab, "Confidence")
    sees(tab, "Stories by score")
    expect(tab.get_by_test_id("stSliderThumbValue")).to_have_text("0 visits")

    go_to(tab, "Learn")
    press(tab, "Next lesson")
    tab.get_by_role("radio", name="Just show me").click()
    charts(tab, 1)
    type_in(tab, "Alpha", 2)
    button(tab, "Add row").press("Enter")
    settle(tab)
    rows = tab.get_by_test_id("data-grid-canvas").locator("tbody tr")
    expect(rows).to_have_count(3)
    leave_and_return(tab, "Learn")
    expect(tab.locator('input[aria-label="Alpha"]')).to_have_value("2")
    expect(rows).to_have_count(3)
    press(tab, "Reset")
    tab.get_by_role("radio", name="Just show me").click()
    expect(tab.locator('input[aria-label="Alpha"]')).to_have_value("1")
    expect(rows).to_have_count(2)


def test_an_upload_its_corrections_and_a_parameter(site, tmp_path):
    first = TuneRequest(source=load_scenario("classroom"), policy="linucb", grid={"alpha": [1]})
    run_study(Store(), first, silent)
    log = two_article_log(2000).rename(columns={"click": "opened"}).drop(columns="propensity")
    log.to_csv(tmp_path / "mine.csv", index=False)
    tab = site.open("/tune")
    tab.get_by_role("radio", name="Your own log").click()
    tab.locator("input[type=file]").first.set_input_files(tmp_path / "mine.csv")
    choose(tab, "Click column", "opened")
    tab.get_by_text("It has no propensities").click()
    settle(tab)
    tab.get_by_text("More settings").click()
    type_in(tab, "ridge", 7)

    leave_and_return(tab, "Tune")
    sees(tab, "Using the upload mine.csv")
    press(tab, "Run sweep")
    sees(tab, "events of mine.csv")
    request = load_study(Store(), Store().studies.summaries()[0].id).request
    assert request.policy == "linucb:ridge=7"
    assert (request.options["click"], request.options["uniform"]) == ("opened", True)


def test_what_is_typed_while_a_study_runs(site):
    tab = site.open("/compare")
    sees(tab, "An example: 7 policies on today")
    tab.get_by_text("Policies and more settings").click()
    type_in(tab, "alpha", 0.77)
    choose(tab, "Scenario", "classroom")
    type_in(tab, "Seeds", 0)
    press(tab, "Run comparison")
    sees(tab, "seeds must be a whole number from 1")
    type_in(tab, "Seeds", 2)
    type_in(tab, "Visits", "2e6")
    press(tab, "Run comparison")
    type_in(tab, "Seeds", 33)
    sees(tab, "classroom, 2,000,000 visits on each of 2 seeds")
    expect(tab.locator(".st-key-standings").get_by_title("alpha=0.77")).to_be_visible()
    expect(tab.locator('input[aria-label="Seeds"]')).to_have_value("33")
    sees(tab, "These settings have not been run")
    press(tab, "Use the scenario's line-up")
    expect(tab.locator('input[aria-label="alpha"]')).to_have_value("1")


def test_two_pages_each_keep_their_own_edit(browser, tmp_path):
    """Closing the editor or leaving the page cuts short the rerun that brings the edit."""
    scenario = load_scenario("classroom")
    run_study(Store(), CompareRequest(scenario=scenario, policies=["linucb"], visits=10), silent)
    run_study(Store(), TuneRequest(source=scenario, policy="linucb", grid={"alpha": [1]}), silent)
    with watched(racing(browser, tmp_path, BEFORE_CALLBACKS)) as site:
        tab = site.open("/compare")
        for name, value, page in [
            ("Stories in the pool", "30", "Tune"),
            ("Delay (visits)", "7", "Compare"),
        ]:
            press(tab, "Edit")
            field(tab, name).fill(value)
            field(tab, name).press("Enter")
            tab.wait_for_timeout(300)
            tab.keyboard.press("Escape")
            go_to(tab, page)
            expect(tab.locator("h1")).to_have_text(page)
        press(tab, "Edit")
        expect(field(tab, "Stories in the pool")).to_have_value("30")
        expect(field(tab, "Delay (visits)")).to_have_value("0")
