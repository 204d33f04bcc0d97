import numpy as np
import pytest

from bandit import geometry
from bandit.charts.ellipses import Blob, frame, plane_chart, readable_frame
from bandit.environments.loading import load_scenario
from bandit.policies.spec import parse_line_up
from bandit.runs import moment, play
from bandit.runs.confidence import Knowledge, readers, segment_readers, truths
from bandit.runs.rerun import rerun, unsaved_moments
from bandit.runs.run import Run
from bandit.runs.saved import SavedRun


def run_of(name, specs, visits, **settings):
    run = Run.start(load_scenario(name, settings), 0, parse_line_up(specs))
    run.advance(visits)
    return run


def test_the_drawn_ellipse_reaches_as_far_as_each_readers_bonus():
    run = run_of("today", ["linucb", "linucb-hybrid:ridge=100"], 5000)
    readers = segment_readers(run)[[0, 3]]
    for policy in (0, 1):
        shadow = Knowledge(run, policy).ellipsoids[4].project(readers)
        blob = Blob("story", "#000000", shadow.centre, shadow.outline())
        drawn = plane_chart([""], [[blob]], ["a", "b"], frame([blob])).data[0]
        bonuses = [run.scores(policy, x).bonus[4] for x in readers]
        assert [np.ptp(drawn.x) / 2, np.ptp(drawn.y) / 2] == pytest.approx(bonuses, rel=2e-4)


def test_a_far_wider_policy_does_not_make_a_dot_of_the_one_beside_it():
    def disc(radius):
        shape = geometry.Ellipsoid(np.full(2, 0.04), np.eye(2), radius)
        return [Blob("story", "#000000", shape.centre, shape.outline())]

    alone, similar, far_wider = (
        np.ptp(readable_frame([disc(0.04), disc(radius)], True)) for radius in (0.01, 0.08, 0.8)
    )
    assert far_wider == alone < 0.16 < similar


def test_on_steady_an_ellipse_keeps_shrinking_as_the_root_of_its_views():
    run = run_of("steady", ["linucb"], 100_000)
    place = np.argmax([fit.views for fit in run.fits(0)])
    readers = segment_readers(run)
    readers = readers[np.argsort([run.scores(0, x).width[place] for x in readers])[:2]]
    views, sizes, raw = [], [], []
    for _ in range(3):
        fit = run.fits(0)[place]
        views.append(fit.views)
        sizes.append(np.ptp(geometry.ellipsoid(fit).project(readers).outline(), axis=0).min())
        raw.append(fit.covariance[0, 0] ** 0.5)
        run.advance(3 * run.visits if len(views) < 3 else 0)
    assert views[-1] > 10 * views[0]
    assert np.diff(np.log(sizes)) / np.diff(np.log(views)) == pytest.approx(-0.5, abs=0.07)
    assert raw[-1] > 0.95 * raw[0]  # which is why raw weights are not the axes


def test_the_ranking_marks_the_truth_and_the_winner():
    run = run_of("classroom", ["linucb:alpha=1", "ucb"], 5000)
    table = Knowledge(run, 0, "proven").ranking(np.array([1.0, 0.0]))
    assert table["truth"].tolist() == [0.3, 0.05, 0.2]
    assert table["chosen"].tolist() == [True, False, False]
    assert not table["missed"].any()
    counts = Knowledge(run, 1).ranking(np.array([1.0, 0.0]))
    assert counts["reach"].tolist() == pytest.approx((0.3 * counts["width"]).tolist())


def test_the_shared_effect_finds_each_segments_favourite_topic():
    effect = Knowledge(
        run_of("front-page", ["linucb-hybrid:alpha=1,ridge=30"], 30_000), 0
    ).shared_effect()
    assert effect.argmax(axis=1).tolist() == [0, 1, 2, 3, 4]


def test_a_saved_moment_is_the_run_as_it_was(saved):
    for piece in (100, 2900):
        run = saved.advance(piece, seconds=60)
    history = saved.history(run)
    assert [visit for visit, _ in history][:6] == [0, 1, 2, 3, 4, 6]
    then, again = saved.moment(run, history[96, 0]), run_of("front-page", run.names, 96)
    assert then.pool == again.pool
    assert np.array_equal(then.fits(0)[2].covariance, again.fits(0)[2].covariance)


def test_history_follows_rounds_undo_and_restart(saved):
    def history():
        return list(saved.history(saved.load()[1]))

    for _ in range(2):
        saved.answer(play.offer_round(saved.load()[1]), [])
    saved.let_crowd_through(2)
    assert history() == [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2)]
    for _ in range(2):
        saved.undo(saved.load()[0].undoable)
    assert history() == [(0, 0), (0, 1)]
    saved.restart()
    assert history() == [(0, 0)]


@pytest.mark.parametrize("specs", [None, ["linucb-hybrid"] * 6])
def test_the_history_of_a_hundred_million_visits_fits_its_budget(store, specs):
    saved = SavedRun.create(store, "long", load_scenario("today"), specs)
    run = saved.advance(3000, seconds=60)
    assert len(store.runs.moments(saved.id)) == len(run.snapshot_schedule.visits(3000))
    kept = len(run.snapshot_schedule.visits(10**8)) + len(run.snapshot_schedule.turns(10**4))
    assert 25 < kept < moment.HISTORY_BYTES / len(run.snapshot(scoring_only=True).to_bytes())


def test_an_answer_narrows_the_ellipse_most_along_the_persons_axis(saved):
    shown = play.offer_round(saved.load()[1])
    run = saved.answer(shown, [])
    move, (pick,) = run.play_state.moves[1], shown.scores[1].page
    widths = shown.scores[1].width[pick.place], run.scores(1, shown.context).width[pick.place]
    before, after = (np.sqrt(np.diag(outline.shape)) for outline in move.ellipses)
    assert (before[0], after[0]) == pytest.approx(widths)
    assert after[0] / before[0] < after[1] / before[1] < 1


def test_the_first_readers_offered_tell_the_stories_apart():
    run = run_of("sparse", ["random"], 0)
    first_three = np.array(list(readers(run).values())[:3])
    assert np.ptp(truths(run, first_three), axis=0).min() > 0.15


def test_a_moment_too_large_to_save_is_simulated_again_up_to_a_persons_first_act(store):
    scenario = load_scenario("sparse", {"segments": 100})
    saved = SavedRun.create(store, "large", scenario, ["random", "linucb"])
    saved.advance(100, seconds=60)
    saved.shift_tastes()
    run = saved.advance(200, seconds=60)
    unsaved = unsaved_moments(run, saved.history(run), store.runs.journal(saved.id, "shift"))
    assert (32, 0) in unsaved
    assert max(unsaved) < (100, 0)
    then = run_of("sparse", run.names, 32, segments=100)
    assert np.array_equal(rerun(run, 32, [1]).fits(1)[2].theta, then.fits(1)[2].theta)


def test_the_history_thins_out_when_auto_grows():
    state = run_of("nonlinear", ["auto"], 20_000).state()
    sizes = [len(kept.snapshot) for kept in state.new_moments]
    assert max(sizes) > 20 * min(sizes) and sum(sizes) < moment.HISTORY_BYTES
