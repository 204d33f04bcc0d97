"""Compiling kernels ahead of their use. Once they are in Numba's cache, this is quick."""

from collections.abc import Iterable

import numpy as np

from bandit.engine.learner import Learner
from bandit.engine.line_up import line_up_for
from bandit.environments.factory import make_environment
from bandit.environments.loading import load_scenario
from bandit.policies.spec import Spec
from bandit.visits import Visits


def compile_ahead() -> None:
    """What the pages will need, in the order in which a newcomer comes to it."""
    for name in "edition", "today":
        scenario = load_scenario(name)
        warm_up(line_up_for(scenario)[::-1])
        next(make_environment(scenario, 0).blocks(1))


def warm_up(specs: Iterable[Spec], with_loop: bool = True) -> None:
    """The single steps come first, since a newcomer is waiting for them on Play."""
    learners = [Learner(spec, 1, 1) for spec in specs if not spec.policy.plugin]
    one, zero = np.ones((1, 1)), np.zeros((1, 1), np.int64)
    for learner in learners:
        learner.choose(one[0], ["a"], one)
    for learner in learners:
        learner.learn(one[0], "a", one[0], 1.0)
    visits = Visits(0, one, ("a",), one, zero, zero[0] + 1, zero[0], one[None], one)
    for learner in learners if with_loop else ():
        learner.run_block(visits)
