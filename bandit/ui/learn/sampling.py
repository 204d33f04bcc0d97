import numpy as np
import streamlit as st

from bandit.charts.ellipses import Blob, frame
from bandit.charts.lessons import weights_chart
from bandit.stats import geometry
from bandit.studies.lessons.estimating import first_views
from bandit.ui.common.chart import chart
from bandit.ui.learn.frame import Kept, Lesson, colour_of

_DRAWS = 500
_ALWAYS_IN_VIEW = np.array([[-0.1, -0.6], [0.7, 0.7]])  # two corners, so that shrinking is seen


def _show(kept: Kept) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with right:
        views = st.select_slider(
            "The story's views", (0, 3, 10, 30, 100, 300, 1000), 30, **kept("views")
        )
        size = st.slider("Alpha, and sigma", 0.1, 1.0, 0.5, 0.1, **kept("size"))
        sporty = st.slider("The reader: % sports fan", 0, 100, 50, 10, **kept("reader")) / 100
    x = np.array([sporty, 1 - sporty])
    shape = geometry.ellipsoid(first_views(views, f"lints:sigma={size}"))
    draws = shape.draws(_DRAWS, np.random.default_rng(0))
    score = shape.estimate(x) + shape.reach(x)
    with left:
        blob = Blob("plausible weights", colour_of("linucb"), shape.centre, shape.outline())
        clouds = {"Thompson's draws": (colour_of("lints"), draws)}
        axes = ["Click chance: sports fans", "Click chance: investors"]
        limits = frame([blob, blob._replace(edge=_ALWAYS_IN_VIEW)])
        figure = weights_chart(blob, x, shape.most_hopeful(x), axes, limits, clouds)
        chart(
            figure.update_layout(xaxis_tickformat=".0%", yaxis_tickformat=".0%"),
            "draws",
            "Mostly sports fans have seen this story, so the ellipse is narrower their way."
            if views
            else "Nobody has seen this story, so it is equally unknown for both kinds of reader.",
        )
    right.markdown(
        f"**{shape.holds(draws).mean():.0%}** of these {_DRAWS} draws are inside the ellipse. "
        f"LinUCB scores this reader at **{score:.2f}** every time, and only "
        f"**{(draws @ x > score).mean():.0%}** of the draws are more hopeful than that. Half are "
        "gloomier than the estimate, so sampling explores less surely, but spreads its visits "
        "even when no clicks have come back yet."
    )


LESSON = Lesson(
    "sampling",
    "Optimism against sampling",
    "Thompson sampling keeps the same regression and the same ellipse. Where LinUCB takes the "
    "ellipse's most hopeful point for the reader, Thompson draws weights at random around the "
    "estimate, and acts as if that draw were the truth.",
    r"\tilde\theta \sim N(\theta,\ \sigma^2 V^{-1}) \qquad \text{score} = x^\top \tilde\theta",
    "with sigma equal to alpha, how many draws land inside LinUCB's ellipse?",
    ("About 40%", "About 68%", "About 95%"),
    0,
    _show,
)
