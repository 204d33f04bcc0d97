import numpy as np
import streamlit as st

from bandit.charts.curves import mark_moments
from bandit.charts.lessons import Series, bars, lines
from bandit.charts.style import GREY, titled
from bandit.studies.lessons.classroom import STORIES
from bandit.studies.lessons.exploring import SAME_FOR_ALL
from bandit.studies.lessons.positioning import EDITORS_VISITS, STEP, best_clicks, takeover
from bandit.ui.common.chart import chart
from bandit.ui.learn.frame import Kept, Lesson, colour_of


def _show(kept: Kept) -> None:
    label = "How often a position is looked at, against the one above it"
    fall = st.slider(label, 30, 100, 40, 10, "%d%%", **kept("fall")) / 100
    naive, corrected = takeover(fall, False), takeover(fall, True)
    runs = [
        ("naive", colour_of("egreedy-disjoint"), naive),
        ("corrected", colour_of("linucb"), corrected),
    ]
    left, right = st.columns(2, gap="medium")
    with left:
        estimates = [Series(name, colour, run.estimates) for name, colour, run in runs]
        places = map("{} ({})".format, STORIES, ("top", "middle", "bottom"))
        figure = bars(list(places), [Series("truth", GREY, SAME_FOR_ALL), *estimates], "Estimate")
        reading = f"After {EDITORS_VISITS:,} visits to the editor's page."
        chart(figure.update_layout(height=270), "estimates", reading, fall)
    with right:
        series = [Series(name, colour, 100 * run.clicks) for name, colour, run in runs]
        series.append(Series("best", GREY, [100 * best_clicks(fall)] * len(naive.clicks), "dot"))
        visits = STEP * np.arange(1, len(naive.clicks) + 1)
        figure = lines(visits, series, titled("Visits"), titled("Clicks in 100 visits"))
        mark_moments(figure, [(EDITORS_VISITS, "LinUCB takes over")])
        reading = "Then the page is ranked by those estimates."
        chart(figure.update_layout(height=270), "takeover", reading, fall)
    if fall == 1:
        st.markdown("Every position is looked at, so there is no bias, and order does not matter.")
        return
    moral = (
        "The top story gets the clicks because it is on top, and stays there because of them."
        if naive.lead == STORIES[0]
        else "Its estimates still sink for whatever it ranks low."
    )
    st.markdown(
        f"Naive LinUCB ignores position, and ends up leading with **{naive.lead}**, for "
        f"**{100 * naive.clicks[-1]:.0f}** clicks in 100 visits. {moral} Corrected, it leads with "
        f"**{corrected.lead}**, for **{100 * corrected.clicks[-1]:.0f}**."
    )


LESSON = Lesson(
    "position",
    "Position bias",
    "A front page is a list, and readers look less often at what is lower down. A click takes a "
    "look, with chance q, and then interest. So a skip at the bottom is weak evidence: the story "
    "may not have been seen. The cure is to learn from q x in place of the context x.",
    r"P(\text{click}) = q\, x^\top \theta \qquad V \leftarrow V + q^2 x x^\top \qquad "
    r"b \leftarrow b + q\, r\, x",
    "from the top, an editor's three stories interest 10%, 20% and 30% of the readers who look, "
    "and q is 100%, 40% and 16%. Which gets the most clicks?",
    ("The top one", "The middle one", "The bottom one"),
    0,
    _show,
)
