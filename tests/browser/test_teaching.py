"""docs/teaching.md's ten minutes, in order and in one visit, on a projector."""

from playwright.sync_api import expect

from bandit.runs.saved import SavedRun
from bandit.store import Store
from tests.browser.actions import button, charts, choose, go_to, press, scrolls_sideways, sees

PROJECTOR = {"width": 853, "height": 480}
NOTE_FRAMES = """chart => {
  window.framesDrawn = [];
  chart.on("plotly_react", () => {
    const { x } = chart.data.find((trace) => trace.fill);
    window.framesDrawn.push([String(chart.layout.xaxis.range), x.bdata]);
  });
}"""


def test_the_ten_minutes(site):
    tab = site.open("/learn")
    tab.set_viewport_size(PROJECTOR)
    expect(tab.get_by_role("radio", name="About half the time")).to_be_in_viewport(ratio=1)
    tab.get_by_role("radio", name="About half the time").click()
    press(tab, "Watch a run where greedy gets stuck")
    expect(tab.locator(".st-key-scoreboard")).to_contain_text("ε-greedy (ε = 0)")
    press(tab, "Start")
    sees(tab, "stories in the pool")
    sees(tab, "This policy has no ellipses")

    go_to(tab, "Confidence")
    sees(tab, "Stories by score")  # none of lesson 1's policies has an ellipse
    press(tab, "New run")
    choose(tab, "Scenario", "classroom")
    press(tab, "Create run")
    sees(tab, "which have yet to come")
    press(tab, "Let 1,000 readers through")
    expect(button(tab, "Play history")).to_be_visible()
    chart = charts(tab, 1)
    chart.evaluate(NOTE_FRAMES)
    button(tab, "Play history").click()
    expect(button(tab, "Pause")).to_be_visible()
    expect(tab.get_by_role("tab", selected=True)).to_have_text("Ellipses")
    expect(chart).to_be_in_viewport(ratio=1)
    tab.wait_for_function("new Set(framesDrawn.map(([, shape]) => shape)).size > 4")
    expect(button(tab, "Pause").or_(button(tab, "Play history"))).to_be_in_viewport(ratio=1)
    assert len({axis for axis, _ in tab.evaluate("framesDrawn")}) == 1
    assert not scrolls_sideways(tab)

    go_to(tab, "Compare")
    choose(tab, "Scenario", "classroom")
    press(tab, "Run comparison")
    sees(tab, "classroom, 5,000 visits on each of 10 seeds")

    stuck = SavedRun(Store(), 1).advance(2000, seconds=60)
    greedy, *_, optimist = stuck.clicks
    assert greedy < 0.23 * stuck.visits < optimist
