"""`auto`'s sums against direct answers, and its conclusions on sites whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_wine
from sklearn.preprocessing import minmax_scale

from bandit import Agent
from bandit.engine.learner import Learner
from bandit.policies.models.auto import evidence
from bandit.policies.models.auto.alarm import Alarm, listen
from bandit.policies.spec import parse_spec
from bandit.snapshot import Snapshot
from bandit.stats.geometry import ellipsoid, shared_part
from bandit.visits import Visits
from tests.policies.models.test_family import model_of, taught, view
from tests.policies.models.test_maths import history, ridge_solution

IDS, ONES = tuple("abcd"), np.ones((4, 1))
FINDINGS = {"shifting": "forgetting", "curved": "is curved", "sparse": "leans on"}


def site(kind, count, seed=0):
    """Contexts, and each of four articles' click probability for them."""
    rng = np.random.default_rng(seed)
    x = rng.random((count, 40 if kind == "sparse" else 2))
    u, w = x.T[:2]
    if kind == "curved":
        niches = np.array([[0.5, 0.5], [0.2, 0.2], [0.8, 0.3], [0.4, 0.85]])
        chances = 0.05 + 0.6 * np.exp(-np.square(x[:, None] - niches).sum(axis=2) / 0.04)
    else:
        chances = 0.05 + 0.5 * np.column_stack([u, 1 - u, w, 1 - w])
    if kind == "shifting":
        chances[count * 2 // 3 :] = 0.6 - chances[count * 2 // 3 :]
    return np.column_stack([x, np.ones(count)]), chances


def traffic(x, chances, start=0, end=None, examination=(1.0,), delay=0):
    q, part = np.array(examination), slice(start, end)
    luck = np.random.default_rng(1).random((len(x), len(q), 1))
    clicks, count = 1.0 * (luck < q[:, None] * chances[:, None]), chances.shape[1]
    pool = IDS[:count], ONES[:count], np.arange(count)[None], np.array([count])
    visits = Visits(start, x[part], *pool, np.zeros(len(x), int)[part], clicks[part], chances[part])
    return replace(visits, examination=q, delay=delay)


def served(spec, x, chances):
    """The learner, and the true chance of each of its choices."""
    learner = Learner(parse_spec(spec), x.shape[1], 1)
    chosen = learner.run_block(traffic(x, chances)).chosen
    return learner, np.take_along_axis(chances, chosen, axis=1)[:, 0]


def reloaded(learner):
    return Learner.restore(Snapshot.from_bytes(learner.snapshot().to_bytes()))


def sample(rng, articles, views, d):
    q = rng.choice([1, 0.5], articles * views)
    edges, x = views * np.arange(articles + 1), rng.normal(size=(articles * views, d))
    return evidence.Sample(np.arange(articles), edges, x, rng.random(len(q)), q)


def test_evidence_is_the_normal_density_of_the_rewards():
    given, variances = sample(np.random.default_rng(0), 3, 20, 4), np.array([0.1, 2, 0.5, 7])
    expected = 0.0
    for part in given.parts():
        q = given.examination[part]
        qx = q[:, None] * given.contexts[part]
        covariance = 0.2 * (np.eye(20) + qx * variances @ qx.T)
        expected += stats.multivariate_normal(0.3 * q, covariance).logpdf(given.rewards[part])
    found = evidence.log_evidence(given.sums(given.contexts, 0.3), variances, 0.2)
    assert found - 60 / 2 * np.log(2 * np.pi * 0.2) == pytest.approx(expected)


@pytest.mark.parametrize("variance", [0, 0.5])
def test_the_reader_effect_is_unbiased_whatever_the_articles_levels(variance):
    rng, found = np.random.default_rng(0), []
    for _ in range(200):
        given = sample(rng, 10, 20, 3)
        weights = rng.normal(0, (variance / 3) ** 0.5, (10, 3)).repeat(20, axis=0)
        means = rng.normal(0, 3, 10).repeat(20) + np.vecdot(given.contexts, weights)
        rewards = given.examination * means + rng.normal(size=200)
        found.append(evidence.reader_effect(given._replace(rewards=rewards)))
    effects, errors = np.transpose(found)
    assert effects.mean() == pytest.approx(variance, abs=0.04)
    assert variance or effects.std() == pytest.approx(errors.mean(), rel=0.2)


@pytest.mark.parametrize("present", [0.3, 5])
def test_relevance_recovers_the_variances_whatever_it_starts_from(present):
    rng, truth = np.random.default_rng(0), np.repeat([16, 1 / 16], [5, 45])

    def judged(variances):
        """Each weight is seen once, with a noise variance of 0.1."""
        seen, share = rng.normal(0, (variances + 0.1) ** 0.5, (200, 50)), present / (present + 0.1)
        squares = (share * seen) ** 2 / present
        return evidence.relevance(squares, np.full(seen.shape, share), np.full(50, present))

    found, gain = judged(truth)
    assert found == pytest.approx(truth, rel=0.3) and gain > 100
    assert judged(np.ones(50))[1] < 0


def test_the_alarm_dates_a_fall_in_clicks_and_is_quiet_before_it():
    rng, alarm = np.random.default_rng(0), Alarm.create()
    for chance in rng.uniform(0, 0.4, 20_000):
        listen(alarm, chance, float(rng.random() < chance))
        assert not alarm.since()
    for _ in range(400):
        listen(alarm, 0.3, float(rng.random() < 0.1))
    assert 330 < alarm.since() < 470


def test_auto_equals_the_stacked_regression_under_its_own_priors():
    d, k, articles = 3, 2, 4
    contexts, shown, rewards = history(0, 300, articles, d)
    features = np.random.default_rng(1).normal(size=(articles, k))
    agent = taught("auto", contexts[:256], shown[:256], rewards[:256], features)
    model = model_of(agent)

    def stacked(x, article):
        return np.concatenate(
            [np.kron(x, features[article]), np.kron(np.eye(articles)[article], x)]
        )

    # The shared ridge is whatever the shared weights' precision has beyond the data's part.
    rows = np.array(list(map(stacked, contexts, shown)))
    ridge, (z, own) = model.regression.ridge, np.hsplit(rows[:256], [d * k])
    solved = np.linalg.solve(own.T @ own + ridge * np.eye(d * articles), own.T @ z)
    precision = np.linalg.inv(agent._learner.snapshot().arrays["S"])
    prior = precision - (z.T @ z - z.T @ own @ solved)
    assert prior == pytest.approx(prior[0, 0] * np.eye(d * k), abs=1e-6)
    for x, article, reward in zip(contexts[256:], shown[256:], rewards[256:], strict=True):
        agent.learn(x, article, reward)
    penalties = [prior[0, 0]] * d * k + [ridge] * d * articles
    _, (width,) = ridge_solution(rows, rewards, penalties, rows[:1])
    assert view(agent, contexts[0], shown[0])[1] == pytest.approx(width, abs=1e-9)


@pytest.mark.parametrize("spread", [0.02, 0.15])
def test_auto_finds_the_click_rate_and_the_spread_of_articles(spread):
    rng, agent = np.random.default_rng(0), Agent("auto")
    chances = 0.5 + spread * np.tile([-1, 1], 8)
    for visit in range(8192):
        agent.learn([1], visit % 16, float(rng.random() < chances[visit % 16]))
    mean, width = view(agent, [1], "new")
    assert mean == pytest.approx(0.5, abs=0.02)
    assert spread * 0.8 < 0.5 * width < spread + 0.11
    assert (0.5 * width < 0.13) == (spread == 0.02)


def test_bonuses_follow_the_noise_that_is_left_and_the_headroom():
    rng, agent = np.random.default_rng(0), Agent("auto")
    means = np.tile([0.2, 0.7], 2**14)
    agent.learn_many(np.ones((2**15, 1)), ["low", "high"] * 2**14, rng.normal(means, 0.04))
    for pool, headroom in (["low"], 0.8), (["low", "high"], 0.3):
        row = agent.explain([1], pool).loc["low"]
        assert row["bonus"] / row["width"] == pytest.approx(2 * 0.04 * headroom, rel=0.15)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["plain", *FINDINGS])
def test_it_finds_what_is_there_and_nothing_else(kind, seed):
    x, chances = site(kind, 12_000, seed)
    learner, earned = served("auto", x, chances)
    assert [k for k, words in FINDINGS.items() if words in learner.conclusion()] == [kind] * (
        kind != "plain"
    )
    assert earned[-2000:].mean() > 0.93 * chances[-2000:].max(axis=1).mean()
    if kind != "plain":
        assert earned[-3000:].mean() > 1.01 * served("linucb", x, chances)[1][-3000:].mean()
    if kind == "sparse":
        assert "leans on 3 of the 41" in learner.conclusion()


@pytest.mark.parametrize("delay", [0, 3000])
@pytest.mark.parametrize("seed", range(3))
def test_a_nightly_fall_in_all_clicks_is_no_shift_but_a_shift_after_it_is(seed, delay):
    x, chances = site("shifting", 90_000, seed)
    chances *= 1 + 0.3 * np.sin(np.arange(90_000) / 3000)[:, None]
    learner = Learner(parse_spec("auto"), 3, 1)
    chosen = learner.run_block(traffic(x, chances, 0, 60_000, delay=delay)).chosen
    assert "no reason to forget" in learner.conclusion()
    late = np.take_along_axis(chances[:60_000], chosen, axis=1)[20_000:]
    assert late.mean() > 0.95 * chances[20_000:60_000].max(axis=1).mean()
    learner.run_block(traffic(x, chances, 60_000, delay=delay))
    assert "tastes are shifting" in learner.conclusion()


def test_the_odds_that_tastes_hold_are_those_of_two_poisson_models():
    rng = np.random.default_rng(0)
    given, predicted = sample(rng, 3, 20, 2), rng.uniform(0.1, 0.5, (60, 3))
    clicks, fits = rng.integers(2, size=60), []
    own = given.examination * predicted[range(60), np.arange(3).repeat(20)]
    for means in own, given.examination * predicted.mean(axis=1):
        fits.append(stats.poisson.logpmf(clicks, means * clicks.sum() / means.sum()).sum())
    found = evidence.tastes_hold(given._replace(rewards=clicks), predicted)
    assert found == pytest.approx((fits[0] - fits[1], clicks.sum() / own.sum()))


@pytest.mark.parametrize("seed", range(3))
def test_rare_clicks_on_rare_categories_lead_it_to_no_conclusion(seed):
    codes = np.random.default_rng(seed).integers(12, size=(9000, 4))
    x = np.column_stack([np.eye(12)[codes].reshape(9000, -1), np.ones(9000)])
    assert "no sign" in served("auto", x, np.full((9000, 4), 0.02))[0].conclusion()


def test_it_makes_fewer_mistakes_than_linucb_where_the_reader_decides():
    x, labels = load_wine(return_X_y=True)
    x, mistakes = np.column_stack([minmax_scale(x), np.ones(len(x))]), np.zeros(2)
    for seed in range(5):
        order = np.random.default_rng(seed).permutation(len(x))
        table = x[order], np.eye(3)[labels[order]]
        mistakes += [(1 - served(spec, *table)[1]).sum() for spec in ("auto", "linucb")]
    assert mistakes[0] < 0.8 * mistakes[1]


@pytest.mark.parametrize("options", [{}, {"delay": 70}, {"examination": (1.0, 0.6)}])
@pytest.mark.parametrize("kind", FINDINGS)
def test_it_chooses_alike_however_it_is_cut_and_reloaded(kind, options):
    x, chances = site(kind, 9000)
    whole, cut = (Learner(parse_spec("auto"), x.shape[1], 1) for _ in range(2))
    expected, chosen = whole.run_block(traffic(x, chances, **options)).chosen, []
    for start in range(0, 9000, 611):
        chosen.append(cut.run_block(traffic(x, chances, start, start + 611, **options)).chosen)
        cut.peek(x[0], ["a stranger", *IDS], np.ones((5, 1)))
        cut = reloaded(cut)
    assert FINDINGS[kind] in whole.conclusion()
    assert np.array_equal(np.vstack(chosen), expected)
    assert cut.snapshot().to_bytes() == whole.snapshot().to_bytes()


@pytest.mark.parametrize("kind", FINDINGS)
def test_an_agent_chooses_as_the_loop_does(kind):
    x, chances = site(kind, 6000)
    visits, agent, learner = (
        traffic(x, chances),
        Agent("auto"),
        Learner(parse_spec("auto"), x.shape[1], 1),
    )
    for context, (clicks,), (place,) in zip(
        x, visits.outcomes, learner.run_block(visits).chosen, strict=True
    ):
        assert agent.choose(context, IDS).article == IDS[place]
        agent.learn(context, IDS[place], clicks[place])
    assert FINDINGS[kind] in agent.conclusion()


def test_a_frozen_learners_choices_are_the_same_when_the_loop_looks_ahead():
    x, chances = site("plain", 3000)
    learner = Learner(parse_spec("auto"), 3, 1)
    learner.run_block(traffic(x, chances, 0, 200))
    expected = learner.choose_many(x[200:], IDS, ONES)[0]
    chosen = learner.run_block(traffic(x, chances, 200), learn_share=0).chosen[:, 0]
    assert np.array_equal(chosen, expected)


@pytest.mark.parametrize("kind", FINDINGS)
def test_its_ellipsoid_gives_its_own_estimates_and_widths(kind):
    x, chances = site(kind, 6000)
    learner, _ = served("auto", x, chances)
    scores = learner.peek(x[0], IDS, ONES)
    for fit, mean, width in zip(learner.fits(IDS, ONES), scores.mean, scores.width, strict=True):
        shape = ellipsoid(fit)
        assert shape.estimate(x[0]) == pytest.approx(mean)
        assert shape.project(x[:2]).reach([1, 0]) == pytest.approx(fit.radius * width)
        assert 0 < shared_part(fit, x[0]) < 1
        assert 0.5 < ellipsoid(fit, "classical").reach(x[0]) / (fit.radius * width) < 2


def test_curves_survive_new_articles_and_changing_features_in_bounded_room():
    x, chances = site("curved", 20_000)
    learner = Learner(parse_spec("auto"), 3, 1)
    learner.run_block(traffic(x, chances, 0, 5000))
    size = len(learner.snapshot().to_bytes())
    learner.run_block(traffic(x, chances, 5000))
    assert len(learner.snapshot().to_bytes()) < size + 100
    before = learner.peek(x[0], IDS, ONES)
    learner.choose(x[0], list("uvwxyz"), np.ones((6, 1)))
    learner.choose(x[0], ["u"], 2 * ONES[:1])
    learner.retire(["v"])
    assert np.array_equal(reloaded(learner).peek(x[0], IDS, ONES)[:3], before[:3])


@pytest.mark.parametrize("size", [0, 1e-7, 500])
def test_contexts_of_any_size_leave_it_sound(size):
    rng, agent = np.random.default_rng(0), Agent("auto")
    x = rng.random((5000, 5))
    agent.learn_many(size * x, rng.integers(10, size=5000), x[:, 0])
    assert np.isfinite(agent.explain(size * x[0], [0, 1, "new"]).to_numpy()).all()
