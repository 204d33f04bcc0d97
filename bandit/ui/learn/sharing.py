import numpy as np
import streamlit as st

from bandit.charts.lessons import Series, bars
from bandit.charts.style import GREY
from bandit.environments.loading import load_scenario
from bandit.studies.lessons.estimating import first_estimates
from bandit.ui.common.chart import chart
from bandit.ui.learn.frame import Kept, Lesson, colour_of


def _show(kept: Kept) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with right:
        visits = st.select_slider(
            "Visits so far", (0, 30, 300, 3000, 30_000), 30_000, "{:,}".format, **kept("visits")
        )
        ridge = st.select_slider(
            "Hybrid's ridge on a story's own weights", (1, 10, 100, 1000), 100, **kept("ridge")
        )
        topic = st.selectbox(
            "The new story's topic", load_scenario("front-page").topics, **kept("topic")
        )
    first = first_estimates(
        ("linucb:alpha=1", f"linucb-hybrid:alpha=1,ridge={ridge}"), visits, topic
    )
    (disjoint, hybrid), widths = first.means, first.widths.mean(axis=1)
    with left:
        series = [
            Series("truth", GREY, first.truth),
            Series("Hybrid LinUCB", colour_of("linucb-hybrid"), hybrid),
            Series("LinUCB (all zero)", colour_of("linucb"), disjoint),
        ]
        chart(
            bars(first.segments, series, "Click chance"),
            "sharing",
            "First estimates for a story that nobody has seen yet, by kind of reader.",
            (visits, ridge, topic),
        )
    advice = (
        "The lower the ridge, the wider hybrid's width, and the more it explores the story as if "
        "it knew nothing."
        if visits
        else "With no visits there is nothing to share, so both start from zero."
    )
    right.markdown(
        f"Disjoint is off by **{100 * np.abs(disjoint - first.truth).mean():.0f}** points on "
        f"average, with a width of {widths[0]:.2f}. Hybrid is off by "
        f"**{100 * np.abs(hybrid - first.truth).mean():.0f}**, with a width of {widths[1]:.2f}. "
        f"{advice}"
    )


LESSON = Lesson(
    "sharing",
    "Sharing",
    "News turns over daily, and *disjoint* LinUCB starts a blank regression for each story. "
    "*Hybrid* LinUCB adds weights β that all stories share, one for each pairing of a reader's "
    "feature x and a story's feature v. What old stories taught it is there for the new one.",
    r"\text{estimate} = \underbrace{(x \otimes v)^\top \beta}_{\text{shared}} + "
    r"\underbrace{x^\top \theta}_{\text{the story's own}}",
    "after 30,000 visits a new sport story arrives. What does *disjoint* expect of sports fans?",
    ("Zero", "The site's average", "What sport stories have earned"),
    0,
    _show,
)
