"""Batches against the same calls made one by one, and the floor of exploration."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from bandit import Agent, BanditError
from bandit.policies.catalogue import CATALOGUE

POOL = {7: [1, 0], "b": [0.5, 0.5], "c": [0, 1]}


@pytest.mark.parametrize("explore", [0, 0.3])
@pytest.mark.parametrize("name", CATALOGUE)
def test_a_batch_is_its_calls_in_turn(name, explore):
    spec, rng = "fixed:article=7" if name == "fixed" else name, np.random.default_rng(0)
    batched, single = Agent(spec, 1, explore), Agent(spec, 1, explore)
    for _ in range(2):  # the second passes a refit
        x, rewards, q = rng.random((70, 3)), rng.integers(2, size=70), rng.uniform(0.5, 1, 70)
        features = rng.random((70, 2))
        batch, decisions = batched.choose_many(x, POOL), [single.choose(row, POOL) for row in x]
        assert list(batch) == decisions
        batched.learn_many(x, batch.articles, rewards, features, batch, q)
        for call in zip(x, batch.articles, rewards, features, decisions, q, strict=True):
            single.learn(*call)
    assert batched.explain(x[0], list(POOL)).equals(single.explain(x[0], list(POOL)))


def test_tables_and_empty_batches_are_taken():
    agent = Agent("linucb")
    assert agent.choose_many([], POOL).articles == []
    agent.learn_many([], [], [])
    log = pd.DataFrame({"x": [1, 1], "article": [7, 7], "click": [True, False]}, index=[5, 3])
    agent.learn_many(log[["x"]], log.article, log.click)
    assert agent.explain([1], ["7"])["mean"]["7"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("argument", "bad", "message"),
    [
        ("contexts", [1, np.nan], "must be finite"),
        ("contexts", [1, 2, 3], "as long as the others"),
        ("contexts", [1, 1e12], "accurate only up to"),
        ("articles", None, "text or an integer"),
        ("articles", "new", "'new' has no features"),
        ("rewards", 2, "from 0 to 1, not 2"),
        ("rewards", "1", "from 0 to 1, not '1'"),
        ("features", [1], "has 1 features"),
        ("examination", 0, "Examination"),
    ],
)
def test_one_bad_row_changes_nothing_and_is_named(argument, bad, message):
    agent = Agent("linucb-hybrid")
    agent.choose([1, 1], POOL)
    before = agent.to_bytes()
    row = {"contexts": [1, 0], "articles": "b", "rewards": 1, "features": None, "examination": 1}
    batch = {name: [value] * 200 for name, value in row.items()}
    batch[argument][137] = batch[argument][150] = bad
    with pytest.raises(BanditError, match=f"Row 137, counting from 0: .*{message}"):
        agent.learn_many(**batch)
    if argument == "contexts":
        with pytest.raises(BanditError, match=f"Row 137, .*{message}"):
            agent.choose_many(batch["contexts"], {"other": [1, 1]})
    assert agent.to_bytes() == before


def test_columns_must_be_equally_long():
    with pytest.raises(BanditError, match="2 contexts, but 1 rewards"):
        Agent().learn_many([[1], [1]], ["a", "b"], [1])


@pytest.mark.parametrize("spec", ["linucb", "egreedy:epsilon=0.2", "squarecb", "lints:sigma=1"])
def test_propensities_under_a_floor_are_exact(spec):
    """Then each article's inverse propensities add up to the number of visits, at any position."""
    agent, visits = Agent(spec, explore=0.3), 6000
    agent.learn_many([[1]] * 9, list("abc") * 3, [1, 0, 0, 1, 1, 0, 1, 0, 0])
    totals = Counter()
    for _ in range(visits):
        for position, one in enumerate(agent.rank([1], list("abc"), 2)):
            totals[position, one.article] += 1 / one.probability / visits
    assert list(totals.values()) == pytest.approx([1] * 6, abs=0.13)


def test_the_floor_by_hand():
    agent = Agent("linucb:alpha=0", explore=0.06)
    agent.learn([1], "a", 1)
    batch = agent.choose_many([[1]] * 2000, list("abc"))
    chances = dict(zip(batch.articles, batch.probabilities, strict=True))
    assert chances == pytest.approx({"a": 0.96, "b": 0.02, "c": 0.02})
