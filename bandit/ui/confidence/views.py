"""The Confidence page's pictures. Each takes one policy's knowledge, or two to set side by side."""

from collections.abc import Callable, Sequence
from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from bandit.charts.curves import mark_moments
from bandit.charts.ellipses import Blob, plane_chart, readable_frame, space_chart
from bandit.charts.knowledge import heat_chart, intervals, ranking_chart
from bandit.charts.stories import MOST_ROWS, width_chart
from bandit.charts.style import STORY_COLOURS, pens
from bandit.policies.names import display_names
from bandit.runs import views
from bandit.runs.confidence import Knowledge, segment_readers, telling_segments, truths
from bandit.ui.common import markup
from bandit.ui.common.chart import chart
from bandit.ui.confidence.controls import Controls
from bandit.visits import Floats

MOST_SEGMENTS = 10
_SPLIT = [1, 3]


def titles_and_colours(shown: Sequence[Knowledge]) -> tuple[list[str], list[str]]:
    specs, places = shown[0].moment.names, [known.policy for known in shown]
    names, colours = display_names(specs), pens(specs)
    return [names[at] for at in places], [colours[at].colour for at in places]


def _limits(
    controls: Controls, shown: Sequence[Knowledge], blobs: Callable[[Knowledge], list[Blob]]
) -> Floats:
    """Axes that suit the present, at every moment: if they zoomed in, shapes would seem to grow."""
    follow = controls.zooms_to_fit()
    if not follow and shown[0].moment is not controls.run:
        shown = [Knowledge(controls.run, known.policy, known.radius) for known in shown]
    return readable_frame([blobs(known) for known in shown], from_zero=not follow)


def ellipses(controls: Controls, shown: Sequence[Knowledge], solid: bool) -> None:
    side, main = st.columns(_SPLIT, gap="medium")
    labels = (
        ["First reader", "Second reader", "Third reader"]
        if solid
        else ["Reader across", "Reader up"]
    )
    with side:
        names, contexts = controls.readers(labels)

        def blobs(known: Knowledge) -> list[Blob]:
            return _blobs(known, controls.wanted(known.moment, contexts), contexts)

        stories = controls.stories(shown[0].moment, contexts)
        limits = _limits(controls, shown, blobs)
        _legend(shown, stories)
    draw = space_chart if solid else plane_chart
    figure = draw(titles_and_colours(shown)[0], [blobs(known) for known in shown], names, limits)
    reading = (
        "Drag to rotate. Each ellipsoid holds the three click chances that the policy finds "
        "plausible for a story. Its dot is the estimate, and the diamond the truth."
        if solid
        else "Each ellipse holds the pairs of click chances that the policy finds plausible for a "
        "story. Its dot is the estimate and its star the truth. Its shadow on an axis is that "
        "reader's interval."
    )
    if controls.run.scenario.positions > 1:
        reading += " Chances are those of a story that is looked at."
    reading += "" if solid else _about_shading(limits)
    if np.linalg.matrix_rank(contexts) < len(contexts):
        reading += " One of these readers is a mix of the others, so the shapes are flat."
    with main:
        chart(figure, "space" if solid else "plane", reading, _subject(controls, shown, names))


def _about_shading(limits: Floats) -> str:
    inside = limits.min() >= 0 and limits.max() <= 1
    return "" if inside else " Grey is outside 0 to 100%, where no true chance can be."


def _subject(controls: Controls, shown: Sequence[Knowledge], readers: Sequence[str]) -> object:
    """A zoom of the user's lasts until this changes."""
    policies = [(known.policy, known.radius) for known in shown]
    return controls.key, policies, readers, st.session_state.get("zoom-to-fit")


def _blobs(known: Knowledge, stories: Sequence[str], contexts: Floats) -> list[Blob]:
    pool, truth, blobs = known.moment.pool, truths(known.moment, contexts), []
    places = {story.id: place for place, story in enumerate(pool)}
    for story, colour in zip(stories, STORY_COLOURS, strict=False):
        place = places[story]
        shadow = known.ellipsoids[place].project(contexts)
        edge = shadow.outline() if len(contexts) == 2 else shadow.surface()
        blobs.append(Blob(pool[place].headline, colour, shadow.centre, edge, truth[place]))
    return blobs


def _legend(shown: Sequence[Knowledge], stories: Sequence[str]) -> None:
    pool, lines = shown[0].moment.pool, ""
    places = {story.id: place for place, story in enumerate(pool)}
    for story, colour in zip(stories, STORY_COLOURS, strict=False):
        counts = [known.views(places[story]) for known in shown]
        seen = counts[0] if len(shown) == 1 else "left: {}, right: {}".format(*counts)
        lines += (
            f'<div class="nb-key"><span class="nb-policy" style="--colour:{colour}"></span><span>'
            f'{escape(pool[places[story]].headline)} <span class="nb-muted">· {seen}</span>'
            "</span></div>"
        )
    if len(stories) < len(pool):
        lines += f'<span class="nb-muted">{len(stories)} of {len(pool):,} stories</span>'
    st.html(f'<div class="nb-small nb-legend">{lines}</div>')


def ranking(controls: Controls, shown: Sequence[Knowledge]) -> None:
    side, main = st.columns(_SPLIT, gap="medium")
    with side:
        names, (context,) = controls.readers(["Reader"])
        limits = _limits(controls, shown, lambda known: intervals(known.ranking(context)))
        tables = [known.ranking(context) for known in shown]
        for name, table in zip(titles_and_colours(shown)[0], tables, strict=True):
            drawn, verdict = table["reach"].notna(), f"{name} would show {_choice(table)}."
            if drawn.any():
                held = (drawn & ~table["missed"]).sum()
                verdict += f" Its intervals hold {held:,} of {drawn.sum():,} truths."
            markup.text(verdict, "nb-small")
        if len(tables[0]) > MOST_ROWS:
            st.caption(f"The chart has the top {MOST_ROWS} of {len(tables[0]):,} stories.")
    reading = "Stories by score" if len(shown) == 1 else "Stories by score on the left"
    reading += ". A dot is the estimate and a star the truth."
    if any(table["reach"].notna().any() for table in tables):
        reading += " A bar is the interval, and a red star one that it misses."
    if any(np.isinf(table["width"]).any() for table in tables):
        reading += " A story never shown has no bar, since its width is infinite."
    reading += _about_shading(limits)
    with main:
        figure = ranking_chart(*titles_and_colours(shown), tables, limits[0])
        chart(figure, "ranking", reading, _subject(controls, shown, names))


def _choice(ranking: pd.DataFrame) -> str:
    page = ranking[ranking["chosen"]]
    truth, best = page["truth"].mean(), ranking["truth"].nlargest(len(page)).mean()
    if len(page) == 1:
        headline = page["headline"].iloc[0]
        return f"“{headline}”, whose true click chance is {truth:.1%}; the best has {best:.1%}"
    return (
        f"the {len(page)} in boxes, whose true click chances, once looked at, average {truth:.1%}; "
        f"the best {len(page)} have {best:.1%}"
    )


def unknowns(controls: Controls, shown: Sequence[Knowledge]) -> None:
    with st.container(key="roomy-unknowns"):
        left, right = (
            st.columns(2, gap="medium") if len(shown) == 1 else (st.container(), st.container())
        )
    with left:
        _widths_now(controls, shown)
    with right:
        _widths_over_time(controls, shown)


def _widths_now(controls: Controls, shown: Sequence[Knowledge]) -> None:
    pool, names = shown[0].moment.pool, controls.run.audience.names
    segments = telling_segments(controls.run)[:MOST_SEGMENTS]
    widths = [known.widths(segment_readers(controls.run)[segments]) for known in shown]
    order = np.argsort(-widths[0].mean(axis=1), kind="stable")[:MOST_ROWS]
    figure = heat_chart(
        *titles_and_colours(shown),
        [table[order] for table in widths],
        [pool[place].headline for place in order],
        [names[at] for at in segments],
        ".2f",
    )
    reading = "Each story's width for each kind of reader, which no radius changes: stronger "
    reading += "colour is less known."
    if len(order) < len(pool):
        reading += f" These are the {len(order)} least known of {len(pool):,} stories."
    if len(segments) < len(names):
        reading += f" Of {len(names)} kinds of reader, these {len(segments)} matter most."
    chart(figure, "unknown", reading, controls.key)


def _widths_over_time(controls: Controls, shown: Sequence[Knowledge]) -> None:
    run, visits = controls.run, shown[0].moment.visits
    trails = [views.width_trails(run, known.policy) for known in shown]
    if not run.visits or all(table.empty for table in trails):
        st.caption("Widths are drawn over time here, once simulated readers have taught it.")
        return
    figure = width_chart(titles_and_colours(shown)[0], trails, run.scenario.topics)
    if run.trails.schedule.moments(run.visits).start <= visits < run.visits:
        mark_moments(figure, [(visits, "this moment")])
    reading = "Each story's width for the average reader, up to the present. It falls as the story "
    reading += "is shown."
    if any(known.spec.policy.shares for known in shown):
        reading += " With a shared effect, views of similar stories lower it too."
    if any((table.groupby("story")["width"].pct_change() > 1e-3).any() for table in trails):
        reading += " It rises where a policy forgets, or revises its model."
    drawn = max(table.loc[table["in_pool"], "story"].nunique() for table in trails)
    if drawn < len(run.pool):
        reading += f" {drawn} of the pool's {len(run.pool):,} stories are drawn."
    chart(figure, "trails", reading, _subject(controls, shown, []))
