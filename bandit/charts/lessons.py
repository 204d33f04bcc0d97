"""The Learn page's charts, set larger than the rest so that they read from the back of a room."""

from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from bandit.charts.ellipses import Blob, filled, marks, stroke
from bandit.charts.style import GREY, categories, faded, figure, label, titled
from bandit.charts.traces import Traces, scatter, upright
from bandit.visits import Floats

_MOST_POINTS = 200


class Series(NamedTuple):
    name: str
    colour: str
    values: Any
    dash: str = "solid"
    reach: Any = None
    """For bars: how far the error bar goes each way."""


def _figure(traces: Traces, x: dict[str, Any], y: dict[str, Any], **layout: Any) -> go.Figure:
    return figure(traces, x, y, height=330, font={"size": 14}, **layout)


def lines(at: Any, series: Sequence[Series], x: dict[str, Any], y: dict[str, Any]) -> go.Figure:
    """Long lines are thinned, most where they are late and smooth."""
    kept = np.unique(np.geomspace(1, len(at), _MOST_POINTS).round().astype(int)) - 1
    mode, traces = "lines+markers" if len(at) < 15 else "lines", []
    for one in series:
        line = {"color": one.colour, "dash": one.dash, "width": 3 if one.dash == "solid" else 2}
        across, up = np.asarray(at)[kept], np.asarray(one.values)[kept]
        traces.append(scatter(across, up, mode, name=label(one.name), line=line))
    return _figure(traces, x, y, showlegend=True)


def bars(groups: Sequence[str], series: Sequence[Series], y_title: str) -> go.Figure:
    """Percentages."""
    traces = [
        {
            "type": "bar",
            "y": one.values,
            "name": label(one.name),
            "marker": {"color": one.colour},
            "error_y": {"array": one.reach, "color": GREY, "visible": one.reach is not None},
            "hovertemplate": "%{y:.1%}",
        }
        for one in series
    ]
    x = categories(["<br>".join(wrap(label(group), 11)) for group in groups])
    return _figure(traces, x, titled(y_title, tickformat=".0%"))


def histograms(series: Sequence[Series], truth: float) -> go.Figure:
    traces = [
        {
            "type": "histogram",
            "x": one.values,
            "xbins": {"start": -0.105, "end": 0.505, "size": 0.01},
            "name": label(one.name),
            "marker": {"color": faded(one.colour, 0.6)},
        }
        for one in series
    ]
    x = titled("Final estimate", tickformat=".0%")
    place = {"textposition": "end", "textangle": 0, "yanchor": "top"}
    mark = upright(truth, " truth", place, dash="dash", width=2)
    return _figure(traces, x, titled("Runs"), barmode="overlay", shapes=[mark])


def weights_chart(
    blob: Blob,
    reader: Floats,
    hopeful: Floats,
    axes: Sequence[str],
    limits: Floats,
    draws: Mapping[str, tuple[str, Floats]] | None = None,
) -> go.Figure:
    """An ellipse of weights, with the lines on which the reader's estimate and score are constant.

    `draws` holds clouds of points, by name, each with its colour.
    """
    across = 4 * np.ptp(limits) * np.array([-reader[1], reader[0]]) / (np.linalg.norm(reader) or 1)
    traces = [
        marks(points, colour, name=name, size=4, opacity=0.55)
        for name, (colour, points) in (draws or {}).items()
    ]
    traces.append(filled(blob) | {"showlegend": False})
    for point, name, symbol in (
        (blob.centre, "estimate", "circle"),
        (hopeful, "most hopeful", "triangle-up"),
    ):
        traces.append(stroke(np.array([point - across, point + across]), GREY, dash="dot"))
        traces.append(marks(point, blob.colour, name=name, size=13, symbol=symbol))
    x, y = (titled(name, range=span) for name, span in zip(axes, limits, strict=True))
    return _figure(traces, x, y)
