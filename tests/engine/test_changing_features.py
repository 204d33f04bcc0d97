"""Article features that differ from visit to visit, against regressions solved directly."""

from dataclasses import replace

import numpy as np
import pytest

from bandit import BanditError, load_plugin
from bandit.engine import article_index
from bandit.engine.learner import DecisionContext, Learner
from bandit.policies.spec import parse_spec
from bandit.snapshot import Snapshot
from bandit.visits import Visits

D, K, IDS = 3, 2, tuple("abcde")
HYBRID = "linucb-hybrid:ridge=2,shared_ridge=0.5"
READERS = [HYBRID, "auto", "dr-lasso:uniform=20"]
PLUGIN = """
import numpy as np

class Paired:
    def new_shared(self, length, features_length):
        return {"sum": np.zeros(features_length)}
    def new_article(self, length, features):
        return {}
    def score(self, article, x, article_features):
        return self.shared["sum"] @ article_features, 0.0
    def learn(self, article, x, reward, article_features):
        self.shared["sum"] += reward * article_features
"""


def new(spec):
    return Learner(parse_spec(spec), D, K)


def reloaded(learner):
    return Learner.restore(Snapshot.from_bytes(learner.snapshot().to_bytes()))


def state(learner):
    return {name: array.tolist() for name, array in learner.snapshot().arrays.items()}


def outcomes(rows, fixed_for):
    """`learn_many`'s arguments. Article e comes late, and features change after `fixed_for`."""
    rng = np.random.default_rng(0)
    places = np.append(rng.integers(4, size=rows // 2), rng.integers(5, size=rows - rows // 2))
    x, v, q = rng.random((rows, D)), rng.random((rows, K)), rng.choice([1, 0.6], rows)
    v[:fixed_for] = rng.random((5, K))[places[:fixed_for]]
    return x, [IDS[place] for place in places], v, 1.0 * (rng.random(rows) < q * v[:, 0]), q


def stacked(x, articles, v, q=1.0):
    """A row of the one regression for each outcome: z, then x in its article's own columns."""
    own = np.array(articles)[:, None] == np.array(IDS)
    parts = (np.einsum("ni,nj->nij", *pair).reshape(len(x), -1) for pair in ((x, v), (own, x)))
    return np.reshape(q, (-1, 1)) * np.hstack(list(parts))


def assert_posterior(learner, weights, covariance, articles=IDS):
    rng = np.random.default_rng(1)
    x, v = rng.random(D), rng.random((len(articles), K))
    rows = stacked(np.tile(x, (len(articles), 1)), articles, v)
    expected = rows @ weights, np.sqrt(np.diag(rows @ covariance @ rows.T))
    fits = learner.fits(articles, v)
    fitted = [x @ fit.theta for fit in fits], [np.sqrt(x @ fit.covariance @ x) for fit in fits]
    for found in learner.peek(x, articles, v)[:2], learner.choose(x, articles, v)[:2], fitted:
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("fixed_for", [0, 100, 300])
def test_hybrid_is_the_stacked_regression(fixed_for):
    learner, given = new(HYBRID), outcomes(300, fixed_for)
    for part in slice(90), slice(90, 200), slice(200, None):
        learner.learn_many(*(column[part] for column in given))
        learner = reloaded(learner)
    x, articles, v, rewards, q = given
    rows = stacked(x, articles, v, q)
    covariance = np.linalg.inv(rows.T @ rows + np.diag([0.5] * D * K + [2.0] * D * 5))
    weights = covariance @ rows.T @ rewards
    assert_posterior(learner, weights, covariance)

    # Article e comes back as a stranger, and what it taught of the shared effect stays.
    learner.retire(["e"])
    weights[-D:] = covariance[-D:] = covariance[:, -D:] = 0
    covariance[-D:, -D:] = np.eye(D) / 2
    assert_posterior(learner, weights, covariance)


@pytest.mark.parametrize(("ratios", "share"), [([1, 1, 1], 1), ([0.5, 1, 3], 0.25)])
@pytest.mark.parametrize("retired", [False, True])
def test_auto_is_the_stacked_regression_under_any_priors(retired, ratios, share):
    learner, (x, articles, v, rewards, q) = new("auto"), outcomes(127, 40)
    learner.learn_many(x, articles, v, rewards, q)
    learner = reloaded(learner)
    regression, scales = learner._index.model.regression, learner._index.model.lens.scales
    ridge_then, held = regression.ridge, IDS[retired:]
    learner.retire(IDS[:retired])
    slots, scales[:] = learner._index.find(held), ratios
    regression.reweigh(slots, scales, share)
    found = regression.solve(slots, 7.0, 3.0, 0.3), regression.own_weights(slots)

    rows, shared = stacked(x * ratios, articles, v, q), slice(D * K)
    gram, own = share * rows.T @ rows, np.full((5, D), 7.0)
    own[:retired] = share * ridge_then * np.square(ratios)  # as it was, in the new units

    def solve(shared_ridge, target, start=0.0):
        penalties = np.append([shared_ridge] * D * K, own)
        covariance, side = np.linalg.inv(gram + np.diag(penalties)), share * rows.T @ target
        side[shared] += shared_ridge * start
        return covariance @ side, covariance, 1 - penalties * np.diag(covariance)

    precision = np.linalg.inv(solve(0.0, q)[1][shared, shared])
    start = 0.3 * solve(1e-5 * np.diag(precision).mean(), q)[0][shared]
    weights, covariance, determined = solve(3.0, rewards, start)
    expected = weights[shared] - start, determined[shared]
    np.testing.assert_allclose(found[0], np.reshape(expected, (2, D, K)).mT, atol=1e-9)
    expected = np.array([weights, determined])[:, -D * len(held) :]
    np.testing.assert_allclose(found[1], expected.reshape(2, -1, D), atol=1e-9)
    units = np.append(np.repeat(ratios, K), ratios * 5)
    assert_posterior(learner, units * weights, np.outer(units, units) * covariance, held)


@pytest.mark.parametrize("spec", [*READERS, "linucb"])
def test_learning_many_is_learning_each(spec):
    many, each, given = new(spec), new(spec), outcomes(260, 200)
    decided = given[2][::-1], np.linspace(0.5, 2, 260)
    many.learn_many(*given, decided)
    for x, article, v, reward, q, mean, odds in zip(*given, *decided, strict=True):
        each.learn(x, article, v, reward, DecisionContext(tuple(mean), odds), q)
    assert state(many) == state(each)


def test_what_is_refused_or_only_looked_at_changes_nothing(monkeypatch):
    learner, (x, articles, v, rewards, q) = new(HYBRID), outcomes(60, 50)
    learner.learn_many(x[:20], articles[:20], v[:20], rewards[:20], q[:20])
    before, looker = state(learner), reloaded(learner)
    looker.peek(x[0], IDS, v[-5:])
    assert state(looker) == before and looker.bytes_for(9) > learner.bytes_for(9)
    with pytest.raises(BanditError, match="Scale"):
        learner.learn_many(x, articles, v * np.append(np.ones(59), 1e6)[:, None], rewards, q)
    monkeypatch.setattr(article_index, "MOST_MODEL_BYTES", learner.bytes_for(6))
    with pytest.raises(BanditError, match="memory"):
        learner.learn_many(x, articles, v, rewards, q)
    assert state(learner) == before


def traffic(count=150, **more):
    """Pages of two, from pools of five and four. Features change from visit 40."""
    rng = np.random.default_rng(2)
    pools, pool_of = np.array([[0, 1, 2, 3, 4], [4, 2, 1, 3, 0]]), np.arange(count) % 2
    first, pairs = rng.random((5, K)), rng.random((count, 5, K))
    pairs[:40] = first[pools[pool_of[:40]]]
    clicks = 1.0 * (rng.random((count, 2, 5)) < pairs[:, None, :, 0])
    given = rng.random((count, D)), IDS, first, pools, np.array([5, 4]), pool_of, clicks
    copies = rng.multinomial(2, [0.5, 0.5], count)  # so that refits fall between pages
    more |= {"copies": copies, "examination": np.array([1, 0.5])}
    return Visits(0, *given, true_ctr=pairs[:, :, 0].copy(), pair_features=pairs, **more)


def cut(visits, start, end):
    names = "contexts", "pool_of", "outcomes", "true_ctr", "copies", "pair_features"
    return replace(visits, start=start, **{n: getattr(visits, n)[start:end] for n in names})


@pytest.mark.parametrize("delay", [1, 7])
@pytest.mark.parametrize("spec", READERS)
def test_a_block_is_its_visits_one_by_one_however_it_is_cut(spec, delay):
    visits, straight, single, waiting = traffic(delay=delay), new(spec), new(spec), []
    chosen = straight.run_block(visits).chosen
    for at, x in enumerate(visits.contexts):
        size = visits.pool_sizes[visits.pool_of[at]]
        pool = [IDS[a] for a in visits.pools[visits.pool_of[at], :size]]
        v = visits.pair_features[at]
        for position, pick in enumerate(single.choose(x, pool, v[:size], 2).page):
            assert pick.place == chosen[at, position]
            reward, q = visits.outcomes[at, position, pick.place], visits.examination[position]
            outcome = x, pool[pick.place], v[pick.place], reward, pick.decision_context, q
            waiting += [outcome] * visits.copies[at, position]
        while waiting and (at + 1) % delay == 0:
            single.learn(*waiting.pop(0))
    assert state(single) == state(straight)

    stepped = new(spec)
    stepped.run_block(replace(cut(visits, 0, 40), pair_features=None))
    for start, end in (40, 41), (41, 100), (100, 150):
        stepped = reloaded(stepped)
        assert np.array_equal(stepped.run_block(cut(visits, start, end)).chosen, chosen[start:end])
    assert state(stepped) == state(straight)


def test_late_outcomes_do_not_change_the_features_of_a_later_block():
    visits, fixed, paired = traffic(delay=20), new(HYBRID), new(HYBRID)
    later = replace(cut(visits, 0, 40), start=150)
    for learner in fixed, paired:
        learner.run_block(visits)
    paired.run_block(later)
    fixed.run_block(replace(later, pair_features=None))
    assert np.array_equal(fixed.run_block(later).chosen, paired.run_block(later).chosen)
    assert state(fixed) == state(paired)


def test_a_plugin_that_asks_is_given_this_visits_features(tmp_path):
    (tmp_path / "paired.py").write_text(PLUGIN)
    load_plugin(tmp_path / "paired.py")
    learner, visits = new("paired"), traffic(60)
    made = learner.run_block(replace(visits, copies=visits.copies * [1, 0]))
    shown = visits.pair_features[np.arange(60), made.chosen[:, 0]]
    total = (made.reward[:, 0] * visits.copies[:, 0]) @ shown
    assert learner.peek(np.ones(D), IDS[:K], np.eye(K)).mean == pytest.approx(total)
