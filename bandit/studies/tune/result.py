"""What a sweep returns."""

from typing import TYPE_CHECKING

from bandit.stats.curves import Curve
from bandit.stats.estimates import Estimate
from bandit.studies.results import Finding, PolicyResult, flat_table
from bandit.text import rate_style

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


class Point(PolicyResult):
    deployed_ctr: Estimate | None
    tied: bool
    """Whether it is too close to the best to call."""


class Tuning(Finding):
    subject: str
    summary: str
    policy: str
    axes: dict[str, list[float]]
    grid: list[Point]
    """With the last axis changing fastest."""
    best: str
    confirmed: Estimate | None
    """The best setting's learning CTR on data that the search never saw."""
    confirmed_deployed: Estimate | None
    in_clicks: bool
    notes: list[str]

    @property
    def title(self) -> str:
        return f"Tune {self.policy} on {self.subject}"

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each setting, with its values first."""
        import pandas as pd

        values = pd.MultiIndex.from_product(self.axes.values(), names=list(self.axes))
        return pd.concat([values.to_frame(index=False), flat_table(self.grid)], axis=1)

    def readable_table(self) -> tuple[list[str], list[list[str]]]:
        style = rate_style(self.in_clicks)
        return ["Policy", "Learning CTR", "Deployed CTR", "Against the best"], [
            [
                point.spec,
                *(rate.text(style) if rate else "none" for rate in (point.ctr, point.deployed_ctr)),
                "best" if point.spec == self.best else "too close to call" if point.tied else "",
            ]
            for point in self.grid
        ]

    def figure(self, deployed: bool = False) -> "Figure":
        """Both rates against one parameter, or one rate as a heat map of two."""
        from bandit.charts.sweeps import sweep_chart, sweep_map

        learning = Curve.of_estimates([point.ctr for point in self.grid])
        resting = Curve.of_estimates([point.deployed_ctr for point in self.grid])
        best, style = (
            [point.spec for point in self.grid].index(self.best),
            rate_style(self.in_clicks),
        )
        if len(self.axes) == 1:
            return sweep_chart(self.policy, self.axes, learning, resting, best, style)
        rates, tied = resting if deployed else learning, [point.tied for point in self.grid]
        return sweep_map(self.policy, self.axes, rates.value, best, tied, style)
