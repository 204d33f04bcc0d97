"""HTML for text that users can influence. Streamlit reads Markdown almost everywhere else."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

import streamlit as st

from bandit.charts.style import pens, topic_colour
from bandit.world.newsroom import Story

COLUMN_HELP = {
    "Learning CTR": "Clicks per visit that the policy earned while it explored.",
    "Deployed CTR": "What its estimates would have earned on the same visits, with exploring off.",
    "Learning lift": "Learning CTR as a multiple of a random story's.",
    "Deployed lift": "Deployed CTR as a multiple of a random story's.",
    "Regret": "Expected clicks lost against showing each reader their own best story.",
    "Matches": "Events at which the policy chose the logged article. It learns only from these.",
    "Truth": "The mean true click chance of all its choices, which only the simulator knows.",
    "Gain over the log, in points": "Learning CTR less the log's own, in clicks per 100 visits.",
}


def text(content: str, style: str = "") -> None:
    st.html(f'<p class="nb-text {style}">{escape(content)}</p>')


def verdict(content: str) -> None:
    st.html(f'<p class="nb-verdict">{escape(content)}</p>')


def bullets(items: Iterable[str]) -> None:
    st.html(f'<ul class="nb-list">{"".join(f"<li>{escape(item)}</li>" for item in items)}</ul>')


def policy_chips(specs: Sequence[str]) -> list[str]:
    """Each spec after a dot of its colour."""
    return [
        f'<span class="nb-policy" style="--colour:{pen.colour}">{escape(spec)}</span>'
        for spec, pen in zip(specs, pens(specs), strict=True)
    ]


def story_title(story: Story, topics: Sequence[str]) -> str:
    """A story's topic, in its colour, over its headline."""
    return (
        f'<div class="nb-kicker" style="--colour:{topic_colour(topics, story.topic)}">'
        f"{'Breaking · ' * story.breaking}<b>{escape(story.topic)}</b></div>"
        f'<div class="nb-headline">{escape(story.headline)}</div>'
    )


def policy_table(
    headers: Sequence[str], rows: Sequence[Sequence[str]], help: Mapping[str, str] = COLUMN_HELP
) -> None:
    """A table whose first column holds specs. What a cell has in brackets is set smaller."""
    head = "".join(
        f'<th title="{escape(help[name])}">{name}</th>' if name in help else f"<th>{name}</th>"
        for name in headers
    )
    body = "".join(
        f"<tr><td>{chip}</td>{''.join(map(_cell, row[1:]))}</tr>"
        for chip, row in zip(policy_chips([row[0] for row in rows]), rows, strict=True)
    )
    st.html(f'<table class="nb-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>')


def _cell(content: str) -> str:
    value, bracket, rest = escape(content).partition(" (")
    aside = f' <span class="nb-muted nb-small">({rest}</span>' if bracket else ""
    return f"<td>{value}{aside}</td>"
