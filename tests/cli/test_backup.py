import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bandit.runs.saved import SavedRun
from bandit.store import Store
from bandit.store.runs import RunState
from tests.store.test_mishaps import cut_short, damage, from_the_future, left_in_a_wal, with_a_run
from tests.store.test_store import add_run, sql


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names(path=None):
    return sorted(run.name for run in Store(path and Path(path)).runs.summaries())


def test_an_open_store_sees_what_is_restored_and_reuses_no_id(cli, database):
    with_a_run(database)
    store = Store()
    saved = SavedRun(store, 1)
    saved.let_crowd_through()
    store.studies.add("study", "compare", {}, {"verdict": "v"})
    whole, stale = store.runs.whole(1), store.runs.get(1)
    assert cli("backup", "b.db", "--json") == {"path": "b.db", "runs": 1, "studies": 1}
    saved.advance(10)
    later = add_run(store, "later"), store.studies.add("later", "compare", {}, {})

    assert "--force" in cli("restore", "b.db", status=2)
    first = cli("restore", "b.db", "--force", "--json")["kept"]
    assert store.runs.whole(1) == whole
    assert [study.name for study in store.studies.summaries()] == ["study"]
    assert not store.runs.save(stale, RunState(0, 0, b"begun before the restore"))
    saved.undo(saved.load()[0].undoable)
    assert saved.load()[1].visits == 50
    assert add_run(store, "new") > later[0]
    assert store.studies.add("new", "compare", {}, {}) > later[1]

    second = cli("restore", "b.db", "--force", "--json")["kept"]
    assert (names(first), names(second)) == (["later", "mine"], ["mine", "new"])


def test_another_databases_runs_get_ids_of_their_own(cli):
    with_a_run(Path("other.db"))
    Path("download.db").write_bytes(Store(Path("other.db")).backup_bytes())
    held = add_run(store := Store())
    cli("restore", "download.db", "--force")
    (restored,) = store.runs.summaries()
    assert restored.id > held
    assert store.runs.whole(restored.id) == Store(Path("other.db")).runs.whole(1)


def test_a_damaged_database_is_kept_and_replaced(cli, database):
    with_a_run(database)
    cli("backup", "b.db")
    held = add_run(store := Store())
    database.write_bytes(damaged := database.read_bytes()[:5000])
    assert "newsbandit restore" in cli("runs", "list", status=2)
    assert Path(cli("restore", "b.db", "--force", "--json")["kept"]).read_bytes() == damaged
    assert [run.name for run in store.runs.summaries()] == ["mine"]
    assert add_run(store) > held


def garbled(path):
    with_a_run(path)
    sql(path, "UPDATE runs SET scenario = '{'")


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (Path.touch, "is not a newsbandit"),
        (lambda path: path.write_text("notes\n" * 100), "is not a newsbandit"),
        (from_the_future, "is from a newer"),
        (damage, "is damaged"),
        (cut_short, "is damaged"),
        (garbled, "is damaged"),
    ],
)
def test_a_bad_backup_changes_nothing(prepare, cause, cli, database):
    prepare(Path("b.db"))
    add_run(Store())
    before = database.read_bytes()
    assert f"b.db {cause}" in cli("restore", "b.db", "--force", status=2)
    assert database.read_bytes() == before
    assert len(list(Path().iterdir())) == 2


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_what_was_left_in_a_wal_is_not_lost(command, cli, database):
    left_in_a_wal(database)
    if command == "backup":
        holder = cli("backup", "b.db", "--json")["path"]
    else:
        add_run(Store(Path("b.db")))
        holder = cli("restore", "b.db", "--force", "--json")["kept"]
        assert names() == ["run"]
    assert names(shutil.copy(holder, "alone.db")) == ["in the WAL"]


def test_a_copy_is_restored_with_its_wal_and_left_as_it_was(cli):
    left_in_a_wal(Path("b.db"))
    before = {path: path.read_bytes() for path in Path().glob("b.db*")}
    assert cli("restore", "b.db", "--json")["kept"] is None
    assert names() == ["in the WAL"]
    assert {path: path.read_bytes() for path in Path().glob("b.db*")} == before


@pytest.mark.parametrize("mode", ["WAL", "DELETE"])
def test_a_backup_copied_over_the_file_ignores_a_stale_wal(mode, database):
    add_run(Store(Path("older.db")))
    sql("older.db", f"PRAGMA journal_mode = {mode}")
    left_in_a_wal(database)
    shutil.copy("older.db", database)
    assert names() == ["run"]
    assert Path(f"{database}.stale-1-wal").exists()


def test_a_file_that_another_program_holds_in_wal_mode_is_whole(database):
    Store()
    with closing(sqlite3.connect(database)) as other:
        other.executescript("PRAGMA journal_mode = WAL; SELECT * FROM runs")
        add_run(Store())
        assert names(shutil.copy(database, "alone.db")) == ["run"]
