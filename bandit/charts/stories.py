"""Charts with a row or a line for each story."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bandit.charts.panels import side_by_side
from bandit.charts.style import AXIS, categories, faded, figure, label, pens, titled, topic_colour
from bandit.charts.traces import Traces, heatmap, scatter
from bandit.policies.names import display_names
from bandit.visits import Floats

MOST_ROWS = 30
_DEPTHS = {0: 0.05, 0.3: 0.5, 1: 0.85}


def width_chart(
    titles: Sequence[str], trails: Sequence[pd.DataFrame], topics: Sequence[str]
) -> go.Figure:
    """A line for each story, coloured by topic. Retired stories are faint."""
    panels = [_trails(table, topics, in_legend=at == 0) for at, table in enumerate(trails)]
    x = titled("Visits", rangemode="nonnegative")
    y = titled("Width (log scale)", type="log", dtick="D2", tickformat="~g")
    legend = {"orientation": "h", "x": 0, "y": -0.2, "yanchor": "top"}
    return side_by_side(titles, panels, x, y, height=400, showlegend=True, legend=legend)


def _trails(trails: pd.DataFrame, topics: Sequence[str], in_legend: bool) -> Traces:
    traces: list[dict[str, Any]] = []
    for (in_pool, topic), rows in trails.groupby(["in_pool", "topic"]):
        colour = topic_colour(topics, topic)
        ids = rows["story"].to_numpy()
        # One trace a topic, with a gap between stories, redraws far faster than one a story.
        gaps = np.flatnonzero(ids[1:] != ids[:-1]) + 1
        name = {"name": label(topic), "legendgroup": label(topic)}
        x, y = (np.insert(rows[column].to_numpy(), gaps, np.nan) for column in ("visit", "width"))
        line = {"color": faded(colour, 0.9 if in_pool else 0.18), "width": 1.5}
        trail = scatter(x, y, "lines", line=line, hoverinfo="skip", **name)
        traces.append(trail | {"showlegend": bool(in_pool and in_legend)})
        if in_pool:
            ends, marker = rows.drop_duplicates("story", keep="last"), {"color": colour, "size": 7}
            dots = scatter(ends["visit"], ends["width"], "markers", marker=marker, **name)
            dots["text"] = [label(headline) for headline in ends["headline"]]
            dots["hovertemplate"] = "%{text}<br>width %{y:.3f}<extra></extra>"
            traces.append(dots | {"showlegend": False})
    return traces


def traffic_chart(stories: pd.DataFrame, specs: Sequence[str], shares: Floats) -> go.Figure:
    """A row for each story and a column for each policy. `shares` is [story, policy].

    Further rows take the rest, so that each column adds up to 100%.
    """
    busiest = np.sort(np.argsort(-shares.max(axis=1), kind="stable")[:MOST_ROWS])
    rows = [
        f"{label(s.headline, 34)}  <b>{s.chance:.1%}</b>"
        for s in stories.iloc[busiest].itertuples()
    ]
    rests = {
        f"The pool's other {len(stories) - len(busiest):,}": np.delete(shares, busiest, 0).sum(0),
        "Stories that have left": 1 - shares.sum(axis=0),
    }
    rests = {name: rest for name, rest in rests.items() if rest.max() > 1e-9}
    rows += [f"<i>{name}</i>" for name in rests]
    shares = np.vstack([shares[busiest], *rests.values()])
    common = {"dx": 1, "zmin": 0, "zmax": 1, "xgap": 3, "texttemplate": "%{text}"}
    names, traces = display_names(specs), []
    for at, (name, pen) in enumerate(zip(names, pens(specs), strict=True)):
        text = [[f"{share:.0%}" if share >= 0.005 else ""] for share in shares[:, at]]
        column = heatmap(shares[:, [at]], pen.colour, _DEPTHS, x0=at, text=text, name=label(name))
        traces.append(column | common | {"hovertemplate": "%{z:.1%} of the stories shown lately"})
    angle, letters = (0, 11) if len(specs) <= 5 else (-45, 40)
    heads = ["<br>".join(map(label, wrap(name, letters, break_long_words=False))) for name in names]
    x = {**categories(heads), "side": "top", "tickangle": angle, "ticklabeloverflow": "allow"}
    y = {**categories(rows), "autorange": "reversed"}
    return figure(traces, x, y, height=max(340, 60 + 19 * len(rows)))


def score_chart(
    headlines: Sequence[str], mean: Floats, bonus: Floats, page: Sequence[int], colour: str
) -> go.Figure:
    """Every story's estimate plus bonus, best first, with those on the `page` picked out."""
    ranked = sorted(range(len(mean)), key=lambda at: (-(mean[at] + bonus[at]), at not in page))
    order = [at for rank, at in enumerate(ranked) if rank < MOST_ROWS or at in page]
    mean, bonus = mean[order], bonus[order]
    unseen = np.isinf(bonus)
    drawn = np.where(unseen, 1.15 * max((mean + bonus)[~unseen], default=1.0), bonus)
    sums = [
        "never shown" if np.isinf(b) else f"{m:z.2f} + {b:.2f} = {m + b:.2f}" if b else f"{m:.0%}"
        for m, b in zip(mean, bonus, strict=True)
    ]
    common = {"type": "bar", "orientation": "h", "hoverinfo": "skip"}
    traces: list[dict[str, Any]] = [
        {**common, "x": mean, "name": "estimate", "marker": {"color": colour}},
        {
            **common,
            "x": drawn,
            "base": mean,
            "name": "bonus",
            "showlegend": bool(bonus.any()),
            "marker": {"color": faded(colour, 0.3)},
        },
        {"type": "scatter", "yaxis": "y2", "showlegend": False},  # Plotly draws no unused axis
    ]
    rows = [label(headlines[at], 60) for at in order]
    for row in map(order.index, page):
        rows[row] = f"<b>▶ {rows[row]}</b>"
    reach = [min(mean.min(), 0), max((mean + drawn).max(), 0.1)]
    upright = {"range": [len(rows) - 0.5, -0.5]}
    # As an axis's labels the sums get all the room that they need, however narrow the chart.
    beside = {**AXIS, **categories(sums), **upright, "overlaying": "y", "side": "right"}
    return figure(
        traces,
        titled("Score", range=reach),
        {**categories(rows), **upright},
        yaxis2=beside,
        barmode="overlay",
        height=90 + 26 * len(rows),
    )
