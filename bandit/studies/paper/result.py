"""What the paper's experiment returns."""

from typing import TYPE_CHECKING

from pydantic import BaseModel, computed_field

from bandit.stats.curves import Curve
from bandit.stats.estimates import Estimate
from bandit.studies.results import Finding, flat_table

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

_SOURCE = "Table 1 of Li, Chu, Langford and Schapire 2010, measured on Yahoo's real traffic"


class Cell(BaseModel):
    """One algorithm at one share of the data. Each figure is a CTR over a random story's."""

    algorithm: str
    share: float
    spec: str
    deployed: Estimate
    learning: Estimate
    published_deployed: float
    published_learning: float


class Claim(BaseModel):
    claim: str
    holds: bool
    evidence: str

    @property
    def text(self) -> str:
        return (
            f"{self.claim}: {'shown' if self.holds else 'not shown beyond chance'}. {self.evidence}"
        )


class Paper(Finding):
    seeds: int
    seed: int
    visits_per_day: int
    cells: list[Cell]
    claims: list[Claim]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        return (
            f"Our figures come from a simulation: a week of the scenario today on each of "
            f"{self.seeds} seeds, with settings tuned for learning CTR on one day of other seeds. "
            f"Those in brackets are from {_SOURCE}. Both are multiples of a random story's CTR."
        )

    @property
    def title(self) -> str:
        return "The paper's table"

    @property
    def table(self) -> "pd.DataFrame":
        return flat_table(self.cells)

    def readable_table(self, bucket: str) -> tuple[list[str], list[list[str]]]:
        rows = self._rows()
        return ["Algorithm", *(f"{cell.share:.0%}" for cell in rows[0])], [
            [
                row[0].algorithm,
                *(
                    f"{getattr(c, bucket).value:.2f} ({getattr(c, f'published_{bucket}'):.2f})"
                    for c in row
                ),
            ]
            for row in rows
        ]

    def figure(self, bucket: str = "deployed", published: bool = False) -> "Figure":
        from bandit.charts.sweeps import paper_chart

        rows, field = self._rows(), "published_" * published + bucket
        lifts = [[getattr(cell, field) for cell in row] for row in rows]
        curves = [Curve(value=row if published else [lift.value for lift in row]) for row in lifts]
        top = max(max(cell.deployed.value, cell.published_deployed) for cell in self.cells)
        names, shares = [row[0].algorithm for row in rows], [cell.share for cell in rows[0]]
        return paper_chart(shares, names, curves, (1, top + 0.05))

    def _rows(self) -> list[list[Cell]]:
        names = dict.fromkeys(cell.algorithm for cell in self.cells)
        return [[cell for cell in self.cells if cell.algorithm == name] for name in names]
