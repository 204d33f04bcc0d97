"""A log's pool over time."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from bandit.charts.style import GREY, STORY_COLOURS, faded, figure, titled
from bandit.charts.traces import scatter


def pool_chart(bins: pd.DataFrame) -> go.Figure:
    """The pool's size, over bars for the articles that come and go. A row is a run of events."""
    leaving, size, arriving = STORY_COLOURS[:3]
    middles = (bins["first"] + bins["last"]) / 2
    mode = "lines" if len(middles) > 1 else "markers"
    edge = {"line": {"width": 0, "shape": "hvh"}, "showlegend": False, "hoverinfo": "skip"}
    since = bins["time"].dt.strftime(", from %Y-%m-%d %H:%M").fillna("")
    bars = {"type": "bar", "x": middles, "yaxis": "y2"}
    traces: list[dict[str, Any]] = [
        scatter(middles, bins["smallest"], mode, **edge),
        scatter(middles, bins["largest"], mode, fill="tonexty", fillcolor=faded(size, 0.2), **edge),
        scatter(middles, bins["mean"], mode, name="on offer", line={"color": size, "shape": "hvh"})
        | {"text": since, "hovertemplate": "%{y:.3~r}%{text}"},
        {**bars, "y": bins["arrived"], "name": "first offered", "marker": {"color": arriving}},
        {
            **bars,
            "y": bins["left"],
            "base": -bins["left"],
            "name": "last offered",
            "marker": {"color": leaving},
            "customdata": bins["left"],
            "hovertemplate": "%{customdata}",
        },
    ]
    return figure(
        traces,
        titled("Events", anchor="y2", hoverformat=",.0f"),
        titled("Articles", domain=[0.38, 1], range=[0, 1.15 * bins["largest"].max()]),
        yaxis2=titled("In, out", domain=[0, 0.3], showgrid=False, zerolinecolor=GREY, nticks=3),
        barmode="overlay",
        hovermode="x",
        height=280,
    ).update_layout(legend_traceorder="normal")
