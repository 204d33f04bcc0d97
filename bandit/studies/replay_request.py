"""A replay as a request that can be saved and made again."""

from typing import Any, ClassVar

from pydantic import BaseModel

from bandit.studies.replay_result import Replay
from bandit.studies.work import Progress
from bandit.world.scenario import Scenario


class Simulation(BaseModel):
    scenario: Scenario
    events: int
    logger: str = "random"


class ReplayRequest(BaseModel):
    kind: ClassVar[str] = "replay"
    result_type: ClassVar[type[Replay]] = Replay

    log: Simulation | list[str]
    """A simulated log, or the paths of a real one."""
    options: dict[str, Any] = {}
    policies: list[str]
    repeats: int
    seed: int = 0
    learn_share: float = 1.0

    def run(self, progress: Progress, jobs: int | None = None) -> Replay:
        # The log readers bring in pandas and PyArrow, which Compare can do without.
        from bandit.studies.replay import replay
        from bandit.studies.simulated_log import SimulatedLog

        log = self.log
        return replay(
            SimulatedLog(**dict(log), seed=self.seed) if isinstance(log, Simulation) else log,
            self.policies,
            repeats=self.repeats,
            seed=self.seed,
            learn_share=self.learn_share,
            jobs=jobs,
            progress=progress,
            **self.options,
        )
