"""Whether to explore, how much, and why it stops."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from bandit.engine.agent import Agent
from bandit.engine.learner import Learner
from bandit.environments.factory import make_environment
from bandit.environments.loading import load_scenario
from bandit.environments.scenario import Scenario
from bandit.policies.spec import parse_spec
from bandit.stats import geometry
from bandit.studies.lessons.classroom import STORIES, draw_visits, serve, true_weights, views_of
from bandit.visits import Floats, at_places

GREEDY = "egreedy:epsilon=0"
SAME_FOR_ALL = (0.1, 0.2, 0.3)
RACES, RACE_VISITS = 100, 2000
LONG_RUNS, LONG_VISITS = 20, 30_000
ALPHAS = (0.03, 0.1, 0.2, 0.3, 0.5, 1.0, 2.0)
SWEEP_SEEDS, SWEEP_VISITS = 3, 40_000


class Race(NamedTuple):
    ctr: Floats
    """[visit]: the CTR so far, as a mean over the runs."""
    oracle: Floats
    favourites: Floats
    """[story]: the share of runs in which it was the most shown of the last 200 visits."""


def site(readers_differ: bool) -> Scenario:
    classroom = load_scenario("classroom")
    if readers_differ:
        return classroom
    stories = [
        story.model_dump() | {"appeal": (chance, chance)}
        for story, chance in zip(classroom.stories, SAME_FOR_ALL, strict=True)
    ]
    about = "Three stories, each of which all readers like alike."
    return load_scenario(
        classroom, {"name": "three-stories", "description": about, "stories": stories}
    )


@lru_cache(64)
def race(spec: str, readers_differ: bool) -> Race:
    weights = np.array([story.appeal for story in site(readers_differ).stories])
    earned, best = np.zeros((2, RACE_VISITS))
    favourites = np.zeros(len(STORIES))
    for run in range(RACES):
        visits = draw_visits(run, RACE_VISITS, weights)
        chosen = serve(spec, visits, run)[1].chosen[:, 0]
        earned += at_places(visits.truth, chosen)
        best += np.maximum.reduce(list(visits.truth.T))
        favourites[np.bincount(chosen[-200:]).argmax()] += 1
    so_far = RACES * np.arange(1, RACE_VISITS + 1)
    return Race(earned.cumsum() / so_far, best.cumsum() / so_far, favourites / RACES)


def stuck_seed(readers_differ: bool) -> int:
    """The first seed on whose site greedy settles on a story that is not the best."""
    for seed in count():
        environment = make_environment(site(readers_differ), seed)
        greedy = Learner(parse_spec(GREEDY), *environment.lengths, seed)
        *_, last = (greedy.run_block(visits) for visits, _ in environment.blocks(RACE_VISITS))
        if last.chosen[-1, 0] != np.argmax(SAME_FOR_ALL):
            break
    return seed


def three_records(alpha: float) -> Agent:
    """LinUCB after 100 views of one story, 16 of another and 3 of a third, by mixed readers."""
    agent = Agent(f"linucb:alpha={alpha}")
    for story, views, clicks in zip(STORIES, (100, 16, 3), (30, 4, 0), strict=True):
        for view in range(views):
            u = (view + 0.5) / views
            # The clicks are spread evenly over the readers.
            clicked = int((view + 1) * clicks / views + 0.5) > int(view * clicks / views + 0.5)
            agent.learn([u, 1 - u], story, clicked)
    return agent


@lru_cache(8)
def alpha_sweep(click_rate: float) -> Floats:
    """[alpha]: LinUCB's CTR on `steady` at this click rate, as a multiple of a random story's."""
    scenario = load_scenario("steady", {"click_rate": click_rate})
    earned, random = np.zeros(len(ALPHAS)), 0.0
    for seed in range(SWEEP_SEEDS):
        environment = make_environment(scenario, seed)
        learners = [
            Learner(parse_spec(f"linucb:alpha={a}"), *environment.lengths, seed) for a in ALPHAS
        ]
        for visits, baselines in environment.blocks(SWEEP_VISITS):
            earned += [
                at_places(visits.page_truth, one.run_block(visits).chosen).sum() for one in learners
            ]
            random += baselines[0].sum()
    return earned / random


class Potential(NamedTuple):
    """Each is indexed by one story's views."""

    squared_widths: Floats
    """The running sum of min(1, width^2)."""
    gain: Floats
    bound: Floats


def potential(spec: str, ridge: float) -> Potential:
    """For the first story, in one long run."""
    visits = draw_visits(0, LONG_VISITS, true_weights())
    contexts, rewards = views_of(0, visits, serve(spec, visits, 0)[1])
    path = geometry.path(contexts, rewards, ridge)
    bound = geometry.potential_bound(np.arange(1, len(rewards) + 1), 2, 1.0, ridge)
    return Potential(np.minimum(path.squared_widths, 1).cumsum(), path.gain, bound)


@lru_cache(64)
def regret(spec: str) -> Floats:
    """[visit]: the mean over the long runs."""
    lost = np.zeros(LONG_VISITS)
    for run in range(LONG_RUNS):
        visits = draw_visits(run, LONG_VISITS, true_weights())
        best = np.maximum.reduce(list(visits.truth.T))
        lost += best - at_places(visits.truth, serve(spec, visits, run)[1].chosen[:, 0])
    return lost.cumsum() / LONG_RUNS


def late_slope(curve: Sequence[float] | Floats) -> float:
    """The slope on log axes, over the last nine tenths."""
    return float(np.log10(curve[-1] / curve[len(curve) // 10 - 1]))
