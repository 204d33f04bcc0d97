"""Click rates against a policy's parameters."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from bandit.charts.curves import Banded, policy_lines
from bandit.charts.style import categories, figure, label, pens, titled
from bandit.charts.traces import Numbers, heatmap, scatter

# Most of the colour goes to the top, where the choice is made.
_DEPTHS = {0: 0.03, 0.8: 0.25, 1: 0.75}


def sweep_chart(
    policy: str,
    axes: Mapping[str, Sequence[float]],
    rates: Sequence[Banded],
    best: int,
    style: str,
) -> go.Figure:
    """`rates` are while learning and, if known, deployed.

    Values are evenly spaced, since a grid may be geometric, hold a zero or crowd towards 1.
    """
    ((name, values),) = axes.items()
    traces = policy_lines(range(len(values)), [policy] * len(rates), rates, style)
    titles = "Learning", "Deployed, with exploring off"
    for trace, title in zip(traces[-len(rates) :], titles, strict=False):
        trace["name"] = title
    star = {"symbol": "star", "size": 18, "color": pens([policy])[0].colour}
    mark = scatter([best], [rates[0].value[best]], "markers", marker=star)
    traces.append(mark | {"name": "Best", "hoverinfo": "skip"})
    x = _parameter_axis(name, values)
    y = titled("CTR" if "%" in style else "Mean reward", tickformat=style.replace("%", "~%"))
    return figure(traces, x, y, hovermode="x unified", height=380)


def sweep_map(
    policy: str,
    axes: Mapping[str, Sequence[float]],
    rates: Numbers,
    best: int,
    tied: Sequence[bool],
    style: str,
) -> go.Figure:
    (across, columns), (up, rows) = axes.items()
    colour, values = pens([policy])[0].colour, np.asarray(rates, float)
    texts = ["" if np.isnan(value) else f"{value:{style}}" for value in values]
    for at in np.flatnonzero(np.array(tied) & ~np.isnan(values)):
        texts[at] = f"<b>★ {texts[at]}</b>" if at == best else f"<b>{texts[at]}</b>"
    z, text = (np.reshape(cells, (len(columns), len(rows))).T for cells in (values, texts))
    shown = "%{text}" if len(columns) <= 12 else ""
    heat = heatmap(z, colour, _DEPTHS, text=text.tolist(), texttemplate=shown)
    x, y = _parameter_axis(across, columns), _parameter_axis(up, rows)
    return figure([heat], x, y, height=380)


def paper_chart(
    shares: Sequence[float], specs: Sequence[str], lifts: Sequence[Banded], limits: Sequence[float]
) -> go.Figure:
    """Each algorithm's lift as the data shrink."""
    x = titled("Share of the data", **categories([f"{share:.0%}" for share in shares]))
    y = titled("CTR over random's", range=list(limits), tickformat=".1f", ticksuffix="x")
    traces = policy_lines(range(len(shares)), specs, lifts, ".2f")
    return figure(traces, x, y, hovermode="x unified", showlegend=False)


def _parameter_axis(name: str, values: Sequence[float]) -> dict[str, Any]:
    return titled(label(name), **categories([f"{value:g}" for value in values]))
