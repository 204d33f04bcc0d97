"""What Play explains: the score, what an answer moved, and why each story was chosen."""

from html import escape

import numpy as np
import streamlit as st

from bandit.charts.ellipses import Blob, before_and_after_chart
from bandit.charts.stories import score_chart
from bandit.charts.style import pens
from bandit.policies.rules import INVERSE_GAP, OPTIMISM, OWN, SAMPLING
from bandit.policies.spec import Spec
from bandit.runs.play import Round, tastes
from bandit.runs.play_state import Move, Outline
from bandit.runs.run import Run
from bandit.stats.geometry import Ellipsoid
from bandit.text import plain_in_markdown
from bandit.ui.common import markup
from bandit.ui.common.chart import chart
from bandit.ui.common.widgets import remembered, switch


def what_they_learned(run: Run, shown: Round) -> None:
    """A row for each policy: its score, what the last answer moved, and its view of each topic."""
    play_state, chips, topics = run.play_state, markup.policy_chips(run.names), run.scenario.topics
    moves = {move.policy: move for move in play_state.moves}
    head = "".join(f"<th>{escape(topic)}</th>" for topic in topics)
    rows = ""
    for policy, pen in enumerate(pens(run.names)):
        if policy not in shown.scores:
            continue
        spec, move = run.specs[policy], moves.get(policy)
        now = tastes(run, policy, shown.context)
        # For another reader, or after other traffic, a change would not be the answer's doing.
        before = move.tastes_before if move and move.tastes_after == now else {}
        score = f" · you opened {play_state.clicks[policy]:,} of {play_state.rounds[policy]:,}"
        told = _told(move, spec) if move else escape(spec.policy.summary)
        rows += (
            f'<tr style="--colour:{pen.colour}">'
            f"<td><b>{chips[policy]}</b>{score if play_state.rounds[policy] else ''}"
            f'<div class="nb-small">{told}</div></td>'
            f"{''.join(_taste(now.get(topic), before.get(topic)) for topic in topics)}</tr>"
        )
    title = "What your answer moved" if moves else "Who is choosing for you"
    st.html(
        f'<table class="nb-table nb-tastes"><thead><tr><th rowspan="2">{title}</th>'
        f'<th colspan="{len(topics)}">What it thinks you like</th></tr><tr>{head}</tr></thead>'
        f"<tbody>{rows}</tbody></table>"
    )
    reading = (
        "Each policy's estimate of your click chance on each topic: hybrid's is for a new story on "
        "that topic alone. A question mark means that it has nothing to go on. A width is its "
        "doubt about a story."
    )
    if not play_state.setup.keep_opened:
        reading += (
            " A story that you open leaves, and only a hybrid policy keeps what it taught. To see "
            "the others learn, turn on **Keep opened stories**."
        )
    st.caption(reading)


def ellipses_moved(run: Run) -> None:
    """The ellipse of each policy's story, before and after the last answer."""
    moves = [move for move in run.play_state.moves if move.ellipses]
    if not moves:
        return
    colours = pens(run.names)

    def blob(move: Move, outline: Outline) -> Blob:
        shape = Ellipsoid(np.array(outline.centre), np.array(outline.shape), outline.radius)
        return Blob(move.headline, colours[move.policy].colour, shape.centre, shape.outline())

    chart(
        before_and_after_chart(
            [
                f"{run.specs[m.policy].policy.name}: {'opened' if m.opened else 'skipped'}"
                for m in moves
            ],
            [(blob(move, move.ellipses[0]), blob(move, move.ellipses[1])) for move in moves],
            run.play_state.unlike,
        ),
        "moved",
        "What each policy found plausible for its story before your answer (dotted) and after. The "
        "ellipse narrows most along your own axis: it learned about you, and less about the "
        "readers least like you. A linear model does not know that chances end at 0 and 100%.",
        run.play_state.turns,
    )


def _taste(now: float | None, before: float | None) -> str:
    if now is None:
        return '<td class="nb-muted">?</td>'
    change = 0 if before is None else round(100 * now) - round(100 * before)
    arrow = "▲" if change > 0 else "▼"
    moved = f' <span class="nb-small nb-muted">{arrow}{abs(change)}</span>'
    return f'<td style="--share:{now:.0%}"><b>{now:z.0%}</b>{moved if change else ""}</td>'


def _told(move: Move, spec: Spec) -> str:
    told = f"{'Opened' if move.opened else 'Skipped'} “{escape(move.headline)}”."
    if not spec.policy.learns:
        return f"{told} This policy learns nothing."
    if move.mean is None:
        return f"{told} It had already left the pool, so there was nothing to update."
    arrow = "&nbsp;→&nbsp;"
    means = arrow.join(f"{mean:z.0%}" for mean in move.mean)
    widths = arrow.join("unknown" if width is None else f"{width:.2f}" for width in move.width)
    told += f" Estimate <b>{means}</b>{f', width <b>{widths}</b>' * spec.policy.has_width}."
    if move.fresh_mean is None:
        return told
    fresh = f"{told} The fresh {escape(move.topic)} story"
    if spec.policy.shares:
        sharer = "hybrid" if "hybrid" in spec.policy.name else "it"
        return f"{fresh} starts at <b>{move.fresh_mean:z.0%}</b>: {sharer} carries your taste over."
    return f"{fresh} starts from nothing."


def why(run: Run, shown: Round) -> None:
    was_open = remembered("why", False)
    section = st.expander(
        "Why this story?", was_open, icon=":material/help:", key="why", on_change="rerun"
    )
    if not section.open:
        return
    with section:
        first = max(shown.scores, key=lambda at: run.specs[at].policy.contextual)
        names = {at: plain_in_markdown(run.names[at]) for at in shown.scores}
        policy = switch("Policy", names, first, f"why-{[*names.values()]}", names.__getitem__)
        spec, scored = run.specs[policy], shown.scores[policy]
        if not spec.policy.learns:
            st.caption(f"{spec.policy.summary} It has no estimates to show.")
            return
        card = next(card for card in shown.cards if policy in card.policies)
        if shown.pool[scored.page[0].place].id != card.story.id:
            st.caption("Readers have come since this round began. These are its scores now.")
        headlines = [story.headline for story in shown.pool]
        colour = pens(run.names)[policy].colour
        figure = score_chart(headlines, scored.mean, scored.bonus, scored.page[0].place, colour)
        chart(figure, "why", _reason(run, shown, policy), subject=(policy, shown.turn))


def _reason(run: Run, shown: Round, policy: int) -> str:
    scored, kind = shown.scores[policy], run.specs[policy].rule().kind
    if kind == OWN:
        return run.learners[policy].remark(shown.context, *run.environment.offer(shown.pool))
    if kind == INVERSE_GAP:
        return (
            "It adds no bonus. Any story may be drawn, and the nearer its estimate is to the best, "
            f"the likelier. This one had a chance of {scored.page[0].probability:.0%}."
        )
    scores = scored.mean + scored.bonus
    ties = int((scores == scores.max()).sum())
    drawn = f" {ties} stories tied, so it drew lots." if ties > 1 else ""
    if kind == OPTIMISM:
        return (
            "It shows the highest estimate plus bonus. The bonus is larger where it knows less, "
            f"which is how it explores.{drawn}"
        )
    if kind == SAMPLING:
        return (
            "It adds no bonus. It draws a plausible click chance around each estimate and shows "
            "the highest draw, so a story that it knows little about can win."
        )
    if scores[scored.page[0].place] < scores.max():
        return "It usually shows the highest estimate, but this time it explored at random."
    return f"It adds no bonus: it shows the highest estimate, except when it explores.{drawn}"
