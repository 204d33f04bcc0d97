import csv
import io

import pandas as pd

from bandit.charts.style import label
from bandit.text import to_csv


def test_exported_text_is_never_a_formula_and_numbers_stay_numbers():
    table = pd.DataFrame({"=name": ["=1+1", "@cmd", "-2+3", "plain, é"], "gain": [-0.5, 1, 2, 3]})
    rows = list(csv.reader(io.StringIO(to_csv(table).decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "'@cmd", "'-2+3", "plain, é"]
    assert rows[1][1] == "-0.5"


def test_a_chart_label_has_no_tags():
    assert label('<a href="x">R&D</a>') == '&lt;a href="x"&gt;R&amp;D&lt;/a&gt;'
