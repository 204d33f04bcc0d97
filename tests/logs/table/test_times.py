import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def times(frame):
    return pd.Series(pd.date_range("2023-12-20", periods=len(frame), freq="101min"))


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%y %I:%M %p",
        "%d.%m.%Y %H:%M",
        "%d %b %Y %H:%M",
        "%B %d, %Y %H:%M",
    ],
)
def test_a_time_orders_the_events_in_any_spelling(spelling, frame, times, read):
    shuffled = frame.assign(Timestamp=times.dt.strftime(spelling)).sample(frac=1, random_state=1)
    assert read(shuffled).content == read(frame).content


def test_times_as_stored_types_offsets_and_split_columns(frame, times, read):
    utc = times.dt.tz_localize("UTC")
    zones = ["Asia/Seoul", "America/Lima"]
    for columns in (
        {"ts": utc},
        {"time": times.dt.as_unit("ms").astype("int64")},
        {"time": [str(time.tz_convert(zones[at % 2])) for at, time in enumerate(utc)]},
        {"date": times.dt.strftime("%d/%m/%Y"), "time": times.dt.strftime("%H:%M")},
    ):
        shuffled = frame.assign(**columns).sample(frac=1, random_state=1)
        assert read(shuffled).content == read(frame).content


@pytest.mark.parametrize("name", ["date", "served"])
def test_newest_first_is_turned_round_within_a_day_too(name, frame, times, read):
    found = read(frame.assign(**{name: times.dt.strftime("%Y-%m-%d")})[::-1])
    assert found.content == read(frame).content
    assert f"were put in the order of '{name}'" in found.notes


def test_other_dates_and_durations_do_not_order_events(frame, times, rng, read):
    found = read(frame.assign(signup=rng.permutation(times), time=rng.integers(0, 99, len(frame))))
    assert found.content == read(frame).content
    assert "Left out, as times: 'time', 'signup'" in found.notes


def test_day_or_month_first_is_refused_only_where_it_matters(frame, read, refusal):
    rows = frame[:4]
    assert read(rows.assign(date=["01/03/2024"] * 2 + ["02/03/2024"] * 2)).shown == [*rows.article]
    message = refusal(rows.assign(date=["01/02/2024"] * 2 + ["02/01/2024"] * 2))
    assert "row 1, column 'date': '01/02/2024' may have the day or the month first" in message


def test_a_bad_cell_is_named_by_its_row_in_the_file(frame, times, refusal):
    backwards = frame.assign(timestamp=times.astype(str))[::-1].reset_index(drop=True)
    backwards.loc[9, "propensity"] = 0
    assert "row 10, column 'propensity'" in refusal(backwards)
    backwards.loc[4, "timestamp"] = "soon"
    assert "row 5, column 'timestamp': 'soon' is not a time" in refusal(backwards)


def test_a_log_sorted_by_its_clicks_needs_a_time(frame, read, refusal):
    for ascending in True, False:
        assert "sorted by 'click'" in refusal(frame.sort_values("click", ascending=ascending))
    timed = frame.assign(timestamp=np.arange(len(frame))).sort_values("click")
    assert read(timed).content == read(frame).content


@pytest.mark.parametrize("day", ["number", "text", "midnight"])
@pytest.mark.parametrize("clock", ["text", "number", "stored"])
def test_a_date_and_a_time_of_day_order_together(day, clock, frame, times, read):
    days, clocks = times.dt.strftime("%Y%m%d"), times.dt.strftime("%H:%M:%S")
    date = {"number": days.astype(int), "text": days, "midnight": times.dt.normalize()}[day]
    numbers = clocks.str.replace(":", "").astype(int)
    time = {"text": clocks, "number": numbers, "stored": times.dt.time}[clock]
    found = read(frame.assign(date=date, time=time).sample(frac=1, random_state=1))
    assert found.content == read(frame).content
    assert "The events run from 2023-12-20" in found.notes


def test_milliseconds_spent_are_no_time_of_day(frame, times, rng, read):
    spent = rng.integers(10_000, 99_999, len(frame))
    found = read(frame.assign(date=times.dt.strftime("%Y%m%d"), time=spent))
    assert found.content == read(frame).content
