"""The quick ways of reading a table give what the careful ones do."""

import io

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit.errors import BanditError
from bandit.logs import cells
from bandit.logs.formats import delimited
from bandit.logs.formats.chunk import ReadOptions
from bandit.logs.formats.text import Lines

CELLS = ["a", "", " é ", '""', '"a,b"', '"say ""a"""']
ODD = ['"', " ", ",", "\n", "\ufeff", '"\n"']
HOW = ReadOptions(lambda row: "article" in row)


def rows_or_refusal(text):
    try:
        chunks = list(delimited.read(["article,click"], Lines(io.StringIO(text), ""), "", HOW))
    except BanditError as error:
        return str(error)
    return [
        (c.lines.tolist(), [cells.as_text(one).to_pylist() for one in c.columns]) for c in chunks
    ]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(
    rows=st.lists(st.tuples(*[st.sampled_from(CELLS)] * 2).map(",".join), max_size=4),
    damage=st.lists(st.tuples(st.integers(0, 20), st.sampled_from(ODD)), max_size=2),
)
def test_arrow_gives_the_same_cells_lines_and_refusals(rows, damage):
    text = "\n".join(rows)
    for at, odd in damage:
        text = text[:at] + odd + text[at:]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_regular", lambda *_: None)
        careful = rows_or_refusal(text)
    assert rows_or_refusal(text) == careful


def test_quoted_cells_need_no_splitting_in_python(monkeypatch):
    monkeypatch.delattr(delimited, "_split")
    assert rows_or_refusal('"a,""b""",1\nc,0') == [([2, 3], [['a,"b"', "c"], ["1", "0"]])]


@pytest.mark.parametrize("cell", [" a", "a\t", "\xa0a", "a\u2003", "", None, "é", "a"])
def test_one_cell_among_many_is_trimmed(cell):
    column = pa.array([" ", *["b"] * 5000, cell], cells.TEXT)[1:]
    assert cells.as_text(column).to_pylist() == [*["b"] * 5000, (cell or "").strip() or None]
