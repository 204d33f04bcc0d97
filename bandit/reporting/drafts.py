"""The chart of a study that is still running. Bands over a few seeds would cover all of it."""

import numpy as np
from plotly.graph_objects import Figure

from bandit.charts.curves import Line, ctr_chart
from bandit.charts.replay import learning_chart
from bandit.charts.style import GREY, figure
from bandit.charts.sweeps import sweep_chart, sweep_map
from bandit.results.drafts import CompareDraft, Draft, ReplayDraft, SweepDraft
from bandit.text import rate_style

_HEIGHT = 380


def draft_figure(draft: Draft | None) -> Figure:
    """Before there are any results, it is an empty frame that says so."""
    match draft:
        case CompareDraft(_, specs, curves):
            found = curves()
            guides = {"oracle": found.oracle, "random": found.random}
            chart = ctr_chart(found.visits, specs, [Line(c.value) for c in found.ctr], guides)
        case SweepDraft():
            chart = _sweep(draft)
        case ReplayDraft(specs, so_far, in_clicks) if so_far.logged:
            events = so_far.events[: len(so_far.logged)]
            chart = learning_chart(events, specs, so_far.ctr, so_far.logged, in_clicks)
            chart.update_xaxes(range=[0, so_far.events[-1]])
        case _:
            return _empty_frame()
    title = {"text": f"<b>After {draft.basis}</b>", "x": 0, "y": 0.98, "font": {"size": 15}}
    legend = {"orientation": "v", "x": 1.06, "y": 1, "yanchor": "top"}
    return chart.update_layout(title=title, legend=legend, margin_t=36, height=_HEIGHT)


def _sweep(draft: SweepDraft) -> Figure:
    rates, style = draft.rates(), rate_style(draft.in_clicks)
    best = int(np.nan_to_num(np.array(rates.value, float), nan=-np.inf).argmax())
    if len(draft.axes) == 1:
        return sweep_chart(draft.policy, draft.axes, [Line(rates.value)], best, style)
    tied = [at == best for at in range(len(rates.value))]
    return sweep_map(draft.policy, draft.axes, rates.value, best, tied, style)


def _empty_frame() -> Figure:
    axis = {"range": [0, 1], "showticklabels": False, "fixedrange": True}
    text = "The first results will be drawn here."
    note = {"name": "note", "text": text, "x": 0.5, "y": 0.5, "showarrow": False}
    return figure([], axis, axis, height=_HEIGHT, annotations=[note], font={"color": GREY})
