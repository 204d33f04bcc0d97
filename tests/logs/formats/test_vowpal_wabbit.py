"""Vowpal Wabbit's text and JSON."""

import json

import pytest

from bandit.logs import formats, limits
from bandit.logs.formats import chunk

TEXT = """\
shared |User age:0.5 city=Oslo |Time:0.5 night
|Story topic=sport length:0.2
0:-1:0.25 |Story topic=arts

shared |User age:0.1
|Story topic=sport
|Story topic=arts

shared |User city=Rome
0:0:0.8 |Story topic=arts
|Story length:0.20 topic=sport
"""
ARTS, SPORT = "Story.topic=arts", "Story.length:0.2 Story.topic=sport"


@pytest.mark.parametrize("cells", [10, 1000])
def test_the_labels_position_says_which_action_and_a_cost_is_no_reward(
    cells, read, write, monkeypatch
):
    monkeypatch.setattr(chunk, "CHUNK_CELLS", cells)
    found = read(write(TEXT))
    assert (found.shown, found.rewards, found.weights) == ([ARTS, ARTS], [1, 0], [4, 1.25])
    assert found.pools == [[ARTS, SPORT]] * 2
    assert found.columns == {
        "Time.night": [0.5, 0],
        "User.age": [0.5, 0],
        "User.city=Oslo": [1, 0],
        "User.city=Rome": [0, 1],
        "constant": [1, 1],
    }
    assert found.described == {ARTS: [0, 1, 0, 1], SPORT: [0.2, 0, 1, 1]}
    assert "want of a label: 1 event, from log.csv, line 5." in found.notes


def test_it_reads_the_same_however_it_was_saved(read, write):
    clean = read(write(TEXT)).content
    assert read(write(TEXT.replace("\n", " \r\n").encode("utf-16"))).content == clean
    assert read(write("Export\n\n" + TEXT.replace("\n\n", "\n\n \n").rstrip())).content == clean
    assert read(write(TEXT.replace(" |", "|").replace("shared", "SHARED"))).content == clean


def test_a_tag_names_an_action_whose_features_change(read, write):
    found = read(write("0:-1:0.5 a|S x:0.1\n'b |S x:0.2\n\n7:0:0.5 'b |S x:0.3\na|S x:0.4\n"))
    assert (found.shown, found.log.articles) == (["a", "b"], ("a", "b"))
    assert found.described == {"a": [0.1, 1], "b": [0.2, 1]}


def test_actions_that_look_alike_stay_two(read, write):
    found = read(write("| x\n0:-1:0.5 | x\n"))
    assert found.log.uniform and len(found.pools[0]) == 2


def test_ids_and_rare_values_are_no_features(rng, read, write):
    events = (
        f"shared |U visit={at} user_id={at % 3} town={max(at % 60 - 35, 0)}\n"
        f"0:{-rng.integers(2)}:1 | a\n\n"
        for at in range(200)
    )
    found = read(write("".join(events)))
    assert {name.partition("=")[0] for name in found.columns} == {"U.town", "constant"}
    assert len(found.columns) == limits.CATEGORIES + 1
    assert "seldom repeats: 'U.visit'" in found.notes and "most common: 'U.town'" in found.notes


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("0:-1:0.5 | a\n1:0:0.5 | b", "line 5: this event already has a label"),
        ("0:-1:0.5 | a\nshared | s", "line 5: a shared line must start its event"),
        ("shared | s\n\n0:-1:0.5 | a", "line 5: a blank line parts a shared line"),
        ("0:-1 | a", "line 4: '0:-1' is not a label"),
        ("0:-1:0,5 | a", "line 4: '0,5' in '0:-1:0,5' is not a number"),
        ("0:-1:0.5 | a:inf", "line 4: 'inf' in 'a:inf' is not a number"),
        ("| a\n0:-1:0 | b", "line 5, column 'probability': '0' is not a propensity"),
        ('"0:-1:0.5 "|"a"', "line 4: '\"0:-1:0.5 \"' is not a label"),
        ("0:-1:0.5 a b", "line 4: '0:-1:0.5 a b' has no |"),
        ("| a\n" * 1001, "line 1004: an event may have at most 1,000 actions"),
    ],
    ids=range(10),
)
def test_a_bad_line_is_named(rest, message, refusal, write):
    assert f"log.vw, {message}" in refusal(write(f"0:0:0.5 | a\n| b\n\n{rest}", "log.vw"))


def test_a_blank_line_after_every_line_is_not_read_as_pools_of_one(refusal, write):
    assert "but the pools hold 1. List" in refusal(write("0:-1:0.5 | a\n\n| b\n\n" * 5))


def test_a_file_without_labels_is_refused(refusal, write):
    assert "2 events, and none has a label" in refusal(write("| a\n| b\n\n| a\n| c\n"))


def dsjson(*changes):
    event = {
        "_label_cost": -1,
        "_label_probability": 0.8,
        "_labelIndex": 1,
        "a": [2, 1],
        "p": [0.8, 0.2],
        "c": {
            "User": {"age": 0.5, "city": "Oslo", "member": True, "_note": "x"},
            "taste": [0.1, 0.2],
            "_multi": [{"_tag": "a", "S": {"x": 0.3}}, {"S": [{"topic": "arts"}]}],
        },
    }
    events = ({k: v for k, v in (event | change).items() if v is not None} for change in changes)
    return "\n".join(map(json.dumps, events))


def test_dsjson(read, write):
    found = read(
        write(
            dsjson(
                {"_label_cost": None},
                {"Timestamp": "2021-02-04T16:31:30.0000000Z"},
                {"_skipLearn": True},
                {
                    "Timestamp": "2021-02-04T16:31:29.5000000Z",
                    "_label_cost": 0,
                    "_labelIndex": None,
                    "_label_probability": None,
                    "a": [1, 2],
                    "p": [0.2, 0.8],
                },
            )
        )
    )
    assert (found.shown, found.rewards, found.weights) == (["a", "S.topic=arts"], [0, 1], [5, 1.25])
    found.columns.pop("sample_weight", None)
    assert {name: values[0] for name, values in found.columns.items()} == {
        "User.age": 0.5,
        "User.city=Oslo": 1,
        "User.member": 1,
        "taste.1": 0.1,
        "taste.2": 0.2,
        "constant": 1,
    }
    assert "want of a label: 2 events" in found.notes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"_labelIndex": 2}, "index is 2, but c._multi has 2 actions"),
        ({"_labelIndex": -1}, "index is -1"),
        ({"_label_cost": "free"}, "'_label_cost' must be a number"),
        ({"_label_probability": 1.5, "p": None}, "'1.5' is not a propensity"),
        ({"p": [0.2, 0.8]}, "_label_probability is 0.8, but p gives the chosen action 0.2"),
        ({"_original_label_cost": 0}, "as in Apprentice mode"),
        ({"c": {"x": 1}}, "c._multi must list the actions"),
        ({"pdrop": 1}, "pdrop must be at least 0 and under 1"),
        ({"pdrop": 0.5, "p": None}, "only p gives the propensity"),
    ],
)
def test_a_bad_object_is_named(change, message, refusal, write):
    refused = refusal(write(dsjson({}, change), "log.json"))
    assert refused.startswith("log.json, line 2") and message in refused


def chunks_of(*paths):
    return list(formats.read(paths, chunk.ReadOptions(lambda row: False)))


def column(name, *paths):
    arrays = (one.columns[one.names.index(name)] for one in chunks_of(*paths) if len(one.lines))
    return [cell for array in arrays for cell in array.to_pylist()]


@pytest.fixture
def draws(rng):
    """For each event, the action that was drawn from three, its click and the reader's age."""
    ages = rng.random(90).round(2).tolist()
    return list(
        zip(rng.integers(3, size=90).tolist(), rng.integers(2, size=90).tolist(), ages, strict=True)
    )


def adf(draws, tag=lambda event, at, chosen: ""):
    return "".join(
        f"shared |U age:{age}\n"
        + "".join(
            f"{f'0:{-click}:{1 / 3} ' * (at == shown)}{tag(event, at, at == shown)}|S n={at}\n"
            for at in range(3)
        )
        + "\n"
        for event, (shown, click, age) in enumerate(draws)
    )


@pytest.mark.parametrize(
    "tag",
    [
        lambda event, at, chosen: f"'e{event}" * chosen,
        lambda event, at, chosen: f"reader{event % 7}" * chosen,
        lambda event, at, chosen: f"e{event}",
        lambda event, at, chosen: f"e{event}-{at}",
        lambda event, at, chosen: f"e{event}" * (at == 0),
    ],
    ids=["label", "reader", "every line", "numbered lines", "first line"],
)
def test_a_tag_of_the_event_names_no_action(tag, draws, read, write):
    found = read(write(adf(draws, tag)))
    assert found.content == read(write(adf(draws))).content
    assert "The tags name events" in found.notes


def test_only_some_actions_may_have_tags(draws, read, write):
    found = read(write(adf(draws, lambda event, at, chosen: "top" * (at == 0))))
    assert found.log.articles == ("top", "S.n=1", "S.n=2")


def test_a_word_for_a_value_is_a_category(read, write):
    assert read(write(TEXT.replace("=", ":"))).content == read(write(TEXT)).content


PLAIN = {
    "text": lambda n, cost, age: f"{n}:{cost}:{1 / 3} |U age:{age}",
    "tagged": lambda n, cost, age: f"{n}:{cost}:{1 / 3} 77|U age:{age}",
    "json": lambda n, cost, age: json.dumps({"_label": f"{n}:{cost}:{1 / 3}", "U": {"age": age}}),
    "json fields": lambda n, cost, age: json.dumps(
        {"_label_Action": n, "_label_Cost": cost, "_label_Probability": 1 / 3, "U": {"age": age}}
    ),
}


@pytest.mark.parametrize("way", PLAIN)
def test_plain_cb_numbers_its_actions(way, draws, read, write):
    found = read(write("\n".join(PLAIN[way](at + 1, -click, age) for at, click, age in draws)))
    shown, clicks, ages = map(list, zip(*draws, strict=True))
    assert found.shown == [str(at + 1) for at in shown] and found.pools[0] == ["1", "2", "3"]
    assert (found.rewards, found.columns["U.age"]) == (clicks, ages)


def test_plain_cb_may_list_what_was_on_offer(read, write):
    found = read(write("1 3:-1:0.5 | x\n2:0:0.5 4 | y\n| z\n"))
    assert (found.shown, found.pools) == (["3", "2"], [["1", "3"], ["2", "4"]])
    assert "want of a label: 1 event" in found.notes


@pytest.mark.parametrize(
    ("top", "own"),
    [
        ({}, {"_label": "0:-1:0.5"}),
        ({}, {"_label": {"Action": 2, "Cost": -1, "Probability": 0.5}}),
        ({"_labelIndex": 1, "_label_Cost": -1, "_label_Probability": 0.5}, {}),
    ],
)
def test_json_labels(top, own, read, write):
    event = {"p": 0.3, "_multi": [{"_tag": "a"}, {"_tag": "b", **own}], **top}
    found = read(write(json.dumps(event)))
    assert (found.shown, found.rewards, found.weights) == (["b"], [1], [2])
    assert found.columns["c.p"] == [0.3]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("ccb shared |U x\nccb action |A a\nccb action |A b\nccb slot 0:-1:0.5 |\n", "(CCB)"),
        ("slates shared -1 |U x\nslates action 0 |A a\nslates slot 0:0.5 |\n", "a slates log"),
        ("ca 18.5:0.6:0.01 | x\n", "continuous actions"),
        ('{"c": {"_multi": [{}], "_slots": [{}]}, "_outcomes": [{"_label_cost": 0}]}', "(CCB)"),
        ('{"_label_cost": 0, "c": {"_multi": [{"_slot_id": 0}], "_slots": []}}', "a slates log"),
        ('{"_label_ca": {"cost": 1, "pdf_value": 0.1, "action": 18}, "c": {}}', "continuous"),
    ],
    ids=range(6),
)
def test_other_problems_are_refused_by_name(content, kind, refusal, write):
    assert kind in refusal(write(content))


def test_checkpoints_and_an_equal_original_cost_do_no_harm(read, refusal, write):
    event = dsjson({"_original_label_cost": -1.0})
    assert read(write(f'[{{"Offset": 7}}]\n{event}\ncheckpoint\n{event}')).rewards == [1, 1]
    assert "line 2: not a JSON object" in refusal(write(f"{event}\n{event[1:]}"))


def test_pdrop_weighs_an_event_and_leaves_its_propensity(write, monkeypatch):
    monkeypatch.setattr(chunk, "CHUNK_CELLS", 10)
    thinned = {"_label_probability": 0.2}
    path = write(dsjson({}, thinned | {"pdrop": 0.75}, {"pdrop": 0.5}, thinned))
    assert column("probability", path) == [0.8] * 4
    assert column("sample_weight", path) == [1, 4, 2, 1]


def test_an_action_with_no_chance_was_not_on_offer(read, write):
    context = {"_multi": [{"_tag": tag} for tag in "xyz"]}
    found = read(
        write(dsjson({"c": context, "_labelIndex": 2, "a": [3, 1, 2], "p": [0.8, 0, 0.2]}))
    )
    assert (found.shown, found.pools) == (["z"], [["y", "z"]])


def test_a_file_without_labels_may_stand_beside_others(read, write):
    found = read([write("| a\n| b\n", "1.vw"), write(TEXT, "2.vw")])
    assert found.content == read(write(TEXT)).content
    assert "want of a label: 2 events" in found.notes
