"""A log's pool over time."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from bandit.charts.style import GREY, STORY_COLOURS, faded, figure, titled


def pool_chart(stretches: pd.DataFrame) -> go.Figure:
    """The pool's size, over bars for the articles that come and go. A row is a run of events."""
    leaving, size, arriving = STORY_COLOURS[:3]
    middles = (stretches["first"] + stretches["last"]) / 2
    line = {"type": "scatter", "x": middles, "mode": "lines" if len(middles) > 1 else "markers"}
    edge = {**line, "line": {"width": 0, "shape": "hvh"}, "showlegend": False, "hoverinfo": "skip"}
    bars = {"type": "bar", "x": middles, "yaxis": "y2"}
    traces: list[dict[str, Any]] = [
        {**edge, "y": stretches["smallest"]},
        {**edge, "y": stretches["largest"], "fill": "tonexty", "fillcolor": faded(size, 0.2)},
        {
            **line,
            "y": stretches["mean"],
            "name": "on offer",
            "line": {"color": size, "shape": "hvh"},
            "text": stretches["time"].dt.strftime(", from %Y-%m-%d %H:%M").fillna(""),
            "hovertemplate": "%{y:.3~r}%{text}",
        },
        {**bars, "y": stretches["arrived"], "name": "first offered", "marker": {"color": arriving}},
        {
            **bars,
            "y": stretches["left"],
            "base": -stretches["left"],
            "name": "last offered",
            "marker": {"color": leaving},
            "customdata": stretches["left"],
            "hovertemplate": "%{customdata}",
        },
    ]
    return figure(
        traces,
        titled("Events", anchor="y2", hoverformat=",.0f"),
        titled("Articles", domain=[0.38, 1], range=[0, 1.15 * stretches["largest"].max()]),
        yaxis2=titled("In, out", domain=[0, 0.3], showgrid=False, zerolinecolor=GREY, nticks=3),
        barmode="overlay",
        hovermode="x",
        height=280,
    ).update_layout(legend_traceorder="normal")
