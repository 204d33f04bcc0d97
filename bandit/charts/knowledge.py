"""What policies know of every story: intervals in rank order, and heat maps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bandit.charts.ellipses import Blob, impossible, overflow_notes
from bandit.charts.panels import domains, side_by_side
from bandit.charts.stories import MOST_ROWS
from bandit.charts.style import GREY, categories, faded, label, titled
from bandit.charts.traces import Traces, heatmap, scatter
from bandit.visits import Floats

_MISS = "#d55e00"


def intervals(table: pd.DataFrame) -> list[Blob]:
    """A ranking's rows, as shapes with one axis."""
    return [
        Blob("", "", mean, None if np.isnan(reach) else mean + reach * [[-1], [1]], truth)
        for mean, reach, truth in table[["mean", "reach", "truth"]].to_numpy()[..., None]
    ]


def ranking_chart(
    titles: Sequence[str], colours: Sequence[str], tables: Sequence[pd.DataFrame], span: Floats
) -> go.Figure:
    """Stories in the first policy's order of score, in a panel for each policy."""
    ranked = tables[0].sort_values(["score", "chosen"], ascending=False, kind="stable")
    picked = np.logical_or.reduce([table["chosen"][ranked.index] for table in tables])
    order = ranked.index[(np.arange(len(ranked)) < MOST_ROWS) | picked]
    panels = [_rows(t.loc[order], colour) for t, colour in zip(tables, colours, strict=True)]
    rows = [
        label(headline, 46 if len(tables) == 1 else 30) for headline in ranked["headline"][order]
    ]
    rows = [
        f"<b>{row}</b>" if ranked["chosen"][at] else row
        for at, row in zip(order, rows, strict=True)
    ]
    x = titled("Click chance", range=span, tickformat=".1~%", zerolinecolor=faded(GREY, 0.6))
    y = {**categories(rows), "range": [len(rows) - 0.4, -0.6]}
    winners = [
        {
            "type": "rect",
            **{"xref": "paper", "x0": left, "x1": right, "y0": row - 0.5, "y1": row + 0.5},
            "line": {"color": colour, "width": 1.5},
            "label": {"text": "<b> shown</b>", "textposition": "middle left"},
        }
        for table, colour, (left, right) in zip(tables, colours, domains(len(tables)), strict=True)
        for row in np.flatnonzero(table["chosen"][order])
    ]
    notes = overflow_notes([intervals(table.loc[order]) for table in tables], span[None])
    height = max(280, 70 + 18 * len(rows))
    shapes = impossible(len(tables), span[None]) + winners
    return side_by_side(titles, panels, x, y, notes, height=height, shapes=shapes)


def _rows(table: pd.DataFrame, colour: str) -> Traces:
    rows = np.arange(len(table))
    notes = [
        f"estimate {s.mean:.2%}, width {s.width:.3f}, score {s.score:.3f}, truth {s.truth:.2%}"
        for s in table.itertuples()
    ]
    hover: dict[str, Any] = {"hovertext": notes, "hoverinfo": "text"}
    bars = {"type": "bar", "orientation": "h", "y": rows, "width": 0.62, **hover}
    shades = {"color": [faded(colour, 0.7 if won else 0.25) for won in table["chosen"]]}
    stars = {"symbol": "star", "size": 11, "color": [_MISS if m else GREY for m in table["missed"]]}
    return [
        {**bars, "base": table["mean"] - table["reach"], "x": 2 * table["reach"], "marker": shades},
        scatter(table["mean"], rows, "markers", marker={"color": colour, "size": 8}, **hover),
        scatter(table["truth"], rows, "markers", marker=stars, **hover),
    ]


def heat_chart(
    titles: Sequence[str],
    colours: Sequence[str],
    values: Sequence[Floats],
    rows: Sequence[str],
    columns: Sequence[str],
    style: str,
) -> go.Figure:
    """A [row, column] table of `values` for each policy, all on one scale from zero."""
    finite = [table[np.isfinite(table)] for table in values]
    top = max(float(np.concatenate(finite).max(initial=0)), 1e-9)
    common = {"zmin": 0, "zmax": top, "texttemplate": "%{text}" if len(columns) <= 10 else ""}
    panels = []
    for table, colour in zip(values, colours, strict=True):
        text = [[format(v, style) if np.isfinite(v) else "∞" for v in row] for row in table]
        panels.append([heatmap(table.clip(max=top), colour, {0: 0.03, 1: 0.8}, text=text) | common])
    x = categories([label(name, 20).replace(" ", "<br>") for name in columns])
    y = {**categories([label(name, 36) for name in rows]), "autorange": "reversed"}
    return side_by_side(titles, panels, x, y, height=max(280, 80 + 20 * len(rows)))
