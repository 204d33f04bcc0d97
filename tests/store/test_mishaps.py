"""Whatever is wrong with the file, the message names it and the file is left as it was."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa

from bandit import BanditError
from bandit.environments.loading import load_scenario
from bandit.runs.saved import SavedRun
from bandit.store import Store
from bandit.store import database as opening
from tests.store.test_store import sql

NOBODY = 65534


def with_a_run(path):
    SavedRun.create(Store(path), "mine", load_scenario("classroom"), ["linucb"]).advance(50)


def left_in_a_wal(path):
    """As when a program that used WAL mode was killed."""
    with tempfile.TemporaryDirectory() as folder:
        with_a_run(live := Path(folder) / "live.db")
        with closing(sqlite3.connect(live)) as connection:
            connection.executescript(
                "PRAGMA journal_mode = WAL; UPDATE runs SET name = 'in the WAL'"
            )
            connection.executescript("INSERT INTO pieces VALUES ('a', datetime(), zeroblob(9000))")
            for ending in "", "-wal":
                shutil.copy(f"{live}{ending}", f"{path}{ending}")


def damage(path):
    with_a_run(path)
    content = bytearray(path.read_bytes())
    content[-3 * 4096 :] = b"\xff" * 3 * 4096
    path.write_bytes(content)


def cut_short(path):
    with_a_run(path)
    path.write_bytes(path.read_bytes()[:-8192])


def from_the_future(path):
    with_a_run(path)
    sql(path, "UPDATE alembic_version SET version_num = '9999'")


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (lambda path: path.write_text("notes\n" * 100), "not a newsbandit database"),
        (lambda path: sql(path, "CREATE TABLE accounts (id)"), "not a newsbandit database"),
        (from_the_future, "newer newsbandit. Upgrade"),
        (damage, "is damaged"),
        (cut_short, "is damaged"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_not_opened(prepare, cause, database):
    prepare(database)
    before = database.read_bytes()
    with pytest.raises(BanditError, match=cause):
        Store()
    assert database.read_bytes() == before


def test_a_folder_is_not_a_database(tmp_path):
    with pytest.raises(BanditError, match="cannot be"):
        Store(tmp_path)


def test_a_full_disk_loses_nothing(database):
    with_a_run(database)
    before, store = database.read_bytes(), Store()
    saved, engine = SavedRun(store, 1), store.runs._database._engine
    sa.event.listen(engine, "connect", lambda c, _: c.execute("PRAGMA max_page_count = 1"))
    with pytest.raises(BanditError, match="disk is full"):
        saved.advance(5000, seconds=60)
    assert saved.load()[1].visits == 50
    assert database.read_bytes() == before


@contextmanager
def without_roots_rights():
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    if is_root:
        os.seteuid(NOBODY)
    try:
        yield
    finally:
        if is_root:
            os.seteuid(0)


@pytest.mark.parametrize("folder_mode", [0o777, 0o555])
def test_a_read_only_file_is_left_alone(folder_mode):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "locked.db"
        with_a_run(path)
        before = path.read_bytes()
        path.chmod(0o444)
        path.parent.chmod(folder_mode)
        with without_roots_rights(), pytest.raises(BanditError, match="read-only"):
            Store(path).runs.rename(1, "other")
        assert path.read_bytes() == before


def in_wal_mode(path):
    with_a_run(path)
    sql(path, "PRAGMA journal_mode = WAL")


@contextmanager
def read_only(folder):
    folder.chmod(0o555)
    with without_roots_rights():
        yield


@contextmanager
def no_room(folder):
    """No file can be written to, as on a full disk."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("mishap", [read_only, no_room])
@pytest.mark.parametrize(
    ("prepare", "name"),
    [(with_a_run, "mine"), (in_wal_mode, "mine"), (left_in_a_wal, "in the WAL")],
)
def test_all_can_be_read_where_nothing_can_be_written(mishap, prepare, name, database):
    with tempfile.TemporaryDirectory() as folder:
        prepare(path := Path(folder) / "stuck.db")
        with mishap(path.parent):
            store = Store(path)
            run, backup = store.runs.whole(1), store.backup_bytes()
            with pytest.raises(BanditError, match="full"):
                store.runs.rename(1, "other")
        assert (run.name, run.visits) == (name, 50)
        database.write_bytes(backup)
        assert Store().runs.whole(1) == Store(path).runs.whole(1) == run


@pytest.mark.parametrize("last_step", ["pass", "op.execute('SELECT * FROM nowhere')"])
def test_a_migration_backs_the_file_up_and_is_all_or_nothing(
    last_step, database, tmp_path, monkeypatch
):
    with_a_run(database)
    scripts = shutil.copytree(Path(opening.__file__).parent / "migrations", tmp_path / "scripts")
    (scripts / "versions" / "9998_next.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9998', '{opening.REVISION}'\n"
        f"def upgrade():\n    op.execute(\"UPDATE runs SET name = 'moved'\")\n    {last_step}\n"
    )
    backup = tmp_path / f"newsbandit.db.schema-{opening.REVISION}.backup"
    with monkeypatch.context() as later:
        later.setattr(opening, "MIGRATIONS", str(scripts))
        later.setattr(opening, "REVISION", "9998")
        if last_step == "pass":
            assert Store().runs.get(1).name == "moved"
        else:
            with pytest.raises(BanditError, match="left as it is"):
                Store()
            assert sql(database, "SELECT name FROM runs") == [("mine",)]
    assert SavedRun(Store(backup), 1).advance(10).visits == 60
