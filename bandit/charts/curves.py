"""Lines over time: click rates and regret."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import plotly.graph_objects as go

from bandit.charts.style import GREY, faded, figure, label, pens, titled

Numbers = Any  # a list or an array, in which None or NaN is a gap
ROOM_FOR_NAMES = {"l": 10, "r": 45, "t": 10, "b": 10}


class Banded(Protocol):
    @property
    def value(self) -> Numbers: ...
    @property
    def low(self) -> Numbers | None: ...
    @property
    def high(self) -> Numbers | None: ...


class Line(NamedTuple):
    value: Numbers
    low: Numbers | None = None
    high: Numbers | None = None


def ctr_chart(
    visits: Numbers,
    specs: Sequence[str],
    curves: Sequence[Banded],
    guides: Mapping[str, Numbers],
    title: str = "CTR so far",
) -> go.Figure:
    traces = [guide(visits, name, values, ".2%") for name, values in guides.items()]
    traces += policy_lines(visits, specs, curves, ".2%")
    limits = settled_range([*guides.values(), *(curve.value for curve in curves)])
    x = titled("Visits", rangemode="nonnegative")
    y = titled(title, tickformat=".2~%", autorangeoptions=limits)
    return figure(traces, x, y, hovermode="x unified", margin=ROOM_FOR_NAMES)


def regret_chart(visits: Numbers, specs: Sequence[str], curves: Sequence[Banded]) -> go.Figure:
    return figure(
        policy_lines(visits, specs, curves, ",.1f"),
        titled("Visits", rangemode="nonnegative"),
        titled("Regret (expected clicks lost)", rangemode="nonnegative"),
        hovermode="x unified",
    )


def policy_lines(
    x: Numbers, specs: Sequence[str], curves: Sequence[Banded], style: str
) -> list[dict[str, Any]]:
    """A line for each policy, over its band if it has one."""
    bands, lines = [], []
    x = np.asarray(x, float)
    for at, (spec, pen, curve) in enumerate(zip(specs, pens(specs), curves, strict=True)):
        common = {"type": "scatter", "mode": "lines", "legendgroup": str(at)}
        if curve.low is not None and curve.high is not None:
            low, high = np.asarray(curve.low, float), np.asarray(curve.high, float)
            known = np.isfinite(low)
            bands.append(
                {
                    **common,
                    "x": np.concatenate([x[known], x[known][::-1]]),
                    "y": np.concatenate([high[known], low[known][::-1]]),
                    "fill": "toself",
                    "fillcolor": faded(pen.colour, 0.13),
                    "line": {"width": 0},
                    "hoverinfo": "skip",
                    "showlegend": False,
                }
            )
        lines.append(
            {
                **common,
                "x": x,
                "y": np.asarray(curve.value, float),
                "mode": "lines+markers" if len(x) < 15 else "lines",
                "name": label(spec),
                "line": {"color": pen.colour, "dash": pen.dash, "width": 2},
                "hovertemplate": f"%{{y:{style}}}",
            }
        )
    return bands + lines


def guide(x: Numbers, name: str, values: Numbers, style: str) -> dict[str, Any]:
    """A dotted line to compare with, named at its end."""
    return {
        "type": "scatter",
        "x": np.asarray(x, float),
        "y": np.asarray(values, float),
        "mode": "lines+text",
        "text": [""] * (len(x) - 1) + [f" {name}"],
        "textposition": "middle right",
        "textfont": {"color": GREY},
        "cliponaxis": False,
        "name": name,
        "showlegend": False,
        "line": {"color": GREY, "dash": "dot", "width": 1.5},
        "hovertemplate": f"%{{y:{style}}}",
    }


def settled_range(lines: Sequence[Numbers]) -> dict[str, float]:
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
    chart.layout.shapes = [
        {
            "type": "line",
            "x0": visit,
            "x1": visit,
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "line": {"color": GREY, "width": 1},
            "label": {
                "text": label(text),
                "textposition": "start",
                "xanchor": "left",
                "yanchor": "bottom",
                "font": {"color": GREY, "size": 11},
            },
        }
        for visit, text in marks
    ]
