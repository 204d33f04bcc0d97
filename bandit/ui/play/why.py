"""Behind the pages: a policy's whole ranking, its ellipses, and every taste as a number."""

from textwrap import shorten

import numpy as np
import streamlit as st

from bandit.charts.ellipses import Blob, before_and_after_chart
from bandit.charts.stories import score_chart
from bandit.charts.style import pens
from bandit.policies.names import display_names
from bandit.policies.rules import INVERSE_GAP, OPTIMISM, OWN, SAMPLING
from bandit.runs.play import Round
from bandit.runs.play_state import Move, Outline
from bandit.runs.play_words import RANDOM, reasons
from bandit.runs.run import Run
from bandit.stats.geometry import Ellipsoid
from bandit.text import plain_in_markdown
from bandit.ui.common import markup
from bandit.ui.common.chart import chart
from bandit.ui.common.widgets import switch


def why(run: Run, shown: Round) -> None:
    every = display_names(run.names)
    names = {at: plain_in_markdown(every[at]) for at in shown.scores}
    first = max(shown.scores, key=lambda at: run.specs[at].policy.contextual)
    with st.container(key="why"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.header("Why these stories?", anchor=False, width="content")
            policy = switch("Policy", names, first, f"why-{names}", names.__getitem__)
        reader = run.audience.describe(shown.context)
        markup.text(f"{run.names[policy]} sees you as {reader}.", "nb-muted", run.names)
        _ranking(run, shown, policy)
        _ellipses(run, policy)
        _tastes(run, shown, [every[at] for at in shown.scores])
        with st.container(key="why-end"):
            learn = "New to this? Learn explains it in short lessons."
            st.page_link("pages/learn.py", label=learn, icon=":material/school:")


def _ranking(run: Run, shown: Round, policy: int) -> None:
    spec, scored = run.specs[policy], shown.scores[policy]
    if not spec.policy.learns:
        st.caption(f"{spec.policy.summary} It has no estimates to show.")
        return
    headlines, colour = [story.headline for story in shown.pool], pens(run.names)[policy].colour
    figure = score_chart(headlines, scored.mean, scored.bonus, scored.places, colour)
    chart(figure, "why", _rule(run, shown, policy), subject=(policy, shown.turn))


def _rule(run: Run, shown: Round, policy: int) -> str:
    spec, scored = run.specs[policy], shown.scores[policy]
    kind = spec.rule().kind
    if kind == OWN:
        return run.learners[policy].remark(shown.context, *run.environment.offer(shown.pool))
    if kind == INVERSE_GAP:
        return (
            "It adds no bonus. Any story may be drawn, and the nearer its estimate is to the best, "
            f"the likelier. The lead had a chance of {scored.page[0].probability:.0%}."
        )
    if kind == OPTIMISM:
        return (
            "It ranks by estimate plus bonus, and draws lots among equals. The bonus is larger "
            "where it knows less, which is how it explores."
        )
    if kind == SAMPLING:
        return (
            "It adds no bonus. It draws a plausible click chance around each estimate and ranks by "
            "the draws, so a story that it knows little about can win."
        )
    if set(reasons(spec, scored)) == {RANDOM}:
        return "It adds no bonus. It usually ranks by estimate, but this time it drew lots."
    return "It adds no bonus. It ranks by estimate, except when it explores at random."


def _ellipses(run: Run, policy: int) -> None:
    moves = [move for move in run.play_state.moves if move.ellipses and move.policy == policy]
    if not moves:
        return
    colour = pens(run.names)[policy].colour

    def blob(move: Move, outline: Outline) -> Blob:
        shape = Ellipsoid(np.array(outline.centre), np.array(outline.shape), outline.radius)
        return Blob(move.headline, colour, shape.centre, shape.outline())

    titles = [f"{'Opened' if move.opened else 'Skipped'}: {move.headline}" for move in moves]
    chart(
        before_and_after_chart(
            [shorten(title, 36, placeholder="…") for title in titles],
            [(blob(move, move.ellipses[0]), blob(move, move.ellipses[1])) for move in moves],
            run.play_state.unlike,
        ),
        "moved",
        "What it found plausible for the stories of its last page, before your answer (dotted) and "
        "after. An ellipse narrows most along your own axis: it learned about you, and less about "
        "the readers least like you. A linear model does not know that chances end at 0 and 100%.",
        (policy, run.play_state.turns),
    )


def _tastes(run: Run, shown: Round, names: list[str]) -> None:
    rows = [
        [topic, *(f"{of[topic]:z.0%}" if topic in of else "?" for of in shown.tastes.values())]
        for topic in run.scenario.topics
    ]
    markup.table(["Thinks you like", *names], rows)
    st.caption(
        "Each policy's estimate of your click chance, averaged over the topic's stories that it "
        "has tried. A hybrid's is for a new story on that topic. A question mark means that it has "
        "nothing to go on."
    )
