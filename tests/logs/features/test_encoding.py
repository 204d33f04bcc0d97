"""One encoder makes a log's features and a live row's, and is plain data."""

import json

import numpy as np
import pandas as pd
import pytest

from bandit.errors import BanditError
from bandit.logs import FeatureEncoder, LogOptions, number, open_log, word


@pytest.fixture
def mixed(frame, rng):
    rows = len(frame)
    return frame.assign(
        click=frame.click * rng.integers(1, 60, rows),
        age=rng.choice([np.nan, 18.1, 35.5, 79 + 1 / 3], rows),
        device=rng.choice(["Phone", "phone ", "PC", "Other", None], rows),
        city=[f"city {n}" for n in rng.integers(25, size=rows)],
        headline="About " + frame.article,
    )


def test_an_encoder_from_json_gives_exactly_the_logs_features(mixed):
    log = open_log(mixed)
    encoder = FeatureEncoder.from_json(log.encoder.to_json())
    assert encoder == log.encoder
    (block,) = log.blocks()
    rows = mixed.to_dict("records")
    assert encoder.encode("context", rows).tolist() == block.visits.contexts.tolist()
    articles = encoder.encode("article", [{"headline": f"about {id}"} for id in "abcd"]).tolist()
    assert articles == block.visits.features.tolist()
    assert encoder.encode_reward(mixed.click.to_numpy()).tolist() == block.rewards.tolist()


def test_the_json_names_each_transform(frame):
    saved = json.loads(open_log(frame.assign(taste=[10, 30] * 300)).encoder.to_json())
    scaling = {"column": "taste", "low": 10, "span": 20, "kind": "min-max", "limits": None}
    assert saved["context"] == [scaling]


def test_a_column_may_be_left_out_only_if_the_logs_rows_did(mixed, tmp_path):
    mixed.to_json(tmp_path / "log.jsonl", orient="records", lines=True)
    log, row = open_log(tmp_path / "log.jsonl"), {"taste": 0.5, "city": "Atlantis"}
    (context,) = log.encoder.encode("context", [row])
    assert {name for name, value in zip(log.features, context, strict=True) if value} == {
        *("taste", "age missing", "device missing", "city other", "constant")
    }
    with pytest.raises(BanditError, match="has 'city', which"):
        log.encoder.encode("context", [{"taste": 0.5}])
    with pytest.raises(BanditError, match="has 'age', 'device', which"):
        open_log(mixed).encoder.encode("context", [row])


def test_live_rows_get_the_features_that_the_replay_had(tmp_path):
    rng, rows = np.random.default_rng(0), 900
    stories = pd.DataFrame(
        {"article": list("abc"), "words": [300, None, 1200], "desk": ["Sport", "Arts", "sport"]}
    )
    stories.to_csv(tmp_path / "stories.csv", index=False)
    events = pd.DataFrame(
        {
            "article": rng.choice(stories.article, rows),
            "click": rng.integers(2, size=rows),
            "age": rng.choice([np.nan, 18, 35.5, 79], rows),
            "member": rng.random(rows) < 0.5,
            "device": rng.choice(["Phone", "phone ", "Editor\u2019s  PC", None, "N/A"], rows),
            "city": [f"city {n}" for n in rng.integers(25, size=rows)],
            "plan": rng.choice(["yes", "no", "trial", "lapsed", "\u0130zmir", "Cafe\u0301"], rows),
            "paid": rng.choice(["Yes", "no", ""], rows),
            "read": rng.choice(["10%", "85%"], rows),
            "zone": rng.choice([1.0, 2.0, 3.0], rows),
        }
    )
    log = open_log(events, LogOptions(uniform=True, articles=str(tmp_path / "stories.csv")))
    (visits,) = (block.visits for block in log.blocks())
    assert {"age missing", "city other", "zone=2"} < set(log.features)
    for part, table, expected in [
        ("context", events, visits.contexts),
        ("article", stories, visits.features),
    ]:
        assert log.encoder.encode(part, table.to_dict("records")) == pytest.approx(expected)


def test_single_cells_as_the_code_of_saved_studies_reads_them():
    assert [number(cell) for cell in (3, "5%", "yes", "", None, "N/A")] == [3, 0.05, 1, 0, 0, 0]
    assert number("30", low=10, span=40) == 0.5
    assert [word(cell) for cell in (" Big  PC", 2.0, None, "N/A")] == ["big pc", "2", "", ""]
    with pytest.raises(BanditError, match="'many' is not a number"):
        number("many")
