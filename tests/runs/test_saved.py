from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bandit
from bandit.charts.stories import traffic_chart
from bandit.environments.loading import load_scenario
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.spec import parse_line_up
from bandit.runs import play, views
from bandit.runs.run import Run
from bandit.runs.saved import SavedRun
from bandit.store import Store

EVERY_POLICY = [name if name != "fixed" else "fixed:article=2" for name in CATALOGUE]


def straight(visits, specs=None, name="front-page", **settings):
    scenario = load_scenario(name, settings)
    run = Run.start(scenario, 0, parse_line_up(specs or scenario.line_up))
    run.advance(visits)
    return run


@pytest.mark.parametrize(
    "settings", [{}, {"delay": 700, "offered": 2, "articles": 70, "shift_hours": 5, "niche": 0.1}]
)
def test_uneven_pieces_end_exactly_as_one_go(store, contents, settings):
    saved = SavedRun.create(store, "pieces", load_scenario("front-page", settings), EVERY_POLICY)
    for piece in (1, 1, 7, 1015, 1, 3072, 333, 1000):
        run = saved.advance(piece, seconds=60)
    assert contents(run) == contents(straight(5430, EVERY_POLICY, **settings))


def test_an_editor_can_shift_tastes(saved, store):
    run = saved.advance(100, seconds=60)
    reader = run.audience.context_of({"Investors": 1})
    before = run.environment.true_ctr(reader)
    saved.shift_tastes()
    run = saved.load()[1]
    assert not np.allclose(run.environment.true_ctr(reader), before)
    assert views.marks(run, store.runs.journal(saved.id, *views.EDITS)) == [(100, "tastes shift")]


@pytest.mark.parametrize("name", ["front-page", "wire"])
def test_every_policy_can_be_played(store, name):
    saved = SavedRun.create(store, "all", load_scenario(name, {"articles": 9}), EVERY_POLICY)
    for first in range(0, len(EVERY_POLICY), 4):
        shown = play.offer_round(saved.set_up(featured=[*range(len(EVERY_POLICY))][first:][:4]))
        assert len(shown.pool) == (5 if name == "wire" else 9)
        run = saved.answer(shown, [story.id for story in shown.pool])
    assert (
        run.play_state.clicks
        == [learner.outcomes for learner in run.learners]
        == [1] * len(run.specs)
    )


def test_two_tabs_neither_lose_nor_repeat_a_step(saved, contents):
    def tab(step):
        own = SavedRun(Store(), saved.id)
        return [own.advance(step, seconds=60).visits for _ in range(25)]

    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(tab, (3, 10))
    assert len({*first, *second}) == 50
    assert contents(saved.load()[1]) == contents(straight(25 * 13))


def test_two_tabs_answering_one_round_count_once(saved):
    shown = play.offer_round(saved.load()[1])
    with ThreadPoolExecutor(4) as threads:
        answers = [threads.submit(saved.answer, shown, []) for _ in range(4)]
    assert sum(answer.exception() is None for answer in answers) == 1
    assert saved.load()[1].play_state.rounds == [1, 1, 1]


def test_a_run_is_the_first_seed_of_a_comparison():
    regret = bandit.compare("front-page", visits=3000, seeds=1).table["regret"]
    assert views.regret(straight(3000))[:, -1] == pytest.approx(regret.tolist())


def test_restart_and_duplicate(saved, store, contents):
    fresh = contents(saved.load()[1])
    saved.answer(play.offer_round(saved.load()[1]), [])
    saved.publish("Sport", "Goal")
    played = contents(saved.advance(500, seconds=60))
    copy = SavedRun(store, store.runs.duplicate(saved.id))
    saved.restart()
    assert (contents(saved.load()[1]), contents(copy.load()[1])) == (fresh, played)
    kinds = [[e.kind for e in store.runs.journal(r.id, "answer", "publish")] for r in (saved, copy)]
    assert kinds == [[], ["answer", "publish"]]


def test_a_breaking_story_arrives_wide_and_takes_traffic(saved):
    saved.advance(1500, seconds=60)
    story = saved.publish("Sport", "Goal", boost=4).pool[-1]
    run = saved.advance(600, seconds=60)
    trail = views.width_trails(run, 1).query("headline == 'Goal'")
    reader = run.audience.context(run.audience.shares)
    assert trail.iloc[0][["visit", "width"]].tolist() == pytest.approx(
        [1500, np.linalg.norm(reader)]
    )
    assert trail["width"].is_monotonic_decreasing
    ranked, shares = views.traffic(run)
    assert ranked["story"].iloc[0] == story.id
    assert shares[0, 1] > 0.4
    assert story.id not in {s.id for s in saved.pull(story.id).pool}


@pytest.mark.parametrize("scenario", ["classroom", "wire"])
def test_each_policys_traffic_adds_up_after_the_leader_is_pulled(scenario):
    saved = SavedRun.create(Store(), "pulled", load_scenario(scenario), ["egreedy", "random"])
    stories, before = views.traffic(saved.advance(3000, seconds=60))
    run = saved.pull(stories["story"].iloc[before[:, 0].argmax()])
    stories, shares = views.traffic(run)
    chart = traffic_chart(stories, run.names, shares)
    assert [np.sum(column.z) for column in chart.data] == pytest.approx([1, 1])
    assert "have left" in chart.layout.yaxis.ticktext[-1]
    assert chart.data[0].z[-1][0] >= before[:, 0].max() - 1e-9 > 0


def test_the_curves_add_up():
    run = straight(5000, ["fixed:article=3", "random"], "classroom")
    for recent in (False, True):
        assert views.click_rates(run, recent, "expected").policies[0] == pytest.approx(0.2)
    assert views.click_rates(run, False).policies[:, -1] * 5000 == pytest.approx(run.clicks)
    assert views.traffic(run)[1].sum(axis=0) == pytest.approx(1)
    assert views.curves_table(run).groupby("policy")["clicks"].last().tolist() == run.clicks


def test_a_runs_size_does_not_grow_with_its_visits():
    short, long = (straight(n, ["linucb"], "today").state().snapshot for n in (600_000, 4_800_000))
    assert len(long) < 1.1 * len(short)


def test_editing_a_scenarios_file_does_not_change_its_run(store, contents, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(load_scenario("front-page").to_toml())
    saved = SavedRun.create(store, "mine", load_scenario(path))
    saved.advance(300, seconds=60)
    path.write_text("articles = 2")
    assert contents(saved.advance(3000, seconds=60)) == contents(straight(3300))
