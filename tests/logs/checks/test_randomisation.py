"""The randomisation check: what it refuses, what it lets through, and what it shows."""

import numpy as np
import pandas as pd
import pytest

from bandit.charts.log_balance import balance_chart
from bandit.logs import LogOptions, open_log
from tests.logs import sites


def test_honest_logs_pass():
    """A small copy of the benchmark."""
    assert [open_log(sites.any_honest(seed, 20_000)).refusal for seed in range(30)] == [None] * 30


def test_a_column_that_came_after_the_choice_is_named_with_both_causes(rng, refusal):
    log = sites.with_reading_time(0, 20_000).assign(age=rng.integers(18, 80, 20_000))
    message = refusal(log)
    assert "where 'engaged' is" in message and "give --ignore 'engaged'." in message
    assert "came after the choice" in message and "propensities are false" in message
    assert open_log(log, LogOptions(ignore=("engaged",))).inspection.trust.level == "good"


def test_a_logger_that_personalises_in_secret(refusal):
    log = sites.secretly_personal(0, 5000)
    assert "do not fit the propensities" in refusal(log)
    assert "not served uniformly" in refusal(log.drop(columns="propensity"), uniform=True)


def test_a_nearly_greedy_logger_does_not_pass_a_readers_column_off_as_the_articles(rng, refusal):
    member = rng.integers(2, size=6000)
    log = sites.equal_articles(0, 6000, 2).assign(member=member)
    assert "'member'" in refusal(log.assign(article=member ^ (rng.random(6000) < 0.02)))


def test_a_logger_that_is_even_only_on_the_whole(rng, refusal):
    log = sites.equal_articles(0, 6000, 2)
    assert ": in events" in refusal(log.assign(article=rng.random(6000) < log.index / 6000))


def test_a_flag_that_tells_the_article_only_with_another_column(rng, refusal):
    """Among many columns, and with more articles than topics."""
    log, likes = sites.equal_articles(0, 12_000, 24), rng.integers(6, size=12_000)
    flag = (log.article % 6 == likes) * 1
    noise = pd.DataFrame(rng.random((12_000, 20))).add_prefix("x")
    log = log.join(noise).assign(likes=likes, flag=flag, click=rng.random(12_000) < 0.1 + flag / 9)
    assert "'flag' is 1 and 'likes' is" in (message := refusal(log))
    assert "--ignore 'flag'." in message


def test_a_slight_imbalance_is_let_through_however_sure(rng):
    log = sites.equal_articles(0, 200_000, 2).assign(article=rng.random(200_000) < 0.515)
    assert open_log(log).refusal is None


def test_a_shortfall_where_a_logger_never_went_is_no_failure(frame):
    assert open_log(frame.assign(pool="a|b|c|d|e|f")).refusal is None


def test_a_leak_shows_through_sample_weights(rng, refusal):
    def sampled(log):
        log = log[(log.click == 1) | (rng.random(len(log)) < 0.2)]
        return log.assign(sample_weight=5 - 4 * log.click)

    assert "do not fit" in refusal(sampled(sites.secretly_personal(0, 20_000)))
    # Unweighted, the articles that are clicked most would seem to be shown too often.
    log = sites.equal_articles(0, 40_000)
    assert open_log(sampled(log.assign(click=log.click * (log.article == 0)))).refusal is None


def test_doubled_rows_are_found_with_an_id_or_without(frame, refusal):
    twice = pd.concat([frame, frame], ignore_index=True)
    assert "repeat another in 'event_id'" in refusal(twice.assign(event_id=twice.index % 600))
    assert "the row before" in refusal(frame.loc[frame.index.repeat(2)].drop(columns="taste"))
    # Two days' files, each numbered from 0, are no duplicates.
    assert open_log(frame.assign(event_id=frame.index % 300)).refusal is None


def test_readers_who_are_dealt_one_article_for_good(rng, refusal):
    log = sites.with_regulars(0, 0.3, 8000)
    dealt = rng.choice(list("abcd"), log.visitor_id.max() + 1)[log.visitor_id]
    assert "Each reader keeps one article" in open_log(log.assign(article=dealt)).doubts[0]
    log = log.assign(visitor_id=rng.integers(400, size=8000))
    favourite = np.array(list("abcd"))[log.visitor_id % 4]
    personal = log.assign(article=log.article.mask(rng.random(8000) < 0.7, favourite))
    assert "their reader's last visit" in refusal(personal)


def test_the_picture_holds_the_sums_of_inverse_propensities():
    log = sites.honest(0, "softmax", 6000, size=3)[["article", "click", "propensity", "device"]]
    balance = open_log(log).inspection.trust.balance
    sums = (1 / log.propensity).groupby([log.device, log.article]).sum().unstack()
    assert balance.ratios == pytest.approx(sums.div(log.device.value_counts(), axis=0).to_numpy())
    assert balance.bins[0] == "'device' is 'desktop'" and balance.alarms.max() < 0.5

    balance = open_log(sites.secretly_personal(0, 5000, 20)).inspection.trust.balance
    headers, rows = balance.readable_table()
    assert headers[1] == "0" and rows[0][1].endswith("####")
    assert balance_chart(*balance).data[0].text[0][0] == rows[0][1].split()[0]
