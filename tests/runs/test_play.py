import numpy as np
import pytest

from bandit import BanditError
from bandit.environments.scenario import load_scenario
from bandit.policies.spec import parse_line_up
from bandit.runs import play, views
from bandit.runs.run import Run


def current(saved):
    return play.offer_round(saved.load()[1])


def stories(shown):
    return [card.story.id for card in shown.cards]


def test_hybrid_learns_what_a_scripted_reader_likes():
    """The reader opens two of the five topics 85% of the time, and the others 5%."""
    scenario, liked_late = load_scenario("front-page"), []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        liked = rng.choice(scenario.topics, 2, replace=False)
        run = Run.start(scenario, seed, parse_line_up(scenario.line_up))
        hybrid = [spec.policy.name for spec in run.specs].index("linucb-hybrid")
        for turn in range(20):
            shown = play.offer_round(run)
            if turn >= 10:
                liked_late += [c.story.topic in liked for c in shown.cards if hybrid in c.policies]
            chances = {c.story.id: 0.85 if c.story.topic in liked else 0.05 for c in shown.cards}
            play.answer(run, shown, [id for id, chance in chances.items() if rng.random() < chance])
    print(f"A liked topic in {np.mean(liked_late):.1%} of rounds 11 to 20")
    assert np.mean(liked_late) >= 0.8


def test_policies_that_agree_share_a_card():
    specs = parse_line_up(["fixed:article=2", "fixed:article=5", "fixed:article=2"])
    shown = play.offer_round(Run.start(load_scenario("front-page"), 0, specs))
    assert [(card.story.id, card.policies) for card in shown.cards] == [("2", [0, 2]), ("5", [1])]


def test_an_opened_story_gives_way_and_only_hybrid_carries_over(saved):
    shown = current(saved)
    topics = [story.topic for story in saved.load()[1].pool]
    run = saved.answer(shown, stories(shown))
    assert [story.topic for story in run.pool] == topics
    assert not set(stories(shown)) & {story.id for story in run.pool}
    hybrid, linucb, _ = run.play_state.moves
    size = shown.context @ shown.context
    assert linucb.mean == pytest.approx((0, size / (1 + size)))
    assert (linucb.fresh_mean, play.tastes(run, 1, shown.context)) == (0, {})
    assert hybrid.fresh_mean > 0.3
    tastes = play.tastes(run, 0, shown.context)
    assert max(tastes, key=tastes.get) == hybrid.topic


def test_skipped_and_kept_stories_stay(saved):
    pool = saved.load()[1].pool
    assert saved.answer(current(saved), []).pool == pool
    saved.set_up(keep_opened=True)
    assert saved.answer(current(saved), stories(current(saved))).pool == pool


def test_a_policy_learns_only_from_its_own_card_and_no_visit_is_used(saved):
    saved.set_up(featured=[0, 1])
    shown = current(saved)
    run = saved.answer(shown, stories(shown)[:1])
    assert (run.play_state.clicks, run.play_state.rounds, run.visits) == ([1, 0, 0], [1, 1, 0], 0)
    assert [learner.outcomes for learner in run.learners] == [1, 1, 0]


def test_marks_are_saved_before_the_round_ends(saved):
    shown = current(saved)
    first, second, *_ = stories(shown)
    saved.mark(shown, first)
    saved.mark(shown, second)
    saved.mark(shown, first, False)
    assert stories(current(saved)) == stories(shown)
    assert [move.story for move in saved.answer(shown).play_state.moves if move.opened] == [second]


def test_a_marked_round_stays_as_it_was_shown(saved):
    shown = current(saved)
    saved.mark(shown, stories(shown)[0])
    saved.let_crowd_through()
    saved.undo(saved.load()[0].undoable)
    saved.advance(20_000, seconds=60)
    saved.set_up(role="arriving", featured=[2])
    later = current(saved)
    assert (later.cards, later.context.tolist()) == (shown.cards, shown.context.tolist())
    assert saved.answer(later).play_state.clicks == [1, 0, 0]


def test_opening_a_story_does_not_lower_hybrids_view_of_its_topic(saved):
    changes = []
    for _ in range(30):
        shown = current(saved)
        run = saved.answer(shown, [c.story.id for c in shown.cards if c.story.topic == "Sport"])
        if (move := run.play_state.moves[0]).opened:
            now = play.tastes(run, 0, shown.context)["Sport"]
            changes.append(now - move.tastes_before.get("Sport", 0))
    assert len(changes) > 15
    assert min(changes) > -0.005


def test_a_round_is_answered_once(saved):
    shown = current(saved)
    saved.answer(shown, stories(shown))
    with pytest.raises(play.RoundOver):
        saved.answer(shown, stories(shown))
    assert saved.load()[1].play_state.turns == 1


def test_a_click_counts_though_traffic_has_moved_the_run_on(saved):
    shown = current(saved)
    saved.advance(20_000, seconds=60)
    assert saved.answer(shown, stories(shown)).play_state.clicks == [1, 1, 1]


def test_undo_steps_back_exactly(saved, store, contents):
    states = []
    for turn in range(4):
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
    assert current(saved).context.tolist() == [0.9, 0.1, 0, 0, 0, 1]
    saved.set_up(role="own", interests={"Investors": 0.3, "Homebodies": 0.1})
    assert current(saved).context == pytest.approx([0, 0.75, 0, 0, 0.25, 1])
    saved.set_up(role="arriving")
    first = current(saved)
    assert np.array_equal(current(saved).context, first.context)
    saved.answer(first, [])
    assert not np.array_equal(current(saved).context, first.context)


def test_a_persons_clicks_can_be_exported(saved, store):
    shown = current(saved)
    run = saved.answer(shown, stories(shown)[:1])
    table = views.answers_table(run, store.runs.journal(saved.id, "answer"))
    assert table["headline"].tolist() == [card.story.headline for card in shown.cards]
    assert table["click"].tolist() == [1, 0, 0]
