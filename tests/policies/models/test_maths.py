"""The models against answers that were reached another way."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mabwiser.mab import MAB, LearningPolicy

from bandit import Agent, BanditError
from bandit.engine.learner import Learner
from bandit.policies.rules import best_of
from bandit.policies.spec import parse_spec


def history(seed, visits, articles, features):
    rng = np.random.default_rng(seed)
    return (
        rng.normal(size=(visits, features)),
        rng.integers(articles, size=visits),
        rng.random(visits),
    )


def ridge_solution(rows, rewards, penalties, questions):
    V = np.diag(penalties) + rows.T @ rows
    mean = questions @ np.linalg.solve(V, rows.T @ rewards)
    return mean, np.sqrt((questions * np.linalg.solve(V, questions.T).T).sum(axis=1))


def test_the_bonus_is_alpha_times_the_root():
    agent = Agent("linucb:alpha=2,ridge=1")
    agent.learn([1, 2], "a", 1)
    agent.learn([0, 1], "a", 0)
    row = agent.explain([1, 1], ["a"]).loc["a"]
    assert row.tolist() == pytest.approx([0.5, 0.5**0.5, 2 * 0.5**0.5, 0.5 + 2 * 0.5**0.5])


def test_an_unseen_article_has_the_priors_width():
    assert Agent("linucb:ridge=10").explain([1, 0], ["a"])["width"]["a"] == pytest.approx(0.1**0.5)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 1500), st.integers(1, 9), st.sampled_from([0.1, 1.0, 30.0]))
def test_linucb_equals_a_direct_solve(visits, features, ridge):
    contexts, shown, rewards = history(visits, visits, 5, features)
    agent = Agent(f"linucb:ridge={ridge}")
    for x, article, reward in zip(contexts, shown, rewards, strict=True):
        agent.learn(x, article, reward)
    x = np.linspace(-1, 2, features)
    table = agent.explain(x, range(5))
    for article in range(5):
        own = shown == article
        (mean,), (width,) = ridge_solution(contexts[own], rewards[own], [ridge] * features, x[None])
        assert table.loc[article, ["mean", "width"]].tolist() == pytest.approx(
            [mean, width], abs=1e-9
        )


def test_linucb_equals_mabwiser():
    contexts, shown, rewards = history(0, 3000, 7, 4)
    peer = MAB(list(range(7)), LearningPolicy.LinUCB(alpha=0.7, l2_lambda=1))
    peer.fit(shown, rewards, contexts)
    agent = Agent("linucb:alpha=0.7")
    for x, article, reward in zip(contexts, shown, rewards, strict=True):
        agent.learn(x, article, reward)
    for x in contexts[:20]:
        expected = peer.predict_expectations(x[None])
        assert agent.explain(x, range(7))["score"].to_dict() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("ridge", "shared_ridge"), [(1, 1), (300, 0.5), (0.2, 40)])
def test_hybrid_equals_the_stacked_regression(ridge, shared_ridge):
    """Articles arrive late and retire early, and the last is never shown."""
    d, k, articles = 4, 3, 7
    contexts, shown, rewards = history(1, 2000, articles - 1, d)
    shown[:500] %= 3
    shown[1000:] = np.maximum(shown[1000:], 1)
    features = np.random.default_rng(2).normal(size=(articles, k))
    agent = Agent(f"linucb-hybrid:ridge={ridge},shared_ridge={shared_ridge}")
    for visit, (x, article, reward) in enumerate(zip(contexts, shown, rewards, strict=True)):
        if visit == 1000:
            agent.retire(0)
        agent.learn(x, article, reward, features=features[article])

    def stacked(x, article):
        return np.concatenate(
            [np.kron(x, features[article]), np.kron(np.eye(articles)[article], x)]
        )

    x, pool = contexts[0], range(1, articles)
    mean, width = ridge_solution(
        np.array(list(map(stacked, contexts, shown))),
        rewards,
        [shared_ridge] * d * k + [ridge] * d * articles,
        np.array([stacked(x, article) for article in pool]),
    )
    table = agent.explain(x, {article: features[article] for article in pool})
    assert table["mean"].tolist() == pytest.approx(mean, abs=1e-9)
    assert table["width"].tolist() == pytest.approx(width, abs=1e-9)


@pytest.mark.parametrize(("d", "used"), [(1, 1), (16, 16), (17, 17), (40, 3)])
@pytest.mark.parametrize("spec", ["linucb:ridge=2", "linucb-hybrid:ridge=2,shared_ridge=2"])
def test_short_long_and_sparse_contexts_all_equal_a_direct_solve(spec, d, used):
    """Each takes another path. Eleven articles overflow one group of lanes."""
    contexts, shown, rewards = history(3, 300, 11, d)
    rng, features = np.random.default_rng(4), np.linspace(-1, 1, 22).reshape(11, 2)
    contexts *= rng.permuted(np.tile(np.arange(d) < used, (300, 1)), axis=1)
    agent = Agent(spec)
    for x, article, reward in zip(contexts, shown, rewards, strict=True):
        agent.learn(x, article, reward, features=features[article])

    def stacked(x, article):
        return np.kron(np.r_[features[article] * ("hybrid" in spec), np.eye(11)[article]], x)

    rows = np.array(list(map(stacked, contexts, shown)))
    for pool in (range(11), [10, 2, 7], [9]):
        asked = np.array([stacked(contexts[0], article) for article in pool])
        mean, width = ridge_solution(rows, rewards, [2] * rows.shape[1], asked)
        table = agent.explain(contexts[0], {article: features[article] for article in pool})
        assert table["mean"].tolist() == pytest.approx(mean, abs=1e-9)
        assert table["width"].tolist() == pytest.approx(width, abs=1e-9)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([-np.inf, -1.0, 0.0, 0.5, np.inf]), min_size=1, max_size=26))
def test_the_best_score_its_ties_and_its_place_are_numpys(scores):
    scores = np.array(scores)
    best, ties, place = best_of(scores)
    assert (best, place) == (scores.max(), scores.argmax())
    assert ties == (scores == best).sum()
    assert best_of(np.append(scores, np.nan))[1] == 0


def test_the_proven_radius_by_hand():
    agent = Agent("linucb-theory:delta=0.05,noise=0.5,norm=1,ridge=1")
    for radius in (2.22387, 2.29273):
        row = agent.explain([0, 1], ["a"]).loc["a"]
        assert row["bonus"] / row["width"] == pytest.approx(radius, abs=1e-5)
        agent.learn([1, 0], "a", 1)


def test_ucb_follows_the_counts_and_tries_unseen_articles_first():
    agent = Agent("ucb:alpha=0.5")
    for reward in (1, 1, 1, 0):
        agent.learn([1], "a", reward)
    assert agent.explain([1], ["a"]).loc["a"].tolist() == [0.75, 0.5, 0.25, 1.0]
    assert agent.choose([1], ["a", "b"]).article == "b"


def test_ucb1_gives_an_idle_article_a_growing_bonus():
    agent = Agent("ucb1")
    for article in ["A", "B"] + ["A"] * 100:
        agent.learn([1], article, 0)
    assert agent.explain([1], ["A", "B"])["bonus"]["B"] == pytest.approx((2 * np.log(102)) ** 0.5)


def share_of(agent, article, pool, draws=20_000):
    return np.mean([agent.choose([1], pool).article == article for _ in range(draws)])


def test_lints_draws_from_the_posterior():
    agent = Agent("lints:sigma=1")
    agent.learn([1], "a", 1)  # N(0.5, 0.5) against N(0, 1)
    assert share_of(agent, "a", ["a", "b"]) == pytest.approx(0.658, abs=0.012)


def test_beta_ts_draws_from_the_posterior():
    agent = Agent("beta-ts")
    for reward in (1, 1, 0):  # Beta(3, 2) beats a uniform draw with the chance of its mean
        agent.learn([1], "a", reward)
    assert share_of(agent, "a", ["a", "b"]) == pytest.approx(0.6, abs=0.012)


def test_epsilon_greedy_reports_the_exact_chance_with_ties():
    agent = Agent("egreedy:epsilon=0.2")
    agent.learn([1], "a", 1)
    agent.learn([1], "b", 1)
    decisions = pd.DataFrame([agent.choose([1], list("abcd")) for _ in range(8000)])
    expected = {"a": 0.45, "b": 0.45, "c": 0.05, "d": 0.05}
    assert decisions["probability"].tolist() == pytest.approx(
        decisions["article"].map(expected).tolist()
    )
    assert decisions["article"].value_counts(normalize=True).to_dict() == pytest.approx(
        expected, abs=0.02
    )


def test_fixed_plays_at_random_only_while_its_article_is_away():
    agent = Agent("fixed:article=7")
    assert {agent.choose([1], [6, 7, 8]).article for _ in range(50)} == {7}
    assert {agent.choose([1], [6, 8]).article for _ in range(50)} == {6, 8}


@pytest.mark.parametrize("spec", ["linucb", "linucb-hybrid"])
def test_a_raw_time_is_refused_by_name_and_changes_nothing(spec):
    agent = Agent(spec)
    with pytest.raises(BanditError, match=r"Feature 2 of the context .* 1\.7e\+09"):
        agent.learn([1, 1.7e9], "a", 1)
    assert agent.explain([1, 0, 0], ["a"])["mean"]["a"] == 0


def test_the_largest_accepted_context_is_still_accurate():
    agent, x, visits = Agent("linucb"), [999, 999], 3000
    for _ in range(visits):
        agent.learn(x, "a", 1)
    size = 2 * 999**2
    row = agent.explain(x, ["a"]).loc["a"]
    assert row["width"] == pytest.approx(float(Fraction(size, 1 + visits * size)) ** 0.5, rel=1e-4)
    assert row["mean"] == pytest.approx(1, abs=1e-6)


def test_the_published_result_on_the_course_data(shared_data):
    learner, rewards, one = (
        Learner(parse_spec("linucb:alpha=1,ridge=1"), 10, 1),
        [],
        np.ones((1, 1)),
    )
    for arm, reward, *counts in np.loadtxt(shared_data / "course" / "dataset.txt"):
        contexts = np.reshape(counts, (10, 10))
        looks = [learner.peek(x, [str(a)], one) for a, x in enumerate(contexts, 1)]
        chosen = int(np.argmax([look.mean + look.bonus for look in looks])) + 1
        if chosen == arm:
            learner.learn(contexts[chosen - 1], str(chosen), one[0], reward)
            rewards.append(reward)
            if len(rewards) == 800:
                break
    assert sum(rewards) / 800 == 0.530


@pytest.mark.parametrize("features", [1, 2, 5, 7, 8, 9, 16, 17])
def test_an_articles_score_is_the_same_to_the_bit_in_any_pool(features):
    """A large pool is scored from a table, and a small one from each article's own rows."""
    contexts, shown, rewards = history(features, 600, 200, features)
    learner, ids = Learner(parse_spec("linucb"), features, 1), [str(n) for n in range(200)]
    blank, x = np.zeros((600, 1)), contexts[0]
    learner.learn_many(contexts, [ids[n] for n in shown], blank, rewards, np.ones(600))
    among_all = learner.choose(x, ids, blank[:200])
    for n in shown[:20]:
        alone = learner.choose(x, [ids[n]], blank[:1])
        assert (alone.mean[0], alone.width[0]) == (among_all.mean[n], among_all.width[n])
        solved = ridge_solution(
            contexts[shown == n], rewards[shown == n], np.ones(features), x[None]
        )
        assert [alone.mean, alone.width] == pytest.approx(np.array(solved))
