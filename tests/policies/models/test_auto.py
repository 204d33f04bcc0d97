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
    q, ages = rng.choice([1, 0.5], articles * views), rng.integers(1500, size=articles * views)
    edges, x = views * np.arange(articles + 1), rng.normal(size=(articles * views, d))
    return evidence.Sample(np.arange(articles), edges, x, rng.random(len(q)), q, ages)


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


def swapped(seed, count, at, moved):
    """Four kinds of reader, each with a favourite. `moved` of them then pass theirs on."""
    kinds = np.eye(4)[np.random.default_rng(seed).integers(4, size=count)]
    tastes = 0.08 + 0.14 * np.eye(4)
    chances = kinds @ tastes
    tastes[:moved] = np.roll(tastes[:moved], 1, axis=0)
    chances[at:] = kinds[at:] @ tastes
    return kinds, chances


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("delay", [0, 3000])
@pytest.mark.parametrize("moved", [2, 4])
def test_a_shift_in_some_tastes_or_in_all_alike_is_never_taken_for_night(moved, delay, seed):
    x, chances = swapped(seed, 60_000, 42_000, moved)
    learner = Learner(parse_spec("auto"), 4, 1)
    for start in range(0, 60_000, 500):
        chosen = learner.run_block(traffic(x, chances, start, start + 500, delay=delay)).chosen
        assert "no reason to forget" not in learner.conclusion()
        assert start > 41_500 or "forgetting" not in learner.conclusion()
    assert "tastes are shifting" in learner.conclusion()
    assert (chosen[:, 0] == chances[-500:].argmax(axis=1)).mean() > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_a_shift_that_costs_less_than_a_night_is_found_by_day(seed):
    x, chances = swapped(seed, 50_000, 41_000, 2)
    chances *= 1 + 0.5 * np.sin(np.arange(50_000) * 2 * np.pi / 20_000)[:, None]
    learner = Learner(parse_spec("auto"), 4, 1)
    learner.run_block(traffic(x, chances, 0, 41_000))
    assert "no reason to forget" in learner.conclusion()
    learner.run_block(traffic(x, chances, 41_000))
    assert "tastes are shifting" in learner.conclusion()


def test_after_a_long_random_log_it_still_tries_articles_that_it_knows_to_be_poor():
    rng, agent = np.random.default_rng(0), Agent("auto")
    shown, chances = rng.integers(4, size=200_000), np.array([0.25, 0.1, 0.1, 0.1])
    agent.learn_many(np.ones((200_000, 1)), shown, 1.0 * (rng.random(200_000) < chances[shown]))
    for _ in range(80):
        shown = agent.choose_many(x := np.ones((100, 1)), range(4)).articles
        agent.learn_many(x, shown, 1.0 * (rng.random(100) < chances[::-1][shown]))
    assert "tastes are shifting" in agent.conclusion() and set(shown) == {3}


@pytest.mark.parametrize("seed", range(3))
def test_a_lasting_fall_for_both_of_two_articles_costs_few_random_choices(seed):
    chances = np.tile([0.2, 0.1], (100_000, 1))
    chances[20_000 + 5000 * seed :] /= 2
    learner, earned = served("auto", np.ones((100_000, 1)), chances)
    assert "no reason to forget" in learner.conclusion()
    assert earned[30_000:].mean() > 0.98 * 0.1


def test_in_doubt_it_says_so_and_half_its_choices_are_random_with_exact_probabilities():
    learner = Learner(parse_spec("auto"), 1, 1)
    # With one kind of reader and one favourite, a fall says nothing of its cause.
    chances = np.tile([0.4, 0.1, 0.1, 0.1], (20_480, 1))
    chances[20_000:] /= 2
    learner.run_block(traffic(np.ones((20_480, 1)), chances))
    assert "half its choices are random" in learner.conclusion()
    scores = [learner.choose(ONES[0], IDS, ONES) for _ in range(2000)]
    picks, leader = [one.page[0] for one in scores], (scores[0].mean + scores[0].bonus).argmax()
    shares = 1 / 8 + np.eye(4)[leader] / 2
    assert all(pick.probability == shares[pick.place] for pick in picks)
    assert np.bincount([pick.place for pick in picks]) / 2000 == pytest.approx(shares, abs=0.03)
    assert np.mean([pick.random for pick in picks]) == pytest.approx(0.5, abs=0.03)
    assert all(pick.random for pick in picks if pick.place != leader)


def test_the_odds_that_tastes_hold_are_those_of_three_normal_densities():
    rng = np.random.default_rng(0)
    given, predicted = sample(rng, 3, 80, 2), rng.uniform(0.1, 0.5, (240, 3))
    r, q, z = 0.4 * given.rewards, given.examination, given.contexts
    shown, stretch = np.arange(3).repeat(80), given.ages // 512
    roots, liked = rng.normal(0, 0.1, (3, 2, 2)), predicted.argmax(axis=1) == shown
    held, flat = q * predicted[range(240), shown], q * predicted.mean(axis=1)
    chance = (held + flat) / 2 * (r.sum() + 1) / (held.sum() + 1)

    def density(means, fresh):
        level = (r[liked].sum() + 1) / (means[liked].sum() + 1)
        x, doubts = q[:, None] * z, (roots @ roots.mT)[shown] + fresh * np.eye(2)
        own = np.equal.outer(shown, shown) * (np.vecmat(x, doubts) @ x.T)
        walk = (1 + 0.3**2 * np.minimum.outer(stretch, stretch)) * np.outer(means, means)
        covariance = np.diag(chance * (1 - chance)) + level**2 * (own + walk)
        return stats.multivariate_normal(level * means, covariance).pdf(r)

    fresh = 0.2 * (held.sum() / q.sum()) ** 2 / np.square(z).sum(axis=1).mean()
    factor = 2 * density(held, fresh / 40) / (density(flat, 0) + density((held + flat) / 2, fresh))
    found = evidence.tastes_hold(given._replace(rewards=r), z, predicted, roots @ roots.mT)
    assert found == pytest.approx((np.log(factor), r.sum() / held.sum()))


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
