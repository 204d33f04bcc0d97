import tracemalloc

import numpy as np
import pandas as pd
import pytest

import bandit
from bandit import Agent, BanditError
from bandit.environments.loading import load_scenario
from bandit.logs import open_log
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.rules import SAMPLING
from bandit.policies.spec import parse_spec, write_spec
from bandit.studies.replay import replicates
from bandit.studies.replay.log_file import write_log
from bandit.studies.replay.simulated_log import SimulatedLog
from tests.studies.replay.small_logs import A, B, two_article_log

FOUR = ["random", "egreedy", "linucb", "linucb-hybrid"]


def test_on_a_uniform_log_it_is_clicks_over_matches():
    log = two_article_log(3000, (0.5, 0.5), (0.1, 0.5))
    agent, rewards = Agent("linucb"), []
    (policy,) = bandit.replay(log, ["fixed:article=a"]).policies
    assert policy.matched == policy.effective_events == (log["article"] == "a").sum()
    assert policy.ctr.value == pytest.approx(log["click"][log["article"] == "a"].mean())

    for event in log.itertuples():
        if agent.choose([event.coin, 1], ["a", "b"]).article == event.article:
            agent.learn([event.coin, 1], event.article, event.click)
            rewards.append(event.click)
    (policy,) = bandit.replay(log, ["linucb"], repeats=1).policies
    assert policy.matched == len(rewards)
    assert policy.ctr.value == pytest.approx(np.mean(rewards), abs=0.001)  # ties count by half
    assert policy.ctr.low is None


def test_a_biased_logger_is_weighted_away():
    log = two_article_log(40_000, (0.9, 0.1), (0.1, 0.5))
    assert log["click"][log["article"] == "a"].mean() < 0.15
    (policy,) = bandit.replay(log, [A]).policies
    for estimate in (policy.ctr, policy.ips, policy.dr, policy.deployed_ctr):
        assert 0.25 < estimate.low < 0.3 < estimate.high < 0.35


def test_a_policy_with_no_match_has_no_estimate_and_not_zero():
    log = pd.DataFrame({"article": "b", "click": [0, 1] * 5, "propensity": 0.9, "pool": "a|b"})
    (policy,) = bandit.replay(log, [A]).policies
    assert (policy.matched, policy.effective_events) == (0, 0)
    assert [policy.ctr, policy.ips, policy.dr, policy.gain] == [None] * 4


def test_no_clicks_is_not_zero_give_or_take_zero():
    log = two_article_log(200, rate_of_a=(0, 0), rate_of_b=0.05)
    result = bandit.replay(log, [A, B])
    policy = result.policies[0]
    assert policy.ctr.value == policy.ips.value == 0
    assert min(policy.ctr.high, policy.ips.high, policy.dr.high) > 0.02
    assert result.pairs[0].winner is None


def test_a_handful_of_like_rewards_is_not_a_sure_thing():
    log = pd.DataFrame({"article": [*"abab"], "reward": [0.6, 0.4] * 2, "propensity": 0.5})
    result = bandit.replay(log, [A, B])
    assert result.policies[0].ctr.low < 0.3
    assert result.pairs[0].difference.low < 0


def test_a_few_huge_weights_name_no_winner():
    """Three of a's four events clicked, which a normal interval would call a win over 5%."""
    log = two_article_log(4000, (0, 0), rate_of_b=0.05).assign(propensity=0.999, pool="a|b")
    log.loc[[500, 1500, 2500, 3500], ["article", "propensity"]] = ["a", 0.001]
    log.loc[[500, 1500, 2500, 3500], "click"] = [1, 1, 0, 1]
    result = bandit.replay(log, [A, B])
    assert (result.policies[0].ctr.value, result.policies[0].effective_events) == (0.75, 4)
    assert result.policies[0].ctr.low < 0.25
    assert result.pairs[0].winner is None
    assert result.verdict.startswith("No clear winner")


def test_many_equal_policies_seldom_give_a_false_winner():
    specs, wins, gaps = [f"fixed:article={id}" for id in range(10)], 0, 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        columns = {"article": rng.integers(10, size=4000), "click": rng.random(4000) < 0.3}
        log = pd.DataFrame(columns).assign(propensity=0.1)
        pairs = bandit.replay(log, specs, repeats=1, dr=False).pairs
        wins += any(pair.winner for pair in pairs)
        gaps += any(pair.difference.low * pair.difference.high > 0 for pair in pairs)
    assert wins <= 1
    assert gaps >= 4  # each of these would be a false winner, but for the correction


def test_a_policy_whose_weights_are_too_heavy_has_no_estimate(monkeypatch):
    """The last defence, should a log get past the randomisation check."""
    monkeypatch.setattr("bandit.logs.checks.balance.TOLERANCE", 100)
    log = two_article_log(4000, (0.6, 0.4)).assign(pool="a|b")
    (policy,) = bandit.replay(log.assign(propensity=log.propensity / 2), [A]).policies
    assert policy.ctr is None and "The propensities are too small" in policy.warning


def test_a_policy_that_goes_where_the_logger_never_did_has_no_estimate():
    result = bandit.replay(two_article_log(4000, (1, 0), (0.1, 0.5)), ["fixed:article=a", "random"])
    assert [policy.ctr for policy in result.policies] == [None, None]
    assert [(policy.ips, policy.dr) for policy in result.policies] == [(None, None)] * 2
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


def test_a_replay_does_not_share_the_loggers_random_numbers():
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


def test_a_written_propensity_is_the_probability_that_an_agent_gives(tmp_path):
    spec, path = "egreedy-disjoint:epsilon=0.3", tmp_path / "log.csv"
    write_log(SimulatedLog(load_scenario("classroom"), 600, spec), path)
    rows, agent = pd.read_csv(path), Agent(spec)
    for article, click, propensity, pool, *context in rows.itertuples(index=False):
        means = agent.explain(context, pool.split("|"))["mean"]
        best = means == means.max()
        assert propensity == pytest.approx(0.3 / 3 + 0.7 * best[str(article)] / best.sum())
        agent.learn(context, article, click)


@pytest.mark.parametrize("policy", CATALOGUE.values(), ids=CATALOGUE)
def test_only_a_sampling_logger_is_refused(policy):
    spec, scenario = write_spec(policy.name, policy.defaults), load_scenario("classroom")
    if parse_spec(spec).rule().kind == SAMPLING:
        with pytest.raises(BanditError, match="no exact propensities"):
            SimulatedLog(scenario, 10, spec)
    else:
        assert SimulatedLog(scenario, 10, spec).uniform == (policy.name == "random")


def test_a_span_is_replayed_as_if_it_were_the_whole_log():
    rows = two_article_log(10_000)
    part = bandit.replay(open_log(rows), [A, "linucb"], span=(0.35, 0.9))
    alone = bandit.replay(rows[3500:9000], [A, "linucb"])
    assert (part.events, part.clicks) == (5500, rows["click"][3500:9000].sum())
    pd.testing.assert_frame_equal(part.table, alone.table)
    for span in [(0.5, 0.5), (0, 2), 0.5, (0, 1e-9)]:
        with pytest.raises(BanditError, match="span"):
            bandit.replay(rows, [A], span=span)


def test_neither_cores_nor_the_line_up_change_a_policys_figures():
    log = open_log(two_article_log(5000))
    alone = bandit.replay(log, ["linucb"], jobs=1).table
    among = bandit.replay(log, ["egreedy", "linucb"], jobs=2).table
    pd.testing.assert_series_equal(alone.iloc[0], among.iloc[1], check_names=False)


def test_fresh_pools_and_wide_contexts():
    rng, events = np.random.default_rng(0), 3000
    pools = np.argsort(rng.random((events, 30)), axis=1)[:, :4]
    log = pd.DataFrame(rng.choice([-1, 1], (events, 200))).add_prefix("x")
    log = pd.concat([log, pd.Series(["|".join(map(str, p)) for p in pools], name="pool")], axis=1)
    log = log.copy().assign(article=pools[:, 0], propensity=0.25)
    log["click"] = rng.random(events) < np.where(log["article"] < 10, 0.6, 0.1)
    result = bandit.replay(log, ["random", "egreedy"])
    random, egreedy = result.policies
    assert random.dr.value == pytest.approx(log["click"].mean(), abs=0.01)
    assert egreedy.dr.value == pytest.approx(egreedy.ctr.value, abs=0.04)
    assert result.pairs[0].winner == "egreedy"


def test_memory_does_not_grow_with_the_log(monkeypatch):
    monkeypatch.setattr("bandit.studies.replay.replicates._NUMBERS_IN_A_BATCH", 1)

    def peak(events):
        tracemalloc.start()
        bandit.replay(SimulatedLog(load_scenario("classroom"), events), ["egreedy"], jobs=1)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    bandit.replay(SimulatedLog(load_scenario("classroom"), 100), ["egreedy"])  # imports, compiling
    assert peak(300_000) < peak(100_000) + 200_000  # under a byte for each further event


def test_more_models_than_memory_allows_are_refused(monkeypatch):
    monkeypatch.setattr(replicates, "MOST_BYTES", 2000)
    log = open_log(two_article_log(100))
    assert bandit.replay(log, ["linucb"], repeats=1).policies[0].ctr
    with pytest.raises(BanditError, match="fewer policies, repeats"):
        bandit.replay(log, ["linucb"], repeats=100)


@pytest.mark.parametrize(("logger", "clicks"), [("random", 38), ("bts", 42)])
def test_open_bandits_few_clicks_name_no_winner(shared_data, logger, clicks):
    result = bandit.replay(shared_data / "open-bandit" / logger / "all.csv", FOUR[:3], repeats=3)
    assert (result.events, result.clicks, result.articles) == (10_000, clicks, 80)
    assert all(pair.winner is None for pair in result.pairs)
    assert not any(policy.beats_log for policy in result.policies)
    assert result.verdict.startswith("No clear winner")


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
    random, egreedy, linucb, hybrid = (policy.ctr for policy in result.policies)
    assert random.high < egreedy.low
    assert egreedy.high < min(linucb.low, hybrid.low)
