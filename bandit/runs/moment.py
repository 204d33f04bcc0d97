"""A run at one moment, and which of its past moments are kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from bandit.engine.learner import Learner, Scores
from bandit.environments.factory import make_environment
from bandit.environments.protocol import Article, Editable, Environment
from bandit.environments.scenario import Scenario
from bandit.errors import BanditError
from bandit.policies.contract import Fit
from bandit.policies.spec import Spec
from bandit.runs.history import Schedule, recent_schedule
from bandit.snapshot import Snapshot
from bandit.visits import Floats

FORMAT = 1
HISTORY_BYTES = 30_000_000
_USUAL_MOMENTS = 160


@dataclass
class Moment:
    """The environment, and what each policy has learned of it."""

    environment: Environment
    learners: list[Learner]

    def __post_init__(self) -> None:
        self.scenario, self.audience = self.environment.scenario, self.environment.audience
        self.seed = self.environment.streams.seed

    def snapshot(self, scoring_only: bool = False) -> Snapshot:
        policies = {str(p): one.snapshot(scoring_only) for p, one in enumerate(self.learners)}
        return Snapshot({"format": FORMAT, "world": self.environment.snapshot()}, parts=policies)

    @classmethod
    def restore(cls, scenario: Scenario, seed: int, snapshot: Snapshot) -> Self:
        environment = make_environment(scenario, seed, saved=snapshot.facts_up_to(FORMAT)["world"])
        return cls(environment, [Learner.restore(part) for part in snapshot.parts.values()])

    @property
    def editor(self) -> Editable:
        if not isinstance(self.environment, Editable):
            raise BanditError(f"{self.scenario.name} cannot be edited while it runs.")
        return self.environment

    @property
    def specs(self) -> list[Spec]:
        return [learner.spec for learner in self.learners]

    @property
    def names(self) -> list[str]:
        return [spec.text for spec in self.specs]

    @property
    def refusal(self) -> str | None:
        """Why it can be read but not changed, if a plugin is missing."""
        return next(filter(None, (spec.policy.refusal for spec in self.specs)), None)

    @property
    def visits(self) -> int:
        return self.environment.now

    @property
    def pool(self) -> Sequence[Article]:
        return self.environment.pool

    def scores(
        self,
        policy: int,
        context: Floats,
        stories: Sequence[Article] | None = None,
        positions: int = 1,
    ) -> Scores:
        """How a policy sees `stories`, or the pool, for this reader. Looking changes nothing."""
        return self.learners[policy].peek(context, *self.environment.offer(stories), positions)

    def fits(self, policy: int) -> list[Fit]:
        """A policy's regression for each story in the pool."""
        return self.learners[policy].fits(*self.environment.offer())


class SnapshotSchedule:
    """Chooses the moments to keep: fewer of them when they are large, to stay in HISTORY_BYTES."""

    def __init__(self, scenario: Scenario, learners: Sequence[Learner]) -> None:
        # Snapshots unpack their matrices, and a story's text takes up to about 1 kB.
        size = sum(2 * one.bytes_for(scenario.articles, scoring_only=True) for one in learners)
        size += scenario.articles * (1000 + 20 * scenario.segments)
        self._density = min(HISTORY_BYTES / (size * _USUAL_MOMENTS), 1.0)
        self._scenario = scenario

    def visits(self, now: int) -> set[int]:
        """The start, where learning is fastest; the whole run; and the present stories' lives."""
        early = sorted({base << power for base in (2, 3) for power in range(now.bit_length())})
        kept = {0, *(at for at in [1, *early][:: round(1 / self._density)] if at <= now)}
        if most := int(20 * self._density):
            kept.update(Schedule(most).moments(now))
            kept.update(recent_schedule(self._scenario, 2 * most).moments(now))
        return kept

    def turns(self, now: int) -> range:
        most = int(40 * self._density)
        return Schedule(most).moments(now) if most else range(0)
