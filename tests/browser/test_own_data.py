"""Each source of a fitted scenario, from its file to the pages."""

import pytest
from playwright.sync_api import expect

from bandit.environments.loading import load_scenario
from bandit.execution.threads import silent
from bandit.store import Store
from bandit.studies.requests import CompareRequest, ReplayRequest
from bandit.studies.saved import run_study
from tests.browser.actions import (
    button,
    cards,
    choose,
    go_to,
    press,
    sees,
    type_in,
    unfolded,
)
from tests.studies import shop
from tests.studies.fit.test_from_tables import headline_tests, labelled

MODEL = "These figures come from a model of the data in"


@pytest.fixture(autouse=True)
def no_example_runs():
    classroom = load_scenario("classroom")
    small = CompareRequest(scenario=classroom, policies=list(classroom.line_up), visits=9, seeds=2)
    run_study(Store(), small, silent)


def fit_table(tab, kind, path, column):
    choose(tab, "Scenario", "From your data")
    tab.get_by_role("radio", name=kind).click()
    sees(tab, "Upload a table")
    type_in(tab, "Or give its path", path)
    choose(tab, f"{column[0]} column", column[1])
    press(tab, "Fit it")
    sees(tab, "About this fit")


def test_a_replayed_log_is_seen_at_full_traffic(site, tmp_path):
    shop.logged(0, 4000).to_csv(tmp_path / "may.csv", index=False)
    replay = ReplayRequest(log=[str(tmp_path / "may.csv")], policies=["linucb"], repeats=2)
    run_study(Store(), replay, silent)
    tab = site.open("/replay")
    press(tab, "See this at full traffic")
    sees(tab, f"{MODEL} may.csv, and it is a poor fit")
    tab.get_by_text("About this poor fit").click()
    sees(tab, "Each reader's best")
    unfolded(tab)
    with tab.expect_download() as download:
        button(tab, "Save this scenario").click()
    assert download.value.suggested_filename.endswith(".nbscenario")
    assert load_scenario(download.value.path()).visits == 4000


def test_headline_tests_are_compared_and_a_labelled_table_is_played(site, tmp_path):
    table = headline_tests(0.4, 10)[0]
    table.assign(headline=[f"<b>Take {n}</b>" for n in table.index]).to_csv(tmp_path / "t.csv")
    labelled().to_csv(tmp_path / "kinds.csv", index=False)
    tab = site.open("/compare")
    fit_table(tab, "Headline tests", tmp_path / "t.csv", ("Test", "test"))
    press(tab, "Run comparison")
    sees(tab, "clicks a test (95% interval")

    go_to(tab, "Live")
    press(tab, "New run")
    choose(tab, "Scenario", "Yours: t (fitted)")
    press(tab, "Create run")
    sees(tab, f"{MODEL} t.csv")
    expect(tab.get_by_text("<b>Take").first).to_be_attached()
    expect(tab.get_by_role("button", name="Publish")).to_have_count(0)

    press(tab, "New run")
    fit_table(tab, "A labelled table", tmp_path / "kinds.csv", ("Label", "kind"))
    press(tab, "Create run")
    sees(tab, f"{MODEL} kinds.csv")
    go_to(tab, "Play")
    expect(cards(tab).first).to_contain_text("Class")
