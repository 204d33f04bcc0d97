from collections import Counter

import numpy as np
import pytest

import bandit
from bandit import BanditError
from bandit.environments.loading import built_in_scenarios, load_scenario, parse_settings
from bandit.environments.news.simulator import Simulator


def gathered(environment, *stops):
    blocks = [stretch for stop in stops for stretch in environment.blocks(stop)]
    return [
        np.concatenate([getattr(s.visits, name).ravel() for s in blocks])
        for name in ("contexts", "truth", "outcomes")
    ]


def test_todays_readers_match_the_published_ones():
    contexts = Simulator(load_scenario("today"), 0).audience.draw(np.random.default_rng(0), 50_000)
    strongest = contexts[:, :5].max(axis=1)
    assert contexts[:, :5].sum(axis=1) == pytest.approx(1)
    assert (contexts[:, 5] == 1).all()
    assert (strongest > 0.5).mean() == pytest.approx(0.85, abs=0.06)
    assert (strongest > 0.8).mean() == pytest.approx(0.40, abs=0.06)


def test_todays_pool_turns_over_like_the_published_one():
    scenario, days, stories = load_scenario("today"), 40, {}
    newsroom = Simulator(scenario, 0).newsroom
    while newsroom.next_change < days * scenario.visits_per_day:
        newsroom.turn_over(newsroom.next_change)
        assert len({story.headline for story in newsroom.pool}) == 20
        stories.update({story.id: story for story in newsroom.pool})
    hours = [24 * (s.leaves - s.arrived) / scenario.visits_per_day for s in stories.values()]
    assert (len(stories) - 20) / days == pytest.approx(27, abs=2)
    assert np.percentile(hours, [25, 50, 75]) == pytest.approx([10, 18, 23], abs=1.2)
    assert all(scenario.topics[np.argmax(s.features[:5])] == s.topic for s in stories.values())


def test_todays_click_rates_match_the_published_ones():
    result = bandit.compare("today", ["random"], seeds=4)
    assert 0.03 < result.random_ctr < 0.045
    assert 1.45 < result.best_single_ctr / result.random_ctr < 1.75


def test_a_story_loses_a_quarter_of_its_appeal_over_its_life():
    environment = Simulator(load_scenario("today", {"articles": 1, "visits_per_day": 2400}), 0)
    list(environment.blocks(environment.newsroom.next_change))
    reader = environment.audience.context(environment.audience.shares)
    fresh = environment.true_ctr(reader)
    list(environment.blocks(environment.newsroom.next_change - 1))
    assert environment.true_ctr(reader) / fresh == pytest.approx(0.75, abs=0.002)


def test_clicks_come_at_their_chances():
    _, chances, outcomes = gathered(Simulator(load_scenario("front-page"), 0), 40_000)
    for part in (chances < 0.2, chances >= 0.2):
        assert outcomes[part].mean() == pytest.approx(chances[part].mean(), abs=0.006)


def test_visits_do_not_depend_on_how_they_are_asked_for():
    scenario = load_scenario("front-page")
    whole, pieces = (
        gathered(Simulator(scenario, 1), 9000),
        gathered(Simulator(scenario, 1), 1, 8, 4097, 9000),
    )
    assert all(np.array_equal(a, b) for a, b in zip(whole, pieces, strict=True))
    assert not np.array_equal(whole[0], gathered(Simulator(scenario, 2), 9000)[0])


def test_classroom_is_exactly_linear():
    (visits, _), *_ = Simulator(load_scenario("classroom"), 0).blocks(100)
    assert visits.truth == pytest.approx(visits.contexts @ [[0.3, 0.05, 0.2], [0.05, 0.3, 0.2]])


def test_steady_neither_turns_over_nor_fades():
    environment = Simulator(load_scenario("steady"), 0)
    reader = environment.audience.context(environment.audience.shares)
    before = environment.true_ctr(reader)
    assert len({stretch.visits.articles for stretch in environment.blocks(500_000)}) == 1
    assert np.array_equal(environment.true_ctr(reader), before)


def test_topics_take_turns_in_a_pool_that_is_too_small_for_them():
    headlines = [{"topic": f"Topic {n}", "headline": f"Story {n}"} for n in range(14)]
    environment = Simulator(load_scenario("front-page").with_headlines(headlines), 0)
    seen = {story.topic for _ in environment.blocks(12_000) for story in environment.newsroom.pool}
    assert len(seen) == 14


def test_the_front_page_always_has_every_topic():
    environment = Simulator(load_scenario("front-page"), 0)
    assert all(
        len({s.topic for s in environment.newsroom.pool}) == 5 for _ in environment.blocks(20_000)
    )


def test_there_are_enough_distinct_headlines():
    headlines = load_scenario("today").headlines
    assert len({headline.headline for headline in headlines}) == len(headlines) >= 200
    assert min(Counter(headline.topic for headline in headlines).values()) >= 40


@pytest.mark.parametrize("name", built_in_scenarios())
@pytest.mark.parametrize("segments", [1, 31])
def test_any_number_of_segments_works(name, segments):
    scenario = load_scenario(name, {"segments": segments, "articles": 7})
    (visits, _), *_ = Simulator(scenario, 0).blocks(50)
    assert visits.contexts.shape[1] == segments + scenario.constant
    assert (len(visits.articles), visits.truth.shape[1]) == (7, scenario.offered or 7)
    assert 0 <= visits.truth.min() < visits.truth.max() < 1


def test_an_edit_changes_no_other_story():
    edited, plain = (Simulator(load_scenario("front-page"), 0) for _ in range(2))
    edited.newsroom.pull("3")
    breaking = edited.newsroom.publish(0, "Sport", "Goal")
    assert [s.id for s in edited.newsroom.pool] == [*"1245678", breaking.id]
    for environment in (edited, plain):
        list(environment.blocks(20_000))
    assert [s.appeal for s in edited.newsroom.pool] == [s.appeal for s in plain.newsroom.pool]


def test_the_pool_is_never_empty():
    environment = Simulator(load_scenario("front-page"), 0)
    breaking = environment.newsroom.publish(0, "Sport")
    for article in "12345678":
        environment.newsroom.pull(article)
    with pytest.raises(BanditError, match="too few stories"):
        environment.newsroom.pull(breaking.id)
    assert all(stretch.visits.articles for stretch in environment.blocks(20_000))


def test_a_users_file_is_read_like_a_built_in_one(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('articles = 4\n[[readers]]\nname = "Café"\n', encoding="utf-8-sig")
    scenario = load_scenario(path, parse_settings(["segments=2", "Lifetime_Hours = [1, 2]"]))
    assert (scenario.name, scenario.articles, scenario.lifetime_hours) == ("mine", 4, (1, 2))
    assert Simulator(scenario, 0).audience.names == ("Café", "Segment 2")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("artcles=3", "no setting 'artcles'"),
        ("articles=0", "articles: .*greater"),
        ("articles=100000", "articles: .*less"),
        ("fade=lots", "fade: .*number"),
        ("articles", "KEY=VALUE"),
        ('readers=[{name="A", tastes={Golf=2}}]', "'Golf' is not one of"),
    ],
)
def test_a_bad_setting_is_named(setting, cause):
    with pytest.raises(BanditError, match=cause):
        load_scenario("today", parse_settings([setting]))
