"""The Confidence page's pictures. Each takes one policy's knowledge, or two to set side by side."""

from collections.abc import Sequence
from html import escape

import numpy as np
import streamlit as st

from bandit.charts.curves import mark_moments
from bandit.charts.ellipses import Blob, frame, plane_chart, space_chart, stepped_back
from bandit.charts.knowledge import heat_chart, ranking_chart
from bandit.charts.stories import MOST_ROWS, width_chart
from bandit.charts.style import STORY_COLOURS, pens
from bandit.runs import views
from bandit.runs.confidence import Knowledge, truths
from bandit.runs.run import Run
from bandit.text import counted
from bandit.ui import markup
from bandit.ui.chart import chart
from bandit.ui.confidence_controls import choose_readers, choose_stories, wanted_stories
from bandit.visits import Floats

MOST_SEGMENTS = 10
_SPLIT = [1, 3]


def titles_and_colours(shown: Sequence[Knowledge]) -> tuple[list[str], list[str]]:
    colours = pens(shown[0].moment.names)
    return [known.spec.text for known in shown], [colours[known.policy].colour for known in shown]


def ellipses(key: str, run: Run, shown: Sequence[Knowledge], solid: bool) -> None:
    moment = shown[0].moment
    side, main = st.columns(_SPLIT, gap="medium")
    with side:
        labels = (
            ["First reader", "Second reader", "Third reader"]
            if solid
            else ["Reader across", "Reader up"]
        )
        names, contexts = choose_readers(key, run, labels)
        stories = choose_stories(key, moment, contexts)
        panels = [_blobs(known, stories, contexts) for known in shown]
        _legend(shown[0], stories)
        follow = st.toggle(
            "Zoom to fit each moment",
            help="Otherwise the axes move in steps, so that you can watch the ellipses shrink.",
            key="zoom-to-fit",
            persist_state="session",
        )
    framed = [blob for panel in panels for blob in panel]
    limits = frame(framed)
    if not follow:
        now = wanted_stories(key, run, contexts)
        framed = [
            blob._replace(centre=blob.truth, edge=None) for blob in framed if blob.truth is not None
        ]
        framed += [
            b for k in shown for b in _blobs(Knowledge(run, k.policy, k.radius), now, contexts)
        ]
        limits = stepped_back(frame(framed), limits)
    draw = space_chart if solid else plane_chart
    figure = draw(titles_and_colours(shown)[0], panels, names, limits)
    reading = (
        "Drag to rotate. Each ellipsoid holds the three click chances that the policy finds "
        "plausible for a story. Its dot is the estimate, and the diamond the truth."
        if solid
        else "Each ellipse holds the pairs of click chances that the policy finds plausible for a "
        "story. Its dot is the estimate and its star the truth. Its shadow on an axis is that "
        "reader's interval: under optimism, the story that reaches furthest is shown."
    )
    if np.linalg.matrix_rank(contexts) < len(contexts):
        reading += " One of these readers is a mix of the others, so the shapes are flat."
    with main:
        chart(figure, "space" if solid else "plane", reading, (key, names, len(shown), follow))


def _blobs(known: Knowledge, stories: Sequence[str], contexts: Floats) -> list[Blob]:
    pool, truth, blobs = known.moment.pool, truths(known.moment, contexts), []
    places = {story.id: place for place, story in enumerate(pool)}
    for story, colour in zip(stories, STORY_COLOURS, strict=False):
        place, edge = places[story], None
        if whole := known.ellipsoids[place]:
            shadow = whole.project(contexts)
            edge = shadow.outline() if len(contexts) == 2 else shadow.surface()
        centre = contexts @ known.fits[place].theta
        blobs.append(Blob(pool[place].headline, colour, centre, edge, truth[place]))
    return blobs


def _legend(known: Knowledge, stories: Sequence[str]) -> None:
    rows = {s.id: (s, fit) for s, fit in zip(known.moment.pool, known.fits, strict=True)}
    lines = ""
    for id, colour in zip(stories, STORY_COLOURS, strict=False):
        story, fit = rows[id]
        dot = f'<span class="nb-policy" style="--colour:{colour}"></span>'
        seen = f'<span class="nb-muted">· {counted(int(fit.views), "view")}</span>'
        lines += f'<div class="nb-key">{dot}<span>{escape(story.headline)} {seen}</span></div>'
    st.html(f'<div class="nb-small">{lines}</div>')


def ranking(key: str, run: Run, shown: Sequence[Knowledge]) -> None:
    side, main = st.columns(_SPLIT, gap="medium")
    with side:
        (name,), (context,) = choose_readers(key, run, ["Reader"])
        tables = [known.ranking(context) for known in shown]
        for known, table in zip(shown, tables, strict=True):
            drawn, winner = table["reach"].notna(), table[table["chosen"]].iloc[0]
            held = (
                f" Its intervals hold {(drawn & ~table['missed']).sum()} of {drawn.sum()} truths."
            )
            markup.text(
                f"{known.spec.text} would show “{winner['headline']}”, whose true click chance "
                f"is {winner['truth']:.1%}; the best has {table['truth'].max():.1%}."
                f"{held if drawn.any() else ''}",
                "nb-small",
            )
    with main:
        chart(
            ranking_chart(*titles_and_colours(shown), tables),
            "ranking",
            "Stories by score. A dot is the estimate, a bar its interval and a star the truth, "
            "which is red where the interval misses. Optimism trims the bars until their right "
            "ends line up. A story with too few views for an interval has no bar.",
            (key, name, len(shown)),
        )


def unknowns(key: str, run: Run, shown: Sequence[Knowledge]) -> None:
    moment, (titles, colours) = shown[0].moment, titles_and_colours(shown)
    widths = [known.widths_by_segment(MOST_SEGMENTS) for known in shown]
    order = np.argsort(-widths[0].mean(axis=1), kind="stable")[:MOST_ROWS]
    segments = run.world.audience.names
    headlines = [moment.pool[place].headline for place in order]
    left, right = (
        st.columns(2, gap="medium") if len(shown) == 1 else (st.container(), st.container())
    )
    with left:
        chart(
            heat_chart(
                titles,
                colours,
                [w[order] for w in widths],
                headlines,
                segments[:MOST_SEGMENTS],
                ".2f",
            ),
            "unknown",
            "Each story's width for each kind of reader: stronger colour is less known. A policy "
            "learns a story well only for the readers that it shows it to."
            + f" These are the first {MOST_SEGMENTS} kinds."
            * (len(segments) > MOST_SEGMENTS),
            key,
        )
    figure = width_chart(
        titles, [views.width_trails(run, k.policy) for k in shown], run.world.scenario.topics
    )
    if run.trails.schedule.moments(run.visits).start <= moment.visits < run.visits:
        mark_moments(figure, [(moment.visits, "this moment")])
    with right:
        chart(
            figure,
            "trails",
            "Each story's width for the average reader, up to the present. It falls as "
            "1 / sqrt(views), and stands still while the story is not shown.",
            (key, len(shown)),
        )
