"""Scenarios from labelled tables, and from counts of headline tests."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

import bandit
from bandit import Agent, BanditError
from bandit.environments.factory import make_environment


def labelled(rows=300):
    x = np.random.default_rng(0).random(rows)
    kind = np.select([x < 0.5, x < 0.8], ["Low", "mid"], "None")
    return pd.DataFrame({"id": range(rows), "x": x, "kind": kind})


def headline_tests(spread, tests=300, seed=0):
    """Four variants each, whose rates are log-normal around the test's own."""
    rng = np.random.default_rng(seed)
    rates = rng.uniform(0.01, 0.04, (tests, 1)) * np.exp(spread * rng.standard_normal((tests, 4)))
    table = pd.DataFrame({"test": np.repeat(range(tests), 4), "headline": "Same", "views": 1500})
    return table.assign(clicks=rng.binomial(1500, rates).ravel()), rates


def test_each_seed_is_a_shuffle_whose_right_answers_are_clicked():
    table, orders = labelled(), []
    scenario = bandit.fit(table, label="kind")
    assert scenario.site.about.features == ("x", "constant")
    for seed in range(2):
        for visits, _ in make_environment(scenario, seed).blocks(600):
            order = visits.contexts[:, 0].argsort()
            assert visits.contexts[order, 0] == pytest.approx(np.sort(table.x), abs=1e-6)
            clicked = np.array(visits.articles)[visits.outcomes[order, 0].argmax(axis=1)]
            assert clicked.tolist() == table.sort_values("x").kind.tolist()
            assert visits.outcomes.sum() == 300
            orders.append(tuple(order))
    assert len(set(orders)) == 4
    result = bandit.compare(scenario, ["random"], seeds=2)
    baselines = result.random_ctr, result.best_single_ctr, result.oracle_ctr
    assert baselines == pytest.approx((1 / 3, (table.kind == "Low").mean(), 1))


def test_a_table_as_people_save_it_is_the_same_table(tmp_path):
    table = labelled()
    clean = bandit.fit(table, label="kind").site
    table.loc[200:, "kind"] = table.kind[200:].str.upper()
    text = table.to_csv(sep=";", decimal=",", index=False)
    (tmp_path / "t.csv").write_text(f"My table\n\n{text}\n;;\n", "utf-16")
    for label in "KIND", 3:
        site = bandit.fit(tmp_path / "t.csv", label=label).site
        assert site.about.articles == clean.about.articles
        assert np.array_equal(site.contexts, clean.contexts)
        assert np.array_equal(site.model.labels, clean.model.labels)


def test_the_usual_benchmarks_run_as_they_are(shared_data):
    for source, label, classes, most in [
        (shared_data / "uci" / "mushrooms.csv", "class", 2, 0.02),
        (shared_data / "uci" / "shuttle.trn", 10, 7, 0.15),
        (load_digits(as_frame=True).frame, "target", 10, 0.2),
    ]:
        scenario = bandit.fit(source, label=label)
        result = bandit.compare(scenario, ["linucb"], visits=min(scenario.visits, 3000), seeds=2)
        assert scenario.articles == classes and 1 - result.policies[0].ctr.value < most


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (labelled(), {"label": "sort"}, "has no column 'sort'"),
        (labelled(), {"label": "x"}, "300 values in 300 rows"),
        (labelled().assign(kind=["a", "b", None] * 100), {"label": "kind"}, "row 3, column 'kind'"),
        (labelled()[["kind"]], {"label": "kind"}, "no column besides 'kind'"),
        (labelled(), {"label": "kind", "features": "kind"}, "cannot be a feature too"),
        (labelled(), {"label": "kind", "uniform": True}, "--uniform cannot apply with --label"),
        (labelled(), {"label": "kind", "test": "id"}, "--label or --test"),
        (labelled(), {"test": "kind"}, "no impressions column"),
        (headline_tests(0, 5)[0].assign(clicks=2000), {"test": "test"}, "is not such a count"),
        (headline_tests(0, 5)[0].assign(test=range(20)), {"test": "test"}, "none is a test"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(BanditError, match=message):
        bandit.fit(table, **options)


def test_gaps_between_variants_are_neither_inflated_nor_flattened():
    table, rates = headline_tests(0.15)
    result = bandit.compare(bandit.fit(table, test="test"), ["random"], visits=3000, seeds=4)
    observed = table.groupby("test").clicks.max().mean() / 1500
    assert result.random_ctr == pytest.approx(rates.mean(), rel=0.02)
    assert result.oracle_ctr == pytest.approx(rates.max(axis=1).mean(), rel=0.03)
    assert observed > 1.06 * result.oracle_ctr


@pytest.mark.parametrize("tests", [1, 100])
def test_no_policy_gains_on_equal_variants(tests):
    for seed in range(3):
        scenario = bandit.fit(headline_tests(0, tests, seed)[0], test="test")
        result = bandit.compare(scenario, visits=20_000, seeds=3)
        assert result.oracle_ctr == pytest.approx(result.random_ctr)
        assert not any(pair.winner for pair in result.pairs) and "may be chance" in result.verdict


def test_few_impressions_neither_make_a_difference_nor_prove_a_tie():
    def fitted(views, clicks, test="t"):
        return bandit.fit(
            pd.DataFrame({"test": test, "views": views, "clicks": clicks}), test="test"
        )

    assert "modelled as equal" in fitted([50_000, 10, 10], [500, 1, 0]).notes[1]
    assert "too little to go on" in fitted([1000, 1000], [50, 75]).caveat
    twins = fitted(20_000, [400, 410, 900, 890], ["aB", "aB", "Ab", "Ab"])
    assert "modelled as equal" in twins.notes[1] and twins.problems == []


def test_the_editors_question_is_answered_in_clicks_a_test():
    scenario = bandit.fit(headline_tests(0.4, 50)[0], test="test")
    assert scenario.line_up == ("random", "ab-test:views=150", "ab-test:views=450", "beta-ts")
    result = bandit.compare(scenario, ["ab-test:views=900", "beta-ts"], seeds=5)
    test, thompson = (6000 * policy.ctr.value for policy in result.policies)
    assert result.verdict.startswith(
        f"beta-ts earns {thompson - test:.{1 * (thompson - test < 20)}f} more clicks a test (95%"
    )
    assert f"than the {test:.0f} of ab-test:views=900" in result.verdict
    endless = bandit.compare(scenario, ["ab-test:views=900", "beta-ts"], visits=5000, seeds=2)
    assert "too many views to finish" in endless.verdict


def test_upworthy(shared_data):
    path = shared_data / "upworthy" / "tests.csv"
    table, scenario = pd.read_csv(path), bandit.fit(path, test="clickability_test_id")
    result = bandit.compare(scenario, ["random"], visits=100_000, seeds=1)
    assert result.random_ctr == pytest.approx(
        table.clicks.sum() / table.impressions.sum(), rel=0.02
    )
    assert make_environment(scenario, 0).pool[0].headline == f"{table.headline[0]} (variant 1)"
    assert len(scenario.site.about.articles) == len(table) and scenario.problems == []


def test_an_ab_test_is_even_and_then_final():
    agent, shown = Agent("ab-test:views=5"), []
    for visit in range(40):
        decision = agent.choose([1], list("abc"))
        agent.learn([1], decision.article, decision.article == "b" and visit < 15)
        shown.append(decision.article)
    assert sorted(shown[:15]) == sorted("abc" * 5) and set(shown[15:]) == {"b"}
    assert agent.choose([1], list("abcde")).probability == 0.5
