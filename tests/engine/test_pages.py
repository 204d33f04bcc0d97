"""Several positions: ranking, exact probabilities, and blocks that know only some outcomes."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from bandit import Agent, BanditError
from bandit.engine.learner import Learner
from bandit.engine.loop import EMPTY
from bandit.environments.loading import load_scenario
from bandit.environments.news.simulator import Simulator
from bandit.policies.spec import parse_spec
from bandit.snapshot import Snapshot
from bandit.visits import Visits, only_at

POOL = list("abcde")
ONES = np.ones((5, 1))


def site(**settings):
    return Simulator(load_scenario("front-page", {"positions": 3, **settings}), 0)


def taught(spec, rewards=(0.9, 0.5, 0.5, 0.2, 0.1)):
    learner = Learner(parse_spec(spec), 1, 5)
    for _ in range(10):
        for article, features, reward in zip(POOL, np.eye(5), rewards, strict=True):
            learner.learn(ONES[0], article, features, reward)
    return learner


def unknown(count, positions, size=5):
    """Visits of one reader and pool, which teach nothing."""
    pool = np.arange(5)[None], np.array([size]), np.zeros(count, np.int64)
    outcomes = np.full((count, positions, 5), np.nan)
    examination = np.linspace(1, 0.5, positions)
    contexts = np.ones((count, 1))
    return Visits(0, contexts, tuple(POOL), np.eye(5), *pool, outcomes, examination=examination)


def marginals(learner, positions, column="expected"):
    """[position, place]: a value of 1 for one place at a time reads off its probability."""
    values = np.eye(5)[:, None].repeat(positions, axis=1)
    return getattr(learner.run_block(unknown(5, positions), values=values), column).T


def test_epsilon_greedy_is_a_random_page_or_the_greedy_one_with_ties_shared():
    greedy = np.array([[1, 0, 0, 0, 0], [0, 0.5, 0.5, 0, 0], [0, 0.5, 0.5, 0, 0], [0, 0, 0, 1, 0]])
    learner = taught("egreedy:epsilon=0.3")
    assert marginals(learner, 4) == pytest.approx(0.3 / 5 + 0.7 * greedy)
    assert marginals(learner, 4, "deployed") == pytest.approx(greedy)
    assert (marginals(taught("random"), 4) == 0.2).all()


@pytest.mark.parametrize(
    "spec",
    ["random", "egreedy:epsilon=0.4", "linucb", "squarecb:gamma=2", "lasso", "dr-lasso:uniform=0"],
)
@pytest.mark.parametrize("rewards", [(0.9, 0.5, 0.5, 0.2, 0.1), (0.1, 0.7, 0.7, 0.4, 0.4)])
def test_probabilities_are_the_frequencies_at_each_position(spec, rewards):
    learner, visits = taught(spec, rewards), unknown(20_000, 4)
    claimed = marginals(learner, 4)
    made = learner.run_block(visits, values=np.zeros_like(visits.outcomes))
    assert (np.diff(np.sort(made.chosen)) > 0).all()
    assert made.probability == pytest.approx(claimed[np.arange(4), made.chosen])
    assert np.eye(5)[made.chosen].mean(axis=0) == pytest.approx(claimed, abs=0.012)


def test_an_exploring_page_is_wholly_random_and_says_so():
    learner = taught("egreedy:epsilon=0.5", (0.9, 0.7, 0.5, 0.3, 0.1))
    pages = [learner.choose(ONES[0], POOL, np.eye(5), 2).page for _ in range(3000)]
    seen = Counter((first.random, first.place, second.place) for first, second in pages)
    assert seen.pop((False, 0, 1)) == pytest.approx(1500, abs=90)
    assert list(seen.values()) == pytest.approx([75] * 20, abs=30)


def test_rank_is_best_first_and_peeking_agrees():
    agent = Agent("linucb")
    for article, reward in zip([3, 1, 2], [0.5, 0.1, 0.9], strict=True):
        agent.learn([1], article, reward)
    page = agent.rank([1], [1, 2, 3], 5)
    assert [(one.article, one.probability) for one in page] == [(2, 1), (3, 1), (1, 1)]
    assert [one.probability for one in Agent("lints").rank([1], POOL, 2)] == [None, None]
    learner = taught("lints:sigma=5")
    assert learner.peek(ONES[0], POOL, np.eye(5), 4).page == (
        learner.choose(ONES[0], POOL, np.eye(5), 4).page
    )


@pytest.mark.parametrize("bad", [0, -1, 1.5, np.nan, "1", None])
def test_a_bad_k_or_examination_is_refused(bad):
    with pytest.raises(BanditError, match="k must be"):
        Agent().rank([1], POOL, bad)
    with pytest.raises(BanditError, match="Examination is"):
        Agent().learn([1], "a", 1, examination=bad)


@pytest.mark.parametrize("spec", ["egreedy", "lints", "linucb-hybrid", "lasso", "dr-lasso"])
def test_the_loop_and_agent_rank_alike(spec):
    environment = site()
    learner, agent = Learner(parse_spec(spec), *environment.lengths), Agent(spec)
    visits, _ = next(environment.blocks(100))
    made, pool = learner.run_block(visits), dict(zip(visits.articles, visits.features, strict=True))
    for x, places, rewards in zip(visits.contexts, made.chosen, made.reward, strict=True):
        page = agent.rank(x, pool, 3)
        assert [one.article for one in page] == [visits.articles[place] for place in places]
        for one, reward, q in zip(page, rewards, visits.examination, strict=True):
            agent.learn(x, one.article, reward, decision=one, examination=q)


@pytest.mark.parametrize("delay", [0, 50])
def test_a_log_of_pages_teaches_where_the_policy_agrees_at_that_position(delay):
    rng, environment = np.random.default_rng(0), site(lifetime_hours=[])
    visits, _ = next(environment.blocks(1000))
    logged, rewards = rng.integers(8, size=(1000, 3)), rng.random((1000, 3))
    rewards[rng.random((1000, 3)) < 0.3] = np.nan
    copies = rng.integers(3, size=(1000, 3))
    visits = replace(visits, outcomes=only_at(logged, rewards, 8), copies=copies, delay=delay)
    learner = Learner(parse_spec("linucb"), *environment.lengths)
    chosen = learner.run_block(visits).chosen
    for place, fit in enumerate(learner.fits(visits.articles, visits.features)):
        times = copies * (chosen == place) * (logged == place) * ~np.isnan(rewards)
        x, q = visits.contexts, visits.examination
        gram = np.eye(6) + (x.T * (times @ q**2)) @ x
        theta = np.linalg.solve(gram, x.T @ (times * np.nan_to_num(rewards) @ q))
        assert (fit.theta, fit.views) == (pytest.approx(theta), times.sum())


@pytest.mark.parametrize("delay", [0, 5])
def test_a_small_pool_leaves_positions_empty(delay):
    visits = replace(unknown(10, 4, size=2), outcomes=np.ones((10, 4, 5)), delay=delay)
    learner = Learner(parse_spec("egreedy"), 1, 5)
    made = learner.run_block(visits, values=visits.outcomes)
    assert (np.sort(made.chosen) == [EMPTY, EMPTY, 0, 1]).all()
    assert made.expected[0] == pytest.approx([1, 1, 0, 0])
    assert learner.outcomes == 20


@pytest.mark.parametrize("spec", ["linucb-window:window=200", "auto", "lasso", "linucb-discounted"])
def test_delayed_pages_go_on_exactly_from_a_snapshot(spec):
    def run(*stops):
        environment = site(delay=30)
        learner = Learner(parse_spec(spec), *environment.lengths)
        for stop in stops:
            learner = Learner.restore(Snapshot.from_bytes(learner.snapshot().to_bytes()))
            for visits, _ in environment.blocks(stop):
                learner.run_block(visits, 0.5)
        return learner.outcomes, learner.waiting, learner.snapshot().arrays

    np.testing.assert_equal(run(47, 211, 400), run(400))
    assert sum(run(400)[:2]) == pytest.approx(600, abs=6)
