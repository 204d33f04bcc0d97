"""What the user is told about a log, and how they correct it."""

import sys

import numpy as np
import pandas as pd
import pytest

from bandit.cli import main
from bandit.logs import LogOptions, limits, open_log


def diagnostics(frame, **options):
    found = open_log(frame, LogOptions(**options)).inspection.trust
    return found.level, " ".join(found.doubts), " ".join(found.grounds)


def test_every_column_is_in_the_ingest_report(frame, rng):
    rows = len(frame)
    frame = frame.assign(
        ts=range(rows), age=rng.integers(18, 80, rows), headline=frame.article, dwell=0, user_id=1
    )
    uses = open_log(frame).inspection.uses
    assert {name: use.role for use in uses for name in use.columns} == {
        **{part: part for part in ("article", "click", "propensity")},
        **{"ts": "time", "taste": "context", "age": "context", "headline": "article features"},
        **{"dwell": "left out", "user_id": "left out"},
    }
    assert all(use.how for use in uses if use.role == "left out")


def test_a_wrong_guess_can_be_corrected(frame, rng, read, refusal):
    bare = frame.drop(columns="propensity")
    # A model's score that is named like a propensity, and a time that is not named like one.
    odd = bare.assign(prob=rng.uniform(0.1, 0.9, 600), tick=range(600))
    odd = odd.sample(frac=1, random_state=1)
    found = read(odd, ignore=("prob",), time="tick", uniform=True)
    assert found.content == read(frame).content
    assert "Left out, as asked: 'prob'" in found.notes
    assert "no column 'tock'" in refusal(odd, time="tock")
    assert "two parts" in refusal(odd, time="tick", ignore=("tick",))


def test_text_with_too_many_values_is_left_out(frame, rng, read, monkeypatch):
    monkeypatch.setattr(limits, "DISTINCT_TEXTS", 2)
    assert "seldom repeats: 'x'" in read(frame.assign(x=rng.choice(list("pqr"), 600))).notes


def test_the_pool_over_time():
    pools = ["a|b"] * 120 + ["a|b|c"] * 60 + ["c|d"] * 60
    times = pd.date_range("2024-03-01", periods=240, freq="h")
    shown = [pool[0] for pool in pools]
    frame = pd.DataFrame({"ts": times, "arm": shown, "click": 0, "pool": pools})[::-1]
    history = open_log(frame).inspection.pool
    assert history.summary.startswith("The pool holds 2 to 3 of the 4 articles at a time")
    assert history.readable_table(4)[1] == [
        ["1 to 60", "2024-03-01 00:00", "2", "0", "0"],
        ["61 to 120", "2024-03-03 12:00", "2", "0", "0"],
        ["121 to 180", "2024-03-06 00:00", "3", "1", "2"],
        ["181 to 240", "2024-03-08 12:00", "2", "1", "0"],
    ]


def test_diagnostics_go_by_the_matches_and_not_by_the_rows(rng):
    rows = 20_000
    even = pd.DataFrame({"arm": rng.integers(4, size=rows), "click": rng.random(rows) < 0.2})
    level, _, grounds = diagnostics(even.assign(propensity=0.25))
    assert level == "good" and "about 5,000 events" in grounds
    rate = even.click.mean()
    assert f"to {rate + 1.96 * (rate * (1 - rate) / 5000) ** 0.5:.2%}" in grounds

    probabilities = np.array([0.985, 0.005, 0.005, 0.005])
    shown = rng.choice(4, rows, p=probabilities)
    level, doubts, _ = diagnostics(even.assign(arm=shown, propensity=probabilities[shown]))
    assert level == "limited" and "only a very large gap" in doubts
    assert diagnostics(even)[0] == "none"


@pytest.mark.parametrize(
    ("changes", "doubt"),
    [
        ({"propensity": 1}, "the logger never explored"),
        ({"pool": "a|b|c|d|e|f|g|h"}, "could reach only about 50% of the pool"),
        ({"click": 0}, "the same outcome"),
    ],
)
def test_what_limits_a_log_is_said(changes, doubt, frame):
    level, doubts, _ = diagnostics(frame.assign(**changes))
    assert level == "limited" and doubt in doubts


def test_the_command_prints_the_whole_ingest_report(frame, write, capsys, monkeypatch):
    frame["pool"] = ["a|b|c|d"] * 300 + ["a|b|c|d|e"] * 300
    path = write(frame.assign(dwell=3).to_csv(index=False))
    monkeypatch.setattr(sys, "argv", ["newsbandit", "inspect", str(path), "--ignore", "propensity"])
    with pytest.raises(SystemExit) as exit:
        main()
    printed = " ".join(capsys.readouterr().out.split())
    assert exit.value.code == 0
    assert "log.csv: a table, with 600 events" in printed
    assert "Left out 'dwell' known only after the article was shown" in printed
    assert "301 to 400 5 1 0" in printed
    assert "can't be replayed as it stands. - log.csv has no propensities" in printed
