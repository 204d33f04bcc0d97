"""Intervals where readers return, or only a sample of the events was kept."""

import numpy as np
import pytest
from scipy import stats

import bandit
from bandit.stats import clusters
from tests.benchmarks import real_logs
from tests.logs import sites
from tests.stats.summed import intervals_of

A, D = "fixed:article=a", "fixed:article=d"


def test_the_jackknife_leaves_out_each_reader_in_turn():
    rng = np.random.default_rng(0)
    readers, weights = rng.integers(12, size=3000), rng.choice([0.0, 2.0], 3000)
    rewards = (rng.random(3000) < rng.random(12)[readers]) * 1.0
    rate = np.average(rewards, weights=weights)
    without = [np.average(rewards, weights=weights * (readers != one)) for one in range(12)]
    independent = np.square(weights * (rewards - rate)).sum() / weights.sum() ** 2
    found = intervals_of(weights[None, None], rewards, readers)
    assert found.between_readers(0) + independent == pytest.approx(np.square(without - rate).sum())


def test_a_few_equally_busy_readers_give_students_interval_on_their_means():
    rates = np.linspace(0.45, 0.55, 20)
    rewards = (np.arange(20_000) < 20_000 * rates[:, None]).ravel() * 1.0
    readers = np.repeat(np.arange(20), 20_000)
    found = intervals_of(np.ones((1, 1, len(rewards))), rewards, readers)
    low, high = stats.ttest_1samp(rates, 0).confidence_interval()
    for estimate in found.snips(0), found.ips(0):
        assert estimate.high - estimate.low == pytest.approx(high - low, rel=0.03)


@pytest.mark.parametrize("level", [0.05, 0.001])
def test_equally_busy_readers_get_students_quantile_however_many_others_there_are(level):
    readers = np.concatenate([np.repeat(np.arange(10), 5000), np.arange(10, 20_000)])
    (visits,) = clusters.summed(readers, np.ones((1, len(readers))))
    student = stats.t.ppf(level / 2, 10) / stats.norm.ppf(level / 2)
    assert clusters.inflation(visits, level) == pytest.approx(student**2, rel=0.002)


def test_the_quantile_is_exact_where_a_few_readers_lead():
    rng, visits = np.random.default_rng(0), 1000 / np.arange(1, 21)
    variances = rng.chisquare(1, (100_000, 20)) @ visits**2 / (visits**2).sum()
    misses = rng.chisquare(1, 100_000) > 1.96**2 * clusters.inflation(visits, 0.05) * variances
    assert misses.mean() == pytest.approx(0.05, abs=0.002)


def test_intervals_hold_where_regulars_make_a_third_of_the_visits():
    """A small copy of the benchmark."""
    found = real_logs.with_regulars(0.3, range(20), learners=False)
    assert min(found["CTR"], found["Gain"]) >= 0.85
    assert found["False winner"] <= 0.1 and found["Real gap found"] >= 0.7


def test_tune_is_clustered_too():
    log, grid = sites.with_regulars(0, 0.6), {"epsilon": [0.9, 1]}
    clustered, blind = (
        bandit.tune(log, "egreedy", grid, repeats=2, **options)
        for options in ({}, {"ignore": "visitor_id"})
    )
    widths = [one.confirmed.high - one.confirmed.low for one in (clustered, blind)]
    assert widths[0] > 1.5 * widths[1]
    assert "for a site with 1/4 of this traffic" in clustered.verdict


def test_an_ab_test_of_so_many_readers_has_its_power():
    rng = np.random.default_rng(0)

    def clicks(shape, rate):
        """Of readers who visit twenty times, and differ widely."""
        return rng.random((*shape, 20)) < rate * rng.exponential(1, (*shape, 1))

    shown = rng.integers(2, size=(8000, 20))
    habit = rng.exponential(1, (8000, 1))
    click = rng.random(shown.shape) < habit * np.where(shown, 0.06, 0.04)
    log = sites.equal_articles(0, shown.size, 2).assign(
        article=np.where(shown.ravel(), "d", "a"),
        click=click.ravel(),
        user_id=np.repeat(np.arange(8000), 20),
    )
    result = bandit.replay(log.sample(frac=1, random_state=0), [D], dr=False)
    step, gain = result.next_step, result.policies[0].gain.value
    assert f"Give each arm {step.readers_per_arm:,} readers" in step.advice[1]
    assert step.visits_per_arm == pytest.approx(20 * step.readers_per_arm, rel=0.1)
    arms = (clicks((300, step.readers_per_arm), 0.05 + more).mean(axis=2) for more in (0, gain))
    assert np.mean(stats.ttest_ind(*arms, axis=1).pvalue < 0.05) == pytest.approx(0.8, abs=0.08)


def test_a_sample_of_the_skips_is_nearly_as_good_as_the_whole_log():
    rng, widths, held = np.random.default_rng(0), [], []
    for _ in range(200):
        weights, rewards = rng.choice([0.0, 2.0], 20_000), (rng.random(20_000) < 0.02) * 1.0
        kept = (rewards == 1) | (rng.random(20_000) < 0.1)
        sample = 10 - 9 * rewards[kept]
        found = intervals_of(weights[None, None, kept], rewards[kept], sample=sample)
        part, whole = found.snips(0), intervals_of(weights[None, None], rewards).snips(0)
        widths.append((part.high - part.low) / (whole.high - whole.low))
        held.append([one.low < 0.02 < one.high for one in (part, found.ips(0))])
    assert np.mean(held, axis=0).min() > 0.92
    assert np.mean(widths) == pytest.approx((1 + 9 * 0.02) ** 0.5, rel=0.03)
