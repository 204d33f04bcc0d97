"""A replay's estimates."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bandit.charts.curves import Banded, guide, over_time, policy_lines
from bandit.charts.style import GREY, categories, figure, label, pens, titled
from bandit.charts.traces import Numbers, scatter
from bandit.policies.names import display_names
from bandit.stats.estimates import Estimate
from bandit.text import rate_style

_ESTIMATORS = {
    "ctr": ("learning (ctr)", "circle"),
    "ips": ("ips", "square-open"),
    "dr": ("doubly robust (dr)", "diamond-open"),
    "deployed_ctr": ("deployed", "triangle-right"),
}
_EVENTS = "Events of the log"
_TRUTH = "#cc3311"
_LONGEST_LINE = 28


def forest_chart(table: pd.DataFrame, logged: float, in_clicks: bool) -> go.Figure:
    """Each policy's estimates and intervals, beside the truth where the table has it."""
    style, specs = rate_style(in_clicks), list(table["spec"])
    shown = [name for name in _ESTIMATORS if table[name].notna().any()]
    traces = []
    for name, offset in zip(shown, _offsets(len(shown)), strict=True):
        title, symbol = _ESTIMATORS[name]
        grey = {"color": GREY, "symbol": symbol, "size": 9}  # the legend is in no policy's colour
        legend = {"name": title, "legendgroup": title}
        traces.append(scatter([None], [None], "markers", marker=grey, **legend))
        for at, pen in enumerate(pens(specs)):
            estimate = ([table[name + end].iloc[at]] for end in ("", "_low", "_high"))
            dot = _dots(estimate, [at + offset], pen.colour, style)
            dot["marker"]["symbol"] = symbol
            traces.append(dot | legend)
    if table["true_ctr"].notna().any():
        # The truth is that of the learning rate, so its mark leaves out the deployed row.
        top, bottom = _offsets(len(shown))[[0, -2]] if len(shown) > 1 else (0, 0)
        across = [x for truth in table["true_ctr"] for x in (truth, truth, None)]
        down = [y for at in table.index for y in (at + top - 0.1, at + bottom + 0.1, None)]
        marks = scatter(across, down, "lines", name="truth", line={"color": _TRUTH, "width": 2})
        traces.append(marks | {"hovertemplate": f"%{{x:{style}}}"})
    own = guide([logged] * 2, "the log's own", [-0.5, len(specs) - 0.5], style)
    traces.append({**own, "mode": "lines", "showlegend": True, "hovertemplate": f"%{{x:{style}}}"})
    names = [
        _two_lines(name, " (") + ("<br>(no estimate)" if np.isnan(rate) else "")
        for name, rate in zip(display_names(specs), table["ctr"], strict=True)
    ]
    y = categories(names) | {"range": [len(specs) - 0.5, -0.5]}
    x = _rate_axis("with its 95% interval", in_clicks)
    return figure(traces, x, y, height=max(340, 90 + 62 * len(specs)))


def learning_chart(
    events: Numbers, specs: Sequence[str], curves: Sequence[Banded], logged: Numbers, clicks: bool
) -> go.Figure:
    style = rate_style(clicks)
    traces = [guide(events, "log", logged, style), *policy_lines(events, specs, curves, style)]
    lines = [logged, *(curve.value for curve in curves)]
    return over_time(traces, _EVENTS, _rate_axis("so far", clicks), lines, showlegend=True)


def truth_chart(
    events: Numbers, specs: Sequence[str], at: int, weighted: Banded, plain: Numbers, truth: Numbers
) -> go.Figure:
    """The policy at one place of `specs`, estimated with weights and without."""
    drawn = policy_lines(events, specs, [weighted] * len(specs), ".2%")
    *band, line = (trace for trace in drawn if trace["legendgroup"] == str(at))
    unweighted = guide(events, "plain replay", plain, ".2%")
    unweighted["line"] = {"color": GREY, "dash": "dash", "width": 2}
    true = guide(events, "truth", truth, ".2%")
    true["line"] = {"color": _TRUTH, "dash": "dot", "width": 2.5}
    named = [{**trace, "mode": "lines", "showlegend": True} for trace in (unweighted, true)]
    traces = [*band, {**line, "name": f"{line['name']}, with weights"}, *named]
    lines = [weighted.value, plain, truth]
    return over_time(traces, _EVENTS, _rate_axis("so far", True), lines, showlegend=True)


def segment_chart(
    names: Sequence[str],
    shares: Sequence[float],
    specs: Sequence[str],
    gains: Sequence[Sequence[Estimate | None]],
    in_clicks: bool,
) -> go.Figure:
    """`gains` goes by segment, and then by policy."""
    unit, policies, traces = 100 if in_clicks else 1, display_names(specs), []
    for at, (pen, offset) in enumerate(zip(pens(specs), _offsets(len(specs)), strict=True)):
        estimates = (
            unit * np.array([getattr(segment[at], part, None) for segment in gains], float)
            for part in ("value", "low", "high")
        )
        rows = np.arange(len(names)) + offset
        dots = _dots(estimates, rows, pen.colour, "+.2f" if in_clicks else "+.3g")
        traces.append({**dots, "name": label(policies[at]), "showlegend": True})
    ticks = [
        f"{_two_lines(name, ', ')}<br>{share:.0%} of events"
        for name, share in zip(names, shares, strict=True)
    ]
    x = titled(f"Gain over the log{', in points' if in_clicks else ''}", zerolinecolor=GREY)
    y = categories(ticks) | {"range": [len(names) - 0.5, -0.5]}
    return figure(traces, x, y, height=max(340, 80 + len(names) * max(18 + 9 * len(specs), 54)))


def weights_chart(
    edges: Sequence[float], specs: Sequence[str], shares: Sequence[Sequence[float]]
) -> go.Figure:
    """`shares` goes by policy, and then by the sizes that `edges` mark off."""
    sizes = [f"up to {edges[0]}", *(f"{a} to {b}" for a, b in pairwise(edges)), f"over {edges[-1]}"]
    count = max([3, *(np.flatnonzero(np.any(shares, axis=0)) + 1)])
    bar = {"type": "bar", "x": sizes[:count], "hovertemplate": "%{y:.1%}"}
    traces = [
        bar | {"y": list(policy[:count]), "name": label(name), "marker": {"color": pen.colour}}
        for name, pen, policy in zip(display_names(specs), pens(specs), shares, strict=True)
    ]
    y = titled("Share of the total weight", tickformat=".0%", rangemode="nonnegative")
    x = titled("An event's weight", type="category")
    return figure(traces, x, y, hovermode="x unified", showlegend=True)


def _dots(estimates: Iterable[Numbers], y: Numbers, colour: str, style: str) -> dict[str, Any]:
    """Values, low ends and high ends, drawn level. A missing end leaves a dot with no bar."""
    value, low, high = (np.asarray(part, float) for part in estimates)
    limits = f" (%{{customdata[0]:{style}}} to %{{customdata[1]:{style}}})"
    ends = "" if np.isnan(low).all() else limits
    bars = {"array": high - value, "arrayminus": value - low}
    return scatter(value, y, "markers") | {
        "marker": {"color": colour, "size": 9},
        "error_x": bars | {"color": colour, "width": 0, "thickness": 1.5},
        "customdata": np.column_stack([low, high]),
        "hovertemplate": f"%{{x:{style}}}{ends}",
        "showlegend": False,
    }


def _offsets(count: int) -> np.ndarray:
    """Spreads marks over their row, leaving a gap before the next."""
    return (np.arange(count) - (count - 1) / 2) * 0.7 / max(count, 1)


def _two_lines(text: str, between: str) -> str:
    """A long name for an axis, broken at the space in the first `between`."""
    first, joint, rest = text.partition(between)
    end, _, start = joint.partition(" ")
    if len(text) <= _LONGEST_LINE or not rest:
        return label(text, _LONGEST_LINE)
    return f"{label(first + end, _LONGEST_LINE)}<br>{label(start + rest, _LONGEST_LINE)}"


def _rate_axis(ending: str, in_clicks: bool) -> dict[str, Any]:
    if in_clicks:
        return titled(f"Estimated CTR {ending}", tickformat=".2~%")
    return titled(f"Estimated mean reward {ending}")
