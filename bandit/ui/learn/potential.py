import numpy as np
import streamlit as st

from bandit.charts.lessons import Series, lines
from bandit.charts.style import GREY, titled
from bandit.studies.lessons.exploring import LONG_RUNS, LONG_VISITS, late_slope, potential, regret
from bandit.ui.common.chart import chart
from bandit.ui.learn.frame import Kept, Lesson, colour_of


def _show(kept: Kept) -> None:
    left, right = st.columns(2, gap="medium")
    ridge = left.select_slider("Ridge", (0.1, 0.3, 1, 3, 10), 1, **kept("ridge"))
    alpha = right.select_slider("Alpha", (0.1, 0.3, 1, 2, 4), 1, **kept("alpha"))
    spec = f"linucb:alpha={alpha},ridge={ridge}"
    sums = potential(spec, ridge)
    with left:
        series = [
            Series("lemma's bound", GREY, sums.bound, "dash"),
            Series("2 ln (det V / λᵈ)", colour_of("egreedy-disjoint"), 2 * sums.gain),
            Series("sum of width²", colour_of("linucb"), sums.squared_widths),
        ]
        x = titled("One story's views (log scale)", type="log", dtick=1)
        chart(
            lines(np.arange(1, len(sums.gain) + 1), series, x, titled("Running total")),
            "potential",
            "A straight line on this axis is logarithmic growth: each tenfold of views adds the "
            "same.",
            spec,
        )
    visits, lost = np.arange(1, LONG_VISITS + 1), regret(spec)
    with right:
        series = [
            Series("Random", GREY, regret("random")),
            Series("Linear ε-greedy", colour_of("egreedy-disjoint"), regret("egreedy-disjoint")),
            Series("LinUCB", colour_of("linucb"), lost),
            Series("√t", GREY, lost[-1] * np.sqrt(visits / LONG_VISITS), "dot"),
        ]
        x, y = (
            titled("Visits (log scale)", type="log", dtick=1),
            titled("Regret (log scale)", type="log", dtick=1),
        )
        chart(
            lines(visits, series, x, y),
            "regret",
            f"The mean of {LONG_RUNS} runs. A slope of 1 is a steady loss, and 1/2 the root of "
            "time.",
            spec,
        )
    st.markdown(
        f"After {len(sums.gain):,} views the squared widths add up to only "
        f"**{sums.squared_widths[-1]:.1f}**. Regret is at most twice the sum of the bonuses, and n "
        "widths whose squares add up to about ln n themselves add up to at most about √(n ln n). "
        f"LinUCB's slope late on is **{late_slope(lost):.2f}**. Too small an alpha breaks the "
        "argument, since its intervals no longer hold the truth. Epsilon-greedy never stops "
        f"exploring, so its slope, now {late_slope(regret('egreedy-disjoint')):.2f}, heads for 1."
    )


LESSON = Lesson(
    "potential",
    "Why exploring stops",
    "Each view multiplies the determinant of V by 1 + width². But n readers of length at most L "
    "can only make V so large, so wide views must run out. This is the *elliptical potential "
    "lemma*, for d features and a ridge of λ.",
    r"\sum \min(1, \text{width}^2) \le 2 \ln \frac{\det V}{\lambda^d} "
    r"\le 2 d \ln\left(1 + \frac{n L^2}{\lambda d}\right)",
    "a story's squared widths add up to about 7 over 100 views. And over 10,000?",
    ("About 15", "About 70", "About 700"),
    0,
    _show,
)
