"""Fills Numba's cache with every policy, ahead of the tests.

The loop and the single steps have cache files of their own, so two processes can share the work.
Boxes have one file between them, and so come first.
"""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

from bandit.engine.learner import Learner
from bandit.engine.warm_up import warm_up
from bandit.environments.factory import make_environment
from bandit.environments.loading import load_scenario
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.spec import parse_spec, write_spec

SPECS = [parse_spec(write_spec(name, policy.defaults)) for name, policy in CATALOGUE.items()]


def compile_steps():
    warm_up(SPECS, with_loop=False)


if __name__ == "__main__":
    environment = make_environment(load_scenario("nonlinear", {"offered": 2}), 0)
    (block,) = environment.blocks(1)
    learners = [Learner(spec, *environment.lengths) for spec in SPECS]
    boxes = [learner.chooser for learner in learners]
    warm_up(SPECS[:1], with_loop=False)
    with ProcessPoolExecutor(1) as other:
        steps = other.submit(compile_steps)
        for learner in learners:
            learner.run_block(replace(block.visits, delay=2 if learner is learners[0] else 0))
        steps.result()
