"""The Confidence and Learn pages."""

from playwright.sync_api import expect

from bandit.environments.loading import load_scenario
from bandit.runs.saved import SavedRun
from bandit.store import Store
from bandit.ui.learn import LESSONS
from tests.browser.actions import button, charts, choose, press, scrolls_sideways, sees, settle

# Found and measured in one step, since a resize has Plotly replace its labels.
NONE_CUT_OFF = """() => [...document.querySelectorAll(".nb-chart text")].every((label) => {
  const { left, right } = label.getBoundingClientRect();
  const room = label.closest(".nb-chart").getBoundingClientRect();
  const shown = label.checkVisibility({ opacityProperty: true });
  return !shown || (left >= room.left - 1 && right <= room.right + 1);
}) && document.querySelector(".nb-chart text")"""


def open_view(tab, name):
    tab.get_by_role("tab", name=name).click()
    settle(tab)


def drawn(tab):
    return tab.locator(".js-plotly-plot").evaluate_all(
        "all => JSON.stringify(all.map(c => c.data))"
    )


def test_every_confidence_view(site):
    SavedRun.create(Store(), "run", load_scenario("today")).advance(20_000, seconds=60)
    tab = site.open("/confidence", "dark")
    own = charts(tab, 1) and drawn(tab)
    choose(tab, "Side by side with", "Hybrid LinUCB")
    expect(charts(tab, 1)).to_contain_text("Hybrid LinUCB")
    for radius in ("Classical 95%", "Proven bound"):
        tab.get_by_role("radio", name=radius).click()
        settle(tab)
        assert drawn(tab) != own
    for view, text, count in [
        ("Ranking", "of 20 truths", 1),
        ("In 3D", "Drag to rotate", 1),
        ("Still unknown", "for each kind of reader", 2),
        ("Inside one story", "No reader can reveal", 1),
    ]:
        open_view(tab, view)
        sees(tab, text)
        charts(tab, count)
        assert not scrolls_sideways(tab)
    sees(tab, "Shared part of this story's squared width")

    choose(tab, "Policy", "ε-greedy")
    sees(tab, "has no ellipsoid. It has one click rate for each story")
    open_view(tab, "Ranking")
    expect(charts(tab, 1)).to_contain_text("ε-greedy")


def test_the_history_plays_and_stops(site):
    SavedRun.create(Store(), "run", load_scenario("classroom")).advance(6, seconds=60)
    tab = site.open("/confidence")
    now = charts(tab, 1) and drawn(tab)
    tab.get_by_role("radio", name="Classical 95%").click()
    tab.get_by_role("slider").press("Home")
    sees(tab, "· 0 views")
    tab.get_by_role("radio", name="The policy's own").click()
    settle(tab)
    assert drawn(tab) != now
    button(tab, "Play history").click()
    expect(button(tab, "Pause")).to_be_visible()
    expect(button(tab, "Play history")).to_be_visible()
    settle(tab)
    assert drawn(tab) == now


def test_a_playing_history_leaves_the_story_picker_alone(site):
    SavedRun.create(Store(), "run", load_scenario("cold-start"), ["linucb"]).advance(30_000, 60)
    tab = site.open("/confidence")
    press(tab, "Play history")
    press(tab, "Choose stories")
    field = tab.get_by_role("combobox", name="Stories")
    field.press_sequentially("zz")
    for _ in range(2):
        moment = tab.get_by_test_id("stSliderThumbValue")
        expect(moment).not_to_have_text(moment.inner_text())
    expect(field).to_have_value("zz")


def test_every_lesson_asks_shows_moves_and_resets(site):
    tab = site.open("/learn?lesson=1")
    tab.set_viewport_size({"width": 853, "height": 480})
    for lesson in LESSONS:
        expect(tab.get_by_role("heading", name=lesson.title)).to_be_visible()
        settle(tab)
        assert tab.url.endswith(f"lesson={lesson.slug}")
        charts(tab, 0)
        tab.get_by_role("radio", name=lesson.answers[lesson.right]).click()
        sees(tab, "You were right")
        expect(tab.locator(".js-plotly-plot").first).to_be_visible()
        settle(tab)
        before = drawn(tab)
        tab.wait_for_function(NONE_CUT_OFF)
        sliders = tab.get_by_role("slider")
        if lesson.slug == "breaks":
            tab.get_by_role("radio", name="Many features").click()
        elif sliders.count():
            sliders.last.press("ArrowRight" if lesson.slug == "optimism" else "ArrowLeft")
        else:
            tab.get_by_test_id("stNumberInputStepUp").last.click()
        tab.wait_for_function(
            "old => JSON.stringify([...document.querySelectorAll('.js-plotly-plot')]"
            ".map(c => c.data)) !== old",
            arg=before,
        )
        expect(tab.locator(".katex-error")).to_have_count(0)
        assert not scrolls_sideways(tab)
        press(tab, "Reset")
        charts(tab, 0)
        press(tab, "Next lesson")
    tab.goto(f"{site.url}/learn?lesson=ridge")
    tab.get_by_role("radio", name="0.5 alpha").click()
    sees(tab, "The answer: 0.71 alpha")
    expect(tab.locator(".st-key-lesson")).to_contain_text("0.70711")
