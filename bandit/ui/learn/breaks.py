from typing import NamedTuple

import streamlit as st

from bandit.charts.curves import Line, ctr_chart, mark_moments
from bandit.charts.lessons import Series, lines
from bandit.charts.style import titled
from bandit.environments.loading import load_scenario
from bandit.policies.names import display_name
from bandit.studies.lessons.breaking import Breakdown, race
from bandit.studies.requests import CompareRequest
from bandit.ui.common.chart import chart
from bandit.ui.learn.frame import Kept, Lesson, colour_of
from bandit.ui.workspace.open_study import go_to_study


class _Case(NamedTuple):
    scenario: str
    mender: str
    visits: int
    why: str


_CASES = {
    "New stories": _Case(
        "cold-start",
        "linucb-hybrid",
        60_000,
        "Stories last an hour, and LinUCB learns each from nothing. **Hybrid** starts a new one "
        "from what similar stories earned.",
    ),
    "Drift": _Case(
        "drift",
        "linucb-window",
        150_000,
        "Tastes shift once a day. V only grows, so LinUCB stays sure of what is no longer true. "
        "A **window**, or a discount, lets old clicks go, and so follows the change.",
    ),
    "Curves": _Case(
        "nonlinear",
        "linucb-kernel",
        30_000,
        "Each story pleases two separate niches of readers, and no plane fits that. A **kernel**, "
        "or a small network, learns from the readers nearby.",
    ),
    "Many features": _Case(
        "sparse",
        "lasso",
        3_000,
        "Of 200 traits, three matter to a story. Ridge fits noise to all the rest, where a "
        "**lasso** sets their weights to zero.",
    ),
    "Delay": _Case(
        "delayed",
        "lints",
        200_000,
        "Clicks come in batches. Until the next, optimism repeats one bet on every such reader. "
        "**Sampling** spreads its bets, so each batch teaches it about several stories.",
    ),
}


def _bonuses(result: Breakdown, shifts: list[tuple[int, str]]) -> None:
    series = [
        Series(display_name(spec), colour_of(spec), bonuses)
        for spec, bonuses in zip(result.specs, result.bonuses, strict=True)
    ]
    y = titled("Mean bonus (log scale)", type="log", dtick="D2", tickformat="~g")
    figure = lines(result.visits, series, titled("Visits", rangemode="tozero"), y)
    mark_moments(figure, shifts)
    reading = "Bonuses never see the clicks, so LinUCB's go on shrinking through each shift."
    chart(figure, "bonuses", reading)


def _show(kept: Kept) -> None:
    name = st.segmented_control(
        "What goes wrong", _CASES, default="Drift", required=True, **kept("case")
    )
    case = _CASES[name]
    scenario, result = load_scenario(case.scenario), race(case.scenario, case.mender, case.visits)
    shifts = [(visit, "tastes shift") for visit in scenario.shifts_before(case.visits)]
    left, right = st.columns(2 if shifts else [3, 2], gap="medium")
    with left:
        curves, guides = list(map(Line, result.ctr)), {"oracle": result.oracle}
        figure = ctr_chart(result.visits, result.specs, curves, guides, "Recent CTR")
        mark_moments(figure, shifts)
        reading = "One short run, with LinUCB at its best alpha for this site."
        chart(figure.update_layout(height=330, font_size=14), "breaks", reading, name)
    if shifts:
        with right:
            _bonuses(result, shifts)
    with st.container() if shifts else right:
        plain, mended = result.ctr.mean(axis=1)
        st.markdown(
            f"{case.why} Here it earns **{mended:.1%}**, and LinUCB **{plain:.1%}**. One run can "
            "be luck, so:"
        )
        if st.button(f"Compare over ten seeds of {case.scenario}", icon=":material/balance:"):
            policies, visits = list(scenario.line_up), scenario.visits
            go_to_study(CompareRequest(scenario=scenario, policies=policies, visits=visits))


LESSON = Lesson(
    "breaks",
    "Where LinUCB breaks",
    "LinUCB assumes a lot: that a story stays long enough to be learned, that its appeal never "
    "changes and is linear in a few features, and that a click is known at once. Each assumption "
    "can fail, and each failure has a policy that mends it.",
    r"P(\text{click} \mid x,\ \text{story},\ t) = x^\top \theta_{\text{story}} "
    r"\quad \text{at every time } t",
    "after 50,000 visits every reader's taste changes. What happens to LinUCB's bonuses?",
    ("They jump up", "They go on shrinking", "They reset"),
    1,
    _show,
)
