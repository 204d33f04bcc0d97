"""What every lesson has: a few sentences, a formula, a prediction, and then something to move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import streamlit as st

from bandit.charts.style import pens
from bandit.ui.chart import preload_charts
from bandit.ui.page import COMPILING

Key = Callable[[str], str]
"""Makes a widget's key. Reset changes them all, which puts every widget back."""


@dataclass(frozen=True)
class Lesson:
    slug: str
    title: str
    text: str
    formula: str
    question: str
    answers: Sequence[str]
    right: int
    show: Callable[[Key], None]


def colour_of(policy: str) -> str:
    return pens([policy])[0].colour


def teach(lesson: Lesson) -> None:
    resets = st.session_state.setdefault("lesson-resets", {})

    def key(name: str) -> str:
        return f"{lesson.slug}-{resets.get(lesson.slug, 0)}-{name}"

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
                key=key("guess"),
                label_visibility="collapsed",
                required=True,
                persist_state="session",
            )
            st.space("stretch")
            st.button("Reset", icon=":material/restart_alt:", type="tertiary", on_click=reset)
        if guess is not None:
            right = lesson.answers[lesson.right]
            verdict = "You were right" if guess == right else "The answer"
            st.markdown(f"{':green[:material/check:] ' * (guess == right)}{verdict}: **{right}**.")
    if guess is not None:
        with st.spinner(COMPILING):
            lesson.show(key)
    else:
        preload_charts()
