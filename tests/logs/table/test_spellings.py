"""Cells as warehouses, pandas and spreadsheets in other languages write them."""

import pytest


@pytest.mark.parametrize(("yes", "no"), [("Y", "N"), ("t", "f"), ("WAHR", "FALSCH"), ("oui", "0")])
def test_words_for_a_click(frame, read, refusal, yes, no):
    spelled = frame.assign(click=frame.click.map({1: yes, 0: no}))
    assert read(spelled).content == read(frame).content
    spelled.loc[300, "click"] = "maybe"
    assert "row 301, column 'click': 'maybe' is not yes or no" in refusal(spelled)


def test_a_feature_of_letters_stays_a_category(frame, read):
    assert "sex=f" in read(frame.assign(sex=["f", "n"] * 300)).columns


@pytest.mark.parametrize(
    "pool", ["a,b,c,d", "a; b; c; d", "a b c d", "{a,b,c,d}", "[a b c d]", "['a' 'b' 'c' 'd']"]
)
def test_pools_without_bars(frame, read, pool):
    assert read(frame.assign(pool=pool)).content == read(frame).content


def test_a_log_of_one_day(frame, read):
    assert read(frame.assign(date="2024-03-01")).content == read(frame).content


def test_a_pool_of_one_may_have_a_comma_in_its_id(frame, read):
    alone = frame.assign(article="Up, up and away", pool="Up, up and away", propensity=1)
    assert read(alone).log.articles == ("Up, up and away",)


def test_ids_that_pandas_made_fractions_of(frame, read, write):
    frame["article"] = frame.article.map(ord)
    frame["pool"] = "97|98|99|100"
    early = write(frame[:300].astype({"article": float}).to_csv(index=False), "1.csv")
    late = write(frame[300:].to_csv(index=False), "2.csv")
    assert read([early, late]).content == read(frame).content


def test_mistakes_point_the_right_way(frame, refusal, write):
    path = write(frame.to_csv(index=False))
    assert "'click' would be the click column" in refusal(path, features=("click",))
    assert "--propensity" in refusal(frame.rename(columns={"propensity": "Serve Prob"}))
    greedy = frame.assign(propensity=1, article=frame.article.where(frame.index < 300, "e"))
    assert "hardly ever explored" in refusal(greedy)
