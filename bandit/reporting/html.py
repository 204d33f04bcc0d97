"""Tables, and a replay's report, from the templates beside this. Jinja2 escapes all text."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from bandit.policies.catalogue import CATALOGUE
from bandit.policies.names import display_names
from bandit.policies.spec import policy_name
from bandit.reporting import replay_figures, replay_sentences, tables
from bandit.results.replay import ReplayData

_TEMPLATES = Environment(
    loader=PackageLoader("bandit.reporting"), autoescape=True, undefined=StrictUndefined
)
_TEMPLATES.globals["column_help"] = tables.COLUMN_HELP


def html_table(table: tables.TextTable, style: str = "", chips: Sequence[str] = ()) -> str:
    """`chips` are HTML, to stand in for the rows' first cells."""
    return _TEMPLATES.get_template("table.html").render(table=table, style=style, chips=chips)


def report(result: ReplayData) -> str:
    """One page that needs no other file and no network."""
    charts = replay_figures.overview(result)
    if result.curves.truth:
        charts.insert(-1, replay_figures.truth(result, replay_figures.most_telling(result)))
    for chart in charts:
        chart.figure.update_layout(font={"family": "system-ui, sans-serif", "size": 13})
    known = [CATALOGUE.get(policy_name(spec)) for spec in result.specs]
    return _TEMPLATES.get_template("report.html").render(
        result=result,
        sentences=replay_sentences,
        estimates=tables.replay_table(result),
        evidence=tables.evidence_table(result),
        policies=zip(result.specs, display_names(result.specs), known, strict=True),
        charts=charts,
        plotly=get_plotlyjs(),
    )
