"""A log in many files: folders, partitions and empty shards."""

import gzip
import os

import pytest

from bandit.logs import preview
from bandit.logs.sources import stamps

WRITERS = {
    "parquet": lambda rows: rows.to_parquet(index=False),
    "csv": lambda rows: rows.to_csv(index=False).encode(),
    "json": lambda rows: rows.to_json(orient="records", lines=True).encode(),
}
FOLDERS = {"São Paulo": "S%C3%A3o%20Paulo", "a/b": "a%2Fb", "": "__HIVE_DEFAULT_PARTITION__"}


@pytest.fixture
def timed(frame, rng):
    return frame.assign(ts=range(len(frame)), city=rng.choice(list(FOLDERS), len(frame)))


@pytest.fixture
def export(tmp_path):
    def export(frame, key, kind="parquet", keep=False):
        root = tmp_path / "run=7" / "log"
        for value, rows in frame.groupby(key):
            folder = root / f"{key}={FOLDERS.get(value, value)}"
            folder.mkdir(parents=True)
            content = WRITERS[kind](rows if keep else rows.drop(columns=key))
            (folder / f"part-0.{kind}").write_bytes(content)
            (folder / f".part-0.{kind}.crc").write_bytes(b"crc\0")
        (root / "_temporary").mkdir()
        (root / "_temporary" / "part-0").write_bytes(content)
        (root / "_SUCCESS").write_text('{"committer": "magic"}')
        (root / "item_context.csv").write_text("item_id,x\na,1\n")
        return root

    return export


@pytest.mark.parametrize("kind", WRITERS)
def test_folders_become_columns(kind, timed, export, read):
    root, whole = export(timed, "city", kind), read(timed)
    for source in root, root / "*", root / "*" / "*", sorted(root.iterdir()):
        found = read(source)
        assert (found.content, found.log.features) == (whole.content, whole.log.features)
    assert "city" in preview(root)


@pytest.mark.parametrize("key", ["article", "click"])
@pytest.mark.parametrize("keep", [False, True])
def test_a_time_undoes_folders_by_article_or_click(key, keep, timed, export, read):
    assert read(export(timed, key, "csv", keep)).content == read(timed).content


def test_an_empty_row_stays_empty_in_a_partition(timed, export, read):
    root = export(timed, "city", "csv")
    with (root / "city=a%2Fb" / "part-0.csv").open("a") as file:
        file.write(",,,,\n")
    assert read(root).content == read(timed).content


def test_stamps_notice_a_changed_or_new_shard(timed, export):
    root = export(timed, "city")
    seen, shard = [stamps([str(root)])], root / "city=a%2Fb" / "part-0.parquet"
    os.utime(shard, (1, 1))
    seen.append(stamps([str(root)]))
    shard.with_name("part-1.parquet").touch()
    assert seen[0] and seen[0] != seen[1] != stamps([str(root)])


def test_empty_shards_are_skipped_unless_all_are(frame, read, refusal, write, tmp_path):
    empty = [b"[]", gzip.compress(b""), *(saved(frame[:0]) for saved in WRITERS.values())]
    for number, content in enumerate(empty):
        write(content, f"part-{2 * number}")
    assert "The log in 5 files has no rows" in refusal(tmp_path)
    write(WRITERS["csv"](frame), "part-3")
    for source in tmp_path, tmp_path / "part-*":
        found = read(source)
        assert found.content == read(frame).content
        assert "no rows: 'part-0', 'part-2', 'part-4', 'part-6', 'part-8'" in found.notes


def test_a_folder_that_is_no_plain_table(timed, export, refusal, tmp_path):
    assert "has no file of events" in refusal(tmp_path)
    root = export(timed, "city")
    assert "given twice" in refusal([root, root / "city=a%2Fb"])
    (root / "_delta_log").mkdir()
    assert "Delta Lake" in refusal(root) and "Delta Lake" in refusal(root / "*" / "*.parquet")


@pytest.mark.parametrize("key", ["article", "click"])
@pytest.mark.parametrize(
    ("day", "lack"), [(False, "it has no time"), (True, "'date' is too coarse")]
)
def test_folders_by_article_or_click_need_a_fine_time(key, day, lack, frame, export, refusal):
    frame["pool"] = "a|b|c|d"
    if day:
        frame["date"] = 20240301 + frame.index // 200
    assert f"into folders by '{key}', and {lack}" in refusal(export(frame, key))


def test_a_preview_passes_empty_shards_and_shows_partitions(timed, export):
    root = export(timed, "city")
    (root / "city=0").mkdir()
    (root / "city=0" / "part-0.parquet").touch()
    assert "city" in preview(root / "*" / "*")


def test_a_folder_may_hold_its_table_of_articles(timed, export, read):
    root = export(timed.rename(columns={"article": "item_id"}), "city")
    assert "come from item_context.csv" in read(root).notes
