"""However a log was saved, it reads the same, or is refused with the cause."""

import gzip
import io
import json
import zipfile

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bandit.logs import limits, log, open_log, preview
from bandit.logs.formats import chunk
from bandit.logs.pools import pools
from bandit.logs.table import spill

HEADER = "article,click,propensity,x\n"


@pytest.fixture
def full(frame, rng):
    return frame.assign(
        pool="a|b|c|d",
        income=rng.uniform(500, 9000, len(frame)).round(1),
        city=rng.choice(["Besançon", "São Paulo", "Zürich"], len(frame)),
    )


def text(frame, **options):
    return frame.to_csv(index=False, **options)


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def workbook(*frames, **options):
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="openpyxl") as writer:
        for number, frame in enumerate(frames, 1):
            frame.to_excel(writer, sheet_name=f"Sheet {number}", index=False, **options)
    return content.getvalue()


def archive(parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, part in parts.items():
            zipped.writestr(name, part)
    return content.getvalue()


def json_lines(frame):
    return frame.to_json(orient="records", lines=True, force_ascii=False)


SAVED = {
    "json lines": json_lines,
    "json lines with lists": lambda f: json_lines(f.assign(pool=f.pool.str.split("|"))),
    "json lines from windows": lambda f: json_lines(f).replace("\n", "\r\n\r\n").encode("utf-16"),
    "gzipped json lines": lambda f: gzip.compress(json_lines(f).encode()),
    "xlsx": workbook,
    "xlsx off the corner": lambda f: workbook(f, startrow=3, startcol=1),
    "gzipped xlsx": lambda f: gzip.compress(workbook(f)),
    "gzipped parquet": lambda f: gzip.compress(f.to_parquet()),
    "semicolons": lambda f: text(f, sep=";"),
    "tabs": lambda f: text(f, sep="\t"),
    "bars": lambda f: text(f, sep="|"),
    "spaces": lambda f: text(f, sep=" "),
    "space after comma": lambda f: text(f).replace(",", ", "),
    "decimal commas": lambda f: text(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: text(f, decimal=","),
    "thousands commas": lambda f: text(f.assign(income=f.income.map("{:,}".format))),
    "thousands points": lambda f: text(f.assign(income=f.income.map(german)), sep=";", decimal=","),
    "all quoted": lambda f: text(f, quoting=1),
    "upper case": lambda f: text(f.rename(columns=str.upper).assign(CITY=f.city.str.upper())),
    "title": lambda f: "Clicks by article, March\n\n" + text(f, sep=";"),
    "padded title": lambda f: "Export,,,,,,\n,,,,,,\n" + text(f),
    "empty rows": lambda f: text(f).replace("\n", "\n\n,,,,,,\n  \n", 5),
    "trailing separator": lambda f: text(f, lineterminator=",\n"),
    "crlf": lambda f: text(f, lineterminator="\r\n"),
    "cr": lambda f: text(f, lineterminator="\r"),
    "bom": lambda f: text(f).encode("utf-8-sig"),
    "utf-16": lambda f: text(f, sep="\t").encode("utf-16"),
    "windows-1252": lambda f: text(f).encode("cp1252"),
    "separate accents": lambda f: text(f).replace("ü", "u\u0308", 3),
    "no-break spaces": lambda f: text(f).replace("o P", "o\xa0P", 3),
    "gzip": lambda f: gzip.compress(text(f).encode()),
    "yes and no": lambda f: text(f.assign(click=f.click.map({0: "No", 1: "YES"}))),
    "true and false": lambda f: text(f.assign(click=f.click > 0)),
    "percent": lambda f: text(f.assign(propensity="25%")),
    "python lists": lambda f: text(f.assign(pool=f.pool.str.split("|"))),
    "json lists": lambda f: text(f.assign(pool='["a","b","c","d"]')),
    "index": lambda f: f.to_csv(),
    "parquet": lambda f: f.to_parquet(),
    "parquet with lists": lambda f: f.assign(pool=f.pool.str.split("|")).to_parquet(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_log_reads_the_same_however_it_was_saved(way, full, read, write):
    found = read(write(SAVED[way](full)))
    assert found.content == read(full).content
    assert found.shown == full.article.tolist()
    assert [name.lower() for name in found.log.features] == [
        *("taste", "income", "city=besançon", "city=são paulo", "city=zürich", "constant")
    ]


def test_chunks_and_files_do_not_show_in_the_result(full, read, write, monkeypatch):
    whole = read(full)
    monkeypatch.setattr(chunk, "CHUNK_CELLS", 700)
    second = full[250:].iloc[:, ::-1].rename(columns=str.upper)
    found = read([write(text(full[:250]), "1.csv"), write(second.to_parquet(), "2.parquet")])
    assert found.content == whole.content
    assert found.log.name == "1.csv and 1 more"


def test_files_must_have_the_same_columns(frame, refusal, write):
    first, second = write(text(frame), "1.csv"), write(text(frame.assign(age=3)), "2.csv")
    assert "2.csv differs from the first file in the columns 'age'" in refusal([first, second])
    assert "given twice" in refusal([first, first])


def test_without_a_header_columns_are_positions(read, write):
    path = write("1  2  0.5 \n 0 7 -1 \n")
    found = read(path, article="2", click="1", uniform=True)
    assert (found.shown, found.rewards, found.columns["3"]) == (["2", "7"], [1, 0], [0.5, -1])
    assert preview(path).to_dict("list") == {"1": ["1", "0"], "2": ["2", "7"], "3": ["0.5", "-1"]}


def test_unknown_names_are_previewed_and_can_be_given(read, refusal, write):
    path = write("My export\nPiece;Opened;Chance\n007;yes;0,5\n7;no;0,5\n")
    assert preview(path).to_dict("list") == {
        "Piece": ["007", "7"],
        "Opened": ["yes", "no"],
        "Chance": ["0,5", "0,5"],
    }
    assert "--article. The columns are 'Piece', 'Opened', 'Chance'" in refusal(path)
    assert "no column 'story'" in refusal(path, article="story")
    assert "two parts" in refusal(path, article="piece", click="1")
    found = read(path, article="piece", click="opened", propensity="3")
    assert (found.shown, found.rewards, found.weights) == (["007", "7"], [1, 0], [2, 2])


def test_a_dataframe_may_hold_any_types(read):
    frame = pd.DataFrame(
        {
            "click": [True, False],
            "pool": [["7", "b"], ["7", "b"]],
            "device": pd.Categorical(["tv", "pc"]),
            "x": pd.array([1, None], dtype="Int64"),
        },
        index=pd.Index([7, "b"], name="article"),
    )
    found = read(frame, uniform=True)
    assert (found.shown, found.pools[0]) == (["7", "b"], ["7", "b"])
    assert found.contexts == [[0, 1, 1, 0, 1], [1, 0, 0, 1, 1]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('a,1,0.5,"two\nlines"\n\nb,maybe,0.5,z\n', "log.csv, line 5, column 'click': 'maybe'"),
        ("a,1,0.5,1\nb,,0.5,1\n", "line 3, column 'click': a missing value"),
        ("a,1,0.5,1\n,0,0.5,1\n", "line 3, column 'article': a missing value"),
        ("a,1,0.5,1\nb,0,0.5\n", "line 3: 4 columns were expected, not 3"),
        ("a,1,0.5,1\nb,0,0,5,1\n", "line 3: 4 columns were expected, not 5"),
        ('a,1,0.5,"1\nb,0,0.5,1\n', "line 2: a cell can't be read"),
        ("a,1,0.5,1\nb,0,0.5,2\nb,0,0.5,#DIV/0!\n", "line 4, column 'x': '#DIV/0!'"),
        ("a,1,0.5,1\nb,0,0.5,inf\n", "line 3, column 'x': 'inf'"),
        ('a,1,1,"1,234"\nb,0,1,"2,345"\n', "line 2, column 'x': '1,234'"),
        ("a,1,0.5,1\nb,0,0.5,1\nTotal,1,1,2\n", "line 4, column 'article': 'Total'"),
        ("", "has no rows"),
        (",,,\n", "only empty rows"),
        ("a,1,1," + "9" * limits.LINE_LENGTH, "line 2: over 1,000,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_row_is_named(rows, message, refusal, write):
    assert message in refusal(write(HEADER + rows))


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (archive({"log.csv": HEADER}), "is an archive"),
        (archive({"[Content_Types].xml": "<Types"}), "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "old, locked"),
        (bytes(range(256)) * 4, "not text"),
        ("just_one_word\n", "no columns"),
    ],
    ids=range(5),
)
def test_other_formats_are_told_what_is_read(content, kind, refusal, write):
    message = refusal(write(content))
    assert kind in message
    assert "CSV, TSV, JSON Lines, Parquet or xlsx" in message


def test_a_workbook_names_its_sheet_and_its_rows(frame, read, refusal, write):
    notes = pd.DataFrame({"About": ["March"]})
    found = read(write(workbook(notes, frame[:20])))
    assert found.content == read(frame[:20]).content
    assert "only the sheet 'Sheet 2' was read" in found.notes
    assert "several sheets: 'Sheet 1', 'Sheet 2'" in refusal(write(workbook(frame[:2], frame[:2])))
    bad = workbook(frame[:3].assign(propensity=[0.5, "#DIV/0!", 0.5]), startrow=2)
    assert "row 5, column 'propensity': '#DIV/0!'" in refusal(write(bad))


def test_a_workbook_is_measured_before_it_is_unpacked(frame, refusal, write, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 2 * 10**6)
    content = archive({"[Content_Types].xml": "", "xl/worksheets/sheet1.xml": " " * 3 * 10**6})
    assert len(content) < 10_000
    assert "unpacks to 3 MB, and the limit is 2 MB. Save" in refusal(write(content))


NESTED = [
    {"arm": 7, "click": True, "pool": [7, "b"], "user": {"age": 0.5}, "x": [0.1, 0.2]},
    {"pool": ["b", "7"], "arm": "b", "click": 0, "user": None, "x": [0.3, 1], "late": "yes"},
]


@pytest.mark.parametrize("cells", [10, 1000])
def test_objects_vectors_and_keys_that_come_late(cells, read, write, monkeypatch):
    monkeypatch.setattr(chunk, "CHUNK_CELLS", cells)
    path = write("\n".join(map(json.dumps, NESTED)))
    found = read(path, uniform=True)
    assert (found.shown, found.rewards, found.pools[1]) == (["7", "b"], [1, 0], ["7", "b"])
    assert {name: found.columns[name] for name in ("user.age", "x.1", "x.2", "late")} == {
        "user.age": [0.5, 0],
        "x.1": [0.1, 0.3],
        "x.2": [0.2, 1],
        "late": [0, 1],
    }
    assert read(path, uniform=True, features=("x",)).log.features == ("x.1", "x.2", "constant")


def test_a_pool_of_numbers_is_no_vector(read):
    frame = pd.DataFrame({"arm": [1.0, 2.0], "click": 0, "pool": [[1.0, 2.0], [2.0, 3.0]]})
    assert read(frame, uniform=True).pools == [["1", "2"], ["2", "3"]]


def test_a_vector_is_a_feature_for_each_entry(frame, read, write):
    frame["x"] = [[taste, 1 - taste] for taste in frame.pop("taste")]
    for source in frame, write(frame.to_parquet()):
        assert read(source).columns["x.2"] == [vector[1] for vector in frame.x]


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ('\n{"arm": "b", "click": 0', "line 3: not a JSON object"),
        ("[1, 2]", "line 2: not a JSON object"),
        ('{"arm": "b"}', "line 2, column 'click': a missing value"),
        ('{"arm": "b", "click": 0, "pool": "a|b"}', "line 1, column 'pool': a missing value"),
    ],
)
def test_a_bad_line_of_json_is_named(rest, message, refusal, write, monkeypatch):
    monkeypatch.setattr(chunk, "CHUNK_CELLS", 10)
    assert message in refusal(write('{"arm": "a", "click": 1}\n' + rest))


def test_json_that_is_one_list_is_told_how_to_become_lines(frame, refusal, write):
    for indent in 0, 2:
        assert "one whole object a line" in refusal(
            write(frame[:3].to_json(orient="records", indent=indent))
        )


def test_a_table_of_bars_is_not_taken_for_vowpal_wabbit(read, write):
    assert read(write("| arm | click |\n| a | 1 |\n| b | 0 |\n"), uniform=True).shown == ["a", "b"]
    path = write("10:20:01|a|1\n10:20:30|b|0\n")
    assert read(path, article="2", click="3", uniform=True).shown == ["a", "b"]


def test_a_pattern_gives_files_in_their_natural_order(frame, read, write, tmp_path):
    write(text(frame[:250]), "day9.csv")
    write(text(frame[250:]), "day10.csv")
    assert read(str(tmp_path / "day*.csv")).content == read(frame).content


def test_a_log_that_spills_to_disk_reads_the_same(full, rng, read, monkeypatch):
    full["pool"] = [f"{shown}|x{at}|y{at % 7}" for at, shown in enumerate(full.article)]
    full["pool"] += "|a|b|c|d"
    whole = read(full)
    monkeypatch.setattr(spill, "IN_MEMORY", 100)
    monkeypatch.setattr(chunk, "CHUNK_CELLS", 700)
    monkeypatch.setattr(pools, "NEAR", 4)
    monkeypatch.setattr(pools, "STEP", 50)
    monkeypatch.setattr(log, "BLOCK_EVENTS", 64)
    shuffled = full.assign(ts=range(len(full))).sample(frac=1, random_state=1)
    assert read(shuffled).content == whole.content


def test_broken_and_missing_files(frame, refusal, write):
    assert "can't be read" in refusal(write(gzip.compress(text(frame).encode())[:-50]))
    assert "can't be read" in refusal(write(frame.to_parquet()[:-50]))
    assert "two columns named 'x'" in refusal(write("article,click,x,x\na,1,2,3\n"))
    assert "has no rows" in refusal(write(""))
    assert "local file" in refusal(write(text(frame)).as_uri())
    assert "No log" in refusal([])


def test_limits_on_the_table(frame, refusal, monkeypatch):
    assert "2,001 columns" in refusal(pd.DataFrame([range(2001)]))
    monkeypatch.setattr(limits, "EVENTS", 500)
    assert "past the limit of 500 events" in refusal(frame)


def test_progress_rises_and_can_cancel(frame, write, monkeypatch):
    monkeypatch.setattr(chunk, "CHUNK_CELLS", 1000)
    path, shares = write(text(frame)), []
    open_log(path, progress=shares.append)
    assert len(shares) > 5 and shares == sorted(shares) and shares[-1] == 1

    def cancel(share):
        raise InterruptedError  # an OSError, which must not be taken for a broken file

    with pytest.raises(InterruptedError):
        open_log(path, progress=cancel)


CELLS = ["a", "b", "0", "1", "0.5", "", "-3", "a|b", "1e400", "1,5", '"', "é", "n/a", "5%", " "]
CELLS += ["2024-01-02", "1/2/24 3:04", "10:30", "1700000000", "yes", "\0", "\n", "|", "1e-320"]
NAMES = ["propensity", "pool", "timestamp", "date", "time", "position", "item_x", "x", "y", ""]


@st.composite
def tables(draw):
    names = draw(st.lists(st.sampled_from(NAMES), max_size=3, unique=True))
    kinds = [["a", "b"], ["0", "1"]]
    kinds += [draw(st.lists(st.sampled_from(CELLS), min_size=1, max_size=3)) for _ in names]
    rows = draw(st.lists(st.tuples(*map(st.sampled_from, kinds)), max_size=12))
    separator = draw(st.sampled_from(",;\t| "))
    return "\n".join(map(separator.join, [["article", "click", *names], *rows])).encode()


@pytest.mark.filterwarnings("error")
@settings(
    derandomize=True,
    max_examples=120,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(content=tables() | st.binary(max_size=60), uniform=st.booleans())
def test_any_file_gives_finite_events_or_a_refusal(content, uniform, sound_or_refused):
    sound_or_refused(content, uniform=uniform)


@pytest.mark.parametrize(
    ("start", "empty"),
    [
        ("article,click,propensity\na,1,0.5\n", "\n"),
        ("article,click,propensity\na,1,0.5\n", ", ,\r\n"),
        ('{"article": "a", "click": 1}\n', "\n"),
        ("shared |u a\n0:1:0.5 |a x\n|a y\n", " \n"),
    ],
)
def test_a_flood_of_empty_lines_is_refused(start, empty, write, refusal):
    assert "empty lines" in refusal(write(gzip.compress((start + empty * 2_000_000).encode(), 1)))


def test_a_spreadsheets_worth_of_empty_rows_is_read(frame, write, read):
    content = frame.to_csv(index=False) + ",,,\n" * (2**20 - len(frame) - 1)
    assert read(write(content)).log.events == len(frame)
