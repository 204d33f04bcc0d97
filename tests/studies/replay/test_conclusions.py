"""What a replay says besides its estimates: the verdict, segments and next step."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bandit
from bandit.environments.loading import load_scenario
from bandit.reporting import replay_figures
from bandit.stats.sample_size import visits_per_arm
from bandit.studies.replay.reader_segments import segmenter
from bandit.studies.replay.simulated_log import SimulatedLog
from tests.studies.replay.small_logs import A, B, two_article_log


@pytest.fixture(scope="module")
def clear():
    """The log earns 20%. `a` earns 30%, all of its gain from the readers with coin = 1."""
    return bandit.replay(two_article_log(20_000), [B, A])


def test_the_verdict_leads_with_the_gain_over_the_log(clear):
    gain, logged = clear.policies[1].gain, clear.logged_ctr
    assert gain.low < 0.1 < gain.high
    assert gain.value == pytest.approx(clear.policies[1].ctr.value - logged)
    assert clear.verdict.startswith(f"{A} would gain {100 * gain.value:.2f} points (")


def test_the_verdict_says_what_a_learners_figure_is_for(clear):
    result = bandit.replay(two_article_log(4000), ["linucb"], dr=False)
    assert "The figure for linucb is for a site with 1/2 of this traffic" in result.verdict
    assert "may earn much more" in " ".join(result.next_step.advice)
    assert "for a site with" not in clear.verdict


def test_beating_a_rival_is_not_beating_the_site():
    result = bandit.replay(two_article_log(20_000, (0.9, 0.9)), [B, "random"])
    assert result.pairs[0].winner == "random"
    assert result.verdict.startswith("None of these would gain")
    assert (result.next_step.spec, result.next_step.code) == (None, None)


def test_a_gain_that_is_not_significant_is_not_recommended():
    result = bandit.replay(two_article_log(600, rate_of_a=(0.12, 0.12)), [A, B])
    assert result.verdict.startswith("No clear winner")
    assert "do not launch" in result.next_step.advice[0]
    assert result.next_step.visits_per_arm > 10_000


def test_a_log_without_clicks_says_so():
    result = bandit.replay(two_article_log(500).assign(click=0), [A, "linucb"])
    assert "has no clicks" in result.verdict
    assert "too few clicks" in " ".join(result.next_step.advice)


def test_the_lift_is_found_in_the_segment_that_has_it(clear):
    groups = {group.name: group for group in clear.segments.groups}
    assert sum(group.events for group in groups.values()) == 20_000
    rows = two_article_log(20_000).query("coin == 1")
    by_hand = rows.query("article == 'a'")["click"].mean() - rows["click"].mean()
    assert groups["coin"].gain[1].value == pytest.approx(by_hand)
    assert groups["coin"].gain[1].low > 0.15
    assert groups["not coin"].gain[1].low < 0 < groups["not coin"].gain[1].high


def test_segments_follow_memberships_and_need_readers_who_differ():
    shares = np.array([[0.7, 0.3, 1], [0.1, 0.9, 1], [0.6, 0.4, 1]])
    found = segmenter(shares, ["sport", "money", "constant"])
    assert [found.names[at] for at in found.assign(shares)] == ["sport", "money", "sport"]
    assert segmenter(np.ones((5, 1)), ["constant"]) is None


def test_the_weights_are_summed_by_size():
    log = two_article_log(20_000, (0.5, 0.05))
    result = bandit.replay(log, [A])
    assert result.policies[0].largest_weight == pytest.approx(20)
    assert result.curves.weight_shares[0] == pytest.approx([0, 0.5, 0, 0.5, 0, 0, 0, 0], abs=0.04)


def test_plain_replay_goes_wrong_under_a_biased_logger():
    log = SimulatedLog(load_scenario("classroom"), 30_000, "egreedy-disjoint:epsilon=0.3")
    result = bandit.replay(log, ["fixed:article=3", "fixed:article=1"])
    assert replay_figures.most_telling(result) == 1
    ctr, plain = result.policies[1].ctr, result.curves.plain[1].value[-1]
    assert ctr.low < (0.3 + 0.05) / 2 < ctr.high < plain - 0.04
    assert result.policies[1].true_ctr == pytest.approx((0.3 + 0.05) / 2, abs=0.002)
    assert f"It says {plain:.2%} for a true 17." in replay_figures.truth(result, 1).reading


def test_the_size_of_the_ab_test_gives_its_power(clear):
    visits, rng = round(visits_per_arm(0.04, 0.05)), np.random.default_rng(0)
    one, other = (rng.binomial(visits, rate, 20_000) / visits for rate in (0.04, 0.05))
    errors = np.sqrt((one * (1 - one) + other * (1 - other)) / visits)
    assert np.mean((other - one) / errors > stats.norm.ppf(0.975)) == pytest.approx(0.8, abs=0.015)
    assert visits_per_arm(0.1, 0.9) == 100
    assert clear.next_step.spec == A
    assert clear.next_step.visits_per_arm == pytest.approx(290, rel=0.15)  # for 20% against 30%


def test_a_learners_arm_is_no_smaller_than_what_it_learned_from():
    result = bandit.replay(two_article_log(20_000), ["linucb"])
    assert result.next_step.visits_per_arm >= result.policies[0].learned_from > 9000


def even_log(**clicks):
    """Each article is shown 2,000 times, and gets exactly these clicks."""
    articles = np.tile(list(clicks), 2000)
    clicked = np.arange(2000)[:, None] < list(clicks.values())
    log = pd.DataFrame({"article": articles, "click": clicked.ravel() * 1})
    return log.assign(propensity=1 / len(clicks)).sample(frac=1, random_state=0)


def replay_each(**clicks):
    return bandit.replay(even_log(**clicks), [f"fixed:article={id}" for id in clicks], dr=False)


def test_holm_decides_a_pair_that_bonferroni_would_not():
    """Both gaps to c are plain, which leaves the whole 5% to a against b."""
    assert 0.05 / 3 < stats.fisher_exact([[445, 1555], [385, 1615]]).pvalue < 0.05
    winners = [pair.winner for pair in replay_each(a=445, b=385, c=100).pairs]
    assert winners == [A, A, B]
    assert [pair.winner for pair in replay_each(a=445, b=385, c=415).pairs] == [None] * 3


def test_holm_decides_a_gain_that_bonferroni_would_not():
    """The log has 400 clicks in 2,000, so a's gain is 1.7 points with a standard error of 0.74."""
    assert 0.05 / 3 < 2 * stats.norm.sf(1.7 / 0.74) < 0.05
    assert [one.beats_log for one in replay_each(a=434, b=566, c=200).policies] == [
        True,
        True,
        False,
    ]
    assert not replay_each(a=434, b=383, c=383).policies[0].beats_log
