import numpy as np
import pytest

from bandit import Agent
from bandit.engine.learner import Learner
from bandit.environments.loading import load_scenario
from bandit.environments.news.simulator import Simulator
from bandit.policies.spec import parse_spec
from bandit.snapshot import Snapshot

DELAY = 333


def environment():
    return Simulator(load_scenario("front-page", {"delay": DELAY, "offered": 5}), 0)


@pytest.mark.parametrize("spec", ["linucb-hybrid", "dr-lasso:uniform=0", "linucb-window:window=99"])
def test_a_delay_is_an_agent_that_is_taught_in_batches(spec):
    site = environment()
    learner, agent, waiting, leaving = Learner(parse_spec(spec), *site.lengths), Agent(spec), [], []
    for visits, _ in site.blocks(3000):
        choices = learner.run_block(visits)
        leaving += visits.retired
        for at, x in enumerate(visits.contexts):
            pool = {
                visits.articles[a]: visits.features[a] for a in visits.pools[visits.pool_of[at]]
            }
            decision = agent.choose(x, pool)
            assert decision.article == list(pool)[choices.chosen[at, 0]]
            waiting.append((x, decision, choices.reward[at, 0]))
            if len(waiting) == DELAY:
                for context, made, reward in waiting:
                    agent.learn(context, made.article, reward, decision=made)
                waiting.clear()
    assert leaving
    assert (learner.outcomes, learner.waiting) == (2997, 3)


def test_clicks_on_their_way_are_saved():
    def choices(stops, reload):
        site, made = environment(), []
        learner = Learner(parse_spec("linucb-hybrid"), *site.lengths)
        for stop in stops:
            made += [learner.run_block(visits).chosen for visits, _ in site.blocks(stop)]
            if reload:
                learner = Learner.restore(Snapshot.from_bytes(learner.snapshot().to_bytes()))
        return np.concatenate(made).tolist(), learner.snapshot().facts["articles"]

    assert choices(range(50, 4001, 50), reload=True) == choices([4000], reload=False)
