"""Pools that are listed, and pools that are inferred."""

import numpy as np
import pandas as pd
import pytest

from bandit.logs import limits, open_log
from bandit.logs.formats import chunk


def test_the_order_of_a_pool_does_not_give_the_choice_away(read, write):
    found = read(write("article,click,pool\n10,1,10|9\n9,0,9 | 10|9|\n8,0,8|x|9\n"), uniform=True)
    assert found.pools == [["9", "10"], ["9", "10"], ["8", "9", "x"]]
    assert (found.shown, found.weights) == (["10", "9", "8"], [2, 2, 3])
    assert found.log.articles == ("8", "9", "x", "10")


def test_a_pool_must_hold_the_shown_article(refusal, write):
    for pool, named in ("a|c", "'a|c'"), ("", "a missing value"):
        message = refusal(write(f"article,click,pool\na,1,a|b\nb,0,{pool}\n"))
        assert f"line 3, column 'pool': {named} doesn't hold" in message


@pytest.fixture
def rolling(rng):
    """Five articles on offer. Every 2,000 events the oldest gives way to a new one."""
    oldest = np.arange(14_000) // 2000
    return pd.DataFrame(
        {
            "article": oldest + rng.integers(5, size=len(oldest)),
            "click": rng.binomial(1, 0.1, len(oldest)),
            "propensity": 0.2,
            "pool": ["|".join(map(str, range(at, at + 5))) for at in oldest],
        }
    )


@pytest.mark.parametrize("dropped", [["pool"], ["pool", "propensity"]])
def test_pools_are_inferred_when_articles_come_and_go(dropped, rolling, read):
    found = read(rolling.drop(columns=dropped), uniform=True)
    right = [pool == true.split("|") for pool, true in zip(found.pools, rolling.pool, strict=True)]
    assert np.mean(right) > 0.99  # all eleven articles throughout would never be right
    assert found.log.uniform and "inferred" in found.notes


def test_an_article_may_leave_and_return(rng, read):
    shown = np.concatenate([rng.choice(list(pool), 3000) for pool in ("abc", "ab", "ab", "abc")])
    found = read(pd.DataFrame({"article": shown, "click": 0}), uniform=True)
    assert ["".join(found.pools[at]) for at in (100, 6000, 11_000)] == ["abc", "ab", "abc"]
    assert all(block.visits.retired == () for block in found.log.blocks())


def test_an_article_that_the_logging_policy_seldom_shows_is_not_absent(frame, read):
    frame.loc[[300, 301, 305], ["article", "propensity"]] = "rare", 0.005
    assert all("rare" in pool for pool in read(frame).pools)


def test_inferred_pools_must_agree_with_the_propensities(rolling, frame, refusal):
    message = refusal(rolling.drop(columns="pool").assign(propensity=0.05))
    assert "imply about 20 articles" in message and "Add a pool column" in message
    by_article = frame.drop(columns="propensity").sort_values("article")
    assert "one article at a time" in refusal(by_article, uniform=True)


def test_limits_on_pools(rolling, refusal, monkeypatch):
    pool = "|".join(map(str, range(1001)))
    assert "a pool of 1,001" in refusal(pd.DataFrame({"arm": [1], "click": [0], "pool": [pool]}))
    monkeypatch.setattr(limits, "INFERRED_PLACES", 30)
    assert "ids in all, and the limit is 30" in refusal(rolling.drop(columns="pool"))
    monkeypatch.setattr(limits, "ARTICLES", 10)
    assert "more than 10 articles" in refusal(rolling)


def test_a_limit_is_met_without_reading_on(refusal, write, monkeypatch):
    monkeypatch.setattr(chunk, "CHUNK_CELLS", 500)
    monkeypatch.setattr(limits, "POOL_SIZE", 2)
    rows = "arm,click,pool\na,0,a|b|c\n" + "a,0,a|b\n" * 200 + "a broken line\n"
    assert "line 2, column 'pool': 'a|b|c' is a pool of 3" in refusal(write(rows))


def test_blocks_keep_the_engines_contract(rolling):
    rolling.loc[0, "pool"] = str(rolling.article[0])
    log = open_log(rolling)
    blocks = [block.visits for block in log.blocks()]
    assert [visits.start for visits in blocks] == [0, 4096, 8192, 12_288]
    assert [visits.retired for visits in blocks] == [(), ("0", "1"), ("2", "3"), ("4", "5")]
    first = blocks[0]
    assert first.pools[first.pool_of[0], 1:].tolist() == [0] * 4
    assert np.isnan(first.outcomes[0, 0, 1:]).all()
    assert next(log.blocks()).inverse_propensities[0, 0].tolist() == [5, 0, 0, 0, 0]
    for visits, again in zip(blocks, log.blocks(), strict=True):
        for name, array in vars(visits).items():
            if isinstance(array, np.ndarray):
                assert array.dtype == (np.int64 if name.startswith("pool") else np.float64)
                assert array.flags.c_contiguous and array.flags.writeable
                np.testing.assert_array_equal(array, getattr(again.visits, name))
                assert not np.shares_memory(array, getattr(again.visits, name))


def test_a_long_log_has_longer_blocks_and_the_same_events(rolling, monkeypatch):
    short = list(open_log(rolling).blocks())
    monkeypatch.setattr("bandit.logs.log._LONG_LOG", len(rolling))
    long = list(open_log(rolling).blocks())
    assert [one.visits.start for one in long] == [0, 8192]
    assert [one.visits.retired for one in long] == [(), ("0", "1", "2", "3")]
    for blocks in short, long:
        shown = [np.take(e.visits.articles, e.visits.articles_at(e.logged)) for e in blocks]
        assert np.concatenate(shown).tolist() == rolling.article.astype(str).tolist()
