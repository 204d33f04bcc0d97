"""A fitted click model against held-out events."""

from collections.abc import Sequence

import plotly.graph_objects as go

from bandit.charts.style import GREY, STORY_COLOURS, figure, titled
from bandit.charts.traces import scatter
from bandit.environments.fitted.site import Checked


def calibration_chart(groups: Sequence[Checked]) -> go.Figure:
    predicted, observed = [one.predicted for one in groups], [one.observed for one in groups]
    ends = [min(predicted), max(predicted)]
    reach = {
        "array": [one.high - one.observed for one in groups],
        "arrayminus": [one.observed - one.low for one in groups],
    }
    traces = [
        scatter(ends, ends, "lines", line={"color": GREY, "dash": "dot"}, hoverinfo="skip"),
        scatter(
            predicted,
            observed,
            "markers",
            marker={"color": STORY_COLOURS[1]},
            error_y=reach,
            name="",
        ),
    ]
    x, y = (titled(name, tickformat=".1%") for name in ("The model's click rate", "Observed"))
    return figure(traces, x, y, showlegend=False, height=230)
