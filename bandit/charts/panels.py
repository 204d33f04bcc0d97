"""Figures with a panel for each policy, side by side on the same axes."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from bandit.charts.style import AXIS, figure, label
from bandit.charts.traces import Traces

_GAP = 0.04


def domains(count: int) -> list[tuple[float, float]]:
    width = (1 - _GAP * (count - 1)) / count
    return [(at * (width + _GAP), min(at * (width + _GAP) + width, 1)) for at in range(count)]


def titles_over(titles: Sequence[str]) -> list[dict[str, Any]]:
    paper = {"xref": "paper", "yref": "paper", "y": 1, "yanchor": "bottom", "xanchor": "center"}
    return [
        {**paper, "text": f"<b>{label(title, 60)}</b>", "x": (left + right) / 2, "showarrow": False}
        for title, (left, right) in zip(titles, domains(len(titles)), strict=True)
    ]


def side_by_side(
    titles: Sequence[str],
    panels: Sequence[Traces],
    x: dict[str, Any],
    y: dict[str, Any],
    notes: Sequence[dict[str, Any]] = (),
    **layout: Any,
) -> go.Figure:
    """The panels share the upright axis, and zoom together along the other."""
    traces = [
        {**trace, "xaxis": f"x{at + 1}"} for at, panel in enumerate(panels) for trace in panel
    ]
    first, *others = domains(len(panels))
    for at, domain in enumerate(others, 2):
        layout[f"xaxis{at}"] = {**AXIS, **x, "domain": domain, "matches": "x", "anchor": "y"}
    layout.setdefault("margin", {"l": 10, "r": 10, "t": 26, "b": 10})
    layout.setdefault("showlegend", False)
    layout["annotations"] = [*titles_over(titles), *notes]
    return figure(traces, {**x, "domain": first}, y, **layout)
