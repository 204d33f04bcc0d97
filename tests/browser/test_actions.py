"""An action applies once, to what was on screen or to nothing."""

from playwright.sync_api import expect

from bandit.environments.loading import load_scenario
from bandit.execution.threads import silent
from bandit.runs.saved import SavedRun
from bandit.store import Store
from bandit.studies.requests import CompareRequest, PaperRequest
from bandit.studies.saved import run_study
from tests.browser.actions import button, choose, go_to, press, sees, slow_double_click, type_in


def make_runs(*names):
    runs = [SavedRun.create(Store(), n, load_scenario("classroom"), ["linucb"]) for n in names]
    for run in runs:
        run.advance(100, seconds=60)
    return runs


def test_a_tab_whose_run_is_deleted_or_renamed_touches_no_other(site):
    a, b, c, kept = make_runs("A", "B", "C", "kept")
    runs, revision = Store().runs, kept.load()[0].revision
    tab = site.open(f"/live?run={a.id}")
    sees(tab, "100 visits")
    runs.delete(a.id)
    press(tab, "Start over")
    sees(tab, "“A” was deleted")
    expect(tab.get_by_role("dialog")).to_have_count(0)
    go_to(tab, "Play")
    sees(tab, "“A” was deleted")

    go_to(tab, "Live")
    choose(tab, "Open run", "B")
    press(tab, "Publish")
    runs.delete(b.id)
    press(tab, "Publish", tab.get_by_role("dialog"))
    sees(tab, "“B” was deleted")

    choose(tab, "Open run", "C")
    runs.rename(c.id, "D")
    runs.rename(kept.id, "C")
    for visits in (200, 300):
        press(tab, "Step")
        sees(tab, f"{visits} visits")
    assert tab.url.endswith(f"?run={c.id}")
    expect(tab.get_by_role("combobox", name="Open run")).to_have_value("D")
    assert kept.load()[0].revision == revision

    go_to(tab, "Runs")
    press(tab, "Export", tab.locator(f".st-key-run-{c.id}"))
    sees(tab, "The whole run")
    runs.delete(c.id)
    button(tab, "The whole run").click()
    sees(tab, "That run has been deleted")
    tab.keyboard.press("Escape")
    press(tab, "Live", tab.locator(f".st-key-run-{c.id}"))
    sees(tab, "“D” was deleted")


def test_a_study_that_is_deleted_or_damaged_leaves_its_page_working(site):
    store = Store()
    request = CompareRequest(scenario=load_scenario("classroom"), policies=["linucb"], visits=10)
    _, damaged, deleted = (run_study(store, request, silent) for _ in range(3))
    store.studies.replace_result(damaged, {"verdict": "and nothing else"})
    tab = site.open(f"/compare?study={deleted}")
    sees(tab, "10 visits on each")
    store.studies.delete(deleted)
    type_in(tab, "Seeds", 3)
    sees(tab, "“Compare on classroom 3” was deleted")
    expect(tab.locator(".st-key-standings")).to_have_count(0)

    choose(tab, "Open study", "Compare on classroom 2")
    sees(tab, "Something went wrong (ValidationError)")
    type_in(tab, "Visits", 20)
    press(tab, "Run comparison")
    sees(tab, "20 visits on each")
    assert "ValidationError" in site.take_log()


def test_a_double_click_counts_once_and_two_clicks_twice(site):
    (saved,) = make_runs("one")
    tab = site.open("/")
    slow_double_click(tab, button(tab, "Let 100 readers through"))
    assert saved.load()[1].visits == 200
    for visits in (300, 400):
        button(tab, "Let 100 readers through").click()
        sees(tab, f"{visits} simulated readers so far")
    slow_double_click(tab, button(tab, "New run"))
    expect(tab.get_by_role("dialog")).to_be_visible()
    tab.keyboard.press("Escape")

    go_to(tab, "Live")
    slow_double_click(tab, button(tab, "Shift tastes"))
    assert len(Store().runs.journal(saved.id, "shift")) == 1
    slow_double_click(tab, button(tab, "Step"))
    sees(tab, "600 visits")


def test_a_backup_downloads_while_another_tab_runs_live(site, tmp_path):
    (saved,) = make_runs("one")
    live, tab = site.open("/live"), site.open("/runs", lag=0.7)
    press(live, "Start")
    with tab.expect_download() as download:
        button(tab, "Download a backup").click()
    assert download.value.suggested_filename.endswith(".db")
    download.value.save_as(tmp_path / "backup.db")
    assert SavedRun(Store(tmp_path / "backup.db"), saved.id).load()[1].visits >= 100


def test_a_narrow_window_keeps_the_title_whole_and_toasts_clear_of_it(site):
    request = CompareRequest(scenario=load_scenario("classroom"), policies=["linucb"], visits=10)
    run_study(Store(), request, silent)
    tab = site.open("/compare?study=junk", zoom=2.5)
    toast = tab.get_by_test_id("stToast")
    expect(toast).to_contain_text("not in this database")
    picker = tab.get_by_role("combobox", name="Open study").bounding_box()
    assert toast.bounding_box()["y"] > picker["y"] + picker["height"]
    assert tab.locator("h1").bounding_box()["height"] < 70


def test_a_playing_history_waits_for_a_dialog_and_a_paper_restarts_from_runs(site):
    make_runs("one")
    run_study(Store(), PaperRequest(seeds=2, visits_per_day=24), silent)
    made = Store().studies.summaries()[0].updated
    tab = site.open("/confidence")
    button(tab, "Play history").click()
    expect(button(tab, "Pause")).to_be_visible()
    press(tab, "New run")
    expect(tab.get_by_role("dialog")).to_be_visible()
    expect(tab.locator(".st-key-history")).to_contain_text("Play history")
    expect(tab.get_by_role("dialog")).to_be_visible()
    tab.keyboard.press("Escape")

    go_to(tab, "Runs")
    press(tab, "More", tab.locator(".st-key-study-1"))
    tab.get_by_role("menuitem", name="Restart").click()
    sees(tab, "Our figures come from a simulation")
    while Store().studies.summaries()[0].updated == made:
        tab.wait_for_timeout(200)
    expect(button(tab, "Run comparison")).to_be_enabled()
