"""Studies as requests, which can be saved beside their results and made again.

`run` passes `jobs`, `scheduler`, `task_cache` and, if the study has drafts, `watch` on. The log
readers bring in pandas and PyArrow, which a comparison can do without, so they are imported only
when needed.
"""

from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel

from bandit.engine.agent import Agent
from bandit.environments.scenario import Scenario
from bandit.execution.threads import Progress
from bandit.policies.names import display_name
from bandit.results.common import StudyResult
from bandit.studies.compare import compare
from bandit.studies.defaults import PAPER_SEEDS, REPEATS, SEEDS
from bandit.studies.paper import paper
from bandit.studies.results import Comparison, Paper, Replay, Tuning
from bandit.studies.tune.study import tune
from bandit.text import counted


class Request(BaseModel):
    kind: ClassVar[str]
    page: ClassVar[str]
    """Where the dashboard shows it."""
    result_type: ClassVar[type[StudyResult]]
    has_drafts: ClassVar[bool] = True

    seed: int = 0

    @property
    def paths(self) -> list[str]:
        """Of the log that it reads."""
        return []

    @property
    def title(self) -> str:
        """For while it runs."""
        raise NotImplementedError

    def run(self, progress: Progress, **executor: Any) -> StudyResult:
        raise NotImplementedError


class CompareRequest(Request):
    kind = page = "compare"
    result_type = Comparison

    scenario: Scenario
    policies: list[str]
    visits: int
    seeds: int = SEEDS
    learn_share: float = 1.0

    @property
    def title(self) -> str:
        return f"{counted(len(self.policies), 'policy', 'policies')} on {self.scenario.name}"

    def run(self, progress: Progress, **executor: Any) -> Comparison:
        return compare(**dict(self), **executor, progress=progress)


class PaperRequest(Request):
    kind, page = "paper", "compare"
    result_type = Paper
    has_drafts = False

    seeds: int = PAPER_SEEDS
    visits_per_day: int | None = None

    @property
    def title(self) -> str:
        return "The paper's experiment"

    def run(self, progress: Progress, **executor: Any) -> Paper:
        return paper(**dict(self), **executor, progress=progress)


class TuneRequest(Request):
    kind = page = "tune"
    result_type = Tuning

    source: Scenario | list[str]
    """A scenario, or the paths of a log."""
    policy: str
    grid: dict[str, list[float]]
    learn_share: float = 1.0
    options: dict[str, Any] = {}

    @property
    def paths(self) -> list[str]:
        return self.source if isinstance(self.source, list) else []

    @property
    def title(self) -> str:
        where = self.source.name if isinstance(self.source, Scenario) else Path(self.source[0]).name
        return f"{display_name(self.policy)} on {where}"

    def run(self, progress: Progress, **executor: Any) -> Tuning:
        given = {"seed": self.seed, "learn_share": self.learn_share, **self.options, **executor}
        return tune(self.source, self.policy, self.grid, progress=progress, **given)


class Simulation(BaseModel):
    scenario: Scenario
    events: int
    logger: str = "random"


class ReplayRequest(Request):
    kind = page = "replay"
    result_type = Replay

    log: Simulation | list[str]
    """A simulated log, or the paths of a real one."""
    options: dict[str, Any] = {}
    policies: list[str]
    repeats: int = REPEATS
    learn_share: float = 1.0
    delay: int = 0

    @property
    def paths(self) -> list[str]:
        return self.log if isinstance(self.log, list) else []

    @property
    def reading(self) -> dict[str, Any]:
        """The options with which other work gets the same features from the log."""
        from bandit.studies.replay.rankers import ignoring_rankers, ranker_columns

        return ignoring_rankers(self.options, ranker_columns(self.policies))

    @property
    def title(self) -> str:
        where = Path(self.paths[0]).name if self.paths else "a simulated log"
        return f"{counted(len(self.policies), 'policy', 'policies')} on {where}"

    def run(self, progress: Progress, **executor: Any) -> Replay:
        from bandit.studies.replay.study import replay

        given = dict(self) | {"log": self._source()}
        options = given.pop("options")
        return replay(**given, **options, **executor, progress=progress)

    def trained(self, spec: str) -> Agent:
        from bandit.studies.train import train

        return train(self._source(), spec, seed=self.seed, **self.reading)

    def _source(self) -> Any:
        from bandit.studies.replay.simulated_log import SimulatedLog

        return (
            self.log
            if isinstance(self.log, list)
            else SimulatedLog(**dict(self.log), seed=self.seed)
        )


KINDS: dict[str, type[Request]] = {
    request.kind: request for request in (CompareRequest, PaperRequest, TuneRequest, ReplayRequest)
}
