"""Replay one event at a time, and what a biased log does to it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from bandit.engine.agent import Agent
from bandit.stats.estimates import Estimate
from bandit.stats.intervals import Intervals
from bandit.stats.sums import Design, SnipsSums
from bandit.studies.lessons.classroom import STORIES, draw_visits, true_weights

SMALL_LOG, LARGE_LOG = 24, 30_000


class Step(NamedTuple):
    sporty: float
    """The reader's membership of the sports fans."""
    logged: str
    clicked: bool
    chosen: str

    @property
    def kept(self) -> bool:
        return self.logged == self.chosen


@cache
def small_replay() -> list[Step]:
    """LinUCB's path through a short uniform log."""
    visits, agent, steps = draw_visits(1, SMALL_LOG, true_weights()), Agent("linucb:alpha=1"), []
    logged = np.random.default_rng(0).integers(len(STORIES), size=SMALL_LOG)
    for x, outcomes, place in zip(visits.contexts, visits.outcomes[:, 0], logged, strict=True):
        step = Step(
            x[0], STORIES[place], bool(outcomes[place]), str(agent.choose(x, STORIES).article)
        )
        if step.kept:
            agent.learn(x, step.logged, step.clicked)
        steps.append(step)
    return steps


class Biased(NamedTuple):
    truth: float
    plain: Estimate
    weighted: Estimate


def biased_replay(bias: float) -> Biased:
    """Judges "always the cup final" on a log that showed the best story with probability `bias`."""
    visits = draw_visits(0, LARGE_LOG, true_weights())
    propensity = (1 - bias) / len(STORIES) + bias * (visits.truth.argmax(axis=1) == 0)
    matched = np.random.default_rng(1).random(LARGE_LOG) < propensity
    sums = SnipsSums.zeros(3, 1)
    equal = matched / matched.mean()  # weights that average less than 1 would stand for a gap
    weights = np.array([[equal], [matched / propensity]])
    sums.add(weights, visits.outcomes[:, 0, 0] * matched, Design(np.ones(LARGE_LOG)))
    return Biased(float(visits.truth[:, 0].mean()), *map(Intervals(sums).snips, (0, 1)))
