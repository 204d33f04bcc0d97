"""An agent against a twin that takes every call through the checks."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

import bandit
from bandit import Agent, BanditError, Decision
from bandit.engine.fast_path import FastPath

X = np.array([0.5, 1.0])
CONTEXTS = [X, [0, 1], (1, 0.5), X.astype(np.float32), X[::-1], np.array([2, 1]), ["1", "2"]]
BAD_CONTEXTS = [X[:1], X[None], X[:, None], X * np.nan, X * 1e9, [1, np.inf], [1, None], [1], 1, {}]
BAD_CONTEXTS += [[1, 10**400], {0: 1, 1: 1}, b"ab", np.array(1.0), [[1], [1]]]
BAD_POOLS = [[0, True, 2], [0, 1.0, 2], [0, 1, "1"], [0, 1, 1], [], "012", [0, 1, [2]], None]
BAD_POOLS += [[np.float64(0), 1, 2], np.zeros((2, 2), int), [np.array([0]), 1, 2]]


class Twins:
    def __init__(self, make):
        self.fast, self.checked = make(), make()
        self.checked._open_fast_path = lambda *_: None

    def __call__(self, method, *arguments, **options):
        answers = []
        for agent in self.fast, self.checked:
            try:
                answers.append(getattr(agent, method)(*arguments, **options))
            except BanditError as error:
                answers.append(error)
        assert repr(answers[0]) == repr(answers[1])  # which tells ids' types apart too
        return answers[0]

    def assert_alike(self):
        assert self.fast.to_bytes() == self.checked.to_bytes()


def warm(spec="linucb", pool=(0, 1, 2)):
    twins = Twins(lambda: Agent(spec, explore=0.1))
    for _ in range(4):
        twins("choose", X, list(pool))
    return twins


@pytest.mark.parametrize("spec", ["linucb", "lints", "linucb-hybrid", "auto"])
def test_any_run_of_calls_ends_the_same(spec):
    twins, rng, pool = Twins(lambda: Agent(spec, explore=0.1)), np.random.default_rng(0), [0, 1, 2]
    features = {id: rng.random(2) for id in range(100)}

    def any_of(options):
        return options[rng.integers(len(options))]

    twins("choose", X, {id: features[id] for id in pool})
    for step in range(1500):
        x, other, event = any_of(CONTEXTS), int(rng.integers(3 + step // 16)), rng.integers(60)
        if event < 8 and other not in pool:
            pool[:] = [other, *pool[: rng.integers(1, 5)]]
        elif event == 8:
            twins("retire", other)
        elif event == 9 and step > 700:
            features[pool[0]][0] = rng.random()
        elif event == 10:
            twins("explain", x, {pool[0]: rng.random(2) if step > 700 else None})
        elif event == 11:
            twins("learn_many", [x, x], [other, str(other)], [0, 1], [features[other]] * 2)
        elif event == 12:
            x = any_of(BAD_CONTEXTS)
        described = {id: features[id] for id in pool}
        offered = any_of([pool] * 4 + [described, [*map(str, pool)], tuple(pool), np.array(pool)])
        made = twins("rank", x, offered, 3) if event % 5 == 0 else [twins("choose", x, offered)]
        for one in made if isinstance(made, list) and isinstance(made[0], Decision) else ():
            reward = any_of([0, 1.0, True, np.float32(0.3), np.True_, np.int8(1)])
            given = any_of([None, features[int(one.article)]]), any_of([None, one])
            twins("learn", x, one.article, reward, *given, any_of([1, 0.5]))
    twins.assert_alike()


@pytest.mark.parametrize("pool", [[0, 1, 2], ["a", "b"]])
def test_usual_calls_skip_the_checks(pool):
    agent = warm(pool=pool).fast
    agent._rank = agent._learn_one = None
    for x in CONTEXTS[:-1]:
        agent.learn(x, agent.choose(x, pool).article, np.True_)
        assert len(agent.rank(x, pool[::-1], 10**9)) == len(pool)


@pytest.mark.parametrize(
    "call",
    [("choose", x, [0, 1, 2]) for x in BAD_CONTEXTS]
    + [("choose", X, pool) for pool in BAD_POOLS]
    + [("learn", x, 1, 1) for x in BAD_CONTEXTS]
    + [("learn", X, article, 1) for article in (True, 1.0, None, [1])]
    + [("learn", X, 1, reward) for reward in (2, -1, np.nan, "1", None, np.ones(1), 10**400)]
    + [("learn", X, 1, 1, None, None, q) for q in (0, 2, np.nan, "1")]
    + [("learn", X, 1, 1, None, made) for made in (Decision(2, 1), Decision(True, 1), 1)],
)
def test_bad_input_after_good_is_refused_and_changes_nothing(call):
    twins = warm()
    before = twins.fast.to_bytes()
    assert isinstance(twins(*call), BanditError)
    assert twins.fast.to_bytes() == before


def test_a_refused_call_leaves_hybrid_in_its_form():
    twins = warm("linucb-hybrid", range(100))
    twins("choose", X * np.nan, [0, 1])
    twins.assert_alike()


def test_an_iterator_is_read_once():
    assert warm().fast.choose(X, iter([7])).article == 7


def test_an_outgrown_model_is_freed_at_once():
    agent = warm().fast
    assert isinstance(agent._fast, FastPath)
    old = weakref.ref(agent._learner._index.model.theta)
    gc.disable()
    try:
        agent.choose(X, range(50))
        assert old() is None
    finally:
        gc.enable()


def test_cells_are_the_same_one_by_one_and_in_a_table():
    rng = np.random.default_rng(0)
    log = pd.DataFrame(
        {"age": rng.normal(size=400), "city": rng.choice(["Oslo", "Bern", "Riga", None], 400)}
    )
    log = log.assign(article=rng.integers(3, size=400), reward=rng.uniform(0, 50, 400))
    twins = Twins(lambda: bandit.train(log.assign(propensity=1 / 3), "linucb"))
    ages, cities = [0.5, 3, None, np.nan, "5%", True, pd.NA], ["OSLO ", 1, True, 1.0, None, "Rome"]
    rows = [{"age": age, "city": city} for age in ages for city in cities]
    bad = [
        {"age": 1},
        {"age": "old", "city": 1},
        {"age": np.inf, "city": 1},
        {"age": {}, "city": 1},
    ]
    for row, reward in zip(rows + bad, [20, -5, 99.5, np.inf] * 20, strict=False):
        twins("choose", row, [0, 1, 2])
        twins("learn", row, "01", reward)
    twins.assert_alike()
    encoder = twins.fast.encoder
    for table in pd.DataFrame(rows), log, log.convert_dtypes(), log.astype("category"):
        expected = encoder.encode("context", table.to_dict("records"))
        assert np.array_equal(encoder.encode("context", table), expected)
