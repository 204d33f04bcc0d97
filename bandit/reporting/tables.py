"""Results as tables of text, which `html` and the terminal lay out."""

from collections.abc import Sequence
from typing import NamedTuple

from bandit.results.compare import ComparisonData
from bandit.results.paper import PaperData
from bandit.results.replay import ReplayData
from bandit.results.tune import TuningData
from bandit.stats.estimates import Estimate
from bandit.text import counted, rate_style

COLUMN_HELP = {
    "Learning CTR": "Clicks per story shown that the policy earned while it explored.",
    "Deployed CTR": "What its estimates would have earned on the same visits, with exploring off.",
    "Learning reward": "The mean reward that the policy earned while it explored.",
    "Deployed reward": "The mean reward that its estimates would have earned, with exploring off.",
    "Learning lift": "Learning CTR as a multiple of a random choice's.",
    "Deployed lift": "Deployed CTR as a multiple of a random choice's.",
    "Regret": "Expected clicks lost against showing each reader what suits them best.",
    "Matches": "Events at which the policy chose the logged article. It learns only from these.",
    "Truth": "The mean true click chance of all its choices, which only the simulator knows.",
    "Gain over the log, in points": "Learning CTR less the log's own, in clicks per 100 visits.",
    "Learned from": "The events at which it chose the logged article, and so saw an outcome.",
}


class Cell(NamedTuple):
    value: str
    aside: str = ""
    """Shown after the value, in brackets and smaller."""

    def __str__(self) -> str:
        return f"{self.value} ({self.aside})" if self.aside else self.value


Rows = Sequence[Sequence[str | Cell]]


class TextTable(NamedTuple):
    headers: Sequence[str]
    rows: Rows


def _table(columns: dict[str, Sequence[str | Cell]]) -> TextTable:
    return TextTable(list(columns), list(zip(*columns.values(), strict=True)))


def _cell(estimate: Estimate | None, style: str, missing: str = "no estimate") -> Cell:
    return Cell(f"{estimate.value:{style}}", estimate.limits(style)) if estimate else Cell(missing)


def compare_table(result: ComparisonData) -> TextTable:
    columns: dict[str, Sequence[str | Cell]] = {
        "Policy": result.specs,
        "Learning CTR": [_cell(p.ctr, ".2%") for p in result.policies],
        "Deployed CTR": [_cell(p.deployed_ctr, ".2%") for p in result.policies],
        "Learning lift": [f"{p.lift.value:.2f}x" for p in result.policies],
        "Deployed lift": [f"{p.deployed_lift.value:.2f}x" for p in result.policies],
        "Regret": [f"{p.regret.value:,.0f}" for p in result.policies],
    }
    return _table(columns)


def tune_table(result: TuningData) -> TextTable:
    style, rows = rate_style(result.in_clicks), list[list[str | Cell]]()
    for point in result.grid:
        rates = (_cell(rate, style, "none") for rate in (point.ctr, point.deployed_ctr))
        rank = "best" if point.spec == result.best else "too close to call" if point.tied else ""
        rows.append([point.spec, *rates, rank])
    return TextTable(["Policy", "Learning CTR", "Deployed CTR", "Against the best"], rows)


def paper_table(result: PaperData, bucket: str) -> TextTable:
    rows: Rows = [
        [name, *(Cell(f"{c.lift(bucket):.2f}", f"{c.lift(bucket, True):.2f}") for c in cells)]
        for name, cells in result.rows.items()
    ]
    return TextTable(["Algorithm", *(f"{share:.0%}" for share in result.shares)], rows)


def replay_table(result: ReplayData) -> TextTable:
    policies, style = result.policies, rate_style(result.in_clicks)
    columns: dict[str, Sequence[str | Cell]] = {"Policy": result.specs}
    if result.in_clicks:
        points = (p.gain and p.gain.scaled(100) for p in policies)
        columns["Gain over the log, in points"] = [_cell(gain, "+z.2f") for gain in points]
    else:
        columns["Gain over the log"] = [_cell(p.gain, "+z.3g") for p in policies]
    rate = "CTR" if result.in_clicks else "reward"
    columns[f"Learning {rate}"] = [_cell(p.ctr, style) for p in policies]
    if result.curves.truth:
        columns["Truth"] = [format(p.true_ctr, style) for p in policies]
    columns[f"Deployed {rate}"] = [_cell(p.deployed_ctr, style) for p in policies]
    columns["Learned from"] = [counted(round(p.learned_from), "event") for p in policies]
    return _table(columns)


def evidence_table(result: ReplayData) -> TextTable:
    """The other estimators, and how much of the log stands behind each policy's figures."""
    policies, style = result.policies, rate_style(result.in_clicks)
    columns: dict[str, Sequence[str | Cell]] = {
        "Policy": result.specs,
        "IPS": [_cell(p.ips, style) for p in policies],
        "Doubly robust": [_cell(p.dr, style) for p in policies],
        "Matches": [f"{p.matched:,.0f}" for p in policies],
        "Effective events": [f"{p.effective_events:,.0f}" for p in policies],
        "Mean weight": [f"{p.mean_weight:.2f}" for p in policies],
        "Largest weight": [f"{p.largest_weight:,.1f}" for p in policies],
    }
    return _table(columns)
