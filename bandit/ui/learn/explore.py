import numpy as np
import streamlit as st

from bandit.charts.lessons import Series, bars, lines
from bandit.charts.style import GREY, titled
from bandit.runs.saved import SavedRun
from bandit.studies.lessons.classroom import STORIES
from bandit.studies.lessons.exploring import (
    GREEDY,
    RACE_VISITS,
    RACES,
    SAME_FOR_ALL,
    race,
    site,
    stuck_seed,
)
from bandit.ui.common.chart import chart
from bandit.ui.common.page import store
from bandit.ui.learn.frame import Kept, Lesson, colour_of


def _show(kept: Kept) -> None:
    first, second, third = st.columns(3, gap="medium", vertical_alignment="center")
    epsilon = first.slider("Epsilon", 0.01, 1.0, 0.1, 0.01, **kept("epsilon"))
    alpha = second.slider("Alpha", 0.1, 3.0, 0.7, 0.1, **kept("alpha"))
    differ = third.toggle("Now let readers differ", **kept("differ"))
    runners = [
        ("Greedy", colour_of("beta-ts"), GREEDY),
        ("ε-greedy", colour_of("egreedy"), f"egreedy:epsilon={epsilon}"),
        ("UCB", colour_of("ucb"), f"ucb:alpha={alpha}"),
    ]
    if differ:
        runners.append(("LinUCB", colour_of("linucb"), f"linucb:alpha={alpha}"))
    races = [(name, colour, race(spec, differ)) for name, colour, spec in runners]
    curves = [Series(name, colour, result.ctr) for name, colour, result in races]
    curves.append(Series("oracle", GREY, races[0][2].oracle, "dot"))
    left, right = st.columns(2, gap="medium")
    with left:
        x, y = titled("Visits"), titled("CTR so far", tickformat=".0%")
        figure = lines(np.arange(1, RACE_VISITS + 1), curves, x, y)
        chart(
            figure,
            "race",
            f"The mean of {RACES} runs. Some exploring pays, and too much costs.",
            differ,
        )
    with right:
        favourites = [Series(name, colour, result.favourites) for name, colour, result in races]
        rates = [f"{story}, {rate:.0%}" for story, rate in zip(STORIES, SAME_FOR_ALL, strict=True)]
        chart(
            bars(STORIES if differ else rates, favourites, "Share of runs"),
            "favourites",
            "The story that each run ends up showing most.",
        )
    if differ:
        st.markdown(
            "Now sports fans open the cup final 30% of the time and investors 5%, markets are the "
            "reverse, and everyone opens the comet 20%. One story for all cannot beat 20%, however "
            "well it is chosen. LinUCB sees who is reading, and earns "
            f"**{races[-1][2].ctr[-1]:.1%}**. That is what *context* buys."
        )
    else:
        st.markdown(
            f"Greedy ends on the best story in **{races[0][2].favourites[-1]:.0%}** of runs. It "
            "sticks with the first story that is clicked, and never gathers the evidence that "
            "would change its mind. Next, let readers differ."
        )
    if st.button("Watch a run where greedy gets stuck", icon=":material/monitoring:"):
        specs = [spec for *_, spec in runners]
        saved = SavedRun.create(
            store(), "Greed against exploring", site(differ), specs, stuck_seed(differ)
        )
        st.switch_page("pages/live.py", query_params={"run": str(saved.id)})


LESSON = Lesson(
    "explore",
    "Explore or exploit",
    "You can feature one of three stories, which readers open 10%, 20% and 30% of the time. You do "
    "not know that, and you learn only about the story that you show. **Greedy** shows the best "
    "click rate so far. **ε-greedy** sometimes shows a random story instead. **UCB** adds a "
    "bonus that is larger for stories with few views.",
    r"\text{UCB's score} = \frac{\text{clicks}}{n} + \frac{\alpha}{\sqrt{n}}",
    "how often does greedy end up on the best story?",
    ("Nearly always", "About half the time", "Almost never"),
    1,
    _show,
)
