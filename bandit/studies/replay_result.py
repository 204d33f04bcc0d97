"""What a replay returns."""

from typing import TYPE_CHECKING

from pydantic import BaseModel

from bandit.studies.curves import Curve
from bandit.studies.estimates import Estimate, rate_style
from bandit.studies.results import Result, Standing
from bandit.text import counted

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class ReplayStanding(Standing):
    matched: float
    learned_from: float
    effective_events: float
    deployed_ctr: Estimate | None
    gain: Estimate | None
    """`ctr` less the log's own."""
    true_ctr: float | None
    """On a simulated log, the mean true click chance of all its choices, matched or not."""


class ReplayCurves(BaseModel):
    events: list[int]
    logged: list[float]
    ctr: list[Curve]
    truth: list[list[float]] | None


class Replay(Result[ReplayStanding]):
    log: str
    events: int
    clicks: int
    articles: int
    features: list[str]
    uniform: bool
    notes: list[str]
    repeats: int
    in_clicks: bool
    """False when rewards pass [0, 1]; every rate is then a mean reward in the log's own unit."""
    logged_ctr: float
    curves: ReplayCurves

    @property
    def summary(self) -> str:
        served = "uniformly at random" if self.uniform else "with unequal chances"
        return (
            f"{self.log}: {counted(self.events, 'event')}, {counted(self.clicks, 'click')} and "
            f"{counted(self.articles, 'article')}, served {served}. The log itself earned "
            f"{self.logged_ctr:{rate_style(self.in_clicks)}}. Each policy walked it "
            f"{counted(self.repeats, 'time')}{self._share_clause()}."
        )

    def readable_table(self) -> tuple[list[str], list[list[str]]]:
        style, rate = rate_style(self.in_clicks), "CTR" if self.in_clicks else "reward"
        headers = [
            "Policy",
            "Matches",
            f"Learning {rate}",
            f"Deployed {rate}",
            f"Gain over the log{', in points' * self.in_clicks}",
        ]
        rows = []
        for policy in self.policies:
            gain = policy.gain and policy.gain.scaled(100 if self.in_clicks else 1)
            gain_style = "+z.2f" if self.in_clicks else "+z.3g"
            estimates = (policy.ctr, style), (policy.deployed_ctr, style), (gain, gain_style)
            texts = [
                estimate.text(how) if estimate else "no estimate" for estimate, how in estimates
            ]
            truth = [] if policy.true_ctr is None else [format(policy.true_ctr, style)]
            rows.append([policy.spec, f"{policy.matched:,.0f}", texts[0], *truth, *texts[1:]])
        if self.curves.truth:
            headers.insert(3, "Truth")
        return headers, rows

    def figure(self) -> "Figure":
        """Each policy's estimate as the log goes by, and the truth where it is known."""
        from bandit.charts.replay import replay_chart

        curves = self.curves
        return replay_chart(
            curves.events, self.specs, curves.ctr, curves.truth, curves.logged, self.in_clicks
        )

    def interval_figure(self) -> "Figure":
        from bandit.charts.replay import interval_chart

        return interval_chart(self.table, self.logged_ctr, self.in_clicks)
