import numpy as np
import pytest

import bandit
from bandit import BanditError
from bandit.environments.loading import load_scenario
from bandit.runs import play, views
from bandit.runs.play_tastes import tastes
from bandit.runs.saved import SavedRun
from tests.benchmarks import scripted_reader


@pytest.fixture
def saved(store):
    return SavedRun.create(store, "mine", load_scenario("edition"))


def current(saved):
    return play.offer_round(saved.load()[1])


def stories(shown, policy=0):
    return [story.id for story in shown.page(policy)]


def test_linucb_and_hybrid_learn_what_a_scripted_reader_likes():
    linucb, hybrid, greedy = scripted_reader.figures(seeds=30).itertuples()
    assert min(linucb.liked, hybrid.liked) >= 0.85 > greedy.liked
    assert min(linucb.found, hybrid.found) >= 0.8


def test_each_policy_learns_from_its_own_page_by_position_and_no_visit_is_used(saved):
    saved.set_up(featured=[0, 1])
    shown = current(saved)
    elsewhere = next(id for id in stories(shown, 1) if id not in stories(shown))
    opened = [stories(shown)[2], elsewhere]
    run = saved.answer(shown, opened)
    state = run.play_state
    assert (state.clicks[0], state.rounds, state.opened, run.visits) == (1, [4, 4, 0], 2, 0)
    assert [learner.outcomes for learner in run.learners] == [4, 4, 0]
    agent = bandit.Agent(run.names[0])
    for story, examination in zip(stories(shown), run.scenario.examination, strict=True):
        agent.learn(shown.context, story, story in opened, examination=examination)
    expected = agent.explain(shown.context, [story.id for story in run.pool])
    assert run.scores(0, shown.context).mean == pytest.approx(expected["mean"].to_numpy())


def test_an_opened_story_stays_under_a_follow_up_headline(saved):
    shown = current(saved)
    lead = shown.page(0)[0]
    run = saved.answer(shown, [lead.id])
    (now,) = (story for story in run.pool if story not in shown.pool)
    assert (now.id, now.topic, now.features) == (lead.id, lead.topic, lead.features)
    assert now.followed_up and now.headline not in {story.headline for story in shown.pool}
    assert stories(current(saved))[0] == lead.id
    thought = tastes(run, 0, shown.context)
    assert max(thought, key=thought.get) == lead.topic


def test_an_authors_and_an_editors_stories_keep_their_words_and_stay(store):
    saved = SavedRun.create(store, "small", load_scenario("classroom", {"positions": 3}))
    pool = saved.publish("Sport", "Mine").pool
    for _ in range(2 * play.ROUNDS_A_RETIREMENT):
        run = saved.answer(current(saved), [story.id for story in pool])
    assert run.pool == pool


def test_the_oldest_story_retires_now_and_then_and_only_hybrid_carries_over(saved):
    for _ in range(play.ROUNDS_A_RETIREMENT):
        shown = current(saved)
        assert shown.pool[0].id == "1"
        run = saved.answer(shown, [story.id for story in shown.pool if story.topic == "Sport"])
    fresh = run.pool[0]
    assert (fresh.id, fresh.topic, run.play_state.last.fresh) == ("16", "Sport", "16")
    linucb, hybrid = (run.scores(policy, shown.context, [fresh]).mean[0] for policy in (0, 1))
    assert linucb == 0 and hybrid > 0.4


def test_topics_that_have_no_seat_get_their_turn(store):
    headlines = [{"topic": f"Topic {n}", "headline": f"Story {n}"} for n in range(6)]
    scenario = load_scenario("edition", {"articles": 4}).with_headlines(headlines)
    saved = SavedRun.create(store, "many", scenario, ["random"])
    seen = {story.topic for _ in range(9) for story in saved.answer(current(saved), []).pool}
    assert seen == set(scenario.topics)


def test_what_one_persona_teaches_waits_for_its_return(saved):
    shown = current(saved)
    saved.answer(shown, stories(shown)[:2])
    theirs = current(saved)
    saved.set_up(persona="Weekend cook")
    assert current(saved).tastes[0] == {}
    saved.answer(current(saved), [])
    saved.set_up(persona="Season-ticket holder")
    assert stories(current(saved))[:2] == stories(theirs)[:2]
    assert current(saved).tastes[0] == pytest.approx(theirs.tastes[0])


def test_a_round_is_answered_once(saved):
    shown = current(saved)
    saved.answer(shown, stories(shown))
    with pytest.raises(play.RoundOver):
        saved.answer(shown, stories(shown))
    assert saved.load()[1].play_state.turns == 1


def test_a_click_counts_as_it_was_shown_though_the_run_has_moved_on(saved):
    shown = current(saved)
    saved.advance(20_000, seconds=60)
    saved.set_up(role="arriving", featured=[2])
    state = saved.answer(shown, stories(shown)).play_state
    assert (state.clicks[0], state.rounds) == (4, [4, 4, 4])


def test_undo_steps_back_exactly(saved, store, contents):
    states = []
    for turn in range(play.ROUNDS_A_RETIREMENT + 1):
        states.append(contents(saved.load()[1]))
        if turn == 2:
            saved.let_crowd_through()
        else:
            saved.answer(current(saved), stories(current(saved))[:1])
    for state in reversed(states):
        entry = saved.load()[0].undoable
        saved.undo(entry)
        assert contents(saved.load()[1]) == state
        with pytest.raises(BanditError, match="no longer"):
            saved.undo(entry)
    assert store.runs.journal(saved.id, "answer", "crowd") == []


def test_undo_never_takes_live_traffic_with_it(saved):
    saved.answer(current(saved), [])
    saved.advance(10)
    assert saved.load()[0].undoable is None


def test_each_role_gives_its_own_context(saved):
    assert current(saved).context.tolist() == [0.9, 0.1, 0, 0, 0]
    saved.set_up(role="own", interests={"Investors": 0.3, "Homebodies": 0.1})
    assert current(saved).context == pytest.approx([0, 0.75, 0, 0, 0.25])
    saved.set_up(role="arriving")
    first = current(saved)
    assert np.array_equal(current(saved).context, first.context)
    saved.answer(first, [])
    assert not np.array_equal(current(saved).context, first.context)


def test_a_persons_clicks_can_be_exported(saved, store):
    shown = current(saved)
    run = saved.answer(shown, stories(shown)[1:2])
    table = views.answers_table(run, store.runs.journal(saved.id, "answer"))
    assert table["headline"].tolist() == [s.headline for p in range(3) for s in shown.page(p)]
    assert table[["position", "click"]][:4].T.to_numpy().tolist() == [[1, 2, 3, 4], [0, 1, 0, 0]]
