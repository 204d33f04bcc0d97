"""What every lesson has: a few sentences, a formula, a prediction, and then something to move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from bandit.charts.style import pens
from bandit.ui.common.chart import preload_charts
from bandit.ui.common.page import COMPILING
from bandit.ui.common.widgets import persisted

Kept = Callable[[str], dict[str, Any]]
"""The keywords that keep a widget's value. Reset changes their keys, which puts all back."""


@dataclass(frozen=True)
class Lesson:
    slug: str
    title: str
    text: str
    formula: str
    question: str
    answers: Sequence[str]
    right: int
    show: Callable[[Kept], None]


def colour_of(policy: str) -> str:
    return pens([policy])[0].colour


def teach(lesson: Lesson) -> None:
    resets = st.session_state.setdefault("lesson-resets", {})

    def kept(name: str) -> dict[str, Any]:
        return persisted(f"{lesson.slug}-{resets.get(lesson.slug, 0)}-{name}")

    def reset() -> None:
        resets[lesson.slug] = resets.get(lesson.slug, 0) + 1

    st.markdown(lesson.text)
    st.latex(lesson.formula)
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**Predict:** {lesson.question}")
        with st.container(horizontal=True, vertical_alignment="center"):
            guess = st.pills(
                "Your prediction",
                [*lesson.answers, "Just show me"],
                label_visibility="collapsed",
                required=True,
                **kept("guess"),
            )
            st.space("stretch")
            st.button("Reset", icon=":material/restart_alt:", type="tertiary", on_click=reset)
        if guess is not None:
            right = lesson.answers[lesson.right]
            verdict = ":green[:material/check:] You were right" if guess == right else "The answer"
            st.markdown(f"{verdict}: **{right}**.")
    if guess is not None:
        with st.spinner(COMPILING):
            lesson.show(kept)
    else:
        preload_charts()
