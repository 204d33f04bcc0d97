"""A replay as one HTML page that needs no other file and no network."""

from collections.abc import Iterable
from html import escape

from plotly.offline import get_plotlyjs

from bandit.policies.catalogue import CATALOGUE
from bandit.policies.spec import policy_name
from bandit.reporting import replay_figures as replay_figures
from bandit.reporting.glossary import COLUMN_HELP
from bandit.reporting.replay_figures import Chart
from bandit.studies.replay.result import Replay, Table

# The browser itself refuses any request, whatever the chart library might try.
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
_STYLE = """
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; color: #1f2430; background: #fff;
  font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { font-size: 1.7rem; line-height: 1.2; }
h2 { margin: 2rem 0 0.5rem; font-size: 1.2rem; }
section { break-inside: avoid; }
table { width: 100%; border-collapse: collapse; font-size: 0.9rem; }
th, td { padding: 0.3rem 0.5rem; border-bottom: 1px solid #dde0e5; text-align: right; }
th:first-child, td:first-child { padding-left: 0; text-align: left; }
pre { padding: 1rem; background: #f4f5f7; font-size: 0.85rem; white-space: pre-wrap; }
.verdict { padding: 0.6rem 1rem; border-left: 4px solid #3579c4; background: #eaf1f9;
  font-size: 1.1rem; }
.aside, td span { color: #5b626e; font-size: 0.9rem; }
td span { display: block; font-size: 0.8rem; }
"""


def report(result: Replay) -> str:
    title = f"Replay of {result.log}"
    shown = [
        replay_figures.forest(result),
        replay_figures.learning(result),
        replay_figures.segments(result),
    ]
    if result.curves.truth:
        shown.append(replay_figures.truth(result, replay_figures.most_telling(result)))
    shown.append(replay_figures.weights(result))
    pairs, step = [pair.verdict for pair in result.pairs], result.next_step
    body = [
        _tag("h1", title),
        _tag("p", result.verdict, "verdict"),
        _list(result.warnings),
        _tag("p", step.advice[0]),
        _table(result.readable_table()),
        _tag(
            "p",
            f"{result.summary} Brackets hold 95% intervals. The seed was {result.seed}.",
            "aside",
        ),
        _list(_terms(result), "aside"),
        *(_exhibit(exhibit, at) for at, exhibit in enumerate(shown) if exhibit),
        _section("The evidence", _table(result.evidence_table()), _aside(replay_figures.EVIDENCE)),
        _section("Head to head", _aside(replay_figures.PAIRING), _list(pairs)) if pairs else "",
        _section("How the log was read", _list(result.log_notes)),
        _section(
            "Next step",
            *(_tag("p", advice) for advice in step.advice),
            _tag("pre", step.code) if step.code else "",
        ),
    ]
    return "\n".join(
        [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"{_tag('title', title)}<style>{_STYLE}</style>",
            f"<script>{get_plotlyjs()}</script></head><body>",
            *body,
            "</body></html>",
        ]
    )


def _terms(result: Replay) -> list[str]:
    """For a reader who has never seen the dashboard."""
    columns = [f"{c}: {COLUMN_HELP[c]}" for c in result.readable_table()[0] if c in COLUMN_HELP]
    names = dict.fromkeys(map(policy_name, result.specs))
    return columns + [f"{name}: {CATALOGUE[name].summary}" for name in names if name in CATALOGUE]


def _exhibit(exhibit: Chart, number: int) -> str:
    figure = exhibit.figure.update_layout(font={"family": "system-ui, sans-serif", "size": 13})
    drawing = figure.to_html(
        include_plotlyjs=False,
        full_html=False,
        div_id=f"chart-{number}",
        config={"displayModeBar": False},
    )
    return _section(exhibit.title, drawing, _aside(exhibit.reading))


def _section(title: str, *parts: str) -> str:
    return f"<section>{_tag('h2', title)}{''.join(parts)}</section>"


def _table(table: Table) -> str:
    headers, rows = table
    head = "".join(_tag("th", header) for header in headers)
    body = "".join(
        f"<tr>{_tag('td', spec)}{''.join(map(_cell, cells))}</tr>" for spec, *cells in rows
    )
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _cell(text: str) -> str:
    value, bracket, interval = text.partition(" (")
    return f"<td>{escape(value)}{_tag('span', bracket + interval) if bracket else ''}</td>"


def _list(items: Iterable[str], style: str = "") -> str:
    rows = "".join(_tag("li", item, style) for item in items)
    return f"<ul>{rows}</ul>" if rows else ""


def _aside(text: str) -> str:
    return _tag("p", text, "aside")


def _tag(name: str, text: str, style: str = "") -> str:
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(text)}</{name}>"
