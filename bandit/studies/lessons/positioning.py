"""Position bias: an editor puts three stories in the wrong order, and then a policy takes over."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from bandit.engine.learner import Learner
from bandit.policies.spec import parse_spec
from bandit.studies.lessons.classroom import STORIES, draw_visits
from bandit.studies.lessons.exploring import SAME_FOR_ALL
from bandit.visits import Floats

EDITORS_VISITS, POLICYS_VISITS, STEP = 2000, 2000, 100
_ONE = np.ones((len(STORIES), 1))


class Takeover(NamedTuple):
    estimates: Floats
    """[story]: from the editor's pages alone."""
    clicks: Floats
    """The expected clicks a visit, for each STEP of visits."""
    lead: str
    """The story that ends up on top."""


def examination(fall: float) -> Floats:
    """Each position is looked at `fall` times as often as the one above."""
    return fall ** np.arange(len(STORIES), dtype=float)


def best_clicks(fall: float) -> float:
    return float(examination(fall) @ np.sort(SAME_FOR_ALL)[::-1])


@cache
def takeover(fall: float, corrected: bool) -> Takeover:
    """LinUCB learns from the editor's pages and then ranks, told the examination if `corrected`."""
    looks, count = examination(fall), len(STORIES)
    chances = np.outer(looks, SAME_FOR_ALL)
    luck = np.random.default_rng(0).random((EDITORS_VISITS + POLICYS_VISITS, count, 1))
    before, after = np.split((luck < chances).astype(float), [EDITORS_VISITS])
    told = looks if corrected else np.ones(count)
    learner = Learner(parse_spec("linucb:alpha=0.3"), 1, 1)
    for page in before:
        for at, story in enumerate(STORIES):
            learner.learn(_ONE[0], story, _ONE[0], page[at, at], examination=told[at])
    estimates = learner.peek(_ONE[0], STORIES, _ONE).mean
    same_for_all = np.tile(np.reshape(SAME_FOR_ALL, (-1, 1)), 2)
    visits = replace(
        draw_visits(0, POLICYS_VISITS, same_for_all),
        contexts=np.ones((POLICYS_VISITS, 1)),
        outcomes=after,
        examination=told,
    )
    chosen = learner.run_block(visits).chosen
    pages = np.vstack([np.tile(range(count), (EDITORS_VISITS, 1)), chosen])
    clicks = np.take(SAME_FOR_ALL, pages) @ looks
    return Takeover(estimates, clicks.reshape(-1, STEP).mean(axis=1), STORIES[chosen[-1, 0]])
