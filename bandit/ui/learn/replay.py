from statistics import fmean

import streamlit as st

from bandit.charts.lessons import Series, bars
from bandit.reporting.tables import Cell, Rows
from bandit.studies.lessons.replaying import LARGE_LOG, SMALL_LOG, biased_replay, small_replay
from bandit.ui.common import markup
from bandit.ui.common.chart import chart
from bandit.ui.learn.frame import Kept, Lesson, colour_of

_ROWS, _FIRST_EVENTS = 8, 6


def _step_through(kept: Kept) -> None:
    key = kept("events")["key"]

    def step() -> None:
        st.session_state[key] = min(st.session_state.get(key, _FIRST_EVENTS) + 1, SMALL_LOG)

    st.session_state.setdefault(key, _FIRST_EVENTS)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        count = st.slider("Events read", 1, SMALL_LOG, **kept("events"))
        st.button(
            "Next event",
            key="step-event",
            icon=":material/skip_next:",
            on_click=step,
            disabled=count == SMALL_LOG,
        )
    steps = small_replay()[:count]
    rows: Rows = [
        [
            str(number),
            f"{one.sporty:.0%}",
            one.logged,
            one.chosen,
            ("✔ click" if one.clicked else "✔ no click") if one.kept else Cell("", "dropped"),
        ]
        for number, one in enumerate(steps, 1)
    ]
    markup.table(["Event", "Sports fan", "Log showed", "LinUCB picks", "Kept"], rows[-_ROWS:])
    clicks = [one.clicked for one in steps if one.kept]
    estimate = f"{sum(clicks)} / {len(clicks)} = {fmean(clicks):.0%}" if clicks else "none yet"
    st.markdown(f"Kept **{len(clicks)}** of {count}. The estimate of its CTR: **{estimate}**.")


def _show(kept: Kept) -> None:
    left, right = st.columns([4, 3], gap="medium")
    with left:
        _step_through(kept)
    with right:
        bias = st.slider(
            "How often the logger picked the reader's best story",
            0,
            90,
            60,
            10,
            "%d%%",
            **kept("bias"),
        )
        truth, plain, weighted = biased_replay(bias / 100)
        values = [truth, plain.value, weighted.value]
        reach = [0, *((e.high or 0) - e.value for e in (plain, weighted))]
        figure = bars(
            ["Truth", "Plain replay", "With weights"],
            [Series("", colour_of("egreedy-disjoint"), values, reach=reach)],
            "CTR",
        )
        reading = f"“Always show the cup final”, judged on {LARGE_LOG:,} events."
        chart(figure.update_layout(height=240), "biased", reading)
    if not bias:
        st.markdown("This log is uniform, so all weights are equal and change nothing.")
        return
    st.markdown(
        "**A log that is not uniform needs weights.** This logger showed the cup final mostly to "
        f"sports fans, so the kept events flatter it: plain replay says **{plain.value:.1%}** for "
        f"a true **{truth:.1%}**. Weighting each kept event by one over the logger's chance of "
        f"that choice makes the rare investors count in full, and gives **{weighted.value:.1%}**."
    )


LESSON = Lesson(
    "replay",
    "Replay",
    "A log tells you what happened with the story that was shown, and nothing about the others. So "
    "walk a policy through it. Where it picks the logged story, keep the event and let it learn. "
    "Elsewhere, drop the event. If the log was served uniformly at random, the kept events are a "
    "fair sample, and their weights w are all equal.",
    r"\text{CTR} \approx \frac{\sum_{\text{kept}} w\, r}{\sum_{\text{kept}} w} \qquad "
    r"w \propto \frac{1}{\text{the logger's chance of that story}}",
    "with three stories and a uniform log, how many events are kept?",
    ("A third, for any policy", "More for a good one", "Those with a click"),
    0,
    _show,
)
