"""The settings behind the scenarios where plain LinUCB breaks, and a scenario's files."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import bandit
from bandit import BanditError
from bandit.engine.line_up import line_up_for
from bandit.environments.headline_table import read_headlines
from bandit.environments.loading import built_in_scenarios, load_scenario, scenario_from_file
from bandit.environments.news.simulator import Simulator


def first_visits(name, count, **settings):
    return next(Simulator(load_scenario(name, settings), 0).blocks(count)).visits


def test_each_visit_is_offered_an_even_draw_with_its_own_chances():
    environment = Simulator(load_scenario("steady", {"articles": 5, "offered": 3}), 0)
    visits = next(environment.blocks(4000)).visits
    pools, counts = np.unique(np.sort(visits.pools), axis=0, return_counts=True)
    assert list(map(tuple, pools)) == list(combinations(range(5), 3))
    assert counts == pytest.approx(400, abs=70)
    for x, pool, chances in list(zip(visits.contexts, visits.pools, visits.truth, strict=True))[:9]:
        assert chances == pytest.approx(environment.true_ctr(x)[pool])


def test_a_shift_hands_every_segment_anothers_tastes():
    environment = Simulator(load_scenario("drift"), 0)
    readers = environment.audience.context(np.eye(5))

    def tastes_at(visit):
        list(environment.blocks(visit))
        return [tuple(environment.true_ctr(x)) for x in readers]

    first, last, shifted = tastes_at(0), tastes_at(49_999), tastes_at(50_000)
    assert first == last
    assert sorted(shifted) == sorted(first)
    assert all(a != b for a, b in zip(first, shifted, strict=True))


def test_a_niche_peaks_at_its_ideal_readers():
    environment, flat = (Simulator(load_scenario("nonlinear", {"niche": n}), 0) for n in (0.25, 0))
    for ideal in environment.newsroom.pool[0].ideals:
        x = environment.audience.context(np.array(ideal))
        assert environment.true_ctr(x)[0] - flat.true_ctr(x)[0] == pytest.approx(0.25)


def test_three_traits_matter_to_each_sparse_story():
    visits = first_visits("sparse", 400)
    assert set(visits.contexts[:, :200].ravel()) == {-1, 1}
    weights = np.linalg.lstsq(visits.contexts, visits.truth)[0].round(9)
    for story in weights.T:
        assert sorted(np.abs(story[story != 0])) == [0.1, 0.1, 0.1, 0.3]


def test_the_wires_clicks_are_one_sparse_regression_for_all_stories():
    visits = first_visits("wire", 2000)
    mixes = visits.features[visits.pools[:, 0], :5]
    z = (visits.contexts[:, :20, None] * mixes[:, None]).reshape(2000, 100)
    weights = np.linalg.lstsq(z, visits.truth[:, 0] - 0.3)[0].round(9)
    assert np.abs(weights[weights != 0]).tolist() == [0.25] * 5


@pytest.mark.parametrize(
    ("name", "menders", "visits"),
    [
        ("cold-start", ["linucb-hybrid"], 40_000),
        ("drift", ["linucb-discounted", "linucb-window"], 100_000),
        ("nonlinear", ["linucb-kernel", "linucb-neural"], 16_000),
        ("sparse", ["lasso"], 2500),
        ("wire", ["dr-lasso"], 5000),
        ("delayed", ["lints"], 450_000),
    ],
)
def test_each_extension_beats_linucb_on_its_own_scenario(name, menders, visits):
    specs = {spec.partition(":")[0]: spec for spec in load_scenario(name).line_up}
    result = bandit.compare(name, [specs[n] for n in ["linucb", *menders]], visits=visits, seeds=8)
    assert all(pair.difference.high < 0 for pair in result.pairs[: len(menders)])


@pytest.mark.parametrize("name", built_in_scenarios())
def test_a_scenario_comes_back_from_its_toml(name):
    scenario = load_scenario(name)
    assert line_up_for(scenario)
    assert scenario_from_file("x.toml", scenario.to_toml().encode()) == scenario


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("click_rate = 0,04", r"line 1.*click_rate = 0,04"),
        ("articles = 3\ndescription = fast", "description = fast"),
        ("line_up = ['linucb'", "line_up"),
        ("", "is empty"),
        ("dealy = 5", "'dealy'. Did you mean delay"),
        ("delay = 5\nDelay = 6", "delay twice"),
        ("[[readers]]\nname = 'A'\ndelay = 5", "readers.1.delay.*Move delay above"),
        ("[[readers]]\nshare = 1", "readers.1.name: Field required"),
        ("[[readers]]\nname = 'A'\ntastes = {Golf = 1}", "readers.1.tastes: 'Golf'"),
        ("line_up = ['linucb:alpha=high']", "line_up: alpha must be a number"),
        ("own_effects = 2", "own_effects .* need traits"),
        ("delay = 100_000\nsegments = 200", "delay times segments"),
    ],
)
def test_a_mistake_in_a_file_names_its_key(text, cause):
    with pytest.raises(BanditError, match=cause):
        line_up_for(scenario_from_file("mine.toml", text.encode()))


@pytest.mark.parametrize(
    "content",
    [
        "topic,headline\nCafés,Tea is back\nGolf,=1+1\nCafés,007\n".encode(),
        "Our stories\n\nTITLE;Section\nTea is back;Cafés\n;\n=1+1;Golf\n007;CAFÉS\n".encode(
            "cp1252"
        ),
        "Topics\tHeadlines\r\nCafés\tTea is back\r\nGolf\t=1+1\r\ncafés \t007\r\n".encode("utf-16"),
    ],
)
def test_own_headlines_as_people_save_them(content, tmp_path):
    (tmp_path / "mine.csv").write_bytes(content)
    scenario = load_scenario("front-page").with_headlines(read_headlines(tmp_path / "mine.csv"))
    assert scenario.topics == ("Cafés", "Golf")
    assert {s.headline for s in Simulator(scenario, 0).newsroom.pool} == {
        "Tea is back",
        "=1+1",
        "007",
    }
    assert scenario_from_file("x.toml", scenario.to_toml().encode()).headlines == scenario.headlines


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"topic": ["A"], "text": ["B"]}, "columns topic and headline"),
        ({"topic": ["A", " "], "headline": ["B", "C"]}, "2, has no topic"),
    ],
)
def test_a_bad_table_of_headlines_is_explained(table, cause):
    with pytest.raises(BanditError, match=cause):
        read_headlines(pd.DataFrame(table))


@pytest.mark.parametrize("seed", range(5))
def test_a_short_list_of_headlines_is_used_up_before_one_repeats(seed):
    rows = [{"topic": topic, "headline": f"{topic} {n}"} for topic in "AB" for n in range(2)]
    scenario = load_scenario("today", {"articles": 4, "visits_per_day": 100}).with_headlines(rows)
    environment = Simulator(scenario, seed)
    for _ in environment.blocks(500):
        assert len({story.headline for story in environment.newsroom.pool}) == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("articles = " + "[" * 5000, "nested too deeply"),
        ("articles = " + "{a = " * 5000, "nested too deeply"),
        ("a.'b'." * 1000 + "c = 1", "nested too deeply"),
        ("articles = " + "9" * 5000, "too many digits"),
    ],
    ids=["lists", "tables", "key", "number"],
)
def test_endless_toml_is_refused(text, cause):
    with pytest.raises(BanditError, match=cause):
        scenario_from_file("odd.toml", text.encode())
