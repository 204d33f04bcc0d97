"""What Play explains: the score, what an answer moved, and why each story was chosen."""

from html import escape

import streamlit as st

from bandit.charts.stories import score_chart, taste_chart
from bandit.charts.style import pens
from bandit.engine.learner import Look
from bandit.policies.rules import GREEDY, OPTIMISM
from bandit.policies.spec import Spec
from bandit.runs.desk import Move
from bandit.runs.play import Round, by_topic
from bandit.runs.run import Run
from bandit.text import plain_in_markdown
from bandit.ui import markup
from bandit.ui.chart import chart


def what_moved(run: Run) -> None:
    st.subheader("Your score, and what moved", anchor=False)
    desk, chips = run.desk, markup.policy_chips(run.names)
    told = {move.policy: _told(move, run.specs[move.policy]) for move in desk.moves}
    st.html(
        "".join(
            f'<div class="nb-move"><b>{chips[policy]}</b> · you opened '
            f"{desk.clicks[policy]:,} of its {desk.rounds[policy]:,}"
            f'<div class="nb-small">{told.get(policy, "")}</div></div>'
            for policy in desk.setup.featured
        )
    )
    if not desk.turns:
        st.caption(
            "Click each story that you would read, then go to the next round. "
            "A policy learns only about the story that it showed you."
        )


def _told(move: Move, spec: Spec) -> str:
    told = f"You {'opened' if move.opened else 'skipped'} “{escape(move.headline)}”."
    if not spec.policy.learns:
        return f"{told} This policy learns nothing."
    if move.mean is None:
        return f"{told} It had already left the pool, so there was nothing to update."
    widths = " → ".join("unknown" if width is None else f"{width:.2f}" for width in move.width)
    told += f" Estimate <b>{move.mean[0]:z.0%} → {move.mean[1]:z.0%}</b>, width <b>{widths}</b>."
    if move.fresh_mean is None:
        return told
    fresh = f"{told} The fresh {escape(move.topic)} story"
    if spec.policy.reads_article_features:
        return f"{fresh} starts at <b>{move.fresh_mean:z.0%}</b>: hybrid carries your taste over."
    return f"{fresh} starts from nothing."


def tastes(run: Run, shown: Round) -> None:
    st.subheader("What each policy thinks you like", anchor=False)
    learners = [policy for policy in shown.looks if run.specs[policy].policy.learns]
    if not learners:
        st.caption("These policies keep no estimates.")
        return
    colours = pens(run.names)
    figure = taste_chart(
        [run.names[policy] for policy in learners],
        [colours[policy].colour for policy in learners],
        [by_topic(run, shown.looks[policy].mean) for policy in learners],
    )
    reading = "Its estimate for you, averaged over each topic's stories in the pool."
    if not run.desk.setup.keep_opened:
        reading += " An opened story leaves, and only a hybrid policy keeps what it taught."
    chart(figure, "tastes", reading)


def why(run: Run, shown: Round) -> None:
    section = st.expander("Why this story?", icon=":material/help:", key="why", on_change="rerun")
    if not section.open:
        return
    with section:
        policy = st.segmented_control(
            "Policy",
            list(shown.looks),
            default=next(iter(shown.looks)),
            format_func=lambda at: plain_in_markdown(run.names[at]),
            required=True,
            label_visibility="collapsed",
        )
        spec, look = run.specs[policy], shown.looks[policy]
        if not spec.policy.learns:
            st.caption(f"{spec.policy.summary} It has no estimates to show.")
            return
        headlines = [story.headline for story in run.pool]
        colour = pens(run.names)[policy].colour
        figure = score_chart(headlines, look.mean, look.bonus, look.chosen, colour)
        chart(figure, "why", reason(spec, look), subject=(policy, shown.turn))


def reason(spec: Spec, look: Look) -> str:
    scores, kind = look.mean + look.bonus, spec.rule().kind
    ties = int((scores == scores.max()).sum())
    drawn = f" {ties} stories tied, so it drew lots." if ties > 1 else ""
    if kind == OPTIMISM:
        return (
            "It shows the highest estimate plus bonus. The bonus is larger where it knows less, "
            f"which is how it explores.{drawn}"
        )
    if kind != GREEDY:
        return (
            "It adds no bonus. It draws a plausible click chance around each estimate and shows "
            "the highest draw, so a story that it knows little about can win."
        )
    if scores[look.chosen] < scores.max():
        return "It usually shows the highest estimate, but this time it explored at random."
    return f"It adds no bonus: it shows the highest estimate, except when it explores.{drawn}"
