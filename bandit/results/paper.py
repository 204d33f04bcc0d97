"""What the paper's experiment returns."""

from itertools import groupby

from pydantic import BaseModel

from bandit.results.common import StudyResult
from bandit.stats.estimates import Estimate


class PaperCell(BaseModel):
    """One algorithm at one share of the data. Each figure is a CTR over a random story's."""

    algorithm: str
    share: float
    spec: str
    deployed: Estimate
    learning: Estimate
    published_deployed: float
    published_learning: float

    def lift(self, bucket: str, published: bool = False) -> float:
        return getattr(self, f"published_{bucket}") if published else getattr(self, bucket).value


class Claim(BaseModel):
    claim: str
    holds: bool
    evidence: str


class PaperData(StudyResult):
    rows_field = "cells"

    seeds: int
    seed: int
    visits_per_day: int
    cells: list[PaperCell]
    claims: list[Claim]

    @property
    def specs(self) -> list[str]:
        return list(self.rows)

    @property
    def title(self) -> str:
        return "The paper's table"

    @property
    def shares(self) -> list[float]:
        return list(dict.fromkeys(cell.share for cell in self.cells))

    @property
    def rows(self) -> dict[str, list[PaperCell]]:
        return {name: list(row) for name, row in groupby(self.cells, lambda cell: cell.algorithm)}
