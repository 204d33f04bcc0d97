"""What a comparison returns."""

from pydantic import BaseModel

from bandit.results.common import LineUpResult, PolicyResult
from bandit.stats.curves import Curve
from bandit.stats.estimates import Estimate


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


class ComparisonData(LineUpResult[ComparedPolicy]):
    scenario: str
    visits: int
    positions: int = 1
    seeds: int
    random_ctr: float
    best_single_ctr: float
    oracle_ctr: float
    curves: CompareCurves

    @property
    def title(self) -> str:
        return f"Compare on {self.scenario}"
