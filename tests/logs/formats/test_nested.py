"""Objects, maps, vectors and decimals in a table's cells."""

import io
import json
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bandit.logs.formats import chunk


def workbook(frame):
    frame.to_excel(content := io.BytesIO(), index=False)
    return content.getvalue()


@pytest.fixture
def parquet(frame, write):
    def parquet(**columns):
        table = pa.table(dict(frame.drop(columns="taste").items()) | columns)
        pq.write_table(table, path := write(b"", "log.parquet"))
        return path

    return parquet


SAVED = {
    "csv": lambda frame: frame.to_csv(index=False),
    "parquet": lambda frame: frame.astype({"user": "category"}).to_parquet(),
    "xlsx": workbook,
    "json lines": lambda frame: frame.to_json(orient="records", lines=True),
}


@pytest.mark.parametrize(
    ("way", "spelt"), [*((way, json.dumps) for way in [*SAVED, "frame"]), ("csv", repr)]
)
def test_objects_in_text_become_columns(way, spelt, frame, read, write, monkeypatch):
    monkeypatch.setattr(chunk, "CHUNK_CELLS", 2000)
    frame = frame[:450]
    users = [{"taste": taste, "home": {"big": taste > 0.5}} for taste in frame.taste]
    users = [None] * 210 + users[210:-1] + [{"late": "x"}]
    cells = [user and spelt(user) for user in users]
    cells[300:302], users[300:302] = ["{}", "null"], [None, None]
    source = frame.assign(user=cells)
    found = read(source if way == "frame" else write(SAVED[way](source)))
    assert found.columns == read(frame.assign(user=users)).columns
    assert found.columns["user.taste"][210:300] == frame.taste[210:300].tolist()
    assert found.columns["user.late=x"] == [0] * 449 + [1]


@pytest.mark.parametrize("row", [0, 400])
@pytest.mark.parametrize("broken", ['{"x": 0.', "[1]", "oops"])
def test_a_broken_object_is_named(row, broken, frame, refusal, write):
    frame["user"] = '{"x": 1}'
    frame.loc[row, "user"] = broken
    message = refusal(write(frame.to_csv(index=False)))
    assert f"line {row + 2}, column 'user': {broken!r} is not a whole JSON object" in message


@pytest.mark.parametrize("pool", ["{a,b,c,d}", '{"a","b","c","d"}', "{'a', 'b', 'c', 'd'}"])
def test_a_pool_in_braces_is_no_object(pool, frame, read):
    assert read(frame.assign(offered=pool), pool="offered").pools[0] == list("abcd")


def test_a_vector_in_text_is_no_category(frame, read, write):
    vectors = frame.assign(x=[[taste, 1] for taste in frame.taste])
    assert read(write(vectors.to_csv(index=False))).columns == read(vectors).columns


def test_a_map_is_a_column_for_each_key(frame, parquet, read):
    maps = [[("x", taste), ("y", 0.5)][: 1 + (taste > 0.5)] for taste in frame.taste]
    path = parquet(m=pa.array([None, *maps[1:]], pa.map_(pa.string(), pa.float64())))
    for source in path, pd.read_parquet(path):
        found = read(source).columns
        assert found["m.x"] == [0, *frame.taste[1:]]
        assert found["m.y"] == [0, *(0.5 * (frame.taste[1:] > 0.5))]


def spark_vector(taste):
    if taste < 0.3:
        return {"type": 1, "values": [0.25, taste, 0.0]}
    return {"type": 0, "size": 3, "indices": [1 + (taste > 0.6)], "values": [taste]}


def test_spark_vectors(frame, parquet, read, write, monkeypatch):
    monkeypatch.setattr(chunk, "CHUNK_CELLS", 2000)
    taste = frame.taste
    vectors = list(map(spark_vector, taste))
    path, table = parquet(v=pa.array(vectors)), frame.drop(columns="taste").assign(v=vectors)
    for source in path, pd.read_parquet(path), write(SAVED["json lines"](table)):
        assert read(source).columns == {
            "v.1": list(0.25 * (taste < 0.3)),
            "v.2": list(taste * (taste <= 0.6)),
            "v.3": list(taste * (taste > 0.6)),
            "constant": [1] * len(frame),
        }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"size": 2**18}, "in 'v' alone, has 262,144 columns"),
        ({"indices": [3]}, "don't agree"),
        ({"indices": [0, 1]}, "don't agree"),
    ],
)
def test_a_spark_vector_that_cannot_be_read(change, message, frame, parquet, refusal):
    assert message in refusal(parquet(v=pa.array([spark_vector(0.5) | change] * len(frame))))


def test_decimals_are_ids_and_numbers(frame, parquet, read):
    kind, ids = pa.decimal128(38, 9), {"a": 0, "b": 10, "c": 100, "d": 103}
    found = read(
        parquet(
            article=pa.array([Decimal(ids[id]) for id in frame.article], kind),
            pool=pa.array([list(map(Decimal, ids.values()))] * len(frame), pa.list_(kind)),
            x=pa.array(
                [[Decimal(str(taste)), Decimal(0)] for taste in frame.taste], pa.list_(kind)
            ),
        )
    )
    assert found.shown == [str(ids[id]) for id in frame.article]
    assert found.pools[0] == ["0", "10", "100", "103"]
    assert found.columns["x.1"] == frame.taste.tolist()


def test_an_ignored_column_cannot_refuse_the_log(frame, parquet, read, write):
    broken = frame.assign(v=['{"x": 1}'] * (len(frame) - 1) + ["{"]).to_csv(index=False)
    huge = pa.array([spark_vector(0.5) | {"size": 2**18}] * len(frame))
    for path in write(broken), parquet(v=huge):
        assert read(path, ignore=("v",)).shown == frame.article.tolist()


def test_a_decimal_id_in_text(read, write):
    path = write("article,click,pool\n103.000000000,1,103|104\n")
    assert read(path, uniform=True).shown == ["103"]
