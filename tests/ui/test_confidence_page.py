"""What the Confidence page and the lessons draw and say, without a browser."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from bandit.environments.loading import load_scenario
from bandit.policies.catalogue import CATALOGUE
from bandit.runs.saved import SavedRun
from bandit.store import Store
from bandit.ui.common import chart

PAGES = Path(__file__).resolve().parents[2] / "pages"
# One policy for each way in which the page can treat them.
KINDS = {
    (p.learns, p.contextual, p.has_width, p.has_ellipsoid, p.has_ellipsoid and p.shares): p
    for p in reversed(CATALOGUE.values())
}


class Page:
    def __init__(self, name, monkeypatch, **query):
        self.figures = {}
        monkeypatch.setattr(chart, "_component", self._draw)
        self.app = AppTest.from_file(str(PAGES / f"{name}.py"), default_timeout=600)
        self.app.query_params.update(query)
        self.run()

    def _draw(self, key, data):
        if "figure" in data:
            self.figures[key.removeprefix("chart-")] = json.loads(data["figure"])

    def run(self):
        self.figures.clear()
        assert not self.app.run().exception
        return self

    def widget(self, label):
        kinds = ("selectbox", "multiselect", "select_slider", "button_group", "number_input")
        return next(w for kind in kinds for w in self.app.get(kind) if w.label == label)

    def set(self, label, value):
        self.widget(label).set_value(value)
        return self.run()

    def view(self, name):
        self.app.query_params["view"] = self.app.session_state["view"] = name
        return self.run()

    def axes(self, name):
        layout = self.figures[name]["layout"]
        return np.array([layout[axis]["range"] for axis in ("xaxis", "yaxis")])

    @property
    def text(self):
        notes = [
            n["text"] for f in self.figures.values() for n in f["layout"].get("annotations", [])
        ]
        parts = [
            e.proto.body for kind in ("html", "markdown", "caption") for e in self.app.get(kind)
        ]
        return " ".join(parts + notes)


@pytest.fixture
def confidence(monkeypatch):
    def open_run(scenario, specs, visits, **settings):
        saved = SavedRun.create(Store(), "run", load_scenario(scenario, settings), specs)
        saved.advance(visits, seconds=600)
        return Page("confidence", monkeypatch, run=str(saved.id))

    return open_run


@pytest.mark.parametrize("policy", KINDS.values(), ids=lambda policy: policy.name)
def test_a_view_draws_within_reason_or_says_why_not(confidence, policy):
    page = confidence("classroom", [policy.name], 2)  # so that one story has not been seen
    if policy.has_ellipsoid:
        page.set("Radius", "proven")
        assert np.abs(page.axes("plane")).max() < 3.5
    else:
        assert "Nothing to draw" in page.view("Ellipses").text
    page.view("Ranking")
    if policy.learns:
        assert np.abs(page.axes("ranking")[0]).max() < 3.5
    else:
        assert "learns nothing" in page.text
    assert bool(page.view("Still unknown").figures) == policy.has_width


def test_a_bound_that_says_nothing_does_not_dwarf_the_one_beside_it(confidence):
    page = confidence("today", ["linucb", "linucb-hybrid:ridge=200"], 5000)
    page.set("Radius", "proven")
    alone = page.axes("plane")
    page.set("Side by side with", 1)
    assert page.axes("plane") == pytest.approx(alone, abs=0.05)
    assert len(re.findall(r"left: [\d,]+ views?, right: [\d,]+ views?", page.text)) == 3
    assert page.text.count("says nothing here") == 1
    assert page.view("Ranking").text.count("says nothing here") == 1
    assert np.abs(page.axes("ranking")[0]).max() < 3.5


@pytest.mark.parametrize(
    ("scenario", "spec", "reason"),
    [
        ("drift", "linucb", "tastes shift"),
        ("today", "linucb", "stories fade"),
        ("nonlinear", "linucb", "not linear"),
        ("steady", "linucb-window", "forgets"),
        ("classroom", "auto", "learns its priors"),
        ("classroom", "linucb-theory:norm=0.1", "longer than the 0.1"),
    ],
)
def test_the_page_says_where_the_proof_does_not_apply(confidence, scenario, spec, reason):
    page = confidence(scenario, [spec], 1).set("Radius", "proven")
    assert re.search(f"The proof does not apply here: [^;]*{reason}[^;]*</p>", page.text)


@pytest.mark.parametrize(
    ("scenario", "visits", "finding"),
    [("nonlinear", 9000, "appeal is curved"), ("drift", 53_000, "so it is forgetting")],
)
def test_auto_says_what_it_has_found_and_is_still_drawn(confidence, scenario, visits, finding):
    page = confidence(scenario, ["auto"], visits).set("Radius", "classical")
    for view in "Ellipses", "Ranking", "In 3D", "Still unknown", "Inside one story":
        assert page.view(view).figures and finding in page.text
    assert "views remembered" in page.text
    assert finding not in page.set("Moment", "0 visits").text


def test_a_story_with_no_views_has_a_classical_interval_and_keeps_the_others_drawn(confidence):
    page = confidence("classroom", ["linucb:alpha=0.3"], 1).set("Radius", "classical")
    page.set("Moment", "0 visits")
    assert "not promised" not in page.text
    page.view("Inside one story").set("Story", "3")
    assert "± 98.00% (classical 95%)" in page.text
    assert len(page.view("Ellipses").widget("Stories").value) == 3


@pytest.mark.parametrize(("view", "figure"), [("Ellipses", "plane"), ("Ranking", "ranking")])
def test_the_axes_stand_still_through_the_history(confidence, view, figure):
    page = confidence("classroom", ["linucb:alpha=1"], 1000).view(view)
    now = page.axes(figure)
    for moment in ("0 visits", "12 visits", "96 visits"):
        assert page.set("Moment", moment).axes(figure) == pytest.approx(now)


def test_a_new_run_is_previewed_and_left_as_it_was(confidence):
    page = confidence("classroom", ["linucb:alpha=1"], 0)
    assert "The first 1,000 visits" in page.text
    assert page.axes("plane").min() > -0.5
    assert Store().runs.summaries()[0].visits == 0
    ahead = page.figures["plane"]
    next(button for button in page.app.button if "1,000 readers" in button.label).click()
    assert "Preview" not in page.run().text
    assert page.figures["plane"]["data"] == ahead["data"]


def test_what_no_probability_can_be_is_shaded(confidence):
    page = confidence("classroom", ["linucb:alpha=1.5"], 1)
    boxes = page.figures["plane"]["layout"]["shapes"]
    points = {(0.5, 0.5): 0, (-0.1, 0.5): 1, (1.1, 1.1): 1, (0.5, -0.1): 1, (0.5, 1.1): 1}
    for (x, y), layers in points.items():
        assert sum(b["x0"] < x < b["x1"] and b["y0"] < y < b["y1"] for b in boxes) == layers


def test_a_page_of_stories_is_set_against_the_best_page(confidence):
    page = confidence("classroom", ["linucb"], 3000, positions=2).view("Ranking")
    ((own, best),) = re.findall(r"the 2 in boxes.* ([\d.]+)%; the best 2 have ([\d.]+)%", page.text)
    assert own == best
    assert sum("label" in shape for shape in page.figures["ranking"]["layout"]["shapes"]) == 2


def test_a_large_site_says_what_is_left_out_and_has_a_history(confidence):
    page = confidence("wire", ["linucb"], 600, articles=200)
    assert len(page.widget("Moment").options) > 10
    assert "the top 30 of 200" in page.view("Ranking").text
    assert "30 least known of 200" in page.view("Still unknown").text
    assert "100 of the pool's 200" in page.text


@pytest.mark.parametrize("spec", ["linucb", "linucb-window:window=50"])
def test_widths_are_said_to_rise_only_where_they_do(confidence, spec):
    page = confidence("classroom", [spec], 500).view("Still unknown")
    assert ("It rises" in page.text) == (spec != "linucb")


def test_lessons_say_what_their_charts_bear_out(monkeypatch):
    def lesson(slug):
        return Page("learn", monkeypatch, lesson=slug).set("Your prediction", "Just show me")

    assert "Mostly sports fans" not in lesson("sampling").set("The story's views", 0).text
    assert "<td>1</td><td>51%</td>" in lesson("replay").text
    assert "stays there because of them" in lesson("position").text
    assert "bonuses" in lesson("breaks").figures
    formulas = lesson("ridge").set("Next reader's x1", 100).set("and x2", -100).app.latex
    assert r"\sqrt{15000}" in formulas[2].value
