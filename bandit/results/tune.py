"""What a sweep returns."""

from typing import TYPE_CHECKING, NamedTuple

from bandit.policies.names import display_name
from bandit.results.common import PolicyResult, StudyResult
from bandit.stats.estimates import Estimate

if TYPE_CHECKING:
    import pandas as pd


class GridPoint(PolicyResult):
    deployed_ctr: Estimate | None
    tied: bool
    """Whether it is too close to the best to call."""


class GridShape(NamedTuple):
    edges: list[tuple[str, float, str]]
    """Each parameter whose best value is on the grid's edge, and "lower" or "higher"."""
    points: int
    tied: int
    tied_values: dict[str, list[float]]


class TuningData(StudyResult):
    rows_field = "grid"

    subject: str
    summary: str
    policy: str
    axes: dict[str, list[float]]
    grid: list[GridPoint]
    """With the last axis changing fastest."""
    best: str
    confirmed: Estimate | None
    """The best setting's learning CTR on data that the search never saw."""
    confirmed_deployed: Estimate | None
    in_clicks: bool
    notes: list[str]

    @property
    def specs(self) -> list[str]:
        return [point.spec for point in self.grid]

    @property
    def title(self) -> str:
        return f"Tune {display_name(self.policy)} on {self.subject}"

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each setting, with its values first."""
        import pandas as pd

        values = pd.MultiIndex.from_product(self.axes.values(), names=list(self.axes))
        return pd.concat([values.to_frame(index=False), super().table], axis=1)
