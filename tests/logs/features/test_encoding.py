"""One encoder makes a log's features and a live row's, and is plain data."""

import json

import numpy as np
import pytest

from bandit.errors import BanditError
from bandit.logs import FeatureEncoder, number, open_log, word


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
    assert [encoder.encode_reader(row) for row in rows] == block.visits.contexts.tolist()
    articles = [encoder.encode_article({"headline": f"about {id}"}) for id in "abcd"]
    assert articles == block.visits.features.tolist()
    assert encoder.encode_reward(mixed.click.to_numpy()).tolist() == block.rewards.tolist()


def test_the_json_names_each_transform(frame):
    saved = json.loads(open_log(frame.assign(taste=[10, 30] * 300)).encoder.to_json())
    scaling = {"column": "taste", "low": 10, "span": 20, "kind": "min-max", "limits": None}
    assert saved["context"] == [scaling]


def test_only_a_column_that_had_gaps_may_be_left_out(mixed):
    log = open_log(mixed)
    context = log.encoder.encode_reader({"taste": 0.5, "city": "Atlantis"})
    assert {name for name, value in zip(log.features, context, strict=True) if value} == {
        *("taste", "age missing", "device missing", "city other", "constant")
    }
    with pytest.raises(KeyError, match="city"):
        log.encoder.encode_reader({"taste": 0.5})


def test_single_cells_as_the_code_of_saved_studies_reads_them():
    assert [number(cell) for cell in (3, "5%", "yes", "", None, "N/A")] == [3, 0.05, 1, 0, 0, 0]
    assert number("30", low=10, span=40) == 0.5
    assert [word(cell) for cell in (" Big  PC", 2.0, None, "N/A")] == ["big pc", "2", "", ""]
    with pytest.raises(BanditError, match="'many' is not a number"):
        number("many")
