"""Yahoo's Today Module logs. All these lines are made up."""

import gzip

import pytest

from bandit.logs import preview
from bandit.logs.formats import chunk

A, B = "|500001 2:0.3 3:0.7 1:1.000000", "|500002 2:0.9 3:0.1 1:1.000000"
R6A = f"""\
1241160900 500002 0 |user 2:0.10 3:0.90 1:1.000000 {A} {B}
1241160900 500001 1 |user 3:0.25 2:0.75 1:1.000000 {B} {A}
1241161200 500003 0 |user 2:1.00 3:0.00 1:1.000000 {A} {B} |500003 7:1.000000
"""
R6B = """\
1317513291 id-600002 0 |user 1 9 23 11 |id-600001 |id-600002
1317513292 id-600001 1 |user 1 |id-600001 |id-600002
1317513293 id-600003 0 |user 136 11 1 |id-600003 |id-600002
"""


def test_r6a(read, write):
    found = read(write(R6A))
    assert (found.shown, found.rewards) == (["500002", "500001", "500003"], [0, 1, 0])
    assert found.log.uniform and found.weights == [2, 2, 3]
    assert found.contexts == [[0.1, 0.9, 1], [0.75, 0.25, 1], [1, 0, 1]]
    assert found.described == {
        "500001": [0.3, 0.7, 1],
        "500002": [0.9, 0.1, 1],
        "500003": [0, 0, 1],
    }
    assert "features unknown, as 0: '500003'" in found.notes


@pytest.mark.parametrize("cells", [20, 1000])
def test_r6b(cells, read, write, monkeypatch):
    monkeypatch.setattr(chunk, "CHUNK_CELLS", cells)
    found = read(write(R6B))
    assert found.columns == {
        "user.9": [1, 0, 0],
        "user.11": [1, 0, 1],
        "user.23": [1, 0, 0],
        "user.136": [0, 0, 1],
        "constant": [1, 1, 1],
    }
    assert found.pools[2] == ["id-600002", "id-600003"]
    assert list(found.described.values()) == [[1]] * 3


def test_features_can_be_previewed_and_chosen(read, write):
    assert preview(write(R6B))["user.11"].tolist() == ["1", "", "1"]
    assert read(write(R6A), ignore=("user.2",)).log.features == ("user.3", "constant")


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(R6A.encode()),
        R6A.replace("\n", " \r\n\r\n").encode("utf-8-sig"),
        R6A.upper().replace(" ", "\t").encode("utf-16"),
        "Clicks of 1 May\n\n" + R6A.rstrip(),
    ],
    ids=range(4),
)
def test_it_reads_the_same_however_it_was_saved(content, read, write):
    assert read(write(content)).content == read(write(R6A)).content


def test_daily_files_are_one_log_in_time_order(read, refusal, write):
    *early, late = R6A.splitlines()
    days = [write(late, "2.gz"), write(gzip.compress("\n".join(early).encode()), "1.gz")]
    assert read(days).content == read(write(R6A)).content
    table = write("timestamp,article,click,pool\n1241161500,a,1,a|b\n")
    assert "log.csv is a table, but 2.gz is a Yahoo" in refusal([days[0], table])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"1241161500 500001 2 |user 2:0.1 {A}", "a click of 0 or 1"),
        (f"1241161500 500001 1 |user 2:0,1 {A}", "'2:0,1' is not a feature of the reader"),
        ("1241161500 500001 1 |user 2:0.1 |500001 2:nan", "'|500001 2:nan' is not an article's"),
        ("1241161500 500001 1 |user 2:0.", "and a pool"),
        (f"1241161500 500001 1 |user 2:0.1 {B}", "doesn't hold the article that was shown"),
    ],
)
def test_a_bad_line_is_named(line, message, refusal, write):
    refused = refusal(write(f"{R6A}\n{line}\n", "day1"))
    assert refused.startswith("day1, line 5") and message in refused
