"""What studies' results share. A result is also its JSON, and what the database keeps."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Generic, TypeVar, get_args

from pydantic import BaseModel

from bandit.stats.estimates import Estimate, Pair, pairs_of

if TYPE_CHECKING:
    import pandas as pd


class PolicyResult(BaseModel):
    spec: str
    ctr: Estimate | None


PolicyResultT = TypeVar("PolicyResultT", bound=PolicyResult)


class Finding(BaseModel):
    """The result of any study."""

    verdict: str

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.verdict}>"

    __str__ = __repr__

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def table(self) -> "pd.DataFrame":
        raise NotImplementedError


class Result(Finding, Generic[PolicyResultT]):
    """Of a study that sets policies against each other."""

    seed: int
    learn_share: float
    policies: list[PolicyResultT]
    pairs: list[Pair]

    @property
    def specs(self) -> list[str]:
        return [policy.spec for policy in self.policies]

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each policy."""
        return flat_table(self.policies)

    def neighbours(self) -> list[Pair]:
        """The verdict of each policy against the next best, from the top down."""
        rates = {at: policy.ctr.value for at, policy in enumerate(self.policies) if policy.ctr}
        by_places = dict(zip(pairs_of(len(self.policies)), self.pairs, strict=True))
        ranked = sorted(rates, key=lambda at: -rates[at])
        return [by_places[min(a, b), max(a, b)] for a, b in pairwise(ranked)]

    def _share_clause(self) -> str:
        share = self.learn_share
        return "" if share == 1 else f", learning from {100 * share:g}% of the outcomes"


def flat_table(rows: Sequence[BaseModel]) -> "pd.DataFrame":
    """An estimate `x` makes the columns `x`, `x_low` and `x_high`."""
    import pandas as pd

    return pd.DataFrame(map(_flat, rows))


def _flat(standing: BaseModel) -> dict[str, Any]:
    row = {}
    for name, field in type(standing).model_fields.items():
        value = getattr(standing, name)
        if Estimate in (field.annotation, *get_args(field.annotation)):
            for suffix, part in (("", "value"), ("_low", "low"), ("_high", "high")):
                row[name + suffix] = getattr(value, part, None)
        else:
            row[name] = value
    return {name: float("nan") if value is None else value for name, value in row.items()}
