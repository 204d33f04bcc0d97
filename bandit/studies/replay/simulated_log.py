"""A log made by the simulator, which therefore comes with the truth."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bandit.engine.learner import Learner
from bandit.engine.line_up import line_up_for
from bandit.environments.factory import make_environment
from bandit.environments.loading import lasting
from bandit.environments.protocol import Environment
from bandit.environments.scenario import MOST_VISITS, Scenario
from bandit.errors import BanditError, check_whole_number
from bandit.logs.features.encoding import FeatureEncoder, unchanged
from bandit.policies.rules import SAMPLING
from bandit.visits import Events, only_at

# A policy's generator is keyed by its repeat. A replay must never share the logging policy's, or
# the same spec would make the logged choice at every event.
_LOGGING_REPEAT = -1


class SimulatedLog:
    """What the logging policy `logger` showed at `events` visits, which are pages if the scenario
    has several positions. Each reading makes it again."""

    reward_range = (0.0, 1.0)

    def __init__(
        self, scenario: Scenario, events: int, logger: str = "random", seed: int = 0
    ) -> None:
        self.scenario = lasting(scenario, events)
        self._seed = check_whole_number("seed", seed, 0)
        (self._logging_spec,) = line_up_for(scenario, [logger])
        if self._logging_spec.rule().kind == SAMPLING:
            raise BanditError(
                f"{logger} samples, so its choices have no exact propensities to log. "
                "Log with a policy that knows its chances, such as random or egreedy."
            )
        self.visits = check_whole_number("visits", events, 1, MOST_VISITS)
        self.events = self.events_before(self.visits)
        self.examination = scenario.examination_by_position
        audience = self.environment().audience
        self.features = audience.feature_names
        self.encoder = FeatureEncoder(
            unchanged(self.features[: -1 if scenario.constant else None]),
            unchanged(scenario.article_features),
            constant=scenario.constant,
        )
        self.doubts = (scenario.caveat,) if scenario.data else ()
        self.uniform = self._logging_spec.policy.name == "random"
        by = "" if self.uniform else f" (logged by {logger})"
        self.name = f"simulated {scenario.name}{by}"
        self.notes = (
            f"The simulator made this log, with {logger} choosing the stories.",
            *self.doubts,
        )

    def events_before(self, visit: int) -> int:
        return visit * self.scenario.positions

    def environment(self) -> Environment:
        return make_environment(self.scenario, self._seed)

    def blocks(self) -> Iterator[Events]:
        environment = self.environment()
        learner = Learner(self._logging_spec, *environment.lengths, self._seed, _LOGGING_REPEAT)
        for visits, _ in environment.blocks(self.visits):
            made = learner.run_block(visits)
            known = only_at(made.chosen, made.reward, visits.pools.shape[1])
            visit_of, position_of = np.divmod(np.arange(made.chosen.size), visits.positions)
            yield Events(
                replace(visits, outcomes=known),
                visit_of,
                position_of,
                made.chosen.ravel(),
                made.probability.ravel(),
                made.reward.ravel(),
                visits.start + visit_of if visits.positions > 1 else None,
            )
