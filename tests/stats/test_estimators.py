"""The estimators and their intervals, against hand cases, a peer and the simulator's truth."""

import numpy as np
import pandas as pd
import pytest
from estimators.bandits import ips, snips
from scipy import stats

import bandit
from bandit.environments.loading import load_scenario
from bandit.logs import open_log
from bandit.stats import estimators
from bandit.stats.reward_model import RewardModel
from bandit.stats.sums import Design, MeanSums
from bandit.studies.replay.replicates import between
from tests.benchmarks import intervals
from tests.stats.summed import intervals_of
from tests.studies.replay.small_logs import A, B, two_article_log


def test_the_hand_case():
    weights, rewards = np.array([[[2.0, 0, 4, 0]]]), np.array([1.0, 0, 0, 1])
    events = estimators.WeightedEvents(weights, rewards, (np.full((1, 1, 4), 0.4), np.full(4, 0.4)))
    found, robust, plain = (
        intervals_of(weights, rewards),
        MeanSums.zeros(1, 1),
        MeanSums.zeros(1, 1),
    )
    robust.add(estimators.doubly_robust(events), Design(np.ones(4)))
    plain.add(estimators.Terms(weights * rewards, rewards), Design(np.ones(4)))
    assert found.snips(0).value == pytest.approx(1 / 3)
    assert found.ips(0).value == found.mean_of(0, plain).value == pytest.approx(0.5)
    assert found.mean_of(0, robust).value == pytest.approx(0.3)
    assert found.sums.effective_events(0) == pytest.approx(1.8)


@pytest.mark.parametrize("clicks", [0, 3, 40])
def test_equal_weights_give_the_exact_binomial_interval(clicks):
    found = intervals_of(np.ones((1, 1, 100)), (np.arange(100) < clicks) * 1.0)
    exact = stats.binomtest(clicks, 100).proportion_ci()
    for estimate in (found.snips(0), found.ips(0)):
        assert (estimate.low, estimate.high) == pytest.approx(exact)


@pytest.mark.parametrize("logger", ["random", "bts"])
def test_ips_and_ctr_agree_with_vw_estimators(shared_data, logger):
    path = shared_data / "open-bandit" / logger / "all.csv"
    rows, log = pd.read_csv(path), open_log(path)
    specs = ["random", *(f"fixed:article={item}" for item in range(80))]
    policies = [
        policy
        for first in range(0, len(specs), 27)
        for policy in bandit.replay(log, specs[first:][:27], repeats=1, dr=False).policies
    ]
    judged = [policy for policy in policies if policy.ctr]
    assert len(judged) > 40
    assert sum(policy.ctr.value > 0 for policy in judged) > 10
    for policy in judged:
        item = policy.spec.partition("=")[2]
        probabilities = [1 / 80] * len(rows)
        if item:  # it leads, and the rest of the page is random
            own = rows["item_id"] == int(item)
            probabilities = np.where(rows["position"] == 1, own, ~own / 79)
        mean, ratio = ips.Estimator(), snips.Estimator()
        for example in zip(rows["propensity_score"], rows["click"], probabilities, strict=True):
            mean.add_example(*example)
            ratio.add_example(*example)
        assert policy.ips.value == pytest.approx(mean.get(), abs=1e-9, rel=0)
        assert policy.ctr.value == pytest.approx(ratio.get(), abs=1e-9, rel=0)


def predictions_at_the_logged(blocks):
    model, predictions = RewardModel(2), []
    for events in blocks:
        predictions.append(model.predict_then_learn(events, events.logged)[1])
    return np.concatenate(predictions)


def test_the_reward_model_sees_neither_the_event_it_scores_nor_later_ones():
    log = two_article_log(6000)
    changed = log.assign(click=np.where(log.index < 3000, log["click"], 1 - log["click"]))
    before, after = (predictions_at_the_logged(open_log(one).blocks()) for one in (log, changed))
    assert (before[:3001] == after[:3001]).all()
    assert after[5000:].mean() > before[5000:].mean() + 0.3


def test_the_reward_model_finds_the_true_rates_whatever_the_blocks():
    rows = two_article_log(20_000)
    log = open_log(rows)
    predictions = predictions_at_the_logged(log.blocks())
    truth = np.where((rows["article"] == "a") & (rows["coin"] == 1), 0.5, 0.1)
    assert np.abs(predictions - truth)[10_000:].mean() < 0.03
    cut = [*between(log.blocks(), 0, 777), *between(log.blocks(), 777, 20_000)]
    assert predictions_at_the_logged(cut) == pytest.approx(predictions)


def test_dr_is_tighter_than_ips_where_rewards_can_be_foretold():
    log = two_article_log(20_000, (0.1, 0.1), (0.02, 0.98), rate_of_b=0.02)
    (policy,) = bandit.replay(log, [A]).policies
    assert policy.dr.low < 0.5 < policy.dr.high
    assert policy.dr.high - policy.dr.low < 0.5 * (policy.ips.high - policy.ips.low)


def test_ips_is_the_mean_of_w_r_in_the_logs_own_unit():
    log = two_article_log(2000, (0.7, 0.4))
    log["click"] = 60 * log["click"] - 5
    (policy,) = bandit.replay(log, [A]).policies
    weights = (log["article"] == "a") / log["propensity"]
    assert policy.ips.value == pytest.approx((weights * log["click"]).mean())
    assert policy.ctr.value == pytest.approx(np.average(log["click"], weights=weights))
    for estimate in (policy.ctr, policy.ips, policy.dr):
        assert estimate.low < 60 * 0.3 - 5 < estimate.high


def test_a_difference_is_paired_by_event():
    """These two make the same choice nine times in ten, so most of their noise cancels."""
    log = two_article_log(20_000, rate_of_a=(0.3, 0.3), rate_of_b=0.25)
    mostly, always = (log["article"] == "a") * 1.6 + 0.2, (log["article"] == "a") * 2.0
    found = intervals_of(np.array([[mostly], [always]]), log["click"].to_numpy(float))
    gap, alone = found.difference(1, 0), found.snips(1)
    assert gap.low < 0.005 < gap.high
    assert gap.high - gap.low < 0.2 * (alone.high - alone.low)


def test_the_events_said_to_settle_a_gap_are_those_of_a_power_calculation():
    log = pd.DataFrame({"article": [*"ab"] * 2000, "propensity": 0.5, "click": 0})
    log.loc[log.index % 20 == 0, "click"] = 1  # a earns 10%
    log.loc[log.index.isin(range(1, 22 * 180, 22)), "click"] = 1  # b earns 9%
    (pair,) = bandit.replay(log, [A, B]).pairs
    assert pair.winner is None
    said = int(pair.verdict.split("about ")[1].split()[0].replace(",", ""))
    assert said == pytest.approx(2 * 2.8**2 * (0.1 * 0.9 + 0.09 * 0.91) / 0.01**2, rel=0.1)


@pytest.mark.parametrize("logger", intervals.LOGGERS)
def test_intervals_hold_the_expected_ctr(logger):
    """A small copy of the benchmark. 34 of 40 is what a true 95% all but always reaches."""
    table, told_apart = intervals.coverage(load_scenario("classroom"), 4000, logger, 40)
    assert table[list(intervals.ESTIMATORS)].min(axis=None) >= 34 / 40
    assert table["bias"].abs().max() < 0.01
    assert table["half_width"].max() < 0.07
    assert told_apart <= 0.08


def test_a_greedy_learners_own_randomness_is_in_its_interval():
    scenario = load_scenario("classroom")
    table, _ = intervals.coverage(scenario, 12_000, "random", 30, ["linucb:alpha=0.01"])
    assert table["binomial"].item() < 0.7
    assert table["ctr"].item() >= 0.85


def test_a_learner_that_copies_the_logger_is_less_sure_than_a_fixed_policy():
    """The logger's favourite is randomness that every replicate shares. A random policy's
    weights are 0.5 / 0.95 and 0.5 / 0.05 here, whose mean square is 5.26."""
    log = two_article_log(20_000, (0.95, 0.95), (0.3, 0.3), rate_of_b=0)
    fixed, learner = (one.ctr for one in bandit.replay(log, [A, "egreedy:epsilon=0"]).policies)
    assert learner.value == pytest.approx(fixed.value, abs=0.002)
    ratio = (learner.high - learner.low) / (fixed.high - fixed.low)
    assert ratio == pytest.approx(5.26**0.5, rel=0.1)


def test_a_real_gap_is_found():
    assert intervals.power(300_000, 2) == 1
