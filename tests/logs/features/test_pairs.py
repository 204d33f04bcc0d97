"""Logs whose article features differ from event to event."""

import json

import numpy as np
import pytest

import bandit
from bandit.logs import LogOptions, log, open_log
from bandit.logs.formats import chunk
from bandit.studies.replay.replicates import between

EVENTS = 1500


@pytest.fixture
def site(rng):
    """Three of four articles are offered. The one that suits the reader earns 50%, others 10%."""
    pools = np.array([rng.permutation(4)[:3] for _ in range(EVENTS)])
    suits = np.eye(3)[rng.integers(3, size=EVENTS)]
    chosen = np.eye(3)[rng.integers(3, size=EVENTS)]
    clicks = 1 * (rng.random(EVENTS) < 0.1 + 0.4 * (suits * chosen).sum(axis=1))
    return pools, suits, chosen, clicks


def lines(site, values, kind="text", times=None):
    for at, (pool, _, chosen, click) in enumerate(zip(*site, strict=True)):
        own = [
            {"size": a / 4} | ({"x": v} if v else {}) for a, v in zip(pool, values[at], strict=True)
        ]
        if kind == "text":
            for article, shown, features in zip(pool, chosen, own, strict=True):
                label = f"0:{-click}:{1 / 3} " if shown else ""
                yield f"{label}{'abcd'[article]}|S " + " ".join(
                    f"{k}:{v}" for k, v in features.items()
                )
            yield ""
            continue
        context = {"_multi": [{"_tag": "abcd"[a], "S": f} for a, f in zip(pool, own, strict=True)]}
        label = {"_label_cost": -int(click), "_label_probability": 1 / 3}
        label["_labelIndex"] = int(chosen.argmax())
        wrapped = {"c": context, "Timestamp": str(times[at])} if kind == "dsjson" else context
        yield json.dumps(label | wrapped)


@pytest.mark.parametrize("kind", ["text", "json", "dsjson"])
def test_each_event_has_its_own_features(kind, site, rng, write, monkeypatch):
    monkeypatch.setattr(chunk, "CHUNK_CELLS", 2000)
    monkeypatch.setattr(log, "BLOCK_EVENTS", 400)
    monkeypatch.setattr("bandit.logs.features.pairs.SAMPLE", 100)
    pools, _, chosen, _ = site
    values = 1.0 * rng.integers(8, size=pools.shape)
    values[:500], values[1201, 0] = pools[:500], 10
    seconds = rng.permutation(EVENTS) if kind == "dsjson" else np.arange(EVENTS)
    times, order = np.datetime64("2026-01-01T00:00:00") + seconds, seconds.argsort()
    opened = open_log(write("\n".join(lines(site, values, kind, times))))
    expected = np.dstack([pools / 4, values / 10, np.ones(pools.shape)])[order]
    by_id = np.take_along_axis(expected, pools[order].argsort()[..., None], axis=1)

    blocks = list(between(opened.blocks(), 7, EVENTS))
    assert np.array_equal(np.vstack([b.visits.pair_features for b in blocks]), by_id[7:])
    assert np.array_equal(np.vstack([b.features for b in blocks]), expected[chosen[order] > 0][7:])
    assert opened.encoder.encode("article", [{"S.x": 5}]).tolist() == [[0, 0.5, 1]]


def test_fixed_features_keep_the_fixed_form_until_a_later_file_changes_them(site, write):
    monday, tuesday = (write("\n".join(lines(site, site[0] / n)), f"{n}.vw") for n in (4, 8))
    assert next(open_log(monday).blocks()).visits.pair_features is None
    (block,) = open_log([monday, tuesday]).blocks()
    sizes, values, _ = block.features.T
    assert np.array_equal(values, sizes / np.repeat([1, 2], EVENTS))


def test_a_ranker_and_a_trained_agent_get_them_too(site, write):
    _, suits, chosen, clicks = site
    path = write("\n".join(lines(site, suits)))
    (mine,) = bandit.replay(path, [bandit.Ranker(lambda rows: rows["S.x"])]).policies
    assert mine.ctr.value == pytest.approx(clicks[(suits * chosen).any(axis=1)].mean())
    pool = {"a": {"S": {"x": 0, "size": 0}}, "b": {"S": {"x": 1, "size": 0.25}}}
    means = bandit.train(path, "linucb-hybrid").explain({}, pool)["mean"]
    assert means.tolist() == pytest.approx([0.1, 0.5], abs=0.06)


def test_hybrid_learns_what_only_a_pair_feature_tells(site, write):
    path = write("\n".join(lines(site, site[1])))
    hybrid, disjoint = bandit.replay(path, ["linucb-hybrid", "linucb"], jobs=1).policies
    assert hybrid.ctr.value > 0.4 and disjoint.ctr.value < 0.3


def last_outcome(pools, chosen, clicks, lag):
    """Each article's latest outcome. Without `lag`, that is this event's for the chosen one."""
    latest, values = np.zeros(4), np.zeros(pools.shape)
    for at, pool in enumerate(pools):
        before = latest[pool]
        latest[pool[chosen[at].argmax()]] = clicks[at]
        values[at] = before if lag else latest[pool]
    return values


LEAKS = {
    "only the chosen": lambda pools, chosen, clicks, noise: chosen * noise,
    "dwell time": lambda pools, chosen, clicks, noise: chosen * clicks[:, None] * 60 * noise,
    "raised score": lambda pools, chosen, clicks, noise: noise[:, :1] + chosen / 1000,
    "running rate": lambda pools, chosen, clicks, noise: (
        last_outcome(pools, chosen, clicks, False) + 2 * np.arange(EVENTS)[:, None] / EVENTS
    ),
    "the click": lambda pools, chosen, clicks, noise: np.where(
        chosen, clicks[:, None], noise < 0.23
    ),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_feature_that_gives_the_choice_or_click_away_is_refused(leak, site, rng, write, refusal):
    pools, _, chosen, clicks = site
    values = 1.0 * LEAKS[leak](pools, chosen, clicks, rng.random(pools.shape))
    path = write("\n".join(lines(site, values)))
    assert "give --ignore 'S.x'" in refusal(path)
    visits = next(open_log(path, LogOptions(ignore=("S.x",))).blocks()).visits
    assert visits.pair_features is None and visits.features.shape == (4, 2)


def test_a_rate_that_counts_only_earlier_events_is_no_leak(site, write):
    pools, _, chosen, clicks = site
    values = last_outcome(pools, chosen, clicks, True)
    assert not open_log(write("\n".join(lines(site, values)))).refusal


@pytest.mark.parametrize("honest", [True, False])
def test_a_logger_that_chooses_by_a_feature_must_say_so(honest, rng, write):
    events = []
    for values in rng.random((EVENTS, 3)):
        chances = 0.1 + 0.7 * (values == values.max())
        shown, rows = rng.choice(3, p=chances), [f"s{a}|S x:{v}\n" for a, v in enumerate(values)]
        label = f"0:{-int(rng.random() < values[shown])}:{chances[shown] if honest else 1 / 3} "
        events.append("".join([*rows[:shown], label, *rows[shown:]]))
    assert (open_log(write("\n".join(events))).refusal is None) == honest
