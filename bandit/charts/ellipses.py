"""Ellipses and ellipsoids, with the truth beside them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from bandit.charts.panels import Traces, domains, side_by_side, titles_over
from bandit.charts.style import GREY, GRID, faded, figure, label, titled
from bandit.visits import Floats


class Blob(NamedTuple):
    """One story on the plane of two readers, or in the space of three."""

    name: str
    colour: str
    centre: Floats
    edge: Floats | None
    """An outline or a surface, if the story has an ellipsoid."""
    truth: Floats | None = None


def frame(blobs: Sequence[Blob]) -> Floats:
    """[axis, low and high]: limits with room for all of `blobs`."""
    parts = [part for blob in blobs for part in (blob.centre, blob.edge, blob.truth)]
    points = np.vstack([part.reshape(-1, part.shape[-1]) for part in parts if part is not None])
    spans = np.ptp(points, axis=0)
    room = 0.14 * np.maximum(spans, spans.max() / 2 or 0.1)
    return np.stack([points.min(axis=0) - room, points.max(axis=0) + room], axis=1)


def stepped_back(limits: Floats, needed: Floats) -> Floats:
    """`limits`, widened threefold as often as it takes to show most of `needed`.

    Between two steps the axes stand still, so that an ellipse can be seen to shrink.
    """
    centre = limits.mean(axis=1, keepdims=True)
    excess = (np.abs(needed - centre) / (limits[:, 1:] - centre)).max() / 1.3
    return centre + (limits - centre) * 3 ** max(np.ceil(np.log(excess) / np.log(3)), 0)


def plane_chart(
    titles: Sequence[str], panels: Sequence[Sequence[Blob]], readers: Sequence[str], limits: Floats
) -> go.Figure:
    drawn = [
        [trace for at, blob in enumerate(blobs) for trace in _flat(blob, at, limits)]
        for blobs in panels
    ]
    x, y = (_chance_axis(*axis) for axis in zip(readers, limits, strict=True))
    return side_by_side(titles, drawn, x, y, height=430)


def space_chart(
    titles: Sequence[str], panels: Sequence[Sequence[Blob]], readers: Sequence[str], limits: Floats
) -> go.Figure:
    traces: Traces = []
    scenes = {}
    for at, (blobs, domain) in enumerate(zip(panels, domains(len(panels)), strict=True)):
        scene = f"scene{at + 1 if at else ''}"
        traces += [{**trace, "scene": scene} for blob in blobs for trace in _solid(blob)]
        axes = {
            f"{letter}axis": {
                "title": {"text": label(reader, 24)},
                "range": span,
                "tickformat": ".1~%",
                "nticks": 6,
                "gridcolor": GREY,
                "zerolinecolor": GREY,
                "showspikes": False,
            }
            for letter, reader, span in zip("xyz", readers, limits, strict=True)
        }
        away = 1.0 if len(panels) == 1 else 1.25  # a narrow panel would cut the upright axis off
        eye = {"x": 1.15 * away, "y": -1.5 * away, "z": 0.6 * away}
        camera = {"eye": eye, "center": {"x": 0, "y": 0, "z": -0.15}}
        scenes[scene] = {**axes, "domain": {"x": domain}, "aspectmode": "cube", "camera": camera}
    margin = {"l": 0, "r": 0, "t": 26, "b": 0}
    notes = titles_over(titles)
    return figure(
        traces, {}, {}, height=440, showlegend=False, annotations=notes, margin=margin, **scenes
    )


def before_and_after_chart(
    titles: Sequence[str], panels: Sequence[tuple[Blob, Blob]], other: str
) -> go.Figure:
    """Play's small version: each policy's ellipse for its story, around one answer."""
    drawn = []
    for before, after in panels:
        old = filled(before, 0.0)
        old["line"] = {"color": GREY, "dash": "dot", "width": 1.5}
        steps = np.array([before.centre, after.centre])
        move = marks(steps, after.colour, size=[0, 9], mode="lines+markers")
        drawn.append([old, filled(after, 0.2), move])
    limits = frame([blob for pair in panels for blob in pair])
    x = titled("Click chance for you", range=limits[0], tickformat=".0%")
    y = titled(f"For {label(other, 24)}", range=limits[1], tickformat=".0%")
    return side_by_side(titles, drawn, x, y, height=250)


def filled(blob: Blob, opacity: float = 0.14) -> dict[str, Any]:
    assert blob.edge is not None
    return {
        "type": "scatter",
        "x": blob.edge[:, 0],
        "y": blob.edge[:, 1],
        "mode": "lines",
        "name": label(blob.name),
        "fill": "toself",
        "fillcolor": faded(blob.colour, opacity),
        "line": {"color": blob.colour, "width": 2},
        "hoverinfo": "skip",
    }


def marks(
    points: Floats, colour: str, mode: str = "markers", name: str = "", **marker: Any
) -> dict[str, Any]:
    """Points in two or three dimensions."""
    columns = dict(zip("xyz", np.atleast_2d(points).T, strict=False))
    where = ", ".join(f"%{{{letter}}}" for letter in columns)
    return {
        "type": "scatter3d" if "z" in columns else "scatter",
        **columns,
        "mode": mode,
        "name": label(name),
        "showlegend": bool(name),
        "marker": {"color": colour, "opacity": 1, **marker},
        "line": {"color": colour, "width": 1.2},
        "hovertemplate": f"{label(name)}<br>{where}<extra></extra>",
    }


def stroke(points: Floats, colour: str, width: float = 1.2, dash: str = "solid") -> dict[str, Any]:
    line = {"color": colour, "width": width, "dash": dash}
    return marks(points, colour, "lines") | {
        "line": line,
        "hoverinfo": "skip",
        "hovertemplate": None,
    }


def _flat(blob: Blob, rank: int, limits: Floats) -> Traces:
    traces = _points(blob, 9, "star", 13)
    if blob.edge is None:
        return traces
    # The ellipse's shadow on each axis is that reader's interval.
    side, floor = limits[:, 0] + (1 + rank) * np.array([0.012, 0.018]) * np.ptp(limits, axis=1)
    (left, bottom), (right, top) = blob.edge.min(axis=0), blob.edge.max(axis=0)
    ends = np.array([[left, floor], [right, floor], [np.nan] * 2, [side, bottom], [side, top]])
    return [filled(blob), stroke(ends, blob.colour, 4), *traces]


def _solid(blob: Blob) -> Traces:
    traces = _points(blob, 4, "diamond", 5)
    if blob.edge is None:
        return traces
    skin = {
        "type": "surface",
        **dict(zip("xyz", np.moveaxis(blob.edge, -1, 0), strict=True)),
        "colorscale": [[0, blob.colour], [1, blob.colour]],
        "opacity": 0.3,
        "showscale": False,
        "hoverinfo": "skip",
        "lighting": {"ambient": 0.75, "diffuse": 0.6, "specular": 0.3},
        "contours": {letter: {"highlight": False} for letter in "xyz"},
    }
    # Three great circles, without which a clear surface is hard to read.
    rings, points, _ = blob.edge.shape
    gap = np.full((1, 3), np.nan)
    meridians = [blob.edge[:, quarter * (points - 1) // 4] for quarter in range(4)]
    wires = np.vstack(
        [part for line in (blob.edge[rings // 2], *meridians) for part in (line, gap)]
    )
    return [skin, stroke(wires, blob.colour), *traces]


def _points(blob: Blob, size: int, symbol: str, truth_size: int) -> Traces:
    traces = [marks(blob.centre, blob.colour, name=f"{blob.name}: estimate", size=size)]
    if blob.truth is not None:
        traces.insert(0, stroke(np.array([blob.centre, blob.truth]), blob.colour))
        name = f"{blob.name}: truth"
        traces.append(marks(blob.truth, blob.colour, name=name, symbol=symbol, size=truth_size))
    return traces


def _chance_axis(reader: str, limits: Floats) -> dict[str, Any]:
    title = f"Click chance: {label(reader, 30)}"
    lines = {"zerolinecolor": faded(GREY, 0.6), "gridcolor": GRID}
    return titled(title, range=limits, tickformat=".1~%", **lines)
