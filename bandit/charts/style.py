"""The look that all charts share."""

import html
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from bandit.policies.spec import policy_name

GREY = "#858b94"
GRID = "rgba(133,139,148,0.2)"
AXIS = {"gridcolor": GRID, "zerolinecolor": GRID, "automargin": True}

# Colour-blind readers can tell the first seven apart. Most of those are Okabe and Ito's.
_POLICY_COLOURS = {
    "random": GREY,
    "egreedy": "#786238",
    "egreedy-disjoint": "#e69f00",
    "linucb": "#1673c4",
    "linucb-hybrid": "#009e73",
    "lints": "#cf8ff0",
    "auto": "#d55e00",
    "linucb-theory": "#5b5fc7",
    "fixed": "#56b4e9",
    "ucb": "#d1403c",
    "ucb1": "#b5a300",
    "beta-ts": "#8e6bbf",
    "ab-test": "#b8860b",
    "egreedy-hybrid": "#7fb24a",
    "egreedy-segment": "#cc79a7",
    "ucb-segment": "#b5485d",
    "squarecb": "#2aa5a0",
    "linucb-discounted": "#4a9b3c",
    "linucb-window": "#a35fc9",
    "linucb-kernel": "#c2185b",
    "linucb-neural": "#9a7fd1",
    "logistic-ts": "#c2418f",
    "lasso": "#c9a000",
    "dr-lasso": "#e0608a",
    "column": "#b02ad1",
}
_PLUGIN_COLOURS = ("#d81b60", "#6d9f00", "#8d6e63", "#00a0b0", "#f4511e", "#7e57c2")
# Paul Tol's vibrant scheme, so that a topic or story does not look like a policy.
STORY_COLOURS = ("#ee7733", "#3388cc", "#009988", "#ee3377", "#999933", "#aa66cc", "#cc3311")
_DASHES = ("solid", "dash", "dashdot", "longdash")
_SHADES = (0.0, 0.35, -0.3, 0.55, -0.45)


class Pen(NamedTuple):
    colour: str
    dash: str


def pens(specs: Sequence[str]) -> list[Pen]:
    """A policy keeps its colour everywhere. Further settings of it get other shades and dashes."""
    names = list(map(policy_name, specs))
    ranks = [names[:at].count(name) for at, name in enumerate(names)]
    return [
        Pen(
            _shade(_colour(name), _SHADES[rank % len(_SHADES)]),
            _DASHES[rank % len(_DASHES)],
        )
        for name, rank in zip(names, ranks, strict=True)
    ]


def _colour(policy: str) -> str:
    spare = _PLUGIN_COLOURS[zlib.crc32(policy.encode()) % len(_PLUGIN_COLOURS)]
    return _POLICY_COLOURS.get(policy, spare)


def topic_colour(topics: Sequence[str], topic: str) -> str:
    return STORY_COLOURS[topics.index(topic) % len(STORY_COLOURS)]


def faded(colour: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*hex_to_rgb(colour), opacity)


def label(text: str, longest: int = 1000) -> str:
    """`text` as it is, though Plotly would read tags in it."""
    cut = text if len(text) <= longest else text[: longest - 1].rstrip() + "…"
    return html.escape(cut, quote=False)


def figure(
    traces: Sequence[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], **layout: Any
) -> go.Figure:
    base = {
        "template": "none",
        "height": 340,
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "hoverlabel": {"namelength": -1},
        "xaxis": {**AXIS, **x},
        "yaxis": {**AXIS, **y},
    }
    return go.Figure(list(traces), {**base, **layout})


def titled(text: str, **settings: Any) -> dict[str, Any]:
    """An axis."""
    return {"title": {"text": text, "standoff": 10}, **settings}


def _shade(colour: str, amount: float) -> str:
    """Towards white if `amount` is positive, and towards black if it is negative."""
    goal = 255 if amount > 0 else 0
    return "#" + "".join(f"{round(c + (goal - c) * abs(amount)):02x}" for c in hex_to_rgb(colour))


def categories(names: Sequence[str]) -> dict[str, Any]:
    """An axis by position, since two stories can share a headline."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": list(names),
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
        "ticks": "",
        "ticklabelstandoff": 5,
    }
