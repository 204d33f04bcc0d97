"""What a command leaves behind when a signal stops it."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from bandit.store import Store
from tests.store.test_store import sql

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows cannot send these signals")
COMMAND = ["-m", "bandit.cli"]
FOR_EVER = ["--visits", str(10**11)]


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


@contextmanager
def started(*arguments, until, ignoring=None):
    def set_signals():  # whatever pytest itself inherited
        for number in signal.SIGINT, signal.SIGHUP:
            signal.signal(number, signal.SIG_IGN if number == ignoring else signal.SIG_DFL)

    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=set_signals) as process:
        try:
            while not until():
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.02)
            yield process
        finally:
            process.kill()


def stop(process, *numbers):
    for number in numbers:
        process.send_signal(number)
    assert process.communicate()[1] == b""
    assert process.returncode == 128 + numbers[-1]


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_the_file_alone_is_whole_though_another_has_it_open(name, database, tmp_path):
    Store()
    with closing(sqlite3.connect(database, 30)) as other:

        def visits():
            return other.execute("SELECT max(visits) FROM runs").fetchall()[0][0]

        arguments = "run", "classroom", "-p", "random", "--name", "mine", *FOR_EVER
        with started(*COMMAND, *arguments, until=visits) as process:
            stop(process, signal.Signals[name])
        copy = shutil.copy(database, tmp_path / "copy.db")
        assert [run.visits for run in Store(copy).runs.summaries()] == [visits()]


def test_a_write_under_way_is_finished_first(database):
    script = """
import os, signal, time
from bandit.paths import database_path
from bandit.stopping import stop_on_signals
from bandit.store.database import Database

with stop_on_signals():
    with Database(database_path()).writing() as connection:
        connection.exec_driver_sql("INSERT INTO pieces VALUES ('a', '', zeroblob(5000000))")
        os.kill(os.getpid(), signal.SIGHUP)
        os.kill(os.getpid(), signal.SIGHUP)  # a terminal that is closed sends two
        time.sleep(0.2)
    time.sleep(600)
"""
    with started("-c", script, until=lambda: True) as process:
        assert process.wait() == 128 + signal.SIGHUP
    assert list(database.parent.glob("*.db*")) == [database]
    assert sql(database, "SELECT key FROM pieces") == [("a",)]


@pytest.fixture
def writing_a_log(tmp_path):
    (folder := tmp_path / "out").mkdir()
    arguments = *COMMAND, "log", "classroom", folder / "log.csv.gz", *FOR_EVER
    with started(*arguments, until=lambda: any(folder.glob("*/*")), ignoring=signal.SIGHUP) as log:
        yield log, folder


def test_a_signal_removes_the_draft_unless_it_is_ignored(writing_a_log, temporary):
    process, folder = writing_a_log
    stop(process, signal.SIGHUP, signal.SIGTERM)
    assert [*folder.iterdir(), *temporary.iterdir()] == []


def test_the_next_start_removes_a_draft_once_its_process_is_dead(writing_a_log, temporary, cli):
    process, folder = writing_a_log
    cli("--version")
    assert any(folder.glob("*/*"))
    process.kill()
    process.wait()
    cli("--version")
    assert [*folder.iterdir(), *temporary.iterdir()] == []


def test_a_scratch_folder_is_private_and_known_after_it_is_gone(temporary):
    from bandit.scratch import is_scratch

    script = (
        "from bandit.scratch import *; print(scratch_folder().stat().st_mode, scratch_folder())"
    )
    mode, folder = subprocess.check_output([sys.executable, "-c", script], text=True).split(" ", 1)
    assert int(mode) & 0o777 == 0o700
    assert list(temporary.iterdir()) == []
    assert is_scratch(Path(folder.strip()) / "log.csv")
    assert is_scratch(temporary / "newsbandit-upload-x1" / "id" / "log.csv")
    assert not is_scratch(temporary / "log.csv")
