import numpy as np
import streamlit as st

from bandit.charts.lessons import Series, histograms
from bandit.charts.style import GREY
from bandit.studies.lessons.estimating import collect
from bandit.ui.common import markup
from bandit.ui.common.chart import chart
from bandit.ui.learn.frame import Kept, Lesson, colour_of


def _show(kept: Kept) -> None:
    left, right = st.columns(2, gap="medium")
    epsilon = left.select_slider(
        "The greedy collector's epsilon", (0.0, 0.05, 0.2, 0.5), **kept("epsilon")
    )
    runs = right.select_slider("Runs", (100, 300, 1000), 300, **kept("runs"))
    both = random, greedy = collect(1.0, runs), collect(epsilon, runs)
    with left:
        series = [
            Series("Random", GREY, random.estimates),
            Series("Greedy", colour_of("egreedy-disjoint"), greedy.estimates),
        ]
        chart(
            histograms(series, random.truth),
            "estimates",
            "The comet's estimated click chance for a middling reader, at the end of each run.",
            (epsilon, runs),
        )
    with right:
        rows = [
            [
                "Mean error, in points",
                *(f"{100 * (c.estimates.mean() - c.truth):+z.1f}" for c in both),
            ],
            ["Classical 95% misses", *(f"{c.classical_missed.mean():.1%}" for c in both)],
            ["Proven bound ever fails", *(f"{c.proven_failed.mean():.1%}" for c in both)],
            [
                "Proven is wider by",
                *(f"{np.median(c.proven_reach) / np.median(c.classical_reach):.1f}x" for c in both),
            ],
        ]
        markup.table(["", "Random", "Greedy"], rows)
        st.markdown(
            "A lucky start is corrected, because the story is shown more. An unlucky one is not, "
            "because it is dropped. So pure greed's estimates are too low, and the classical "
            "interval does not know. Exploring mends both. The proven bound holds at every moment "
            "however the views were chosen, and pays for that in width."
        )


LESSON = Lesson(
    "adaptive",
    "Adaptive data",
    "Regression's 95% interval assumes that the rows were not chosen by looking at the outcomes. A "
    "bandit does just that. In each run here, three stories get 20 views apiece, and then 1,000 "
    "visits are served either at random or greedily. We then judge the comet, whose true click "
    "chance is 20%. The proven bound replaces 1.96 standard errors with:",
    r"\text{width} \times \left( \tfrac12 \sqrt{2 \ln \tfrac{1}{0.05} + \ln \det V} + 1 \right)",
    "after greedy collection, how often does the classical 95% interval miss the truth?",
    ("Under 5% of runs", "About 5%", "Nearer 10%"),
    2,
    _show,
)
