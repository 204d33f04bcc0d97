"""Any Yahoo or Vowpal Wabbit file is read as it was written, or is refused."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

pytestmark = pytest.mark.filterwarnings("error")
seeded = settings(
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

DAMAGE = [*"|: \n\t'-0.e,{}[]\"é\0\x0b", "", "\n\n", "nan", "1e999", "9" * 400, "shared", "|user "]
DAMAGE += ["null", "true", "\\ud800", "\u0663", "0:0:1 "]


@st.composite
def events(draw):
    pool = draw(st.lists(st.sampled_from("abcd"), min_size=1, max_size=4, unique=True))
    reader = draw(st.dictionaries(st.integers(2, 12), st.sampled_from([1, 0.25, -0.5]), max_size=3))
    return draw(st.sampled_from(pool)), draw(st.integers(0, 1)), pool, reader


def listed(reader):
    return " ".join(f"{key}" if value == 1 else f"{key}:{value}" for key, value in reader.items())


def yahoo(shown, click, pool, reader):
    offered = " ".join(f"|{id} 2:0.{ord(id)} 1:1" for id in pool)
    return f"1241160900 {shown} {click} |user {listed(reader)} 1:1 {offered}\n"


def cb_adf(shown, click, pool, reader):
    label = f"0:{-click}:{1 / len(pool)} "
    actions = "".join(f"{label * (id == shown)}{id}|story x:0.{ord(id)}\n" for id in pool)
    return f"shared |user {listed(reader)}\n{actions}\n"


def dsjson(shown, click, pool, reader):
    label = {"_label_cost": -click, "_label_probability": 1 / len(pool)}
    context = {"user": reader, "_multi": [{"_tag": id, "x": [0.5]} for id in pool]}
    return json.dumps({**label, "_labelIndex": pool.index(shown), "c": context}) + "\n"


logs = st.lists(events(), min_size=1, max_size=6)
formats = pytest.mark.parametrize("written", [yahoo, cb_adf, dsjson])


@formats
@settings(seeded, max_examples=30)
@given(log=logs)
def test_what_is_written_is_read(written, log, read, write):
    found = read(write("".join(written(*event) for event in log)))
    shown, clicks, pools, readers = map(list, zip(*log, strict=True))
    assert (found.shown, found.rewards, found.pools) == (shown, clicks, list(map(sorted, pools)))
    assert found.weights == pytest.approx(list(map(len, pools)))
    found.columns.pop("sample_weight", None)
    assert found.columns == {
        "constant": [1] * len(log),
        **{f"user.{key}": [one.get(key, 0) for one in readers] for key in set().union(*readers)},
    }


@formats
@settings(seeded, max_examples=80)
@given(log=logs, data=st.data())
def test_damage_ends_in_events_or_a_refusal(written, log, data, sound_or_refused):
    text = "".join(written(*event) for event in log)
    for _ in range(data.draw(st.integers(1, 3))):
        at, lost = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 4))
        text = text[:at] + data.draw(st.sampled_from(DAMAGE)) + text[at + lost :]
    sound_or_refused(text)
