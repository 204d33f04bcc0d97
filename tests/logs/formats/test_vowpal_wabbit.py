"""`cb_adf` text and DSJSON."""

import json

import pytest

from bandit.logs import limits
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
        ("0:-1 | a", "line 4: '0:-1' is not a label"),
        ("0:-1:0,5 | a", "line 4: '0,5' in '0:-1:0,5' is not a number"),
        ("0:-1:0.5 | a:inf", "line 4: 'inf' in 'a:inf' is not a number"),
        ("| a\n0:-1:0 | b", "line 5, column 'probability': '0' is not a propensity"),
        ('"0:-1:0.5 "|"a"', "line 4: '\"0:-1:0.5 \"' is not a label"),
        ("0:-1:0.5 a b", "line 4: '0:-1:0.5 a b' has no |"),
        ("| a\n" * 1001, "line 1004: an event may have at most 1,000 actions"),
    ],
    ids=range(9),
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
        ({"_label_probability": 1.5}, "'1.5' is not a propensity"),
        ({"c": {"x": 1}}, "c._multi must list the actions"),
        ({"pdrop": 0.5}, "events were dropped"),
    ],
)
def test_a_bad_object_is_named(change, message, refusal, write):
    refused = refusal(write(dsjson({}, change), "log.json"))
    assert refused.startswith("log.json, line 2") and message in refused
