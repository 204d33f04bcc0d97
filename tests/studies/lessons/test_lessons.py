"""The lessons' experiments come out as their words say."""

import numpy as np
import pytest

from bandit import geometry
from bandit.studies.lessons import breaking, estimating, exploring, positioning, replaying
from bandit.studies.lessons.classroom import STORIES


def test_greedy_keeps_the_first_story_clicked():
    """So each wins in proportion to its click rate."""
    assert exploring.race("egreedy:epsilon=0", False).favourites == pytest.approx(
        [1 / 6, 2 / 6, 3 / 6], abs=0.08
    )
    assert exploring.race("ucb:alpha=0.7", False).favourites[-1] > 0.95


def test_only_context_passes_the_best_single_story():
    assert (
        exploring.race("ucb:alpha=0.7", True).ctr[-1]
        < 0.2
        < exploring.race("linucb:alpha=0.7", True).ctr[-1]
    )


def test_ridge_by_hand():
    fit = estimating.fit_rows(np.array([[1, 2, 1], [0, 1, 0]]), "linucb:alpha=1")
    assert fit.V.tolist() == [[2, 2], [2, 6]]
    assert fit.covariance == pytest.approx(np.array([[0.75, -0.25], [-0.25, 0.25]]))


def test_alpha_changes_the_choice_twice():
    chosen = [exploring.three_records(a).choose([0.5, 0.5], STORIES).article for a in (0.1, 0.7, 2)]
    assert chosen == list(STORIES)


def test_rarer_clicks_want_a_smaller_alpha():
    rare, common = (exploring.ALPHAS[exploring.alpha_sweep(rate).argmax()] for rate in (0.04, 0.25))
    assert rare < 0.5 <= common


def test_widths_add_up_slowly_and_regret_bends():
    sums = exploring.potential("linucb:alpha=1", 1).squared_widths
    assert sums[[99, 9999]].round().tolist() == [7, 15]
    assert exploring.late_slope(exploring.regret("random")) == pytest.approx(1, abs=0.01)
    assert exploring.late_slope(exploring.regret("linucb:alpha=1")) < 0.5
    assert exploring.late_slope(exploring.regret("linucb:alpha=0.1")) > 0.9


def test_two_draws_in_five_are_inside_the_ellipse():
    shape = geometry.ellipsoid(estimating.first_views(30, "lints:sigma=0.5"))
    inside = shape.holds(shape.draws(20_000, np.random.default_rng(0)))
    assert inside.mean() == pytest.approx(1 - np.exp(-0.5), abs=0.01)


def test_only_hybrid_knows_anything_of_a_new_story():
    first = estimating.first_estimates(
        ("linucb", "linucb-hybrid:alpha=1,ridge=100"), 30_000, "Sport"
    )
    assert not first.means[0].any()
    assert np.abs(first.means[1] - first.truth).mean() < first.truth.mean() / 3


def test_adaptive_data_break_the_classical_interval_but_not_the_proven_bound():
    random, greedy = (estimating.collect(epsilon, 1000) for epsilon in (1.0, 0.0))
    for runs in (random, greedy):
        wider = np.median(runs.proven_reach) / np.median(runs.classical_reach)
        print(f"{runs.classical_missed.mean():.1%} | {runs.proven_failed.mean():.1%} | {wider:.1f}")
        assert runs.proven_failed.mean() <= 0.05
    assert 0.03 <= random.classical_missed.mean() <= 0.07
    assert 0.075 < greedy.classical_missed.mean() < 0.125
    assert greedy.estimates.mean() < greedy.truth - 0.03


def test_after_tastes_shift_linucbs_bonuses_go_on_shrinking():
    plain, window = breaking.race("drift", "linucb-window", 100_000).bonuses
    assert (np.diff(plain) < 0).all()
    assert window[-10:].mean() > 0.8 * window[10:20].mean()


def test_a_biased_log_misleads_only_plain_replay():
    truth, plain, weighted = replaying.biased_replay(0.6)
    assert weighted.low < truth < weighted.high < plain.low
    assert 5 <= sum(step.kept for step in replaying.small_replay()) <= 11


def test_position_keeps_the_worst_story_on_top_unless_it_is_corrected_for():
    naive, corrected = (positioning.takeover(0.4, told) for told in (False, True))
    assert naive.estimates == pytest.approx([0.1, 0.08, 0.048], abs=0.01)
    assert corrected.estimates == pytest.approx([0.1, 0.2, 0.3], abs=0.03)
    assert (naive.lead, corrected.lead) == (STORIES[0], STORIES[-1])
    assert naive.clicks[-1] == pytest.approx(naive.clicks[0])
    assert corrected.clicks[-1] == pytest.approx(positioning.best_clicks(0.4))
