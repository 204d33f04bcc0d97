"""Samples with weights, and tables of counts."""

import numpy as np
import pandas as pd
import pytest

import bandit
from bandit.logs import LogOptions, limits, open_log
from tests.studies.replay.small_logs import A, B, two_article_log


@pytest.fixture(scope="module")
def whole():
    return two_article_log(40_000, rate_of_a=(0.01, 0.09), rate_of_b=0.04)


@pytest.fixture(scope="module")
def sample(whole):
    kept = whole[(whole.click == 1) | (np.random.default_rng(1).random(len(whole)) < 0.1)]
    return kept, 10 - 9 * kept.click


def test_every_estimate_is_weighted(whole, sample):
    rows, weights = sample
    result = bandit.replay(rows.assign(sample_weight=weights), [A, "linucb"])
    fixed, learner = result.policies
    w = weights * (rows.article == "a") / rows.propensity
    assert result.logged_ctr == pytest.approx(np.average(rows.click, weights=weights))
    assert fixed.ctr.value == pytest.approx(np.average(rows.click, weights=w))
    assert fixed.ips.value == pytest.approx((w * rows.click).sum() / weights.sum())
    assert fixed.dr.low < 0.05 < fixed.dr.high < 0.06
    assert learner.ctr.low < 0.065 < learner.ctr.high and learner.beats_log


def test_a_policy_learns_the_sites_click_rate_and_not_the_samples(sample):
    rows, weights = sample
    blocks = list(open_log(rows.assign(sample_weight=weights / 4)).blocks())
    assert np.concatenate([one.visits.copies[:, 0] for one in blocks]).tolist() == weights.tolist()


@pytest.mark.parametrize("name", ["weight", "Sampling Weight", "sample_rate", "sampling_rate"])
def test_a_weight_goes_by_several_names(name, sample):
    rows, weights = sample
    written = {"sample_rate": 1 / weights, "sampling_rate": 100 / weights}.get(name, weights)
    log = open_log(rows.assign(**{name: written}))
    assert next(log.blocks()).sample_weights == pytest.approx(weights[:4096].to_numpy())


def test_other_weights_are_no_sample_weights(frame, rng):
    for weight in rng.normal(75, 9, 600), rng.choice([60, 70, 80], 600), 4, frame.article.map(ord):
        assert next(open_log(frame.assign(weight=weight)).blocks()).sample_weights is None


def test_a_weight_under_another_name_is_not_dropped_in_silence(sample, refusal):
    rows, weights = sample
    for k in weights, 2 * weights, 1 / weights:
        assert "If it is one, give --weight" in refusal(rows.assign(k=k))
    assert "rename it 'sample_rate'" in refusal(rows.assign(k=1 / weights), weight="k")
    assert open_log(rows.assign(k=weights), LogOptions(weight="k")).features == ("coin", "constant")
    assert "'0' is not a sample weight" in refusal(rows.assign(sample_weight=weights - 1))


@pytest.fixture
def counts(rng):
    days = np.repeat(pd.date_range("2025-01-01", periods=10), 2)
    views = rng.multinomial(3000, [0.8, 0.2], 10).ravel()
    clicks = rng.binomial(views, [0.03, 0.06] * 10)
    columns = {"date": days, "article": [*"ab"] * 10, "impressions": views, "clicks": clicks}
    return pd.DataFrame(columns).assign(propensity=[0.8, 0.2] * 10, ctr=clicks / views)


def test_counts_are_the_events_that_they_count(counts):
    result = bandit.replay(counts, [A, B], dr=False)
    totals = counts.groupby("article")[["impressions", "clicks"]].sum()
    assert (result.events, result.clicks) == (30_000, counts.clicks.sum())
    assert result.table.ctr.tolist() == pytest.approx(list(totals.clicks / totals.impressions))
    assert (result.pairs[0].winner, result.features) == (B, ["constant"])


def test_counts_are_never_one_event_a_row(counts, whole, refusal, monkeypatch):
    uneven = refusal(counts.drop(columns="propensity"), uniform=True)
    assert "not served uniformly" in uneven and "rows are counts" in uneven
    renamed = counts.rename(columns={"impressions": "Einblendungen"})
    assert "--impressions" in refusal(renamed, click="clicks")
    assert "--impressions" in refusal(renamed.assign(clicks=[0, 2] * 10), click="clicks")
    assert open_log(renamed, LogOptions(impressions="Einblendungen")).events == 30_000
    assert "may mean that rows are counts" in refusal(counts, click="ctr")
    grouped = whole.value_counts().reset_index()
    assert "'count' may mean that rows are counts" in refusal(grouped)
    assert "a count of rows" in refusal(grouped.rename(columns={"count": "total"}))
    counts.loc[3, "clicks"] = 5000
    assert "row 4, column 'clicks': '5000' is not such a count" in refusal(counts)
    monkeypatch.setattr(limits, "IMPRESSIONS", 1000)
    assert "counts of 30,000 impressions" in refusal(counts.assign(clicks=2))


def test_a_readers_past_views_are_no_counts(frame, rng):
    log = frame.assign(views=rng.integers(1, 90, 600), impressions=rng.integers(50, size=600))
    assert open_log(log).features == ("taste", "views", "impressions", "constant")
