"""HTML for text that users can influence. Streamlit reads Markdown almost everywhere else."""

from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from bandit.charts.style import pens, topic_colour
from bandit.environments.protocol import Article
from bandit.reporting.html import html_table
from bandit.reporting.tables import Rows, TextTable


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


def story_title(story: Article, topics: Sequence[str]) -> str:
    """A story's topic, in its colour, over its headline."""
    return (
        f'<div class="nb-kicker" style="--colour:{topic_colour(topics, story.topic)}">'
        f"{'Breaking · ' if story.breaking else ''}<b>{escape(story.topic)}</b></div>"
        f'<div class="nb-headline">{escape(story.headline)}</div>'
    )


def policy_table(headers: Sequence[str], rows: Rows) -> None:
    """A table whose first column holds specs."""
    colours = [pen.colour for pen in pens([str(row[0]) for row in rows])]
    st.html(html_table(TextTable(headers, rows), colours=colours))


def table(headers: Sequence[str], rows: Rows, style: str = "") -> None:
    st.html(html_table(TextTable(headers, rows), style))


def word_table(headers: Sequence[str], rows: Rows) -> None:
    """The other tables are for numbers."""
    table(headers, rows, "nb-small nb-words")
