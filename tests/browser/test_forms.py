"""What a form shows is what runs, and nothing in the background changes it."""

import re

import pandas as pd
from playwright.sync_api import expect

from bandit.environments.loading import load_scenario
from bandit.execution.threads import silent
from bandit.runs.saved import SavedRun
from bandit.store import Store
from bandit.studies.requests import CompareRequest, TuneRequest
from bandit.studies.saved import load_study, run_study
from tests.browser.actions import button, choose, field, press, sees, settle, type_in
from tests.browser.conftest import racing, watched
from tests.studies.replay.small_logs import two_article_log

GATED = '''
import os, time

class Gated:
    """Its study lasts until the test lets it end."""

    def new_article(self, length, features):
        while not os.path.exists("open"):
            time.sleep(0.05)
        return {}

    def score(self, article, x):
        return 0.0, 1.0

    def learn(self, article, x, reward):
        pass
'''
CLASSROOM = load_scenario("classroom")


def latest_request():
    return load_study(Store(), Store().studies.summaries()[0].id).request


def test_a_running_study_and_its_result_leave_the_form_alone(browser, tmp_path):
    (tmp_path / "gated.py").write_text(GATED)
    first = CompareRequest(scenario=CLASSROOM, policies=["linucb"], visits=10, seeds=2)
    run_study(Store(), first, silent)
    with watched(racing(browser, tmp_path), "--", "--plugin", "gated.py") as site:
        tab, other = site.open("/compare"), site.open("/compare")
        type_in(other, "Seeds", 5)
        tab.get_by_text("Policies and more settings").click()
        choose(tab, "Add a policy", "gated")
        press(tab, "Run comparison")
        sees(tab, "2 policies on classroom")
        type_in(other, "Visits", 77)
        sees(other, "2 policies on classroom")
        for seeds in (3, 4, 6):
            type_in(tab, "Seeds", seeds)
        press(tab, "Edit")
        field(tab, "Delay (visits)").fill("12")

        (tmp_path / "open").touch()
        expect(tab.locator(".st-key-standings")).to_contain_text("Gated")
        settle(tab)
        expect(field(tab, "Delay (visits)")).to_be_focused()
        tab.keyboard.type("3\n")
        sees(tab, "Now using classroom (edited)")
        tab.keyboard.press("Escape")
        press(tab, "Run comparison")
        sees(tab, "on each of 6 seeds")
        assert latest_request().scenario.delay == 123

        expect(button(other, "Run comparison")).to_be_enabled()
        expect(field(other, "Visits")).to_have_value("77")
        assert other.url.endswith("study=1")


def test_the_editor_holds_still_and_refuses_what_cannot_run(racing_site, tmp_path):
    tab = racing_site.open()
    press(tab, "New run")
    press(tab, "Edit", tab.get_by_test_id("stDialog"))
    plus = tab.get_by_test_id("stNumberInput").filter(has=field(tab, "Stories in the pool"))
    plus.get_by_test_id("stNumberInputStepUp").hover()
    before = field(tab, "Stories in the pool").bounding_box()
    for _ in range(3):
        tab.mouse.down()
        tab.mouse.up()
        sees(tab, "Now using edition (edited)")
        settle(tab)
    expect(field(tab, "Stories in the pool")).to_have_value("18")
    assert field(tab, "Stories in the pool").bounding_box() == before

    type_in(tab, "Traits a story", 2)
    expect(tab.get_by_role("status").filter(has_text="need “Use traits”")).to_be_in_viewport()
    type_in(tab, "Delay (visits)", 5)
    press(tab, "Edit", tab.get_by_test_id("stDialog"))
    press(tab, "Create run")
    sees(tab, "No run can be made yet. In the scenario, “Traits a story”")
    assert len(Store().runs.summaries()) == 1

    press(tab, "Edit", tab.get_by_test_id("stDialog"))
    type_in(tab, "Traits a story", 0)
    type_in(tab, "Lifetimes (hours)", "1,5")
    sees(tab, "1,5 could be one number or two")
    type_in(tab, "Lifetimes (hours)", "1.5")
    rows = [{"topic": f"Topic {n % 14}", "headline": f"Story {n}"} for n in range(28)]
    pd.DataFrame(rows).to_csv(tmp_path / "mine.csv", index=False)
    tab.get_by_role("tab", name="Headlines").click()
    tab.locator("input[type=file]").first.set_input_files(tmp_path / "mine.csv")
    sees(tab, "28 headlines on 14 topics")
    press(tab, "Edit", tab.get_by_test_id("stDialog"))
    type_in(tab, "Seed", 2.5)
    sees(tab, "Seed must be a whole number")
    type_in(tab, "Seed", 2)
    press(tab, "Create run")
    expect(tab.get_by_role("dialog")).to_have_count(0)
    record, run = SavedRun(Store(), 2).load()
    assert (record.seed, run.scenario.delay) == (2, 5)
    assert len({story.topic for story in run.pool}) == 14


def test_a_follow_up_brings_its_own_form_and_back_returns(site):
    older = CompareRequest(scenario=load_scenario("steady"), policies=["random"], visits=10)
    sweep = TuneRequest(source=CLASSROOM, policy="linucb", grid={"alpha": [0.77]})
    for request in (older, sweep):
        run_study(Store(), request, silent)
    tab = site.open("/tune")
    press(tab, "Compare it with the line-up")
    expect(tab.get_by_role("combobox", name="Scenario")).to_have_value("classroom")
    type_in(tab, "Seeds", 3)
    expect(tab.locator(".st-key-standings").get_by_title("linucb:alpha=0.77")).to_be_visible()
    expect(field(tab, "Visits")).to_have_value("5000")
    tab.go_back()
    sees(tab, "Repeat this study")
    tab.go_forward()
    expect(field(tab, "Seeds")).to_have_value("3")

    choose(tab, "Open study", "Compare on steady")
    expect(field(tab, "Visits")).to_have_value("10")
    tab.go_back()
    expect(field(tab, "Visits")).to_have_value("5000")
    expect(tab.get_by_test_id("stToast")).to_have_count(0)


def upload(tab, label, *paths):
    uploader = tab.get_by_test_id("stFileUploader").filter(has_text=label)
    uploader.locator("input[type=file]").set_input_files(paths)


def test_an_upload_is_corrected_and_keeps_that_through_a_restart(site, own_log, tmp_path):
    tab, names = own_log, {"article": "shown", "click": "opened", "propensity": "chance"}
    log = two_article_log(2000).rename(columns=names)
    log.rename(columns={"coin": "0"}).to_csv(tmp_path / "numbered.csv", index=False)
    title = "Clicks by story, exported in March, all desks, all devices, draft\n"
    (tmp_path / "titled.csv").write_text(title + log.to_csv(index=False))
    (tmp_path / "stories.csv").write_text("article,length\na,1\nb,9\n")

    def correct():
        for part, name in names.items():
            choose(tab, f"{part.capitalize()} column", name)
        sees(tab, "This log can judge policies")

    type_in(tab, "Or give its path", tmp_path / "numbered.csv")
    correct()
    upload(tab, "Upload a log", tmp_path / "titled.csv")
    sees(tab, "titled.csv, line 2")
    correct()
    upload(tab, "the articles' features", tmp_path / "stories.csv")
    sees(tab, "Article features come from stories.csv")
    press(tab, "Run replay")
    sees(tab, "titled.csv: 2,000 events")
    verdict = tab.locator(".nb-verdict").inner_text()

    site.stop()
    site.start()
    tab = site.open("/replay")
    for label, name in [("Upload a log", "titled.csv"), ("the articles' features", "stories.csv")]:
        sees(tab, f"{name} was an upload, which is deleted when the app stops. Upload it again")
        expect(tab.get_by_text(f"Using the upload {name}")).to_have_count(0)
        upload(tab, label, tmp_path / name)
    sees(tab, "Article features come from stories.csv")
    press(tab, "Run replay")
    expect(tab).to_have_url(f"{site.url}/replay?study=3")
    expect(tab.locator(".nb-verdict")).to_have_text(verdict)


def test_an_open_bandit_upload_says_that_its_articles_are_missing(own_log, shared_data):
    tab, folder = own_log, shared_data / "open-bandit" / "random"
    upload(tab, "Upload a log", folder / "all.csv")
    sees(tab, "its item_context.csv is not beside it")
    upload(tab, "Upload a log", folder / "item_context.csv")
    sees(tab, "Article features come from item_context.csv")
    sees(tab, "all.csv: a table, with 10,000 events")


def test_no_features_is_a_choice_and_a_second_file_keeps_it(own_log, tmp_path):
    tab = own_log
    for day in (1, 2):
        two_article_log(500, seed=day).to_csv(tmp_path / f"day{day}.csv", index=False)
    upload(tab, "Upload a log", tmp_path / "day1.csv")
    tab.get_by_text("Use no reader features").click()
    sees(tab, "not among the features given")
    upload(tab, "Upload a log", tmp_path / "day2.csv")
    sees(tab, "day1.csv and 1 more")
    press(tab, "Run replay")
    sees(tab, "day1.csv and 1 more: 1,000 events")
    tab.reload()
    press(tab, "Run replay")
    expect(tab).to_have_url(re.compile("study=3$"))
    assert latest_request().options["features"] == []
