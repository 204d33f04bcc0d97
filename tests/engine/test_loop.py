import sys
from dataclasses import replace

import numpy as np
import pytest

from bandit import Agent
from bandit.engine import learner as learner_module
from bandit.engine.boxes import Box
from bandit.engine.learner import Learner, learning_visits
from bandit.environments.loading import load_scenario
from bandit.environments.news.simulator import Simulator
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.spec import parse_spec

SPECS = [name if name != "fixed" else "fixed:article=2" for name in CATALOGUE]


def simulated(visits):
    environment = Simulator(load_scenario("front-page"), 0)
    return environment.lengths, [stretch.visits for stretch in environment.blocks(visits)]


@pytest.mark.parametrize("spec", SPECS)
def test_the_loop_and_agent_make_the_same_choices(spec):
    lengths, blocks = simulated(1500)
    learner, agent = Learner(parse_spec(spec), *lengths), Agent(spec)
    assert any(visits.retired for visits in blocks)
    for visits in blocks:
        choices = learner.run_block(visits)
        for article in visits.retired:
            agent.retire(article)
        pool = dict(zip(visits.articles, visits.features, strict=True))
        for x, outcomes, place in zip(
            visits.contexts, visits.outcomes[:, 0], choices.chosen[:, 0], strict=True
        ):
            decision = agent.choose(x, pool)
            assert decision.article == visits.articles[place]
            agent.learn(x, decision.article, outcomes[place], decision=decision)


def test_the_loop_also_runs_as_plain_python(monkeypatch):
    lengths, (visits, *_) = simulated(100)
    compiled = Learner(parse_spec("beta-ts"), *lengths).run_block(visits)
    monkeypatch.setattr(learner_module, "Box", lambda value, *_: Box(value, compiled=False))
    plain = Learner(parse_spec("beta-ts"), *lengths).run_block(visits)
    assert plain.chosen.tolist() == compiled.chosen.tolist()


def test_deployed_worth_is_that_of_the_best_estimate_with_ties_averaged():
    lengths, (visits, *_) = simulated(40)
    choices = Learner(parse_spec("egreedy:epsilon=1"), *lengths).run_block(visits)
    clicks, views = np.zeros((2, len(visits.articles)))
    for visit, place in enumerate(choices.chosen[:, 0]):
        means = clicks / np.maximum(views, 1)
        assert choices.deployed[visit, 0] == pytest.approx(
            visits.truth[visit][means == means.max()].mean()
        )
        assert choices.expected[visit, 0] == pytest.approx(visits.truth[visit].mean())
        clicks[place] += visits.outcomes[visit, 0, place]
        views[place] += 1


def test_a_learn_share_takes_that_share_of_every_third_visit_too():
    _, blocks = simulated(9000)
    teaches = np.concatenate([learning_visits(visits, 1 / 3) for visits in blocks])
    assert [teaches[start::3].mean() for start in range(3)] == pytest.approx([1 / 3] * 3, abs=0.005)


def test_retired_articles_leave_no_state_behind():
    lengths, blocks = simulated(60_000)
    learner = Learner(parse_spec("linucb"), *lengths)
    for visits in blocks:
        learner.run_block(visits)
    assert len({article for visits in blocks for article in visits.articles}) > 150
    assert learner.shape.slots == 8


def test_the_compiled_steps_keep_hold_of_nothing():
    """Live makes its policies anew at every update, so anything kept would pile up."""
    lengths, (visits, *_) = simulated(10)
    learner = Learner(parse_spec("linucb"), *lengths)

    def references():
        learner.run_block(visits)
        learner.choose(visits.contexts[0], visits.articles, visits.features)
        return sys.getrefcount(learner._rng), sys.getrefcount(visits.truth)

    assert references() == references()


@pytest.mark.parametrize("delay", [0, 50])
def test_a_visit_that_stands_for_several_is_a_weighted_one(delay):
    lengths, (visits, *_) = simulated(100)
    copies = np.arange(len(visits)) % 7
    learner = Learner(parse_spec("linucb"), *lengths)
    chosen = learner.run_block(replace(visits, copies=copies[:, None], delay=delay)).chosen[:, 0]
    for place, fit in enumerate(learner.fits(visits.articles, visits.features)):
        x, weights = visits.contexts, copies * (chosen == place)
        gram = np.eye(x.shape[1]) + (x.T * weights) @ x
        theta = np.linalg.solve(gram, (x.T * weights) @ visits.outcomes[:, 0, place])
        assert fit.theta == pytest.approx(theta)
