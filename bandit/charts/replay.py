"""A replay's estimates."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from bandit.charts.curves import ROOM_FOR_NAMES, Banded, Numbers, guide, policy_lines, settled_range
from bandit.charts.style import GREY, figure, label, pens, titled


def replay_chart(
    events: Numbers,
    specs: Sequence[str],
    curves: Sequence[Banded],
    truths: Sequence[Numbers] | None,
    logged: Numbers,
    in_clicks: bool,
) -> go.Figure:
    style = ".2%" if in_clicks else ".4g"
    traces = [guide(events, "log", logged, style)]
    traces += policy_lines(events, specs, curves, style)
    for at, (spec, pen, truth) in enumerate(zip(specs, pens(specs), truths or [], strict=False)):
        line = guide(events, f"{label(spec)}, truth", truth, style)
        line["line"]["color"] = pen.colour
        traces.append({**line, "mode": "lines", "legendgroup": str(at)})
    limits = settled_range([logged, *(curve.value for curve in curves), *(truths or [])])
    y = _rate_axis("so far", in_clicks) | {"autorangeoptions": limits}
    return figure(
        traces, titled("Events of the log"), y, hovermode="x unified", margin=ROOM_FOR_NAMES
    )


def interval_chart(table: pd.DataFrame, logged: float, in_clicks: bool) -> go.Figure:
    """Each policy's estimate and interval, beside the truth where the table has it."""
    style = ".2%" if in_clicks else ".4g"
    specs = list(table["spec"])
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "x": [row.ctr],
            "y": [at],
            "mode": "markers",
            "marker": {"color": pen.colour, "size": 11},
            "error_x": {
                "array": [row.ctr_high - row.ctr],
                "arrayminus": [row.ctr - row.ctr_low],
                "color": pen.colour,
            },
            "showlegend": False,
            "hovertemplate": f"estimate %{{x:{style}}}<extra></extra>",
        }
        for at, (row, pen) in enumerate(zip(table.itertuples(), pens(specs), strict=True))
    ]
    if table["true_ctr"].notna().any():
        traces.append(
            {
                "type": "scatter",
                "x": table["true_ctr"],
                "y": [at + 0.22 for at in range(len(specs))],
                "mode": "markers",
                "marker": {"color": GREY, "size": 11, "symbol": "triangle-up"},
                "name": "the simulator's truth",
                "showlegend": True,
                "hovertemplate": f"truth %{{x:{style}}}<extra></extra>",
            }
        )
    traces.append(
        {
            **guide([logged] * 2, "the log's own", [-0.5, len(specs) - 0.5], style),
            "mode": "lines",
            "showlegend": True,
            "hovertemplate": f"%{{x:{style}}}",
        }
    )
    y = {
        "tickvals": list(range(len(specs))),
        "ticktext": [label(spec, 36) for spec in specs],
        "range": [len(specs) - 0.5, -0.5],
        "zeroline": False,
    }
    height = max(340, 100 + 36 * len(specs))
    return figure(traces, _rate_axis("with its 95% interval", in_clicks), y, height=height)


def _rate_axis(ending: str, in_clicks: bool) -> dict[str, Any]:
    if in_clicks:
        return titled(f"Estimated CTR {ending}", tickformat=".2~%")
    return titled(f"Estimated mean reward {ending}")
