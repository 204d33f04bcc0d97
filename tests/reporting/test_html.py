"""The report and the tables, in which users' text stays text."""

import html
import io
import re

import pandas as pd

import bandit
from bandit.reporting.html import html_table
from bandit.reporting.tables import Cell, TextTable
from bandit.studies.results import Replay
from bandit.text import to_csv
from tests.studies.replay.small_logs import A, two_article_log

MARKUP = "</script><img src=//127.0.0.1:1/x>"


def test_the_report_stands_alone_keeps_text_as_text_and_ends_with_the_next_step():
    log = two_article_log(4000).rename(columns={"coin": MARKUP}).replace({"article": {"a": MARKUP}})
    result = bandit.replay(log, [f"fixed:article={MARKUP}", "random"])
    page = Replay.model_validate_json(result.model_dump_json()).report()
    assert "<img src=//" not in page
    body = re.sub(r"<script.*?</script>", "", page, flags=re.DOTALL)
    assert not re.search(r"<[^>]*\b(src|href)=", body)
    assert html.escape(result.verdict) in body
    assert page.count("Plotly.newPlot(") >= 4
    ending = html.unescape(body.rpartition("<h2>")[2])
    assert ending.startswith("Next step")
    assert result.next_step.code in ending
    assert f"{result.next_step.visits_per_arm:,} visits" in ending


def test_a_study_with_no_estimate_still_has_its_report_and_table():
    result = bandit.replay(two_article_log(4000, (1, 0)), [A, "random"])
    assert "cannot judge any of these" in result.report()
    table = pd.read_csv(io.BytesIO(to_csv(result.table)))
    assert table[["ctr", "ips", "dr", "gain", "deployed_ctr"]].isna().all(axis=None)
    assert table["warning"].str.contains("cannot judge").all()


def test_a_table_escapes_every_cell_and_sets_only_asides_apart():
    table = TextTable([MARKUP, "Regret"], [[MARKUP, Cell(MARKUP, MARKUP)], ["a (b)", Cell("1")]])
    page = html_table(table)
    assert page.count(html.escape(MARKUP)) == 4
    assert page.count("nb-muted") == page.count("<th title=") == 1
    assert "<td>a (b)</td><td>1</td>" in page
    assert "<td><i>b</i></td><td>1</td>" in html_table(table, chips=["<i>a</i>", "<i>b</i>"])
