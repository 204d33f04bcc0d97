"""Logs that mislead, replayed: the answer is right where a careless reading is far off."""

import numpy as np
import pandas as pd
import pytest

import bandit
from bandit.logs import open_log

ROWS = 8000


def ctr(log, policy="linucb:alpha=0.3", **options):
    result = bandit.replay(log, [policy], repeats=1, jobs=1, dr=False, **options)
    return result.policies[0].ctr.value


@pytest.fixture
def served(rng):
    """Two articles that are as good as each other, shown at random."""
    shown = rng.choice(["a", "b"], ROWS)
    return pd.DataFrame({"article": shown, "click": rng.binomial(1, 0.3, ROWS), "propensity": 0.5})


def test_what_is_known_afterwards_does_not_win_clicks(served, rng):
    served["click"] = rng.integers(2, size=ROWS)
    # Knowing this, a policy could choose the logged article only when it was clicked.
    wanted = (served.article == "a") == (served.click == 1)
    leaky = served.assign(converted=np.where(wanted, "a", "b"))
    assert ctr(leaky, features=["converted"]) > 0.9
    assert ctr(leaky) == pytest.approx(0.5, abs=0.04)


def test_a_column_about_the_article_does_not_steer_the_matches(served):
    served["section"] = served.article.map({"a": "sport", "b": "arts"})
    result = bandit.replay(served, ["linucb"], repeats=1, jobs=1, dr=False)
    # As context it would let a policy match every event, or none.
    assert result.features == ["constant"]
    assert result.policies[0].matched == pytest.approx(ROWS / 2, rel=0.05)


def test_wild_scales_do_not_drown_the_feature_that_matters(served, rng):
    fan = rng.integers(2, size=ROWS)
    served["click"] = rng.binomial(1, np.where((served.article == "a") == fan, 0.5, 0.1))
    wild = served.assign(fan=1e6 * fan - 7e6, income=rng.uniform(0, 9e7, ROWS))
    assert ctr(wild) > 0.45  # 0.3 without the context


def test_a_file_sorted_newest_first_is_learned_from_oldest_first(served):
    served["click"] *= (served.article == "a") | (served.index > 1000)
    timed = served.assign(timestamp=1_700_000_000 + served.index)[::-1]
    assert ctr(timed) == ctr(served) != ctr(served[::-1])


def test_ids_that_are_one_number_are_two_articles(served, write):
    served["click"] *= served.article == "a"
    path = write(served.replace({"a": "007", "b": "7"}).to_csv(index=False))
    assert ctr(path, "fixed:article=007") == pytest.approx(0.3, abs=0.03)  # 0.15 if merged


def test_seconds_read_are_reported_as_seconds(served):
    served["click"] *= np.where(served.article == "a", 200, 20)
    assert ctr(served, "fixed:article=a") == pytest.approx(60, rel=0.1)  # 0.3 if clipped


def test_an_article_is_not_chosen_after_it_has_gone(served, rng):
    late = served.index >= ROWS // 2
    served.loc[late & (served.article == "a"), "article"] = "c"
    served["click"] = rng.binomial(1, served.article.map({"a": 0.6, "b": 0.1, "c": 0.2}))
    # Were `a` on offer throughout, a policy would keep to it, match no more, and seem to earn 0.6.
    assert ctr(served) == pytest.approx(0.4, abs=0.04)


def test_one_stray_reward_does_not_stop_a_policy_learning(served, rng):
    fan = rng.integers(2, size=ROWS)
    log = served.assign(
        fan=fan, click=rng.binomial(1, 0.02 + 0.1 * ((served.article == "a") == fan))
    )
    stray = log.assign(click=log.click.mask(log.index == log.click.idxmax(), 25))
    clean, result = (bandit.replay(one, ["linucb"], jobs=1, dr=False) for one in (log, stray))
    assert result.policies[0].matched == clean.policies[0].matched
    assert result.logged_ctr == pytest.approx(stray.click.mean())
    assert f"row {log.click.idxmax() + 1}, column 'click': '25'" in result.warnings[0]
    assert "trusted only so far" in result.verdict
    assert "All but 1 of the rewards" in result.report()


@pytest.mark.parametrize("events_a_second", [0.1, 1, 12, 20])
def test_duplicate_rows_are_told_from_readers_who_are_alike(served, rng, refusal, events_a_second):
    seconds = rng.exponential(1 / events_a_second, ROWS).cumsum().round()
    log = served.assign(ts=1_700_000_000 + seconds, device=rng.integers(3, size=ROWS))
    assert open_log(log).doubts == ()
    assert "repeat another" in refusal(pd.concat([log, log[:4000]]))
    if events_a_second > 1:  # so many are alike by chance that it takes more to tell
        log["age"] = rng.integers(18, 80, ROWS)
    assert "repeat another" in refusal(pd.concat([log, log[:2000]]))


@pytest.mark.parametrize("together", [3, 40, 1000])
def test_what_is_constant_within_a_time_is_no_duplicate(served, rng, together):
    """Nor is a logger that changes its favourite, or a file that is sorted within each time."""
    times = served.index // together
    favoured = rng.random(ROWS) < 0.9
    log = served.assign(
        ts=1_700_000_000 + times,
        hour=times % 24,
        article=np.where(favoured == (served.index // 700 % 2 == 0), "a", "b"),
        propensity=np.where(favoured, 0.9, 0.1),
    )
    assert "repeat" not in " ".join(open_log(log.sort_values(["ts", "article"])).notes)


def test_a_join_that_doubles_only_clicks(served, refusal):
    log = served.assign(
        ts=1_700_000_000 + served.index, click=served.click * (served.index % 5 == 0)
    )
    assert "of the clicks repeat" in refusal(pd.concat([log, log.query("click == 1")[:60]]))


def test_a_few_duplicate_rows_are_a_doubt(served, rng):
    log = served.assign(ts=1_700_000_000 + served.index, age=rng.random(ROWS))
    (doubt,) = open_log(pd.concat([log, log[:160]])).doubts
    assert doubt.startswith("About 2% of the events repeat another")


def test_rounded_propensities_are_the_exact_ones(served, rng, read):
    log = served.assign(article=rng.integers(6, size=ROWS))
    assert read(log.assign(propensity=0.17)).weights == pytest.approx([6] * ROWS)
    late = log.index >= 2000
    grown = log.assign(
        article=log.article.where(late, rng.integers(5, size=ROWS)),
        pool=np.where(late, "0|1|2|3|4|5", "0|1|2|3|4"),
        propensity=np.where(late, 0.17, 0.2),
    )
    assert read(grown).weights == pytest.approx(5 + late)
    assert read(log.assign(propensity=0.18)).weights == pytest.approx([1 / 0.18] * ROWS)
