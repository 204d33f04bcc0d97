"""Lines over time: click rates and regret."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from bandit.charts.style import GREY, faded, figure, label, pens, titled
from bandit.charts.traces import Numbers, scatter, upright
from bandit.policies.names import display_names
from bandit.stats.curves import Curve

_ROOM_FOR_NAMES = {"l": 10, "r": 45, "t": 10, "b": 10}


class Line(NamedTuple):
    value: Numbers
    low: Numbers | None = None
    high: Numbers | None = None


Banded = Line | Curve


def ctr_chart(
    visits: Numbers,
    specs: Sequence[str],
    curves: Sequence[Banded],
    guides: Mapping[str, Numbers],
    title: str = "CTR so far",
) -> go.Figure:
    traces = [guide(visits, name, values, ".2%") for name, values in guides.items()]
    traces += policy_lines(visits, specs, curves, ".2%")
    lines = [*guides.values(), *(curve.value for curve in curves)]
    return over_time(traces, "Visits", titled(title, tickformat=".2~%"), lines)


def over_time(
    traces: list[dict[str, Any]], unit: str, y: dict[str, Any], lines: list[Numbers], **layout: Any
) -> go.Figure:
    x, y = titled(unit, rangemode="nonnegative"), y | {"autorangeoptions": _settled_range(lines)}
    return figure(traces, x, y, hovermode="x unified", margin=_ROOM_FOR_NAMES, **layout)


def regret_chart(visits: Numbers, specs: Sequence[str], curves: Sequence[Banded]) -> go.Figure:
    x = titled("Visits", rangemode="nonnegative")
    y = titled("Regret (expected clicks lost)", rangemode="nonnegative")
    return figure(policy_lines(visits, specs, curves, ",.1f"), x, y, hovermode="x unified")


def policy_lines(
    x: Numbers, specs: Sequence[str], curves: Sequence[Banded], style: str
) -> list[dict[str, Any]]:
    """A line for each policy, over its band if it has one."""
    bands, lines = [], []
    x = np.asarray(x, float)
    named = zip(display_names(specs), pens(specs), curves, strict=True)
    for at, (name, pen, curve) in enumerate(named):
        if curve.low is not None and curve.high is not None:
            low, high = np.asarray(curve.low, float), np.asarray(curve.high, float)
            known = np.isfinite(low)
            around = np.concatenate([x[known], x[known][::-1]])
            outline = np.concatenate([high[known], low[known][::-1]])
            band = scatter(around, outline, "lines", fill="toself", line={"width": 0})
            band.update(fillcolor=faded(pen.colour, 0.13), hoverinfo="skip", showlegend=False)
            bands.append(band | {"legendgroup": str(at)})
        mode = "lines+markers" if len(x) < 15 else "lines"
        line = scatter(x, np.asarray(curve.value, float), mode, name=label(name))
        line["line"] = {"color": pen.colour, "dash": pen.dash, "width": 2}
        lines.append(line | {"legendgroup": str(at), "hovertemplate": f"%{{y:{style}}}"})
    return bands + lines


def guide(x: Numbers, name: str, values: Numbers, style: str) -> dict[str, Any]:
    """A dotted line to compare with, named at its end."""
    return scatter(np.asarray(x, float), np.asarray(values, float), "lines+text") | {
        "text": [""] * (len(x) - 1) + [f" {name}"],
        "textposition": "middle right",
        "textfont": {"color": GREY},
        "cliponaxis": False,
        "name": name,
        "showlegend": False,
        "line": {"color": GREY, "dash": "dot", "width": 1.5},
        "hovertemplate": f"%{{y:{style}}}",
    }


def _settled_range(lines: Sequence[Numbers]) -> dict[str, float]:
    """Limits that keep the wild first tenth of these lines from flattening the rest.

    They clip the automatic range: a fixed one that changed on each update would undo a zoom.
    """
    settled = np.concatenate([np.asarray(line, float)[len(line) // 10 :] for line in lines])
    settled = settled[np.isfinite(settled)]
    if not len(settled) or np.ptp(settled) == 0:
        return {}
    room = 0.3 * np.ptp(settled)
    return {"clipmin": settled.min() - room, "clipmax": settled.max() + room}


def mark_moments(chart: go.Figure, marks: Sequence[tuple[int, str]]) -> None:
    """A labelled upright line at each visit where something happened."""
    place = {"textposition": "start", "yanchor": "bottom", "font": {"color": GREY, "size": 11}}
    chart.layout.shapes = [upright(visit, label(text), place, width=1) for visit, text in marks]
