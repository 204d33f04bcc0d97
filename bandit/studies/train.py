"""Training: an agent that has learned from every event of a log, and takes that log's raw cells."""

from typing import Any

import numpy as np

from bandit.engine.agent import Agent
from bandit.engine.learner import Learner
from bandit.errors import BanditError
from bandit.execution.threads import Progress, silent
from bandit.logs import Log
from bandit.policies.spec import check_fixed, parse_spec
from bandit.studies.defaults import EXPLORE
from bandit.studies.replay.source import NEVER_OFFERED, Source, opened
from bandit.visits import Events, Floats, Visits


def train(
    log: Source,
    policy: str = "auto",
    *,
    explore: float = EXPLORE,
    seed: int = 0,
    progress: Progress = silent,
    **options: Any,
) -> Agent:
    """Returns an `Agent` for `policy` that has learned from all of `log`, in time order.

    Args:
        explore: The share of visits that it will serve at random, so that its log can be replayed.
        options: How to read the log, as in `replay`.
    """
    spec = parse_spec(policy)
    agent = Agent(policy, seed, explore)
    log, progress = opened(log, options, progress, 0.7)
    agent.encoder, reads = log.encoder, spec.policy.reads_article_features
    blocks, learner, latest = log.blocks(), None, dict[str, Floats]()
    if isinstance(log, Log):
        check_fixed([spec], log.articles.__contains__, NEVER_OFFERED)
        if reads and (others := log.raw.unoffered_articles()):
            ids = (str(log.encoder.article_id(id)) for id in others)
            latest = dict(zip(ids, log.encoder.encode("article", [*others.values()]), strict=True))
    for events in blocks:
        visits = events.visits
        features = events.features if reads else np.ones((len(events), 1))
        if learner is None:
            learner = Learner(spec, visits.contexts.shape[1], features.shape[1], seed, 0, explore)
            if reads and visits.pair_features is not None:
                learner.allow_changing_features()
            # An article that has left may come back, so it is kept if there is room.
            forgets = not (isinstance(log, Log) and _has_room(learner, len(log.articles)))
        if forgets:
            learner.retire(visits.retired)
        learner.expect(len(visits.articles), visits.pools.shape[1])
        _learn(learner, events, features, reads)
        if reads:
            latest.update(_last_offered(visits))
        progress((visits.start + len(visits)) / log.visits)
    assert learner
    agent.adopt(learner, latest)
    return agent


def _last_offered(visits: Visits) -> dict[str, Floats]:
    """Each article's features at the last visit that offered it."""
    at, place = np.nonzero(
        np.arange(visits.pools.shape[1]) < visits.pool_sizes[visits.pool_of, None]
    )
    last = np.zeros(len(visits.articles), np.int64)
    np.maximum.at(last, visits.pools[visits.pool_of[at], place], np.arange(len(at)))
    return dict(zip(visits.articles, visits.features_at(at[last], place[last]), strict=True))


def _has_room(learner: Learner, articles: int) -> bool:
    try:
        learner.check_room(articles)
    except BanditError:
        return False
    return True


def _learn(learner: Learner, events: Events, features: Floats, reads: bool) -> None:
    visits = events.visits
    rows = np.repeat(
        np.arange(len(events)), 1 if visits.copies is None else events.of(visits.copies)
    )
    ids = np.array(visits.articles, object)[visits.pools[events.pool_of, events.logged]]
    rewards = visits.outcomes[events.visit_of, events.position_of, events.logged]
    pool_means = visits.pool_means[events.visit_of] if reads else features
    odds = visits.pool_sizes[events.pool_of] * events.propensities
    learner.learn_many(
        events.contexts[rows],
        ids[rows].tolist(),
        features[rows],
        rewards[rows],
        visits.examination[events.position_of[rows]],
        (pool_means[rows], odds[rows]),
    )
