"""Every model's estimate is of the click probability, wherever an article was shown."""

from dataclasses import replace

import numpy as np
import pytest

from bandit import Agent, geometry, load_plugin
from bandit.engine.learner import Learner
from bandit.environments.loading import load_scenario
from bandit.environments.news.simulator import Simulator
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.spec import parse_spec
from tests.policies.test_plugins import EXAMPLE, OTHERS

TRUTH = 0.7, 0.5, 0.3
READER = np.array([0.5, 0.5])
# dr-lasso needs a pool that changes.
LEARNING = [name for name, policy in CATALOGUE.items() if policy.learns and name != "dr-lasso"]


def estimates(spec, visits):
    """The worst story settles at the bottom, where it is clicked only 12% of the time."""
    stories = [{"topic": "Sport", "headline": str(p), "appeal": [p, p]} for p in TRUTH]
    settings = {"positions": 3, "examination": [0.9, 0.6, 0.4], "stories": stories}
    environment = Simulator(load_scenario("classroom", settings), 0)
    learner = Learner(parse_spec(spec), *environment.lengths)
    for block in environment.blocks(visits):
        learner.run_block(block.visits)
    assert environment.true_ctr(READER) == pytest.approx(TRUTH)
    return learner.peek(READER, *environment.offer()).mean


@pytest.mark.parametrize("spec", LEARNING)
def test_estimates_converge_on_the_truth(spec):
    spec = "ab-test:views=1e9" if spec == "ab-test" else spec  # or it would stop learning
    visits = 5000 if spec == "linucb-neural" else 20_000
    assert estimates(spec, visits) == pytest.approx(TRUTH, abs=3.5 / visits**0.5)


def test_the_doubly_robust_lasso_converges_where_the_pool_changes():
    settings = {"positions": 2, "examination": [0.8, 0.4], "offered": 2}
    environment = Simulator(load_scenario("classroom", settings), 0)
    learner = Learner(parse_spec("dr-lasso:lambda2=1e-4,lambda1=30"), 2, 3)
    for visits, _ in environment.blocks(60_000):
        learner.run_block(replace(visits, features=np.eye(3)))
    found = learner.peek(READER, visits.articles, np.eye(3)).mean
    assert found == pytest.approx(environment.true_ctr(READER), abs=0.02)


@pytest.mark.parametrize("name", ["beta", "soft-max"])
def test_a_plugin_that_knows_nothing_of_examination_converges_too(name, tmp_path):
    (tmp_path / "mine.py").write_text(OTHERS)
    load_plugin(tmp_path / "mine.py")
    assert estimates(name, 1500) == pytest.approx(TRUTH, abs=0.07)


def views(count, seed=0):
    rng = np.random.default_rng(seed)
    x, q = rng.dirichlet([1, 1], count), rng.choice([1, 0.5, 0.1], count)
    return x, q, 1.0 * (rng.random(count) < q * (x @ [0.1, 0.3]))


def taught(spec, x, q, rewards):
    agent = Agent(spec)
    for row in range(len(x)):
        agent.learn(x[row], "a", rewards[row], features=[1], examination=q[row])
    return agent


@pytest.mark.parametrize(
    ("spec", "ridge", "weights"),
    [
        ("linucb", 1, np.ones(200)),
        ("linucb-theory:ridge=3", 3, np.ones(200)),
        # One own and one shared weight, each with a penalty of 1, act as one with a penalty of 1/2.
        ("linucb-hybrid", 0.5, np.ones(200)),
        ("linucb-kernel:linear=1", 1, np.ones(200)),
        ("linucb-window:window=50", 1, np.arange(200) >= 150),
        ("linucb-discounted:gamma=0.99", 1, 0.99 ** np.arange(199, -1, -1)),
        ("hopeful:hope=0", 1, np.ones(200)),
    ],
)
def test_ridge_models_match_a_direct_solve(spec, ridge, weights, tmp_path):
    told = EXAMPLE.replace("x, reward):", "x, reward, examination):\n        x = examination * x")
    (tmp_path / "mine.py").write_text(told)
    load_plugin(tmp_path / "mine.py")
    x, q, rewards = views(200)
    gram = ridge * np.eye(2) + (x.T * weights * q**2) @ x
    mean = READER @ np.linalg.solve(gram, x.T @ (weights * q * rewards))
    width = (READER @ np.linalg.solve(gram, READER)) ** 0.5
    found = taught(spec, x, q, rewards).explain(READER, ["a"])
    assert found.loc["a", ["mean", "width"]].tolist() == pytest.approx([mean, width])


def test_a_view_counts_as_its_examination():
    agent = taught("ucb", np.ones((3, 1)), [1, 0.5, 0.1], [0, 1, 0])
    found = agent.explain([1], ["a"]).loc["a", ["mean", "width"]]
    assert found.tolist() == pytest.approx([1 / 1.6, 1.6**-0.5])
    assert taught("beta-ts", np.ones((3, 1)), [0.1] * 3, [1] * 3).choose([1], ["a", "b"])


def test_the_classical_interval_is_whites_when_examination_varies():
    x, q, rewards = views(3000)
    fit, rows = taught("linucb", x, q, rewards).fit("a"), q[:, None] * x
    errors = rewards - rows @ np.linalg.lstsq(rows, rewards)[0]
    influence = rows @ np.linalg.solve(rows.T @ rows, READER)
    white = 1.96 * np.linalg.norm(influence * errors)
    assert geometry.ellipsoid(fit, "classical").reach(READER) == pytest.approx(white, rel=0.03)
    assert fit.views == 3000
