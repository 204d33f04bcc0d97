"""HTML for text that users can influence. Streamlit reads Markdown almost everywhere else."""

from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from bandit.charts.style import pens, topic_colour
from bandit.environments.protocol import Article
from bandit.reporting.glossary import COLUMN_HELP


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
        f"{'Breaking · ' * story.breaking}<b>{escape(story.topic)}</b></div>"
        f'<div class="nb-headline">{escape(story.headline)}</div>'
    )


def policy_table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """A table whose first column holds specs."""
    _table(headers, policy_chips([row[0] for row in rows]), rows, "")


def table(headers: Sequence[str], rows: Sequence[Sequence[str]], style: str = "") -> None:
    _table(headers, [escape(row[0]) for row in rows], rows, style)


def word_table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """The other tables are for numbers."""
    head = "".join(f"<th>{escape(name)}</th>" for name in headers)
    body = "".join(f"<tr>{''.join(f'<td>{escape(c)}</td>' for c in row)}</tr>" for row in rows)
    st.html(f'<table class="nb-table nb-small nb-words"><tr>{head}</tr>{body}</table>')


def _table(
    headers: Sequence[str], firsts: Sequence[str], rows: Sequence[Sequence[str]], style: str
) -> None:
    """What a cell has in brackets is set smaller."""
    head = "".join(
        f'<th title="{escape(COLUMN_HELP[name])}">{name}</th>'
        if name in COLUMN_HELP
        else f"<th>{escape(name)}</th>"
        for name in headers
    )
    body = "".join(
        f"<tr><td>{first}</td>{''.join(map(_cell, row[1:]))}</tr>"
        for first, row in zip(firsts, rows, strict=True)
    )
    st.html(
        f'<table class="nb-table {style}"><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table>"
    )


def _cell(content: str) -> str:
    value, bracket, rest = escape(content).partition(" (")
    aside = f' <span class="nb-muted nb-small">({rest}</span>' if bracket else ""
    return f"<td>{value}{aside}</td>"
