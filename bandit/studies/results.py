"""What studies return. These are also their JSON, and what the database keeps."""

from itertools import pairwise
from typing import TYPE_CHECKING, Any, Generic, TypeVar, get_args

from pydantic import BaseModel

from bandit.studies.curves import Curve
from bandit.studies.estimates import Estimate, Pair, pairs_of, rate_style
from bandit.text import counted

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


class Standing(BaseModel):
    spec: str
    ctr: Estimate | None


StandingT = TypeVar("StandingT", bound=Standing)


class Result(BaseModel, Generic[StandingT]):
    verdict: str
    seed: int
    learn_share: float
    policies: list[StandingT]
    pairs: list[Pair]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.verdict}>"

    __str__ = __repr__

    @property
    def specs(self) -> list[str]:
        return [policy.spec for policy in self.policies]

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each policy. An estimate `x` makes the columns `x`, `x_low` and `x_high`."""
        import pandas as pd

        return pd.DataFrame([_flat(policy) for policy in self.policies])

    def neighbours(self) -> list[Pair]:
        """The verdict of each policy against the next best, from the top down."""
        rates = {at: policy.ctr.value for at, policy in enumerate(self.policies) if policy.ctr}
        by_places = dict(zip(pairs_of(len(self.policies)), self.pairs, strict=True))
        ranked = sorted(rates, key=lambda at: -rates[at])
        return [by_places[min(a, b), max(a, b)] for a, b in pairwise(ranked)]

    def _share_clause(self) -> str:
        share = self.learn_share
        return "" if share == 1 else f", learning from {100 * share:g}% of the outcomes"


class CompareStanding(Standing):
    ctr: Estimate
    deployed_ctr: Estimate
    lift: Estimate
    """`ctr` as a multiple of a random story's."""
    deployed_lift: Estimate
    regret: Estimate


class CompareCurves(BaseModel):
    visits: list[int]
    random: list[float]
    oracle: list[float]
    ctr: list[Curve]
    regret: list[Curve]


class Comparison(Result[CompareStanding]):
    scenario: str
    visits: int
    seeds: int
    random_ctr: float
    best_single_ctr: float
    oracle_ctr: float
    curves: CompareCurves

    @property
    def summary(self) -> str:
        return (
            f"{self.scenario}, {counted(self.visits, 'visit')} on each of "
            f"{counted(self.seeds, 'seed')}{self._share_clause()}. A random story earns "
            f"{self.random_ctr:.2%}, the best single story {self.best_single_ctr:.2%}, and each "
            f"reader's own best (the oracle) {self.oracle_ctr:.2%}."
        )

    def readable_table(self) -> tuple[list[str], list[list[str]]]:
        headers = [
            "Policy",
            "Learning CTR",
            "Deployed CTR",
            "Learning lift",
            "Deployed lift",
            "Regret",
        ]
        return headers, [
            [
                policy.spec,
                policy.ctr.text(".2%"),
                policy.deployed_ctr.text(".2%"),
                f"{policy.lift.value:.2f}x",
                f"{policy.deployed_lift.value:.2f}x",
                f"{policy.regret.value:,.0f}",
            ]
            for policy in self.policies
        ]

    def figure(self) -> "Figure":
        """Each policy's CTR so far, with a 95% band."""
        from bandit.charts.curves import ctr_chart

        guides = {"oracle": self.curves.oracle, "random": self.curves.random}
        return ctr_chart(self.curves.visits, self.specs, self.curves.ctr, guides)

    def regret_figure(self) -> "Figure":
        from bandit.charts.curves import regret_chart

        return regret_chart(self.curves.visits, self.specs, self.curves.regret)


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


def _flat(standing: Standing) -> dict[str, Any]:
    row = {}
    for name, field in type(standing).model_fields.items():
        value = getattr(standing, name)
        if Estimate in (field.annotation, *get_args(field.annotation)):
            for suffix, part in (("", "value"), ("_low", "low"), ("_high", "high")):
                row[name + suffix] = getattr(value, part, None)
        else:
            row[name] = value
    return {name: float("nan") if value is None else value for name, value in row.items()}
