import numpy as np
import pandas as pd
from playwright.sync_api import expect

from bandit import Agent
from tests.browser.actions import button, charts, choose, press, scrolls_sideways, sees, type_in
from tests.studies import shop

HOSTILE = "![x](http://example.invalid/x.png) <img src=//example.invalid/y>"


def test_a_log_is_explained_and_corrected_before_it_is_replayed(own_log, tmp_path):
    rng, rows = np.random.default_rng(0), 6000
    oldest = np.arange(rows) // 1000
    pd.DataFrame(
        {
            "timestamp": pd.date_range("2024-03-01", periods=rows, freq="min"),
            "article": oldest + rng.integers(4, size=rows),
            "opened": rng.binomial(1, 0.2, rows),
            "propensity": 0.25,
            "pool": ["|".join(map(str, range(at, at + 4))) for at in oldest],
            "age": rng.integers(18, 80, rows),
            "dwell": rng.random(rows),
            HOSTILE: rng.random(rows),
        }
    ).to_csv(tmp_path / "march.csv", index=False)
    tab = own_log
    type_in(tab, "Or give its path", tmp_path / "march.csv")
    sees(tab, "march.csv has no click column")

    choose(tab, "Click column", "opened")
    sees(tab, "This log can judge policies")
    report = tab.get_by_test_id("stExpander").filter(has_text="What was understood")
    expect(report.get_by_role("row").filter(has_text="'dwell'")).to_contain_text("known only after")
    charts(report, 2)  # the randomisation check, and the pool
    sees(tab, "The pool holds 4 of the 9 articles at a time")
    assert not scrolls_sideways(tab)

    choose(tab, "Leave out", "age")
    tab.keyboard.press("Escape")
    expect(report.get_by_role("row").filter(has_text="'age'")).to_contain_text("asked")


def test_a_ranker_is_judged_and_a_trained_agent_is_taken_away(own_log, tmp_path):
    log = shop.logged(0, 3000)
    log.assign(mine=np.take(shop.ARTICLES, shop.rates(log).argmax(axis=1))).to_csv(
        tmp_path / "may.csv", index=False
    )
    tab = own_log
    type_in(tab, "Or give its path", tmp_path / "may.csv")
    choose(tab, "Your own ranker's choices", "mine")
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("row").filter(has_text="'mine'")).to_contain_text("your ranker's")
    tab.get_by_text("Policies and more settings").click()
    type_in(tab, "Delay", 500)
    press(tab, "Run replay")
    sees(tab, "Outcomes reached the learners once in 500 events")
    expect(tab.locator(".st-key-standings")).to_contain_text("Your ranker")

    with tab.expect_download() as download:
        button(tab, "Download the trained agent").click()
    agent = Agent.load(download.value.path())
    assert agent.encoder.columns == ["age", "device"]
    assert agent.choose({"age": 30, "device": "PC"}, shop.ARTICLES).probability >= 0.005


def test_the_encoding_and_the_separator_are_shown_and_corrected(own_log, tmp_path):
    rows = "a^1^0.5^Москва\nb^0^0.5^Москва\na^0^0.5^Казань\nb^1^0.5^Казань\n" * 150
    (tmp_path / "april.csv").write_bytes(f"article^click^propensity^город\n{rows}".encode("cp1251"))
    tab = own_log
    type_in(tab, "Or give its path", tmp_path / "april.csv")
    sees(tab, "april.csv has no columns that can be told apart")

    type_in(tab, "Separator (`--separator`)", "^")
    type_in(tab, "Encoding (`--encoding`)", "cp1251")
    sees(tab, "Read as cp1251 text, separated by '^'")
    choose(tab, "Leave out", "город")  # the preview offers it
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("row").filter(has_text="'город'")).to_contain_text("asked")
