"""Compiling kernels ahead of their use. Once they are in Numba's cache, this is quick."""

from collections.abc import Iterable

import numpy as np

from bandit.engine.learner import Learner
from bandit.policies.spec import Spec, parse_line_up
from bandit.visits import Visits

_PLAYS_MODELS = parse_line_up(["linucb-hybrid", "linucb"])


def warm_up(specs: Iterable[Spec] = _PLAYS_MODELS, with_loop: bool = True) -> None:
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
