import numpy as np
import pandas as pd
import pytest


@pytest.mark.parametrize(("logger", "clicks"), [("random", 38), ("bts", 42)])
def test_open_bandit_needs_no_options(logger, clicks, shared_data, read):
    path = shared_data / "open-bandit" / logger / "all.csv"
    found, rows = read(path), pd.read_csv(path)
    assert (found.log.events, found.log.clicks, len(found.log.articles)) == (10_000, clicks, 80)
    assert found.log.uniform == (logger == "random")
    assert found.shown == rows.item_id.astype(str).tolist()
    np.testing.assert_allclose(found.weights, 1 / rows.propensity_score)
    assert {len(pool) for pool in found.pools} == {80}
    kept = {name.split("=")[0] for name in found.log.features}
    assert kept == {"position", *rows.columns[6:], "constant"}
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


def test_vowpal_wabbit_logs_are_refused_by_name(shared_data, refusal):
    assert "Vowpal Wabbit" in refusal(shared_data / "vw" / "cb_load.dat")
    assert "JSON" in refusal(shared_data / "vw" / "dsjson_cb.json")
