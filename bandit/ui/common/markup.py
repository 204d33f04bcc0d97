"""HTML for text that users can influence. Streamlit reads Markdown almost everywhere else."""

from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from bandit.charts.style import pens
from bandit.policies.names import display_names, split_at_specs
from bandit.reporting.html import html_table
from bandit.reporting.tables import Rows, TextTable


def named(sentence: str, specs: Sequence[str]) -> str:
    """With a name for people in place of each of `specs`, which shows on hovering."""
    names = dict(zip(specs[::-1], display_names(specs)[::-1], strict=True))  # the first twin's
    return "".join(
        f'<span title="{escape(part)}">{escape(names[part])}</span>' if at % 2 else escape(part)
        for at, part in enumerate(split_at_specs(sentence, specs))
    )


def text(content: str, style: str = "", specs: Sequence[str] = ()) -> None:
    st.html(f'<p class="nb-text {style}">{named(content, specs)}</p>')


def verdict(content: str, specs: Sequence[str]) -> None:
    st.html(f'<p class="nb-verdict">{named(content, specs)}</p>')


def bullets(items: Iterable[str], specs: Sequence[str] = ()) -> None:
    listed = "".join(f"<li>{named(item, specs)}</li>" for item in items)
    st.html(f'<ul class="nb-list">{listed}</ul>')


def policy_chips(specs: Sequence[str]) -> list[str]:
    """Each policy's name after a dot of its colour."""
    return [
        f'<span class="nb-policy" style="--colour:{pen.colour}" title="{escape(spec)}">'
        f"{escape(name)}</span>"
        for spec, name, pen in zip(specs, display_names(specs), pens(specs), strict=True)
    ]


def policy_table(headers: Sequence[str], rows: Rows, style: str = "") -> None:
    """A table whose first column holds specs."""
    chips = policy_chips([str(row[0]) for row in rows])
    st.html(html_table(TextTable(headers, rows), style, chips))


def table(headers: Sequence[str], rows: Rows, style: str = "") -> None:
    st.html(html_table(TextTable(headers, rows), style))


def word_table(headers: Sequence[str], rows: Rows) -> None:
    """The other tables are for numbers."""
    table(headers, rows, "nb-small nb-words")
