"""Live's wall of ellipses, which assets/wall.js draws."""

from typing import Any

import streamlit as st

from bandit.charts.style import topic_colour
from bandit.policies.policy import Policy
from bandit.runs.confidence import clearest_policy
from bandit.runs.run import Run
from bandit.runs.wall import Tile, tiles, wall_readers
from bandit.text import counted
from bandit.ui.common import markup
from bandit.ui.common.page import component
from bandit.ui.common.widgets import policy_dropdown

_HTML = '<div class="nb-wall" role="list" aria-label="What the policy knows of each story"></div>'


def wall(run: Run, subject: object) -> int:
    """Returns the policy that it shows."""
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown("**What is known of each story, by**", width="content")
            first, key = clearest_policy(run), f"wall-of-{run.names}"
            policy = policy_dropdown("Policy", run.names, first, key, label_visibility="collapsed")
        shown = tiles(run, policy)
        data = {"subject": repr((subject, policy)), "tiles": [_data(run, tile) for tile in shown]}
        component("wall", _HTML, key="wall", data=data)
        reading = _reading(run, run.specs[policy].policy)
        if len(shown) < len(run.pool):
            reading += f" These are the newest and the most shown of {len(run.pool):,} stories."
        markup.text(reading, "nb-muted nb-small")
    return int(policy)


def _data(run: Run, tile: Tile) -> dict[str, Any]:
    story, views = tile.story, counted(tile.views, "view")
    return {
        "id": story.id,
        "headline": story.headline,
        "colour": topic_colour(run.scenario.topics, story.topic),
        "tag": "Breaking" if story.breaking else "",
        "figure": views if tile.estimate is None else f"{tile.estimate:z.1%}",
        "reach": "" if tile.reach is None else f" ± {tile.reach:,.1%}",
        "about": f"{story.topic}: {story.headline} ({views})",
        "shape": tile.shape and tile.shape._asdict(),
    }


def _reading(run: Run, policy: Policy) -> str:
    if policy.refusal:
        return "What this policy knows cannot be read without its plugin."
    if not policy.learns:
        return "This policy learns nothing, so it has no estimates and no ellipses."
    if not policy.has_width:
        return "This policy has no ellipses or widths, only an estimate for the average reader."
    if not policy.has_ellipsoid:
        return (
            "This policy has no ellipses. A bar is its interval for the average reader, which "
            "narrows as the story is shown. The star is the truth."
        )
    across, up = wall_readers(run)
    return (
        f"An ellipse holds the plausible click chances of {across} (across) and {up} (up). It "
        "starts wide, and shrinks as the story is shown. The star is the truth, and the figures "
        "are for the average reader."
    )
