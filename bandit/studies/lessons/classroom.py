"""The three-story site that most lessons use, cheap enough to run hundreds of times."""

from functools import cache

import numpy as np

from bandit.engine.learner import Learner
from bandit.engine.loop import Choices
from bandit.environments.loading import load_scenario
from bandit.policies.spec import parse_spec
from bandit.visits import Floats, Visits

STORIES = ("Cup final", "Markets", "Comet")


@cache
def true_weights() -> Floats:
    """[story, segment]"""
    return np.array([story.appeal for story in load_scenario("classroom").stories])


def draw_visits(run: int, count: int, weights: Floats, forced: int = 0) -> Visits:
    """Readers are (u, 1 - u). The first visits show each story `forced` times, with no choice."""
    stories = len(weights)
    u, uniforms = np.random.default_rng(run).random((2, forced * stories + count))
    contexts = np.column_stack([u, 1 - u])
    pools = np.vstack([np.arange(stories), np.arange(stories)[:, None].repeat(stories, axis=1)])
    pool_of = np.concatenate([1 + np.arange(forced * stories) % stories, np.zeros(count, np.int64)])
    chances = np.take_along_axis(contexts @ weights.T, pools[pool_of], axis=1)
    return Visits(
        start=0,
        contexts=contexts,
        articles=STORIES,
        features=np.ones((stories, 1)),
        pools=pools,
        pool_sizes=np.array([stories] + [1] * stories),
        pool_of=pool_of,
        outcomes=(uniforms[:, None] < chances).astype(float)[:, None],
        true_ctr=chances,
    )


def serve(spec: str, visits: Visits, run: int) -> tuple[Learner, Choices]:
    learner = Learner(parse_spec(spec), 2, 1, seed=run)
    return learner, learner.run_block(visits)


def views_of(story: int, visits: Visits, choices: Choices) -> tuple[Floats, Floats]:
    """The readers who were shown a story, and whether each clicked."""
    shown = visits.articles_at(choices.chosen[:, 0]) == story
    return visits.contexts[shown], choices.reward[shown, 0]
