"""What goes into the context and the article features, and what must not."""

import numpy as np
import pandas as pd
import pytest

SECTIONS = {"a": "sport", "b": "sport", "c": "money", "d": "arts"}


def test_a_column_that_describes_the_article_is_no_context(frame, read):
    frame["section"] = frame.article.map(SECTIONS)
    frame["words"] = frame.article.map({"a": 100, "b": 200, "c": 300, "d": 500})
    frame.loc[:5, "section"] = None
    frame.loc[500:, "words"] += 1  # the articles were edited
    for options in {}, {"features": ("taste", "section", "words")}:
        found = read(frame, **options)
        assert found.log.features == ("taste", "constant")
        assert found.described == {
            "a": [0, 0, 1, 0, 1],
            "b": [0, 0, 1, 0.25, 1],
            "c": [0, 1, 0, 0.5, 1],
            "d": [1, 0, 0, 1, 1],
        }
        assert "give the logged choice away: 'section', 'words'" in found.notes


@pytest.mark.parametrize("epsilon", [0.02, 0.2])
def test_a_logging_policy_that_follows_the_context_raises_no_alarm(epsilon, rng, read):
    rows = 3000
    segment = rng.integers(3, size=rows)
    article = np.where(rng.random(rows) < epsilon, rng.integers(3, size=rows), segment)
    context = {f"Segment {at}": (segment == at) * 1.0 for at in range(3)}
    context |= {"mood": rng.uniform(-1, 1, rows), "nobody": np.zeros(rows)}
    frame = pd.DataFrame(
        {
            "article": article,
            "click": rng.random(rows) < np.where(segment == 0, 0.9, 0),
            "propensity": epsilon / 3 + (1 - epsilon) * (article == segment),
            **context,
            "constant": 1.0,
        }
    )
    found = read(frame)
    assert found.columns == {name: frame[name].tolist() for name in [*context, "constant"]}
    assert not found.log.uniform


def test_what_is_known_only_afterwards_is_left_out(frame, rng, read):
    rows, click = len(frame), frame.click
    afterwards = {
        "DwellTime": rng.random(rows),
        "secs": click * rng.uniform(5, 90, rows) + rng.random(rows),
        "paid": click * (rng.random(rows) < 0.2),
        "depth": np.where(click, rng.random(rows), np.nan),
        "exit": np.where(click, "article", "front"),
    }
    found = read(frame.assign(**afterwards, avg_dwell=rng.random(rows)))
    assert found.log.features == ("taste", "avg_dwell", "constant")
    assert "was shown: 'DwellTime', 'secs', 'paid', 'depth', 'exit'." in found.notes

    asked = read(frame.assign(**afterwards), features=("paid",))
    assert asked.log.features == ("paid", "constant")
    assert "can't be trusted" in asked.notes


def test_a_strong_honest_feature_is_kept(frame, rng, read):
    assert "taste" in read(frame.assign(click=rng.random(len(frame)) < frame.taste**3)).columns


def test_row_numbers_times_and_ids_are_no_features(frame, rng, read):
    rows = len(frame)
    found = read(
        frame.assign(
            n=np.arange(rows),
            userId=rng.integers(50, size=rows),
            cookie=[f"c{number}x" for number in rng.permutation(rows)],
            joined=rng.integers(1_500_000_000, 1_600_000_000, rows),
        )
    )
    assert found.content == read(frame).content
    assert all(f"'{name}'" in found.notes for name in ("n", "userId", "cookie", "joined"))


def test_numbers_are_scaled_categories_encoded_and_gaps_marked(read, write):
    rows = "a,1,2000,-0.5,TV\nb,0,2010,n/a,\na,0,,1,tv\nb,0,2040,0.1,pc\n"
    found = read(write("arm,reward,year,mood,device\n" + rows), uniform=True)
    assert found.columns == {
        "year": [0, 0.25, 0, 1],
        "year missing": [0, 0, 1, 0],
        "mood": [-0.5, 0, 1, 0.1],
        "mood missing": [0, 1, 0, 0],
        "device missing": [0, 1, 0, 0],
        "device=pc": [0, 0, 0, 1],
        "device=tv": [1, 0, 1, 0],
        "constant": [1, 1, 1, 1],
    }
    assert "scaled to [0, 1]: 'year'." in found.notes
    assert found.described == {"a": [1], "b": [1]}


def test_rare_categories_are_merged(frame, rng, read):
    towns = [f"big {at % 20}" for at in range(570)] + [f"small {at}" for at in range(30)]
    frame["town"] = rng.permutation(towns)
    found = read(frame)
    assert len(found.columns) == 1 + 21 + 1
    assert found.columns["town other"] == frame.town.str.startswith("small").tolist()


def test_wide_logs_are_cut_to_what_varies_most(frame, rng, read, write):
    wide = {f"x{at}": rng.random(len(frame)) * (0.01 if at < 46 else 1) for at in range(300)}
    articles = write("id,faint,strong\na,0,0\nb,0.1,1\nc,0,1\nd,0,0\n", "articles.csv")
    found = read(frame.join(pd.DataFrame(wide)), articles=str(articles))
    assert found.log.features == ("taste", *list(wide)[46:], "constant")
    assert found.described == {"a": [0, 1], "b": [1, 1], "c": [1, 1], "d": [0, 1]}
    assert "were cut: 'faint'." in found.notes


def test_a_table_of_articles_is_joined_by_id(frame, read, refusal, write):
    path = write("Article;sport;clicks\nz;0,1;5\nc;0,3;9\nb;0,2;1\na;1;0\n", "articles.csv")
    found = read(frame, articles=str(path))
    assert found.described == {"a": [1, 0, 1], "b": [0.2, 0, 1], "c": [0.3, 0, 1], "d": [0, 1, 1]}
    assert "lacks some articles, which are kept: 'd'" in found.notes
    for content, message in {
        "article,x\na,1\na,2\n": "line 2, column 'article': 'a' stands in several rows",
        "article,x\nA,1\n": "none of the log's articles",
        "name,x\na,1\n": "no column of article ids",
    }.items():
        assert message in refusal(frame, articles=str(write(content, "articles.csv")))


@pytest.mark.parametrize("stray", [9999, -999])
def test_a_stray_value_does_not_flatten_a_column(stray, frame, rng, read):
    frame["age"] = [18, 79, *rng.integers(18, 80, 598)]
    clean = read(frame).columns
    frame.loc[300, ["age", "taste"]] = stray
    found = read(frame)
    for name in "age", "taste":
        assert np.delete(found.columns[name], 300) == pytest.approx(np.delete(clean[name], 300))
    assert found.columns["age"][300] == (stray > 0)
    assert found.log.encoder.encode("context", [frame.loc[300]]).tolist() == [found.contexts[300]]
    assert "numbers outside 18 to 79" in found.notes

    frame.loc[frame.index % 5 == 4, "age"] = stray  # a code for "unknown"
    found = read(frame)
    assert found.columns["age"][:2] == [0, 1]
    assert found.columns[f"age very {'high' if stray > 0 else 'low'}"] == list(frame.age == stray)


@pytest.mark.parametrize("name", ["segment", "segment_id"])
def test_small_codes_are_categories(name, frame, rng, read):
    codes = rng.integers(1, 6, 600)
    found = read(frame.assign(**{name: codes}))
    assert found.contexts == read(frame.assign(segment=[f"s{code}" for code in codes])).contexts
    (context,) = found.log.encoder.encode("context", [{"taste": 0, name: "2.0"}])
    assert context.tolist() == [0, 0, 1, 0, 0, 0, 1]


def test_the_user_says_which_numbers_are_codes(frame, rng, read):
    frame = frame.assign(stars=rng.integers(1, 6, 600), zip_id=rng.integers(100, 130, 600))
    assert read(frame, categories=()).log.features == ("taste", "stars", "constant")
    features = read(frame, categories=("zip_id",)).log.features
    assert features[1] == "stars" and features[-2] == "zip_id other"


def test_a_long_number_under_any_name_is_no_feature(frame, rng, read):
    found = read(frame.assign(kunde=rng.integers(40_000_000, 50_000_000, 90)[frame.index % 90]))
    assert found.log.features == ("taste", "constant")
