"""Finding who made each visit."""

import json

import numpy as np
import pytest

import bandit
from bandit.logs import LogOptions, open_log


def numbers(log):
    return np.concatenate([block.readers for block in log.blocks()]).tolist()


@pytest.fixture
def people(frame, rng):
    return rng.zipf(1.5, len(frame)) % 1000


@pytest.mark.parametrize(
    "name",
    ["user_id", "Visitor ID", "userId", "uid", "user", "hashed_user_id", "userIdHash", "cookie_id"],
)
def test_the_reader_is_found_by_name_and_is_no_feature(name, frame, people):
    log = open_log(frame.assign(**{name: people}))
    assert (log.readers, log.features) == (len(set(people)), ("taste", "constant"))
    assert np.bincount(numbers(log)).tolist() == sorted(np.bincount(people))[::-1][: log.readers]


def test_any_column_can_be_named_or_taken_away(frame, people):
    assert open_log(frame.assign(who=people), LogOptions(reader="who")).readers == len(set(people))
    log = frame.assign(user_id=people)
    assert open_log(log, LogOptions(ignore=("user_id",))).readers is None
    assert open_log(log, LogOptions(features=("taste",))).readers == len(set(people))
    assert open_log(frame.assign(author_user_id=people)).readers is None


def test_a_few_kinds_of_reader_stay_features(frame, rng):
    log = open_log(frame.assign(user=rng.choice(["new", "back"], 600), device_id=frame.index % 2))
    assert log.readers is None
    assert {"user=new", "device_id=1"} < set(log.features)


def test_long_ids_stay_apart_and_spellings_of_one_together(frame, people, write):
    long = frame.assign(user_id=people + 2**62)
    assert open_log(write(long.to_csv(index=False))).readers == len(set(people))
    whole = frame.assign(user_id=people)
    halves = whole[:300], whole[300:].astype({"user_id": float})
    paths = [write(half.to_csv(index=False), f"{at}.csv") for at, half in enumerate(halves)]
    assert numbers(open_log(paths)) == numbers(open_log(whole))


def test_a_reader_who_is_signed_out_goes_by_the_cookie_or_else_is_a_stranger(frame):
    user = ["ann", "bob"] * 50 + ["", "anonymous", None, "-1", "N/A"] * 100
    assert open_log(frame.assign(user_id=user)).readers == 2 + 500
    assert open_log(frame.assign(user_id=user, cookie=frame.index // 20)).readers == 2 + 25


def test_readers_who_never_return_change_no_figure(frame):
    plain, named = (bandit.replay(one, ["random"]) for one in (frame, frame.assign(uid=range(600))))
    assert (plain.readers, named.readers) == (None, 600)
    assert plain.policies == named.policies


def test_a_handful_of_readers_is_a_doubt(frame, rng):
    assert "count as about 5" in open_log(frame.assign(uid=rng.integers(5, size=600))).doubts[0]


def test_a_span_counts_its_own_readers(frame, people):
    result = bandit.replay(frame.assign(user_id=people), ["random"], span=(0, 0.5), dr=False)
    assert result.readers == len(set(people[:300]))


def test_an_id_among_listed_features(frame, people, write):
    def event(row, person):
        context = {"User": {"id": person, "x": row.taste}, "_multi": [{"_tag": t} for t in "abcd"]}
        label = {"_label_cost": -row.click, "_label_probability": 0.25}
        return json.dumps({**label, "_labelIndex": "abcd".index(row.article), "c": context})

    for spelt in people.tolist(), [f"u{person}" for person in people]:
        log = open_log(write("\n".join(map(event, frame.itertuples(), spelt))))
        assert log.features == ("User.x", "constant")
        assert numbers(log) == numbers(open_log(frame.assign(user_id=people)))
