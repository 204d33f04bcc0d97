"""What one regression knows: by hand, under sampling, when shared, and under adaptive data."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bandit.engine.agent import Agent
from bandit.engine.learner import Learner
from bandit.environments.factory import make_environment
from bandit.environments.loading import load_scenario
from bandit.environments.protocol import Editable
from bandit.policies.contract import Fit
from bandit.policies.models.oful import proven_radius
from bandit.policies.spec import parse_spec
from bandit.stats import geometry
from bandit.studies.lessons.classroom import STORIES, draw_visits, serve, true_weights, views_of
from bandit.visits import Flags, Floats

MIDDLING_READER = np.array([0.5, 0.5])
FORCED_VIEWS, ADAPTIVE_VISITS = 20, 1000
_COMET = 2


def fit_rows(rows: Floats, spec: str) -> Fit:
    """One story's regression after `rows` of two features and a reward, learned one at a time."""
    agent = Agent(spec)
    agent.choose([0, 0], ["story"])  # so that a table with no rows has a regression too
    for *x, reward in rows:
        agent.learn(x, "story", reward)
    return agent.fit("story")


def first_views(count: int, spec: str) -> Fit:
    """The cup final's regression after its first views, mostly by sports fans."""
    u, uniforms = np.random.default_rng(4).random((1000, 2))[:count].T
    contexts = np.column_stack([u**0.3, 1 - u**0.3])
    return fit_rows(np.column_stack([contexts, uniforms < contexts @ true_weights()[0]]), spec)


class FirstEstimates(NamedTuple):
    segments: tuple[str, ...]
    truth: Floats
    means: Floats
    """[policy, segment]"""
    widths: Floats


@lru_cache(64)
def first_estimates(specs: tuple[str, ...], visits: int, topic: str) -> FirstEstimates:
    """What each policy expects of a story published after `visits` of the front page."""
    environment = make_environment(load_scenario("front-page"), 0)
    assert isinstance(environment, Editable)
    learners = [Learner(parse_spec(spec), *environment.lengths) for spec in specs]
    for block in environment.blocks(visits):
        for learner in learners:
            learner.run_block(block.visits)
    story = environment.publish(topic, "", boost=1)
    readers = environment.audience.context(np.eye(environment.scenario.segments))
    looks = [
        [one.peek(x, [story.id], np.array([story.features])) for x in readers] for one in learners
    ]
    means, widths = np.array([[(look.mean[0], look.width[0]) for look in row] for row in looks]).T
    truth = np.array([environment.true_ctr(x)[-1] for x in readers])
    return FirstEstimates(environment.audience.names, truth, means.T, widths.T)


class Collected(NamedTuple):
    """Of the comet story, for the middling reader. Each array has an entry for each run."""

    truth: float
    estimates: Floats
    classical_reach: Floats
    proven_reach: Floats
    proven_failed: Floats
    """Whether the true weights were outside the proven ellipsoid after any view."""

    @property
    def classical_missed(self) -> Flags:
        return np.abs(self.estimates - self.truth) > self.classical_reach


@lru_cache(32)
def collect(epsilon: float, runs: int) -> Collected:
    """Views are collected by epsilon-greedy: 1 is a random experiment, and 0 is greedy."""
    truth, rows = true_weights()[_COMET], []
    for run in range(runs):
        visits = draw_visits(run, ADAPTIVE_VISITS, true_weights(), FORCED_VIEWS)
        learner, choices = serve(f"egreedy-disjoint:epsilon={epsilon}", visits, run)
        (fit,) = learner.fits([STORIES[_COMET]], visits.features)
        classical, proven = geometry.ellipsoid(fit, "classical"), geometry.ellipsoid(fit, "proven")
        path = geometry.path(*views_of(_COMET, visits, choices))
        failed = (path.distances(truth) > proven_radius(path.gain, 1.0, 0.05, 0.5, 1.0)).any()
        x = MIDDLING_READER
        rows.append((classical.estimate(x), classical.reach(x), proven.reach(x), failed))
    return Collected(float(truth @ MIDDLING_READER), *np.array(rows).T)
