import json

import numpy as np
import pandas as pd
import pytest


@pytest.mark.parametrize(("logger", "clicks"), [("random", 38), ("bts", 42)])
def test_open_bandit_needs_no_options(logger, clicks, shared_data, read):
    path = shared_data / "open-bandit" / logger / "all.csv"
    found, rows = read(path), pd.read_csv(path)
    assert (found.log.events, found.log.clicks, len(found.log.articles)) == (10_000, clicks, 80)
    assert (found.log.positions, found.log.visits) == (3, 10_000)
    assert found.log.uniform == (logger == "random")
    assert found.shown == rows.item_id.astype(str).tolist()
    np.testing.assert_allclose(found.weights, 1 / rows.propensity_score)
    assert {len(pool) for pool in found.pools} == {80}
    kept = {name.split("=")[0] for name in found.log.features}
    assert kept == {*rows.columns[6:], "constant"}
    assert len(found.described["0"]) == 640 // len(found.log.features)
    assert "item_context.csv" in found.notes


def test_the_course_log_has_no_header(shared_data, read):
    path = shared_data / "course" / "dataset.txt"
    found, rows = read(path, article="1", click="2", uniform=True), np.loadtxt(path)
    assert list(map(int, found.shown)) == rows[:, 0].tolist()
    assert found.rewards == rows[:, 1].tolist()
    assert set(found.weights) == {10}
    counts = rows[:, 2:]
    np.testing.assert_allclose(np.array(found.contexts)[:, :-1], counts / counts.max(axis=0))


def test_cb_adf_text(shared_data, read):
    found = read(shared_data / "vw" / "cb_load.dat")
    assert (found.log.events, found.log.clicks, len(found.log.articles)) == (113, 41, 7)
    assert found.shown[:2] == ["Action.article=finance", "Action.article=politics"]
    assert found.columns["User.user=Tom"][:2] == [1, 0]
    assert found.weights[0] == pytest.approx(7)


@pytest.mark.parametrize("name", ["", "_nonewline", "_with_empty_shared_feature"])
def test_cb_adf_text_with_an_event_that_has_no_label(name, shared_data, read):
    found = read(shared_data / "vw" / f"cb_test{name}.ldf")
    assert found.shown == ["action.a_1 action.b_1 action.c_1", "action.b_2 action.c_2 action.d_2"]
    assert (found.rewards, found.log.reward_range) == ([0, 1], (-1, 0))
    assert found.columns["shared.s_1"] == [1, 0]
    assert "want of a label: 1 event" in found.notes


def test_dsjson(shared_data, read):
    path = shared_data / "vw" / "dsjson_cb.json"
    found, events = read(path), list(map(json.loads, path.read_text().splitlines()))
    assert found.shown == [event["c"]["_multi"][event["a"][0] - 1]["_tag"] for event in events]
    assert found.rewards == [event["o"][0]["v"] for event in events]
    assert found.weights == pytest.approx([1 / event["p"][0] for event in events])
    assert found.columns["FromUrl.name=Cathy"][:2] == [1, 0]
