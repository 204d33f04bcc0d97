"""Ellipses and ellipsoids, with the truth beside them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from bandit.charts.panels import domains, side_by_side, titles_over
from bandit.charts.style import GREY, GRID, faded, figure, label, titled
from bandit.charts.traces import Traces, scatter
from bandit.visits import Floats

_FURTHEST = 2.5  # no axis reaches much further from 0, since a click probability is between 0 and 1


class Blob(NamedTuple):
    """One story on the line of one reader, the plane of two, or in the space of three."""

    name: str
    colour: str
    centre: Floats
    edge: Floats | None
    """An outline or a surface, if the story has an ellipsoid."""
    truth: Floats | None = None

    @property
    def extent(self) -> Floats:
        """[axis, low and high]"""
        points = np.reshape(self.centre if self.edge is None else self.edge, (-1, len(self.centre)))
        return np.stack([points.min(axis=0), points.max(axis=0)], axis=1)

    @property
    def size(self) -> float:
        return float(np.ptp(self.extent, axis=1).max())

    @property
    def says_nothing(self) -> bool:
        """Whether each reader's interval takes in every probability from 0 to 1."""
        return _covers(self.extent, np.array([[0.01, 0.99]]))


def frame(blobs: Sequence[Blob]) -> Floats:
    """[axis, low and high]: limits with room for all of `blobs`."""
    parts = [part for blob in blobs for part in (blob.centre, blob.edge, blob.truth)]
    points = np.vstack([part.reshape(-1, part.shape[-1]) for part in parts if part is not None])
    spans = np.ptp(points, axis=0)
    room = 0.14 * np.maximum(spans, spans.max() / 2 or 0.1)
    return np.stack([points.min(axis=0) - room, points.max(axis=0) + room], axis=1)


def readable_frame(panels: Sequence[Sequence[Blob]], from_zero: bool) -> Floats:
    """Limits with room for every point. A shape may overflow if it would dwarf the others."""
    points = [blob._replace(edge=None) for panel in panels for blob in panel]
    if from_zero:  # where every estimate starts
        points.append(Blob("", "", np.zeros_like(points[0].centre), None))
    shapes = [[blob for blob in panel if blob.edge is not None] for panel in panels]
    telling = [[blob for blob in panel if not blob.says_nothing] for panel in shapes]
    if any(telling):
        tightest = min(np.ptp(frame(panel + points), axis=1).max() for panel in telling if panel)
        framed = [blob for panel in telling for blob in panel if blob.size <= 3 * tightest]
    else:
        framed = [blob for panel in shapes for blob in panel if blob.size <= 2 * _FURTHEST]
    return frame(framed + points).clip(-1.3 * _FURTHEST, 1.3 * _FURTHEST)


def overflow_notes(panels: Sequence[Sequence[Blob]], limits: Floats) -> list[dict[str, Any]]:
    """A sentence on each panel whose shapes are too large to be seen."""
    notes = []
    for blobs, (_, right) in zip(panels, domains(len(panels)), strict=True):
        hidden = [blob for blob in blobs if _covers(blob.extent, limits)]
        if not hidden:
            continue
        reach = min(np.ptp(blob.extent, axis=1).min() / 2 for blob in hidden)
        text = f"{len(hidden):,} of {len(blobs):,} reach past the axes:<br>±{reach:,.0%} or more."
        if all(blob.says_nothing for blob in blobs):
            text = f"This radius says nothing here:<br>±{reach:,.0%} allows any click chance."
        # On one axis the shapes are ranked, and those at the bottom matter least.
        y, anchor = (0, "bottom") if len(limits) == 1 else (1, "top")
        place = {"xref": "paper", "x": right, "xanchor": "right", "yref": "paper", "y": y}
        box = {"name": "note", "showarrow": False, "borderpad": 4, "bordercolor": GREY}
        notes.append({"text": text, "yanchor": anchor, **place, **box})
    return notes


def impossible(panels: int, limits: Floats) -> list[dict[str, Any]]:
    """Shades what no probability can be, as far as `limits`, in each of so many panels."""
    (left, right), (bottom, top) = limits[0], limits[-1]
    boxes = [(left, 0, bottom, top), (1, right, bottom, top)]
    if upright := len(limits) == 2:
        start, end = max(left, 0), min(right, 1)
        boxes += [(start, end, bottom, 0), (start, end, 1, top)]
    look = {"type": "rect", "layer": "below", "fillcolor": faded(GREY, 0.14), "line": {"width": 0}}
    return [
        {**look, "xref": f"x{at + 1}", "x0": x0, "x1": x1}
        | ({"y0": y0, "y1": y1} if upright else {"yref": "paper", "y0": 0, "y1": 1})
        for at in range(panels)
        for x0, x1, y0, y1 in boxes
        if x0 < x1 and y0 < y1
    ]


def _covers(extent: Floats, limits: Floats) -> bool:
    return bool((extent[:, 0] <= limits[:, 0]).all() and (extent[:, 1] >= limits[:, 1]).all())


def plane_chart(
    titles: Sequence[str], panels: Sequence[Sequence[Blob]], readers: Sequence[str], limits: Floats
) -> go.Figure:
    drawn = [
        [trace for at, blob in enumerate(blobs) for trace in _flat(blob, at, limits)]
        for blobs in panels
    ]
    x, y = (_chance_axis(*axis) for axis in zip(readers, limits, strict=True))
    notes, shapes = overflow_notes(panels, limits), impossible(len(panels), limits)
    return side_by_side(titles, drawn, x, y, notes, height=430, shapes=shapes)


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
    notes = titles_over(titles) + overflow_notes(panels, limits)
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
    outline = scatter(blob.edge[:, 0], blob.edge[:, 1], "lines", name=label(blob.name))
    fill = {"fill": "toself", "fillcolor": faded(blob.colour, opacity), "hoverinfo": "skip"}
    return outline | fill | {"line": {"color": blob.colour, "width": 2}}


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
    tint = 0.03 if _covers(blob.extent, limits) else 0.14  # or it would darken the whole plot
    return [filled(blob, tint), stroke(ends, blob.colour, 4), *traces]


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
