"""Early moments that were too large to save, simulated again from the run's seed."""

from collections.abc import Collection, Sequence

from bandit.engine.learner import Learner
from bandit.environments.factory import make_environment
from bandit.runs.moment import Moment
from bandit.runs.run import Run
from bandit.store.runs import Entry

_EARLY_VISITS = [2**power for power in range(13)]  # later ones would keep the user waiting


def unsaved_moments(
    run: Run, saved: Collection[tuple[int, int]], acts: Sequence[Entry]
) -> list[tuple[int, int]]:
    """By visit and turn. The seed alone decides a run only up to a person's first of `acts`."""
    until = 0 if run.refusal else min((act.visit for act in acts), default=run.visits)
    return [(visit, 0) for visit in _EARLY_VISITS if visit < until and (visit, 0) not in saved]


def rerun(run: Run, visits: int, policies: Sequence[int]) -> Moment:
    """Only `policies` go back in time: the others stay as they are now."""
    seed, learners = run.seed, list(run.learners)
    environment = make_environment(run.scenario, seed)
    for policy in policies:
        learners[policy] = Learner(run.specs[policy], *environment.lengths, seed)
    for block in environment.blocks(visits):
        for policy in policies:
            learners[policy].run_block(block.visits)
    return Moment(environment, learners)
