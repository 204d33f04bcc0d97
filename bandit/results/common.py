"""What studies' results share."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, TypeVar, get_args

from pydantic import BaseModel

from bandit.stats.estimates import Estimate, pairs_of

if TYPE_CHECKING:
    import pandas as pd

Obstacle = Literal[
    "one_seed", "one_repeat", "unseen_traffic", "few_clicks", "few_readers", "multiplicity"
]


class Call(NamedTuple):
    """What the test of two policies found."""

    difference: Estimate | None
    decided: bool
    obstacle: Obstacle | None = None
    events_to_settle: int | None = None
    out_of_reach: bool = False
    """Whether it would take still more events than that."""


class Pair(BaseModel, frozen=True):
    a: str
    b: str
    difference: Estimate | None
    """a's CTR less b's."""
    winner: str | None
    verdict: str


class PolicyResult(BaseModel):
    spec: str
    ctr: Estimate | None


PolicyResultT = TypeVar("PolicyResultT", bound=PolicyResult)


class StudyResult(BaseModel):
    rows_field: ClassVar[str] = "policies"

    verdict: str
    caveat: str = ""
    """On a fitted scenario: that this is a model of data, and whether a poor one."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.verdict}>"

    __str__ = __repr__

    @property
    def specs(self) -> list[str]:
        raise NotImplementedError

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each of `rows_field`. An estimate `x` makes `x`, `x_low` and `x_high`."""
        import pandas as pd

        return pd.DataFrame(map(_flat, getattr(self, self.rows_field)))


class LineUpResult(StudyResult, Generic[PolicyResultT]):
    """Of a study that sets policies against each other."""

    seed: int
    learn_share: float
    policies: list[PolicyResultT]
    pairs: list[Pair]

    @property
    def specs(self) -> list[str]:
        return [policy.spec for policy in self.policies]

    def neighbours(self) -> list[Pair]:
        """The verdict of each policy against the next best, from the top down."""
        rates = {at: policy.ctr.value for at, policy in enumerate(self.policies) if policy.ctr}
        by_places = dict(zip(pairs_of(len(self.policies)), self.pairs, strict=True))
        ranked = sorted(rates, key=lambda at: -rates[at])
        return [by_places[min(a, b), max(a, b)] for a, b in pairwise(ranked)]


def rivals(policies: Sequence[PolicyResult], pairs: Sequence[Pair], leader: int) -> dict[str, bool]:
    """Each other policy that the leader could be compared with, and whether the leader won."""
    return {
        policies[a + b - leader].spec: pair.winner == policies[leader].spec
        for (a, b), pair in zip(pairs_of(len(policies)), pairs, strict=True)
        if leader in (a, b) and pair.difference is not None and pair.a != pair.b
    }


def _flat(entry: BaseModel) -> dict[str, Any]:
    row = {}
    for name, field in type(entry).model_fields.items():
        value = getattr(entry, name)
        if Estimate in (field.annotation, *get_args(field.annotation)):
            for suffix, part in (("", "value"), ("_low", "low"), ("_high", "high")):
                row[name + suffix] = getattr(value, part, None)
        else:
            row[name] = value
    return {name: float("nan") if value is None else value for name, value in row.items()}
