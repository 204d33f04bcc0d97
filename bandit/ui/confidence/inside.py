"""Inside one story's regression: V, b, theta, the principal axes, and what hybrid shares."""

from collections.abc import Sequence
from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from bandit.charts.knowledge import heat_chart
from bandit.charts.stories import MOST_ROWS
from bandit.runs.confidence import Knowledge, sample_readers, segment_readers
from bandit.stats import geometry
from bandit.ui.common import markup
from bandit.ui.common.chart import chart
from bandit.ui.confidence.controls import RADII, Controls
from bandit.ui.confidence.views import titles_and_colours
from bandit.visits import Floats

_MOST_FEATURES = 12


def inside(controls: Controls, shown: Sequence[Knowledge]) -> None:
    moment = shown[0].moment
    left, right = st.columns([3, 1], gap="medium")
    with right:
        _, contexts = controls.readers(["Reader"])
    with left:
        story = controls.story(moment, contexts)
    place = [story.id for story in moment.pool].index(story)
    with st.container(key="roomy-inside"):
        for known in shown:
            chip = markup.policy_chips(moment.names)[known.policy]
            st.html(f"<b>{chip}</b> on “{escape(moment.pool[place].headline)}”")
            _regression(known, place, contexts[0])
            _shared(known, place, contexts[0])


def _regression(known: Knowledge, place: int, reader: Floats) -> None:
    fit, names = known.fits[place], known.moment.audience.feature_names
    shape = known.ellipsoids[place]
    names += tuple(f"Near landmark {n + 1}" for n in range(len(fit.theta) - len(names)))
    hybrid = fit.shared is not None
    left, right = st.columns(2, gap="medium")
    with left:
        table = pd.DataFrame(fit.V, names, [f"V {n + 1}" for n in range(len(names))])
        table.index = [f"{n}. {name}" for n, name in enumerate(names, 1)]
        _numbers(table.assign(b=fit.b, θ=fit.theta))
        solved = "θ adds the shared effect to the story's own weights" if hybrid else "θ = V⁻¹b"
        if fit.bumps:
            solved += ". Here x goes on with how near the reader is to each of some typical readers"
        if np.ptp(fit.scales):
            solved += ". The ridge is larger on entries that seem to matter less"
        if known.moment.scenario.positions > 1:
            solved += ". Each x is first multiplied by the chance that its position is looked at"
        st.caption(
            f"After {known.views(place)}. V is the ridge plus x xᵀ for each view, b "
            f"adds up x for each click, and {solved}. For this reader the estimate is "
            f"{shape.estimate(reader):z.2%} ± {shape.reach(reader):,.2%} "
            f"({RADII[known.radius].lower()})."
        )
    audience = known.moment.audience
    span = [*segment_readers(known.moment), audience.context(audience.shares)]
    if fit.bumps:
        span += [*fit.bumps.landmarks, *sample_readers(known.moment, 2 * len(names))]
    axes = geometry.axes_by_sight(shape, span)
    with right:
        rows = [f"Axis {n + 1}" if seen else "Unseen axis" for n, (*_, seen) in enumerate(axes)]
        table = pd.DataFrame(
            [direction for _, direction, _ in axes], rows, range(1, len(names) + 1)
        )
        table.insert(0, "Half-length", [length for length, *_ in axes])
        _numbers(table)
        reading = "The ellipsoid's principal axes, with each one's direction over the features. "
        reading += "A long axis is a mix of tastes that the views have told it little about."
        if not all(seen for *_, seen in axes):
            reading += (
                " No reader can reveal the unseen one: memberships add up to the constant, so "
                "raising every segment's weight and lowering the constant's changes no click "
                "chance. Views tell nothing about it, and it adds to no interval."
            )
        st.caption(reading)


def _shared(known: Knowledge, place: int, reader: Floats) -> None:
    effect, environment = known.shared_effect(), known.moment.environment
    if effect is None:
        return
    left, right = st.columns(2, gap="medium")
    with left:
        _, colours = titles_and_colours([known])
        rows = np.sort(np.argsort(-np.ptp(effect, axis=1), kind="stable")[:MOST_ROWS])
        reading = (
            "What all stories have taught it: its first estimate, for each kind of reader, of a "
            "new story that is all on one topic."
        )
        if len(rows) < len(effect):
            reading += f" These are the {len(rows)} of {len(effect)} kinds that vary most by topic."
        chart(
            heat_chart(
                ["The shared effect"],
                colours,
                [effect[rows]],
                [environment.audience.names[at] for at in rows],
                environment.scenario.topics,
                "z.1%",
            ),
            f"shared-{known.policy}",
            reading,
        )
    part = geometry.shared_part(known.fits[place], reader)
    right.metric("Shared part of this story's squared width", f"{part:.0%}")
    right.progress(part)
    right.caption(
        "For this reader. Doubt about the shared effect shrinks when "
        "any similar story is shown. The rest shrinks only when this one is."
    )


def _numbers(table: pd.DataFrame) -> None:
    if len(table) > _MOST_FEATURES:
        st.dataframe(table.rename(columns=str).round(6) + 0.0)  # which makes -0 into 0
        return
    rows = [
        [
            str(name),
            *(
                f"{n:z,.0f}" if abs(n) >= 100 else f"{n:z.1f}" if abs(n) >= 10 else f"{n:z.3f}"
                for n in row
            ),
        ]
        for name, row in zip(table.index, table.to_numpy(), strict=True)
    ]
    markup.table(["", *map(str, table.columns)], rows, "nb-small")
