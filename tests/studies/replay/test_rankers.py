"""A ranker of one's own, given each of the three ways, against vw-estimators and known truths."""

import numpy as np
import pandas as pd
import pytest
from estimators.bandits import ips, snips
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bandit
from bandit import BanditError, Ranker
from bandit.logs import LogOptions, open_log
from tests.logs import sites

LIKED = {"Phone": 101, "PC": 102, "Tablet": 103}
CHOICE, PROBABILITY = "column:choice=mine", "column:probability=chance"


def site(rows=6000, seed=0):
    """The logger favours 101. A reader clicks their device's article at 30%, and others at 10%."""
    rng = np.random.default_rng(seed)
    log = pd.DataFrame({"device": rng.choice(list(LIKED), rows), "age": rng.integers(18, 80, rows)})
    place = rng.choice(3, rows, p=[0.5, 0.3, 0.2])
    log = log.assign(article=101 + place, propensity=np.take([0.5, 0.3, 0.2], place))
    liked = log.article == log.device.map(LIKED)
    log["click"] = (rng.random(rows) < np.where(liked, 0.3, 0.1)) * 1
    return log.assign(mine=log.device.map(LIKED))


def by_device(rows):
    return rows.article == rows.device.map(LIKED)


def peer(log, probabilities):
    found = ips.Estimator(), snips.Estimator()
    for estimator in found:
        for example in zip(log.propensity, log.click, probabilities, strict=True):
            estimator.add_example(*example)
    return [estimator.get() for estimator in found]


def test_all_three_ways_match_vw_estimators(tmp_path):
    log = site()
    log["chance"] = np.where(log.mine == log.article, 0.8, 0.1)
    log["user_id"] = np.arange(len(log)) % 500
    log["timestamp"] = np.random.default_rng(1).permutation(len(log)) + 1_700_000_000
    log.to_csv(tmp_path / "log.csv", index=False)
    line_up = [CHOICE, Ranker(by_device, "by-device"), PROBABILITY, "linucb"]
    result = bandit.replay(tmp_path / "log.csv", line_up)
    choice, function, probability, _ = result.policies
    matches = (log.mine == log.article) * 1.0
    for one, chances in (choice, matches), (function, matches), (probability, log.chance):
        assert [one.ips.value, one.ctr.value] == pytest.approx(peer(log, chances), abs=1e-9)
    assert choice.model_dump(exclude={"spec"}) == function.model_dump(exclude={"spec"})
    assert choice.dr.value == pytest.approx(choice.ctr.value, abs=0.005) and probability.dr is None
    assert choice.matched == matches.sum() and choice.beats_log and result.readers == 500
    assert not [name for name in result.features if name.startswith(("mine", "chance"))]
    assert all(group.gain[0] for group in result.segments.groups)
    assert "By device" in result.report()


def test_a_ranker_alone_gets_an_interval_that_holds_from_one_repeat():
    results = [bandit.replay(site(2000, seed), CHOICE, repeats=1) for seed in range(20)]
    for name in "ctr", "dr":
        found = [getattr(result.policies[0], name) for result in results]
        assert sum(one.low < 0.3 < one.high for one in found) >= 17
    assert (results[0].next_step.spec, results[0].next_step.code) == (CHOICE, None)


def test_the_logging_policy_can_stand_as_a_ranker():
    result = bandit.replay(site(), ["column:probability=propensity"])
    assert result.policies[0].ctr.value == pytest.approx(result.logged_ctr)


def test_ties_are_shared_evenly():
    log = site()
    (even,) = bandit.replay(log, [Ranker(lambda rows: np.zeros(len(rows)))]).policies
    assert [even.ips.value, even.ctr.value] == pytest.approx(peer(log, [1 / 3] * len(log)))


def test_a_scikit_learn_model_gets_the_columns_that_it_was_fitted_on(tmp_path):
    site().to_csv(tmp_path / "log.csv", index=False)
    past = site(seed=1)

    def crossed(rows):
        return (rows.device + rows.article.astype(str)).to_frame("pair")

    encoder = make_column_transformer((OneHotEncoder(), ["pair"]))
    model = make_pipeline(encoder, LogisticRegression()).fit(crossed(past), past.click)
    mine = Ranker(lambda rows: model.predict_proba(crossed(rows))[:, 1])
    fitted, ideal = bandit.replay(tmp_path / "log.csv", [mine, CHOICE]).policies
    assert fitted.ctr == ideal.ctr


@pytest.mark.parametrize("saved", ["log.csv", "log.parquet", None])
def test_rows_are_as_pandas_would_read_them(saved, tmp_path):
    rng, log = np.random.default_rng(0), site(600).drop(columns="mine")
    log = log.assign(
        member=rng.random(600) < 0.5,
        paid=rng.choice(["Yes", "no"], 600),
        zone=rng.choice(["01", "02"], 600),
        spent=rng.choice([np.nan, 0.1, 250.5], 600),
        country="NO",
        tier=rng.choice(["None", "Gold"], 600),
        read=rng.choice(["5%", "80%"], 600),
        dwell=log.click * 30,
        headline="On " + log.article.astype(str),
    )
    stories = pd.DataFrame({"article": [103, 102, 101], "desk_id": [7, 8, 9], "age": [0.5, 1, 2]})
    stories.to_csv(tmp_path / "stories.csv", index=False)
    source = log
    if saved:
        source, kind = tmp_path / saved, saved.partition(".")[2]
        getattr(log, f"to_{kind}")(source, index=False)
        log = getattr(pd, f"read_{kind}")(source)
    seen = []
    mine = Ranker(lambda rows: seen.append(rows) or rows.desk_id)
    bandit.replay(source, [mine], articles=tmp_path / "stories.csv", dr=False)
    readers = log[["device", "age", "member", "paid", "zone", "spent", "country", "tier", "read"]]
    stories = stories[::-1].assign(headline="On " + stories.article.astype(str))
    expected = readers.merge(stories, "cross", suffixes=("", "_article"))
    pd.testing.assert_frame_equal(pd.concat(seen), expected, check_like=True)


@pytest.mark.parametrize("style", ["{}.0", "00{}", "1234567890123456{}"])
def test_ids_are_as_pandas_would_read_them(style, tmp_path):
    log = site(300).drop(columns="mine")
    log.assign(article=log.article.map(style.format)).to_csv(tmp_path / "log.csv", index=False)
    seen = set()
    bandit.replay(
        tmp_path / "log.csv", [Ranker(lambda rows: seen.update(rows.article) or rows.age)]
    )
    assert seen == set(pd.read_csv(tmp_path / "log.csv").article)


def test_a_ranker_fills_pages():
    log = sites.pages(0, 3000, 0.4)
    order = np.array([2, 0, 3])
    log = log.assign(mine=order[log.position - log.position.min()], whole="2|0|3|1")
    mine = Ranker(lambda rows: rows.article.map({2: 9, 0: 8, 3: 7}).fillna(0))
    found = bandit.replay(log, [CHOICE, "column:choice=whole", mine]).policies
    for one in found:
        expected = peer(log, log.mine == log.article)
        assert [one.ips.value, one.ctr.value] == pytest.approx(expected, abs=1e-9)
    with pytest.raises(BanditError, match="'2' is on its page twice"):
        bandit.replay(log.assign(mine=2), [CHOICE])


def test_choices_that_were_not_on_offer_are_owned_up_to():
    log = site()
    log.loc[:59, "mine"] = 999
    (mine,) = bandit.replay(log, [CHOICE]).policies
    assert "At 1.00% of the events" in mine.warning and mine.dr is None


def test_a_column_that_copies_the_logged_article_wins_nothing():
    result = bandit.replay(site().assign(mine=lambda log: log.article), [CHOICE])
    assert result.policies[0].ctr is None and "computed after the choice" in result.warnings[0]


@pytest.mark.parametrize(
    ("ranker", "changes", "message"),
    [
        ("column:mine", {}, "Write column:choice=COL"),
        ("column:choice=yours", {}, "has no column 'yours'"),
        ("column:choice=age", {}, "names none of the log's articles"),
        ("column:probability=mine", {}, "column 'mine': '10.' is no probability"),
        (CHOICE, {"mine": [101, None] * 150}, "row 2, column 'mine': a missing value"),
        (PROBABILITY, {"chance": [1, 1, None] * 100}, "row 3, column 'chance': a missing value"),
        (Ranker(lambda rows: np.ones((len(rows), 2))), {}, "a number for each of its 900 rows"),
        (Ranker(lambda rows: rows.article.map({101: 1})), {}, "no number for the row .*102"),
    ],
)
def test_bad_rankers_are_refused(ranker, changes, message):
    with pytest.raises(BanditError, match=message):
        bandit.replay(site(300).assign(**changes), [ranker])


def test_a_column_is_for_replay_only_and_never_a_feature():
    with pytest.raises(BanditError, match="can only be replayed"):
        bandit.compare("classroom", [CHOICE])
    with pytest.raises(BanditError, match="a name that no policy has"):
        Ranker(by_device, "LinUCB")
    with pytest.raises(BanditError, match="kept out of the context"):
        bandit.replay(open_log(site(300)), [CHOICE])
    assert bandit.replay(open_log(site(300), LogOptions(rankers=("mine",))), [CHOICE]).events == 300


def test_a_delay_holds_outcomes_back():
    log = site().drop(columns="mine")
    at_once, late, last = (
        bandit.replay(log, ["linucb"], delay=delay, dr=False) for delay in (0, 4000, 6000)
    )
    assert last.policies[0].ctr.high < 0.2
    assert late.policies[0].learned_from == pytest.approx(4000 / 3, rel=0.05)
    assert late.policies[0].ctr.value == pytest.approx(2 / 3 * 0.167 + 1 / 3 * 0.3, abs=0.02)
    assert at_once.policies[0].ctr.value > 0.25 and late.delay == 4000
    tuned = bandit.tune(log, "linucb", {"alpha": [0.3]}, delay=3000)
    assert tuned.confirmed.high < 0.2 and "once in 3,000 events" in tuned.summary
    with pytest.raises(BanditError, match="no outcome would reach"):
        bandit.replay(log, delay=6001)
