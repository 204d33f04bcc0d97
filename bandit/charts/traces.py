"""The marks that several charts are made of, as Plotly's plain dicts."""

from typing import Any

from bandit.charts.style import GREY, faded

Numbers = Any  # a list or an array, in which None or NaN is a gap
Traces = list[dict[str, Any]]


def scatter(x: Numbers, y: Numbers, mode: str, **style: Any) -> dict[str, Any]:
    return {"type": "scatter", "x": x, "y": y, "mode": mode, **style}


def heatmap(z: Numbers, colour: str, depths: dict[float, float], **style: Any) -> dict[str, Any]:
    """Tiles of one colour. `depths` gives its opacity at points of the scale, from 0 to 1."""
    scale = [[at, faded(colour, depth)] for at, depth in depths.items()]
    tiles = {"showscale": False, "xgap": 2, "ygap": 2, "hovertemplate": "%{text}<extra></extra>"}
    return {"type": "heatmap", "z": z, "colorscale": scale, **tiles, **style}


def upright(at: float, text: str, place: dict[str, Any], **line: Any) -> dict[str, Any]:
    """A grey line from the bottom to the top, with `text` beside it."""
    ends = {"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1}
    name = {"text": text, "xanchor": "left", **place}
    return {**ends, "line": {"color": GREY, **line}, "label": name}
