import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bandit
from bandit import Agent, BanditError
from bandit.studies.log_file import write_log
from bandit.studies.simulated_log import SimulatedLog
from bandit.studies.weighting import WeightedRates
from bandit.world.scenario import load_scenario

FOUR = ["random", "egreedy", "linucb", "linucb-hybrid"]


def two_article_log(events, chance_of_a, rate_of_a, seed=0):
    """The logger's chance of `a`, and a's click rate, each depend on a coin that is in the log."""
    rng = np.random.default_rng(seed)
    coin = rng.integers(2, size=events)
    chance = np.take(chance_of_a, coin)
    shown = rng.random(events) < chance
    return pd.DataFrame(
        {
            "article": np.where(shown, "a", "b"),
            "click": (rng.random(events) < np.where(shown, np.take(rate_of_a, coin), 0.1)) * 1,
            "propensity": np.where(shown, chance, 1 - chance),
            "coin": coin,
        }
    )


def test_the_weighted_rate_by_hand():
    rates = WeightedRates(1, 1)
    rates.add(np.array([[[2.0, 0, 4, 0]]]), np.array([1.0, 0, 0, 1]))
    assert (rates.rate(0), rates.effective_events(0)) == pytest.approx((1 / 3, 1.8))


@pytest.mark.parametrize("clicks", [0, 3, 40])
def test_equal_weights_give_the_exact_binomial_interval(clicks):
    rates = WeightedRates(1, 1)
    rates.add(np.ones((1, 1, 100)), (np.arange(100) < clicks) * 1.0)
    estimate = rates.estimate(0)
    assert (estimate.low, estimate.high) == pytest.approx(
        stats.binomtest(clicks, 100).proportion_ci()
    )


def test_on_a_uniform_log_it_is_clicks_over_matches():
    log = two_article_log(3000, (0.5, 0.5), (0.1, 0.5))
    agent, rewards = Agent("linucb"), []
    (standing,) = bandit.replay(log, ["fixed:article=a"]).policies
    assert standing.matched == standing.effective_events == (log["article"] == "a").sum()
    assert standing.ctr.value == pytest.approx(log["click"][log["article"] == "a"].mean())

    for event in log.itertuples():
        if agent.choose([event.coin, 1], ["a", "b"]).article == event.article:
            agent.learn([event.coin, 1], event.article, event.click)
            rewards.append(event.click)
    (standing,) = bandit.replay(log, ["linucb"], repeats=1).policies
    assert standing.matched == len(rewards)
    assert standing.ctr.value == pytest.approx(np.mean(rewards), abs=0.001)  # ties count by half
    assert standing.ctr.low is None


def test_a_biased_logger_is_weighted_away():
    log = two_article_log(40_000, (0.9, 0.1), (0.1, 0.5))
    assert log["click"][log["article"] == "a"].mean() < 0.15
    ctr = bandit.replay(log, ["fixed:article=a"]).policies[0].ctr
    assert 0.26 < ctr.low < 0.3 < ctr.high < 0.34


def test_a_policy_that_goes_where_the_logger_never_did_has_no_estimate():
    result = bandit.replay(two_article_log(4000, (1, 0), (0.1, 0.5)), ["fixed:article=a", "random"])
    assert [standing.ctr for standing in result.policies] == [None, None]
    assert result.pairs[0].difference is None
    assert "cannot judge fixed:article=a" in " ".join(result.notes)


def test_an_article_that_is_never_offered_is_a_mistake():
    with pytest.raises(BanditError, match="never offers"):
        bandit.replay(two_article_log(100, (0.5, 0.5), (0.1, 0.5)), ["fixed:article=z"])


def test_rewards_are_reported_in_the_logs_own_unit():
    log = two_article_log(2000, (0.5, 0.5), (0.1, 0.5)).rename(columns={"click": "reward"})
    log["reward"] = 5 + 60 * log["reward"]
    result = bandit.replay(log, ["fixed:article=a"])
    own = log["reward"][log["article"] == "a"].mean()
    assert result.logged_ctr == pytest.approx(log["reward"].mean())
    assert result.policies[0].ctr.value == pytest.approx(own)
    assert result.policies[0].gain.value == pytest.approx(own - log["reward"].mean())
    assert "%" not in result.verdict


@pytest.mark.parametrize("logger", ["random", "egreedy-disjoint:epsilon=0.5"])
def test_intervals_hold_the_simulators_truth(logger):
    scenario, specs = load_scenario("classroom"), ["fixed:article=1", "egreedy", "linucb"]
    tables = pd.concat(
        bandit.replay(SimulatedLog(scenario, 3000, logger, seed), specs, seed=seed).table
        for seed in range(30)
    )
    held = tables["true_ctr"].between(tables["ctr_low"], tables["ctr_high"])
    assert held.groupby(tables["spec"]).mean().min() >= 0.86
    assert (tables["ctr"] - tables["true_ctr"]).mean() == pytest.approx(0, abs=0.005)


def test_a_replay_does_not_share_the_loggers_luck():
    result = bandit.replay(SimulatedLog(load_scenario("classroom"), 3000), ["random"], repeats=1)
    assert result.policies[0].matched == pytest.approx(1000, abs=90)


@pytest.mark.parametrize("ending", ["csv", "csv.gz", "parquet"])
def test_a_written_log_replays_as_the_simulated_one(ending, tmp_path):
    log = SimulatedLog(load_scenario("front-page"), 6000, "egreedy:epsilon=0.5")
    path, articles = tmp_path / f"log.{ending}", tmp_path / f"articles.{ending}"
    clicks = write_log(log, path, articles)
    read = bandit.replay(path, ["random", "fixed:article=2"], articles=str(articles))
    direct = bandit.replay(log, ["random", "fixed:article=2"])
    assert (read.events, read.clicks, read.uniform) == (6000, clicks, False)
    assert read.features == direct.features
    assert read.table["ctr"].tolist() == pytest.approx(direct.table["ctr"].tolist())


def test_a_sampling_logger_is_refused():
    with pytest.raises(BanditError, match="no exact propensities"):
        SimulatedLog(load_scenario("today"), 10, "lints")


def test_open_bandits_few_clicks_name_no_winner(shared_data):
    result = bandit.replay(shared_data / "open-bandit" / "random" / "all.csv", FOUR)
    assert (result.events, result.clicks, result.articles) == (10_000, 38, 80)
    assert result.policies[0].ctr.value == pytest.approx(0.0038)
    assert all(100 < standing.matched < 150 for standing in result.policies)
    assert all(pair.winner is None for pair in result.pairs)


def test_a_learner_that_met_no_click_has_no_tight_interval(shared_data):
    path = shared_data / "open-bandit" / "random" / "all.csv"
    gains = [bandit.replay(path, ["egreedy"], seed=seed).policies[0].gain for seed in (4, 6, 10)]
    assert all(one.low < other.value < one.high for one in gains for other in gains)


def test_traffic_that_the_log_never_saw_is_pointed_out():
    log = two_article_log(5000, (0.5, 0.5), (0.1, 0.5)).assign(pool="a|b|c")
    result = bandit.replay(log, ["egreedy:epsilon=1"], features="coin")
    assert result.policies[0].ctr is None
    log = log.assign(article=[*"abcde"] * 1000, propensity=0.2, pool="a|b|c|d|e|f")
    assert "About 17% of the traffic of random" in " ".join(bandit.replay(log, ["random"]).notes)


def test_context_wins_on_the_course_data(shared_data):
    path = shared_data / "course" / "dataset.txt"
    result = bandit.replay(path, FOUR, article=1, click=2, uniform=True)
    random, egreedy, linucb, hybrid = (standing.ctr for standing in result.policies)
    assert random.high < egreedy.low
    assert egreedy.high < min(linucb.low, hybrid.low)
