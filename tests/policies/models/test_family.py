"""The extensions of LinUCB against hand cases, direct solves and scikit-learn."""

import numpy as np
import pytest
from scipy import optimize, special
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import Lasso

from bandit import Agent, BanditError
from bandit.policies.models.lasso import ALL, FORCED
from bandit.policies.numerics import network
from tests.policies.models.test_maths import history, ridge_solution


def taught(spec, contexts, shown, rewards, features=None):
    agent = Agent(spec)
    for x, article, reward in zip(contexts, shown, rewards, strict=True):
        agent.learn(x, article, reward, None if features is None else features[article])
    return agent


def view(agent, x, article):
    return agent.explain(x, [article]).loc[article, ["mean", "width"]].tolist()


def model_of(agent):
    return agent._learner._index.model


def test_segments_count_by_the_strongest_entry_and_ignore_the_constant():
    readers = [[0.7, 0.3, 1], [0.6, 0.4, 1], [0.9, 0.1, 1], [0.8, 0.2, 1], [0.2, 0.8, 1]]
    agent = taught("ucb-segment", readers, "aaaaa", [1, 1, 1, 0, 0])
    assert view(agent, [0.51, 0.49, 1], "a") == [0.75, 0.5]
    assert view(agent, [0, 1, 1], "a") == [0, 1]
    assert view(taught("ucb-segment", [[0, 1]], "a", [1]), [1, 0], "a") == [0, np.inf]


def test_discounting_by_hand():
    agent = taught("linucb-discounted:gamma=0.5,ridge=1", [[1], [1]], "aa", [1, 0])
    assert view(agent, [1], "a") == pytest.approx([0.2, 0.63246], abs=1e-5)


def test_an_idle_article_drifts_back_to_its_prior_and_no_further():
    agent = taught("linucb-discounted:gamma=0.5", [[1]] * 2000, "a" + "b" * 1999, [1] * 2000)
    assert view(agent, [1], "a") == pytest.approx([0, 1])


def test_a_window_by_hand():
    agent = taught("linucb-window:window=2,ridge=1", [[1]] * 3, "aaa", [1, 0, 0])
    assert (view(agent, [1], "a")[0], agent.fit("a").V.tolist()) == (0, [[3]])


@pytest.mark.parametrize(
    ("spec", "weight_by_age"),
    [
        ("linucb-discounted:gamma=0.99,ridge=2", lambda age: 0.99**age),
        ("linucb-window:window=70,ridge=2", lambda age: 1.0 * (age < 70)),
    ],
)
def test_forgetting_equals_a_weighted_regression(spec, weight_by_age):
    contexts, shown, rewards = history(0, 1900, 3, 5)
    agent, x = taught(spec, contexts, shown, rewards), np.linspace(-1, 1, 5)
    for article in range(3):
        root = np.sqrt(weight_by_age(np.arange(1900)[::-1]) * (shown == article))
        expected = ridge_solution(root[:, None] * contexts, root * rewards, [2] * 5, x[None])
        assert view(agent, x, article) == pytest.approx(np.ravel(expected), abs=1e-9)


def test_a_retired_articles_rows_leave_the_window_without_touching_its_successor():
    agent = taught("linucb-window:window=3", [[1]] * 2, "aa", [1, 1])
    agent.retire("a")
    for _ in range(3):
        agent.learn([1], "b", 1)
    assert view(agent, [1], "b") == pytest.approx([0.75, 0.5])


def test_a_linear_kernel_equals_linucb():
    rows, x = history(0, 300, 3, 4), [0.3, -1, 2, 0.5]
    kernel, plain = (taught(spec, *rows) for spec in ("linucb-kernel:linear=1", "linucb"))
    assert kernel.explain(x, range(4)).to_numpy() == pytest.approx(
        plain.explain(x, range(4)).to_numpy(), abs=1e-9
    )


def test_with_every_point_a_landmark_it_is_exact_kernel_ridge():
    contexts, shown, rewards = history(0, 30, 2, 4)
    agent = taught("linucb-kernel:length=0.8,landmarks=30,ridge=0.5", contexts, shown, rewards)
    peer = GaussianProcessRegressor(RBF(0.8), alpha=0.5, optimizer=None)
    peer.fit(contexts[shown == 0], rewards[shown == 0])
    for x in (contexts[0], contexts[1] + 0.3, np.full(4, 50.0)):
        (mean,), (deviation,) = peer.predict([x], return_std=True)
        assert view(agent, x, 0) == pytest.approx([mean, deviation / 0.5**0.5], abs=1e-9)


def test_the_networks_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    weights = [network.random_layer(rng, shape) for shape in ((6, 4), (5, 7), (2, 6))]
    contexts, shown, rewards = history(0, 40, 2, 3)
    q = rng.random(40)

    def loss():
        outputs = network.activations(weights[:2], contexts)[-1] * weights[2][shown]
        return np.mean((q * outputs.sum(axis=1) - rewards) ** 2) / 2

    slopes = network.gradients(weights[:2], weights[2], contexts, shown, rewards, q)
    for array, slope in zip(weights, slopes, strict=True):
        step, before = 1e-7 * rng.normal(size=array.shape), loss()
        array += step
        assert loss() - before == pytest.approx((slope * step).sum(), rel=1e-4)


def test_after_a_refit_the_regression_is_on_the_new_features_alone():
    contexts, shown, rewards = history(0, 300, 3, 4)
    agent = taught("linucb-neural:units=5", contexts, shown, rewards)
    model = model_of(agent)
    z = network.activations([model.first, model.second], contexts)[-1]
    expected = ridge_solution(z[shown == 1], rewards[shown == 1], [1] * 6, z[:1])
    assert view(agent, contexts[0], 1) == pytest.approx(np.ravel(expected), abs=1e-9)


def test_the_lassos_forced_rounds_by_hand():
    agent, forced = Agent("lasso:q=1"), {article: [] for article in "abc"}
    for t in range(1, 25):
        article = agent.choose([1], ["a", "b", "c"]).article
        before = model_of(agent).rows[:, FORCED].sum()
        agent.learn([1], article, float(article == "b"))
        if model_of(agent).rows[:, FORCED].sum() > before:
            forced[article].append(t)
    assert sorted(forced.values()) == [[1, 4, 10, 22], [2, 5, 11, 23], [3, 6, 12, 24]]


def assert_optimal(rows, residuals, beta, penalty):
    """The least of mean squared error + penalty |beta|_1 has these slopes."""
    pulls = 2 * rows.T @ residuals / len(rows)
    assert 0 < np.count_nonzero(beta) < len(beta)
    assert pulls[beta != 0] == pytest.approx(penalty * np.sign(beta[beta != 0]), rel=1e-4)
    assert np.abs(pulls).max() <= penalty * (1 + 1e-4)


def test_both_of_the_lassos_fits_are_optimal():
    """Up to 33 rows, every row brings a refit. With q = 25 the first 25 are forced."""
    contexts = np.random.default_rng(0).normal(size=(33, 40))
    rewards = special.expit(contexts[:, 0] - contexts[:, 1])
    agent = Agent("lasso:q=25,lambda1=0.1,lambda2=0.2")
    agent.choose(contexts[0], ["a", "b", "c"])
    for x, reward in zip(contexts, rewards, strict=True):
        agent.learn(x, "a", reward)
    model, slot = model_of(agent), agent._learner._index.slots["a"]
    for fit, count, penalty in [(FORCED, 25, 0.1), (ALL, 33, 0.2 * (np.log(33 * 40) / 33) ** 0.5)]:
        rows, beta = contexts[:count], model.beta[slot, fit]
        residuals = rewards[:count] - model.intercept[slot, fit] - rows @ beta
        assert_optimal(rows, residuals, beta, penalty)
        assert residuals.sum() == pytest.approx(0, abs=1e-9)
        peer = Lasso(penalty / 2, tol=1e-12, max_iter=10**5).fit(rows, rewards[:count])
        assert beta == pytest.approx(peer.coef_, abs=1e-5)


@pytest.mark.parametrize(("h", "chosen"), [(0.5, "a"), (5, "b")])
def test_the_forced_rounds_screen_articles_out(h, chosen):
    """With one view each, the forced fits say 1 for a and 0 for b. Later views favour b."""
    agent = Agent(f"lasso:q=1,h={h}")
    agent.choose([1], list("abcdefghijklmnopqrst"))
    for article, reward in [("a", 1), ("b", 0), *[("a", 0), ("b", 1)] * 5]:
        agent.learn([1], article, reward)
    assert agent.choose([1], ["a", "b"]).article == chosen


def test_the_doubly_robust_fit_is_optimal_for_the_papers_pseudo_rewards():
    rng, rows, pseudo = np.random.default_rng(0), [], []
    agent = Agent("dr-lasso:uniform=10,lambda1=1,lambda2=0.1,clip=1.5")
    for t in range(1, 34):
        x, features = rng.normal(size=4), rng.normal(size=(5, 3))
        pool = {f"{t} {n}": v for n, v in enumerate(features)}
        means, decision = agent.explain(x, pool)["mean"], agent.choose(x, pool)
        epsilon = 1 if t <= 10 else (np.log(t * 12) / t) ** 0.5
        best = means == means.max()
        assert decision.probability == pytest.approx(
            epsilon / 5 + (1 - epsilon) * best[decision.article] / best.sum()
        )
        reward = float(x[0] * pool[decision.article][1] > 0)
        agent.learn(x, decision.article, reward, decision=decision)
        surprise = (reward - means[decision.article]) / (5 * decision.probability)
        rows.append(np.kron(x, features.mean(axis=0)))
        pseudo.append(np.clip(means.mean() + surprise, -1.5, 1.5))
    rows, beta = np.array(rows), model_of(agent).beta
    assert_optimal(rows, pseudo - rows @ beta, beta, 0.1 * (np.log(33 * 12) / 33) ** 0.5)


def test_a_decision_for_another_article_is_refused():
    agent = Agent("dr-lasso")
    with pytest.raises(BanditError, match="not the decision"):
        agent.learn([1], "b", 1, decision=agent.choose([1], ["a"]))


def test_squarecb_by_hand():
    """Ridge 1 and three views make means of 0.5, 0.3 and 0.1. Nine outcomes make gamma_t 10."""
    agent = taught(
        f"squarecb:gamma={10 / 3}", [[1]] * 9, "aaabbbccc", np.repeat([2, 1.2, 0.4], 3) / 3
    )
    decisions = [agent.choose([1], list("abc")) for _ in range(4000)]
    expected = {"a": 23 / 35, "b": 1 / 5, "c": 1 / 7}
    assert {d.article: d.probability for d in decisions} == pytest.approx(expected)
    assert np.mean([d.article == "c" for d in decisions]) == pytest.approx(1 / 7, abs=0.02)


def test_logistic_starts_at_its_base_rate_and_steps_to_the_mode():
    agent, z = Agent("logistic-ts:base=0.04,ridge=0.5"), np.array([0.5, -2, 1])
    assert view(agent, z[:2], "a")[0] == pytest.approx(0.04)
    agent.learn(z[:2], "a", 1)
    prior = np.array([0, 0, special.logit(0.04)])
    mode = optimize.minimize(
        lambda w: 0.25 * np.square(w - prior).sum() - special.log_expit(z @ w), prior, tol=1e-12
    ).x
    chance = special.expit(z @ mode)
    slope = chance * (1 - chance)
    variance = z @ np.linalg.solve(0.5 * np.eye(3) + slope * np.outer(z, z), z)
    assert view(agent, z[:2], "a") == pytest.approx([chance, slope * variance**0.5], abs=1e-6)
