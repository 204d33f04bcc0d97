"""What a comparison returns."""

from typing import TYPE_CHECKING

from pydantic import BaseModel

from bandit.stats.curves import Curve
from bandit.stats.estimates import Estimate
from bandit.studies.results import PolicyResult, Result
from bandit.text import counted

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class ComparedPolicy(PolicyResult):
    ctr: Estimate
    deployed_ctr: Estimate
    lift: Estimate
    """`ctr` as a multiple of a random story's."""
    deployed_lift: Estimate
    regret: Estimate


class CompareCurves(BaseModel):
    visits: list[int]
    shifts: list[int]
    """The first visits at which tastes shifted."""
    random: list[float]
    oracle: list[float]
    ctr: list[Curve]
    regret: list[Curve]


class Comparison(Result[ComparedPolicy]):
    scenario: str
    visits: int
    seeds: int
    random_ctr: float
    best_single_ctr: float
    oracle_ctr: float
    curves: CompareCurves

    @property
    def title(self) -> str:
        return f"Compare on {self.scenario}"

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
        from bandit.charts.curves import mark_moments, regret_chart

        figure = regret_chart(self.curves.visits, self.specs, self.curves.regret)
        mark_moments(figure, [(visit, "shift") for visit in self.curves.shifts])
        return figure
