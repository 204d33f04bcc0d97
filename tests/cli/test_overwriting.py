"""No command replaces a file unasked."""

from pathlib import Path

import pytest

from bandit.studies.replay.simulated_log import SimulatedLog
from bandit.studies.requests import ReplayRequest

WRITERS = [
    ("log classroom mine.csv --visits 50", "mine.csv"),
    ("log classroom new.csv --visits 50 --articles mine.csv", "mine.csv"),
    ("replay log.csv -p random --repeats 1 --report mine.html", "mine.html"),
    ("train log.csv -p linucb --out mine.npz", "mine.npz"),
    ("fit log.csv --out mine.nbscenario", "mine.nbscenario"),
    ("runs export run mine.nbrun", "mine.nbrun"),
    ("backup mine.db", "mine.db"),
]


@pytest.fixture(autouse=True)
def folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("run", "classroom", "-p", "random", "--name", "run", "--visits", 0)
    cli("log", "classroom", "log.csv", "--visits", 300)


@pytest.mark.parametrize(("command", "name"), WRITERS)
def test_a_file_is_replaced_only_by_force(command, name, cli, monkeypatch):
    Path(name).write_bytes(b"precious")
    with monkeypatch.context() as no_work:
        no_work.delattr(SimulatedLog, "blocks")
        no_work.delattr(ReplayRequest, "run")
        assert "--force" in cli(*command.split(), status=2)
    assert Path(name).read_bytes() == b"precious"
    cli(*command.split(), "--force")
    assert Path(name).read_bytes() != b"precious"


def test_a_file_that_turns_up_meanwhile_is_not_replaced(cli, monkeypatch):
    blocks = SimulatedLog.blocks

    def overtaken(log):
        Path("late.csv").write_text("precious")
        return blocks(log)

    monkeypatch.setattr(SimulatedLog, "blocks", overtaken)
    assert "exists" in cli("log", "classroom", "late.csv", "--visits", 50, status=2)
    assert Path("late.csv").read_text() == "precious"


def test_force_spares_the_database_and_the_input(cli, database):
    Path("link.csv").hardlink_to(database)
    Path("log.html").hardlink_to("log.csv")
    for command, cause in [
        (f"backup {database.name}", "the database itself"),
        (f"runs export run {database.name}-journal", "the database itself"),
        ("log classroom link.csv", "the database itself"),
        (f"restore {database.name}", "the database itself"),
        ("replay log.h* --report log.html", "what this command reads"),
        ("train log.csv --out log.csv", "what this command reads"),
        ("backup .", "a folder"),
    ]:
        assert cause in cli(*command.split(), "--force", status=2)
