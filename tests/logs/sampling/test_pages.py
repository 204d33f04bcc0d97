"""Logs in which a visit is a page of several articles."""

import numpy as np
import pandas as pd
import pytest

import bandit
from bandit.environments.loading import load_scenario
from bandit.logs import LogOptions, open_log
from bandit.studies.replay.log_file import write_log
from bandit.studies.replay.simulated_log import SimulatedLog
from tests.benchmarks import intervals
from tests.logs import sites
from tests.logs.sites import APPEAL, EXAMINATION

BEST_PAGE = APPEAL[:3] @ EXAMINATION / 3
FIRST_LEADS = (APPEAL[0] + APPEAL[1:].mean() * EXAMINATION[1:].sum()) / 3


@pytest.fixture(scope="module")
def log():
    return sites.pages(0, 1500)


def content(source, **options):
    opened = open_log(source, LogOptions(**options))
    (block,) = opened.blocks()
    return opened.features, [array.tolist() for array in (*block.arrays[:6], block.contexts)]


@pytest.mark.parametrize("epsilon", [1, 0.4])
def test_a_policy_earns_no_more_than_the_best_page(epsilon):
    log = sites.pages(0, 20_000, epsilon)
    result = bandit.replay(log, ["linucb", "fixed:article=0"])
    learner, fixed = result.policies
    assert learner.ctr.low < BEST_PAGE < 1.1 * learner.ctr.value  # 0.175 with one story throughout
    for estimate in fixed.ctr, fixed.ips, fixed.dr:
        assert estimate.low < FIRST_LEADS < estimate.high
    assert result.examination == pytest.approx(EXAMINATION, abs=0.05)

    code = {"log": log}
    exec(result.next_step.code, code)
    page = code["choose"]({"age": 30}, list("abcd"))
    assert len({decision.article for decision in page}) == 3
    for click in [0, 0, 0, 1] * 100:
        code["learn"]({"age": 30}, "a", click, 2)
    means = code["agent"].explain({"age": 30}, ["a"])["mean"]
    assert means["a"] == pytest.approx(0.25 / result.examination[1], abs=0.01)


def test_intervals_hold_on_pages_of_a_greedy_logger():
    held = [
        bandit.replay(sites.pages(seed, 1500, 0.3), ["fixed:article=0"], dr=False).policies[0].ctr
        for seed in range(20)
    ]
    assert sum(ctr.low < FIRST_LEADS < ctr.high for ctr in held) >= 18


def test_intervals_hold_a_learners_true_ctr_on_simulated_pages():
    scenario = load_scenario("steady", {"articles": 5, "positions": 3})
    table, _ = intervals.coverage(scenario, 4000, "egreedy", 12, ["linucb"])
    assert table["ctr"].item() >= 10 / 12


def test_pages_are_the_same_however_they_are_written(log):
    clean = content(log)
    assert content(log.drop(columns="position")) == clean
    assert content(log.assign(position=log.position - 1)) == clean
    assert content(log.assign(position=log.position.map({1: "top", 2: "mid", 3: "low"}))) == clean
    assert content(log.sort_values("position", ascending=False, kind="stable")) == clean
    assert content(log.assign(request_id=log.index // 3 % 500)) == clean  # numbered by the day
    assert content(log.rename(columns={"request_id": "pv_id", "position": "rank"})) == clean
    assert (
        content(
            log.rename(columns={"position": "tile"}).sort_values(
                "tile", ascending=False, kind="stable"
            )
        )
        == clean
    )
    timed = log.assign(ts=1_700_000_000 + log.index // 3)
    assert content(timed[::-1]) == content(timed.sample(frac=1, random_state=0)) == clean
    newest_first = timed.sort_values("ts", ascending=False, kind="stable")
    assert content(newest_first.drop(columns="position")) == clean
    renamed = log.rename(columns={"request_id": "x", "position": "y"})
    assert content(renamed, page="x", position="y") == clean


def test_without_a_page_column_each_row_is_a_page(log):
    opened = open_log(log.drop(columns="request_id"))
    assert (opened.positions, opened.visits, next(opened.blocks()).readers) == (3, 4500, None)
    assert open_log(log, LogOptions(ignore=("request_id", "position"))).positions == 1
    as_feature = open_log(log.drop(columns="request_id"), LogOptions(features=("position",)))
    assert "one article in every position" in as_feature.doubts[0]
    assert open_log(log.query("position == 2")).positions == 1


def test_columns_that_only_sound_like_pages(frame, rng, refusal):
    log = frame.assign(page=rng.choice(["home", "sport"], 600), rank=rng.integers(1, 4, 600))
    assert {"page=home", "rank=2"} < set(open_log(log).features)
    assert open_log(frame.assign(impression_id=range(600))).positions == 1
    assert "are not one page" in refusal(log, page="page")


def test_probabilities_given_the_articles_above(log, refusal):
    shown = log.article.to_numpy().reshape(-1, 3)
    left = [sorted({*range(6)} - {*page[:at]}) for page in shown for at in range(3)]
    written = log.assign(propensity=1 / (7 - log.position), pool=left)
    assert content(written) == content(written.round(2)) == content(log.assign(propensity=0.5))
    assert content(written) == content(log)

    # Plackett-Luce: each position is drawn from those that are left.
    rng, odds = np.random.default_rng(0), np.array([4, 3, 2, 1, 1, 1])
    shown = np.argsort(-np.log(odds) - rng.gumbel(size=(1500, 6)), axis=1)[:, :3]
    chances = odds[shown] / (odds.sum() - odds[shown].cumsum(axis=1) + odds[shown])
    message = refusal(log.assign(article=shown.ravel(), propensity=chances.ravel()))
    assert "probability given the articles above" in message


def test_a_page_has_one_context_and_one_pool(log, rng, refusal):
    assert open_log(log.assign(y=rng.random(4500))).features == ("age", "constant")
    own = log.assign(pool=log.article.astype(str) + "|x", propensity=0.5)
    assert "is not in the pool of its page's first row" in refusal(own)


def test_pages_that_would_mislead(log, frame, rng, refusal):
    twice = pd.concat([log, log]).rename(columns={"request_id": "page_id"})
    assert "repeat another" in refusal(twice)
    assert "If rows were doubled" in refusal(twice.drop(columns="position").sort_index())
    assert open_log(pd.concat([log, log[:30]])).positions == 3
    clicks_first = log.sort_values(["request_id", "click"], ascending=False)
    assert "sorted by outcome" in refusal(clicks_first.drop(columns="position"))
    slot = rng.integers(2, size=600)
    modules = frame.assign(slot=slot, article=frame.article + slot.astype(str))
    assert "separate modules" in refusal(modules)
    assert open_log(frame.assign(position=rng.integers(10, size=600))).positions == 1


def test_a_written_log_of_pages_replays_as_the_simulated_one(tmp_path):
    simulated = SimulatedLog(load_scenario("front-page", {"positions": 3}), 5000, "egreedy")
    write_log(simulated, tmp_path / "pages.csv")
    read, direct = (
        bandit.replay(one, ["random"], span=(0.1, 0.9))
        for one in (tmp_path / "pages.csv", simulated)
    )
    assert (read.events, read.positions, read.features) == (12_000, 3, direct.features)
    for end in "ctr", "ctr_low":
        assert read.table[end].item() == pytest.approx(direct.table[end].item())
