"""The encoding and the separator are guessed, shown, and can be given."""

import json
import sys

import pytest

from bandit.cli import main
from bandit.logs import LogOptions, formats, preview
from bandit.logs.ingest import opening_words

HEADER = "article,click,propensity,x\n"


def text(frame, **options):
    return frame.to_csv(index=False, **options)


@pytest.fixture
def cyrillic(frame, rng):
    return frame.assign(city=rng.choice(["Москва", "Казань"], len(frame)))


def test_korean_text_in_cp949(frame, rng, read, write):
    frame["지역"] = rng.choice(["서울", "부산"], len(frame))
    found = read(write(text(frame).encode("cp949")))
    assert found.columns["지역=서울"] == (frame["지역"] == "서울").tolist()


@pytest.mark.parametrize(
    ("word", "encoding"),
    [*((word, "cp1252") for word in ("größe", "informação", "it\u2019s", "€5")), ("äö", "utf-8")],
)
def test_one_word_in_a_file_tells_its_encoding(word, encoding, frame, read, write):
    frame["x"] = ["other"] * 599 + [word]
    assert "x=" + word.replace("\u2019", "'") in read(write(text(frame).encode(encoding))).columns


@pytest.mark.parametrize("word", ["남", "서울", "모바일", "스포츠"])
def test_one_korean_word_is_too_little_so_the_guess_is_shown(word, frame, read, write):
    path = write(text(frame.assign(x=["other"] * 599 + [word])).encode("cp949"))
    assert "Read as Windows-1252 text" in read(path).notes
    assert f"x={word}" in read(path, encoding="cp949").columns


def test_an_accent_far_down_the_file(frame, read, refusal, write, monkeypatch):
    path = write(text(frame.assign(x=["other" * 500] * 500 + ["café"] * 100)).encode("cp1252"))
    assert sum(read(path).columns["x=café"]) == 100
    monkeypatch.setattr(formats.text, "SAMPLE_BYTES", 2000)
    assert "Save it as UTF-8" in refusal(path) and "--encoding" in refusal(path)
    assert sum(read(path, encoding="cp1252").columns["x=café"]) == 100


def test_a_file_that_starts_as_ascii_is_utf8(frame, read, write, monkeypatch):
    monkeypatch.setattr(formats.text, "SAMPLE_BYTES", 2000)
    found = read(write(text(frame.assign(x=["other" * 500] * 500 + ["café"] * 100))))
    assert "x=café" in found.columns and "Read as utf-8 text" in found.notes


def test_a_row_of_the_wrong_width_names_the_separator(refusal, write):
    message = refusal(write(HEADER + "a;1;0.5;x\n"))
    assert "taken to be ','. A log's separator can be named with --separator" in message


def test_typographic_minus_signs_in_utf8(frame, read, write):
    frame["taste"] *= -1
    assert read(write(text(frame).replace("-", "\u2212"))).columns["taste"] == frame.taste.tolist()


def test_a_long_file_is_not_judged_by_half_a_character(read, write, monkeypatch):
    monkeypatch.setattr(formats.text, "SAMPLE_BYTES", 2**20)
    rows = HEADER + ("a,1,0.5," + "서" * 900 + "\nb,0,0.5,부산\n") * 420
    for shift in range(3):
        assert read(write(" " * shift + rows)).log.events == 840


def test_windows_1251_is_read_when_it_is_named(cyrillic, read, write):
    path = write(text(cyrillic).encode("cp1251"))
    assert "text, separated by ','. If that is wrong, give --encoding or" in read(path).notes
    found = read(path, encoding="cp1251")
    assert found.content == read(cyrillic).content
    assert "city=москва" in found.columns and "Read as cp1251 text" in found.notes
    assert set(preview(path, LogOptions(encoding="cp1251")).city) == {"Москва", "Казань"}
    assert cyrillic.city[0] in opening_words(path, LogOptions(encoding="cp1251"))


def test_only_text_has_an_encoding_and_only_delimited_text_a_separator(cyrillic, read, write):
    lines = cyrillic.to_json(orient="records", lines=True, force_ascii=False)
    found = read(write(lines.encode("koi8-r")), encoding="koi8-r")
    assert "city=москва" in found.columns
    assert "Read as koi8-r text. If that is wrong, give --encoding." in found.log.notes
    assert "Read as" not in read(write(cyrillic.to_parquet()), separator=";").notes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "russian"}, "'russian' is not a known encoding. Give --encoding"),
        ({"encoding": "base64"}, "'base64' is not a known encoding"),
        ({"encoding": "utf-8"}, "not utf-8. Save it as UTF-8. A log in another encoding can be"),
        ({"separator": ";;"}, "Give --separator one character"),
        ({"separator": '"'}, "Give --separator one character"),
        ({"separator": ";"}, "separated by ';'. If that is wrong, give --encoding or --separator"),
    ],
)
def test_a_wrong_option_is_named(options, message, cyrillic, refusal, write):
    assert message in refusal(write(text(cyrillic).encode("cp1251")), **options)


def test_a_nul_is_refused(frame, refusal, write):
    assert "holds a NUL" in refusal(write(text(frame).replace("\na,", "\na\0,", 1)))


@pytest.mark.parametrize("name", ["topics (a; b)", "topics; a, b"])
def test_a_name_may_hold_another_separator(name, frame, read, write):
    path = write(text(frame.rename(columns={"taste": name})))
    assert read(path).columns[name] == frame.taste.tolist()


@pytest.mark.parametrize(("separator", "name"), [(",", "a; b; c; d; e"), (";", "a, b, c, d, e")])
@pytest.mark.parametrize("at", [0, 2, 4])
def test_a_quoted_name_may_hold_another_separator(separator, name, at, frame, read, write):
    frame["pool"] = "a;b;c;d"
    frame.insert(at, name, frame.pop("taste"))
    path = write("Export, March\n" + text(frame, sep=separator).replace(name, f'"{name}"'))
    assert read(path).columns[name] == frame[name].tolist()


def test_a_wrong_separator_is_shown_and_can_be_corrected(frame, read, refusal, write):
    frame = frame.assign(pool="a;b;c;d").rename(columns={"taste": "topics (a; b)"})
    path = write(text(frame))
    assert "separated by ';'. If that is wrong, give --encoding or --separator" in refusal(path)
    assert read(path, separator=",").content == read(frame).content
    assert list(preview(path, LogOptions(separator=","))) == list(frame)


@pytest.mark.parametrize(("given", "meant"), [("tab", "\t"), ("\\t", "\t"), ("^", "^"), ("§", "§")])
def test_any_character_can_be_given(given, meant, frame, read, write):
    found = read(write("My export\n" + text(frame, sep=meant)), separator=given)
    assert found.content == read(frame).content
    assert f"separated by {meant!r}" in found.notes


def test_the_articles_table_is_guessed_by_itself(cyrillic, read, write):
    table = write("article;desk\na;Économie\nb;Sport\nc;Sport\nd;Sport\n", "stories.csv")
    path = write(text(cyrillic, sep="^").encode("cp1251"))
    found = read(path, encoding="cp1251", separator="^", articles=str(table))
    assert found.described["a"] == [0, 1, 1]
    assert "come from stories.csv, read as utf-8 text, separated by ';'." in found.notes


def test_the_command_takes_both(cyrillic, write, capsys, monkeypatch):
    path = write(text(cyrillic, sep="^").encode("cp1251"))
    options = ["--encoding", "cp1251", "--separator", "^", "--json"]
    monkeypatch.setattr(sys, "argv", ["newsbandit", "inspect", str(path), *options])
    with pytest.raises(SystemExit):
        main()
    printed = json.loads(capsys.readouterr().out)
    assert "city=москва" in printed["features"]
    assert "Read as cp1251 text, separated by '^'." in " ".join(printed["notes"])
