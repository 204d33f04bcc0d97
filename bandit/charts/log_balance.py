"""The picture of a log's randomisation check."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from bandit.charts.style import STORY_COLOURS, categories, figure, label, titled
from bandit.charts.traces import heatmap
from bandit.visits import Floats


def balance_chart(
    bins: Sequence[str], articles: Sequence[str], ratios: Floats, alarms: Floats
) -> go.Figure:
    """A tile for each bin and article, which shows its ratio and is as dark as its alarm."""
    tiles = heatmap(
        np.where(np.isnan(ratios), np.nan, alarms),
        STORY_COLOURS[-1],
        {0: 0.04, 0.25: 0.1, 1: 0.7},
        zmin=0,
        zmax=1,
        text=[["" if np.isnan(ratio) else f"{ratio:.2f}" for ratio in row] for row in ratios],
        texttemplate="%{text}",
        hovertemplate="%{y}<br>%{x}: %{text}<extra></extra>",
    )
    return figure(
        [tiles],
        titled("Article", **categories([label(article, 12) for article in articles])),
        {**categories([label(name, 48) for name in bins]), "autorange": "reversed"},
        height=80 + 26 * len(bins),
    )
