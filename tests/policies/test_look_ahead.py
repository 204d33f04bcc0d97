"""Looking ahead is a short cut, so it must change nothing."""

from dataclasses import replace

import numpy as np
import pytest

from bandit import BanditError
from bandit.engine import loop
from bandit.engine.learner import Learner
from bandit.policies import look_ahead
from bandit.policies.spec import parse_spec
from bandit.visits import Visits

VISITS, ARTICLES = 3000, 13


def traffic(contexts, known):
    """Pools that change every 50 visits, and are in no order. `known` is the share of outcomes."""
    rng = np.random.default_rng(1)
    pools = np.array([rng.permutation(ARTICLES) for _ in range(VISITS // 50)])
    sizes, pool_of = rng.integers(1, ARTICLES + 1, len(pools)), np.arange(VISITS) // 50
    truth = 0.3 + 0.2 * np.sin(contexts @ rng.normal(size=(contexts.shape[1], ARTICLES)))
    truth = np.take_along_axis(truth, pools[pool_of], axis=1)
    outcomes = 1.0 * (rng.random(truth.shape) < truth)
    outcomes[rng.random(truth.shape) > known] = np.nan
    articles, features = tuple(map(str, range(ARTICLES))), rng.random((ARTICLES, 2))
    return Visits(
        0, contexts, articles, features, pools, sizes, pool_of, outcomes[:, None].copy(), truth
    )


def readers(kind, length):
    rng = np.random.default_rng(0)
    if kind == "categories":  # which make many scores tie, or all but tie
        return np.eye(length)[rng.integers(length, size=VISITS)]
    return np.column_stack([rng.dirichlet(np.ones(length - 1), VISITS), np.ones(VISITS)])


@pytest.mark.parametrize("spec", ["linucb", "linucb:alpha=0,ridge=1e-5", "linucb-hybrid", "auto"])
@pytest.mark.parametrize("kind, length", [("categories", 3), ("mixes", 6), ("mixes", 19)])
@pytest.mark.parametrize("known", [1, 0.1])
def test_it_changes_no_choice(spec, kind, length, known, monkeypatch):
    visits = traffic(readers(kind, length), known)
    quick = Learner(parse_spec(spec), length, 2).run_block(visits)
    monkeypatch.setattr(look_ahead, "_LONGEST_CONTEXT", 0)
    plain = Learner(parse_spec(spec), length, 2).run_block(visits)
    for found, expected in zip(quick, plain, strict=True):
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("spec, known", [("linucb", 1), ("linucb-hybrid", 0.02)])
def test_it_goes_on_paying_through_a_plain_run(spec, known, monkeypatch):
    blocks, block_for = [], loop.block_for
    monkeypatch.setattr(
        loop, "block_for", lambda *given: blocks.append(block_for(*given)) or blocks[0]
    )
    Learner(parse_spec(spec), 6, 2).run_block(traffic(readers("mixes", 6), known))
    ahead = blocks[0].value[2]
    assert ahead.terms.any() and ahead.counts[look_ahead._PAUSE] <= 4


def test_a_score_that_is_not_a_number_is_still_refused():
    visits, learner = traffic(readers("mixes", 6), 1), Learner(parse_spec("linucb"), 6, 2)
    learner.run_block(visits)
    learner.chooser.value[0].inverse[3] *= -1
    learner.chooser.value[0].table[0, 6:, 3] = np.nan
    with pytest.raises(BanditError, match="not a number"):
        learner.run_block(visits)


def test_features_that_change_between_blocks_count_at_once(monkeypatch):
    def second_block():
        learner = Learner(parse_spec("linucb-hybrid"), 6, 2)
        learner.run_block(traffic(readers("mixes", 6), 1))
        unseen = traffic(readers("mixes", 6), 0)
        return learner.run_block(replace(unseen, features=5 * unseen.features[::-1])).chosen

    quick = second_block()
    monkeypatch.setattr(look_ahead, "_LONGEST_CONTEXT", 0)
    assert (quick == second_block()).all()
