"""Scenarios fitted to logs whose truth is known, and their check where the model can't fit."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest

import bandit
from bandit import BanditError
from bandit.environments.factory import make_environment
from bandit.studies.fit import from_log
from tests.logs import sites
from tests.studies import shop


@cache
def fitted_shop():
    return bandit.fit(shop.logged(0, 60_000))


def two_articles(rates, events=40_000, seed=0):
    """`rates` takes each reader's x and the share of the log that has gone by."""
    rng = np.random.default_rng(seed)
    x, shown = rng.random(events), rng.integers(2, size=events)
    ctr = np.choose(shown, np.broadcast_arrays(*rates(x, np.arange(events) / events), x)[:2])
    click = 1 * (rng.random(events) < ctr)
    return pd.DataFrame({"x": x, "article": shown, "click": click, "propensity": 0.5})


def test_it_recovers_a_logistic_site():
    scenario, truth = fitted_shop(), shop.rates(shop.readers(1, 50_000))
    result = bandit.compare(scenario, ["random", "linucb"], seeds=6)
    assert result.random_ctr == pytest.approx(truth.mean(), rel=0.03)
    assert result.best_single_ctr == pytest.approx(truth.mean(axis=0).max(), rel=0.06)
    assert result.oracle_ctr == pytest.approx(truth.max(axis=1).mean(), rel=0.05)
    assert result.pairs[0].winner == "linucb" and result.visits == 60_000
    assert "logistic in" in scenario.notes[1] and scenario.problems == []
    assert "a model of the data" in result.verdict


def test_intervals_hold_the_truth_however_many_seeds():
    """The doubt is the log's, so an interval for the mean over seeds would shrink past it."""
    held = 0
    for seed in range(30):
        log = two_articles(lambda x, time: (0.1, 0.2), 2000, seed)
        result = bandit.compare(bandit.fit(log), ["fixed:article=1"], visits=50, seeds=40)
        ctr = result.policies[0].ctr
        held += ctr.low < 0.2 < ctr.high
        assert ctr.high - ctr.low == pytest.approx(4 * (0.2 * 0.8 / 1000) ** 0.5, rel=0.35)
    assert held >= 25


def test_equal_articles_are_modelled_as_equal():
    result = bandit.compare(bandit.fit(two_articles(lambda x, time: (0.1 + x / 5,) * 2)), seeds=3)
    assert result.oracle_ctr == pytest.approx(result.random_ctr, rel=1e-4)
    assert not any(pair.winner for pair in result.pairs)


def test_curvature_is_found():
    scenario = bandit.fit(two_articles(lambda x, time: (0.1, 0.02 + 0.3 * (abs(x - 0.5) < 0.15))))
    assert "with curvature" in scenario.notes[1]
    result = bandit.compare(scenario, ["random"], seeds=3)
    assert result.oracle_ctr == pytest.approx(0.3 * 0.32 + 0.7 * 0.1, rel=0.06)


@pytest.mark.parametrize(
    ("log", "problem"),
    [
        (two_articles(lambda x, time: (0.1, 0.1 + 0.1 * np.sign(0.5 - time))), "over time"),
        (two_articles(lambda x, time: (0.01, 0.02), 3000), "too little to go on"),
    ],
)
def test_a_poor_fit_is_called_poor_wherever_its_results_are(log, problem):
    scenario = bandit.fit(log)
    assert problem in " ".join(scenario.problems) and "poor fit" in scenario.name
    for result in (
        bandit.compare(scenario, ["random"], visits=100, seeds=2),
        bandit.tune(scenario, "linucb", {"alpha": [1]}, visits=100, seeds=2),
    ):
        assert "it is a poor fit" in result.verdict and problem in result.caveat


def test_pools_timing_and_fading_are_kept():
    """Article n is on offer for 6,000 visits from visit 2,000 n, and loses half its appeal."""
    rng, events = np.random.default_rng(0), 60_000
    newest = np.arange(events) // 2000 + 2
    shown = newest - rng.integers(3, size=events)
    age = (np.arange(events) - 2000 * (shown - 2)) / 6000
    log = pd.DataFrame({"article": shown, "click": 1 * (rng.random(events) < 0.2 - 0.1 * age)})
    log["pool"] = [f"{n - 2}|{n - 1}|{n}" for n in newest]
    log["timestamp"] = pd.date_range("2024-03-01", periods=events, freq="10s")
    scenario = bandit.fit(log, uniform=True)
    assert scenario.visits_per_day == pytest.approx(8640, rel=0.001) and scenario.articles == 3

    environment, retired = make_environment(scenario, 0), []
    for visits, _ in environment.blocks(events + 100):
        first = visits.start % events // 2000
        assert visits.articles == tuple(str(first + n) for n in range(3))
        retired += visits.retired
        if visits.start == 30_000:
            assert visits.truth[0] == pytest.approx([0.133, 0.167, 0.2], rel=0.12)
    assert retired == list(map(str, range(32)))

    busier = bandit.compare(scenario, ["ucb"], settings={"visits_per_day": 86_400}, seeds=1)
    assert busier.visits == events and busier.policies[0].ctr.value > 0


def test_a_large_log_is_sampled_without_bias(monkeypatch):
    monkeypatch.setattr(from_log, "_NUMBERS_FITTED", 500_000)
    monkeypatch.setattr(from_log, "_MOST_ROWS", 3000)
    result = bandit.compare(bandit.fit(shop.logged(0, 60_000)), ["random"], seeds=5)
    assert result.random_ctr == pytest.approx(shop.RANDOM_CTR, rel=0.04)


def test_sample_weights_decide_who_comes_and_are_no_evidence():
    log = two_articles(lambda x, time: (0.05 + 0.2 * x,) * 2, 100_000)
    gains = []
    for start in range(5):
        kept = log[(log.click == 1) | (log.index % 10 == start)]
        scenario = bandit.fit(kept.assign(sample_weight=10 - 9 * kept.click))
        result = bandit.compare(scenario, ["random"], seeds=2)
        assert (result.random_ctr, result.visits) == pytest.approx((0.15, 100_000), rel=0.03)
        gains.append(result.oracle_ctr > 1.001 * result.random_ctr)
    assert sum(gains) <= 1


def test_readers_keep_their_own_pools():
    rng = np.random.default_rng(0)
    abroad, second = rng.integers(2, size=(2, 3000))
    log = pd.DataFrame({"abroad": abroad, "article": second * (1 + abroad), "propensity": 0.5})
    log = log.assign(pool=np.where(abroad, "0|2", "0|1"), click=rng.binomial(1, 0.2, 3000))
    for visits, _ in make_environment(bandit.fit(log), 0).blocks(3000):
        seconds = np.array(visits.articles, int)[visits.pools[visits.pool_of, 1]]
        assert np.array_equal(seconds, 1 + visits.contexts[:, 0])


def test_a_steady_site_gets_no_trend():
    scenario = bandit.fit(two_articles(lambda x, time: (0.04, 0.3)))
    assert make_environment(scenario, 0).nonstationarity() == [] == scenario.problems


def test_articles_that_were_hardly_tried_are_not_passed_as_equal():
    rng, chances = np.random.default_rng(0), np.array([0.9925, 0.0025, 0.0025, 0.0025])
    shown = rng.choice(4, 40_000, p=chances)
    clicks = rng.binomial(1, np.take([0.05, 0.08, 0.03, 0.02], shown))
    log = pd.DataFrame({"article": shown, "click": clicks, "propensity": chances[shown]})
    assert "too little to go on" in bandit.fit(log.assign(pool="0|1|2|3")).caveat


def test_pages_and_a_greedy_logger():
    scenario = bandit.fit(sites.pages(0, 20_000, 0.4))
    assert scenario.positions == 3 and scenario.problems == []
    assert scenario.examination == pytest.approx(sites.EXAMINATION, abs=0.05)
    result = bandit.compare(scenario, ["random"], seeds=3, visits=2000)
    assert result.oracle_ctr == pytest.approx(sites.APPEAL[:3] @ sites.EXAMINATION / 3, rel=0.06)
    assert bandit.compare(scenario, ["random"], settings={"positions": 1}, visits=9).positions == 1


def test_it_holds_no_readers_ids():
    log = shop.logged(0, 3000).assign(user_id=[f"secret{n % 15}" for n in range(3000)])
    assert "secret" not in json.dumps(bandit.fit(log).site.about.model_dump())
    with pytest.raises(BanditError, match="holds no reader's id"):
        bandit.fit(log, features="user_id,age")
    with pytest.raises(BanditError, match="--ignore 'contact'"):
        bandit.fit(log.assign(contact=["a@example.org", "b@example.org"] * 1500), label="device")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda log: log.drop(columns="propensity"), "cannot be fitted either"),
        (lambda log: log.assign(click=log.click * 30), "other rewards than 0 and 1"),
        (lambda log: log.assign(click=0), "too few events"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(BanditError, match=message):
        bandit.fit(change(shop.logged(0, 2000)))


def test_open_bandit_is_fitted_and_owns_up_to_its_few_clicks(shared_data):
    scenario = bandit.fit(shared_data / "open-bandit" / "random" / "all.csv")
    assert scenario.positions == 3 and "too little to go on" in scenario.caveat
