"""What a replay found."""

from typing import TYPE_CHECKING

from pydantic import BaseModel

from bandit.stats.curves import Curve
from bandit.stats.estimates import Estimate
from bandit.studies.results import PolicyResult, Result
from bandit.text import counted, rate_style

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

WEIGHT_EDGES = (1, 3, 10, 30, 100, 300, 1000)
Table = tuple[list[str], list[list[str]]]


class ReplayedPolicy(PolicyResult):
    deployed_ctr: Estimate | None
    ips: Estimate | None
    dr: Estimate | None
    gain: Estimate | None
    """`ctr` less the log's own."""
    beats_log: bool
    """Whether the gain is beyond chance, allowing for the number of policies."""
    matched: float
    learned_from: float
    effective_events: float
    mean_weight: float
    largest_weight: float
    true_ctr: float | None
    """On a simulated log, the mean true click chance of all its choices, matched or not."""
    warning: str | None
    """Why it has no estimate, or why to be wary of it. Also among the study's `notes`."""


class Segment(BaseModel):
    name: str
    events: int
    logged_ctr: float
    gain: list[Estimate | None]
    """For each policy, in the order of `policies`."""


class Segments(BaseModel):
    method: str
    groups: list[Segment]


class NextStep(BaseModel):
    advice: list[str]
    spec: str | None = None
    """The policy that is worth an A/B test, if any is."""
    visits_per_arm: int | None = None
    code: str | None = None


class ReplayCurves(BaseModel):
    """What only the charts need. The outer lists of lists go by policy."""

    events: list[int]
    logged: list[float]
    ctr: list[Curve]
    truth: list[list[float]] | None
    plain: list[Curve] | None
    """On a simulated log, clicks over matches with no weights."""
    weight_shares: list[list[float]]
    """How the total weight divides between the sizes that `WEIGHT_EDGES` mark off."""


class Replay(Result[ReplayedPolicy]):
    log: str
    events: int
    clicks: int
    articles: int
    features: list[str]
    uniform: bool
    notes: list[str]
    doubts: tuple[str, ...] = ()
    """The notes that limit how far the log can be trusted."""
    repeats: int
    in_clicks: bool
    """False when rewards pass [0, 1]; every rate is then a mean reward in the log's own unit."""
    logged_ctr: float
    segments: Segments | None
    next_step: NextStep
    curves: ReplayCurves

    @property
    def title(self) -> str:
        return f"Replay of {self.log}"

    @property
    def summary(self) -> str:
        served = "uniformly at random" if self.uniform else "with unequal chances"
        return (
            f"{self.log}: {counted(self.events, 'event')}, {counted(self.clicks, 'click')} and "
            f"{counted(self.articles, 'article')}, served {served}. The log itself earned "
            f"{self.logged_ctr:{rate_style(self.in_clicks)}}. Learners were replayed "
            f"{counted(self.repeats, 'time')}{self._share_clause()}."
        )

    @property
    def warnings(self) -> list[str]:
        return [*self.doubts, *(policy.warning for policy in self.policies if policy.warning)]

    @property
    def log_notes(self) -> list[str]:
        return [note for note in self.notes if note not in self.warnings]

    def readable_table(self) -> Table:
        style, rate = rate_style(self.in_clicks), "CTR" if self.in_clicks else "reward"
        headers = [
            "Policy",
            f"Gain over the log{', in points' * self.in_clicks}",
            f"Learning {rate}",
            *["Truth"] * bool(self.curves.truth),
            f"Deployed {rate}",
            "Learned from",
        ]
        rows = [
            [
                policy.spec,
                _text(policy.gain and policy.gain.scaled(100), "+z.2f")
                if self.in_clicks
                else _text(policy.gain, "+z.3g"),
                _text(policy.ctr, style),
                *([] if policy.true_ctr is None else [format(policy.true_ctr, style)]),
                _text(policy.deployed_ctr, style),
                counted(round(policy.learned_from), "event"),
            ]
            for policy in self.policies
        ]
        return headers, rows

    def evidence_table(self) -> Table:
        """The other estimators, and how much of the log stands behind each policy's figures."""
        style = rate_style(self.in_clicks)
        headers = "Policy,IPS,Doubly robust,Matches,Effective events,Mean weight,Largest weight"
        rows = [
            [
                policy.spec,
                _text(policy.ips, style),
                _text(policy.dr, style),
                f"{policy.matched:,.0f}",
                f"{policy.effective_events:,.0f}",
                f"{policy.mean_weight:.2f}",
                f"{policy.largest_weight:,.1f}",
            ]
            for policy in self.policies
        ]
        return headers.split(","), rows

    def figure(self) -> "Figure":
        """A forest plot of the policies by estimator."""
        from bandit.charts.replay import forest_chart

        return forest_chart(self.table, self.logged_ctr, self.in_clicks)

    def report(self) -> str:
        """One HTML page with everything in it, which needs no network."""
        from bandit.reporting.html_report import report

        return report(self)


def _text(estimate: Estimate | None, style: str) -> str:
    return estimate.text(style) if estimate else "no estimate"
