"""The database gives space back."""

import sqlite3
from contextlib import closing

import pytest

from bandit.store import Store, task_results
from bandit.store.runs import RunState
from tests.store.test_store import sql

MEGABYTE = bytes(10**6)


def size(database):
    return sum(path.stat().st_size for path in database.parent.glob(f"{database.name}*"))


@pytest.mark.parametrize("earlier", [False, True], ids=["new file", "file of 0.2"])
def test_deleting_shrinks_the_file(earlier, database):
    Store()
    if earlier:
        for statement in "PRAGMA auto_vacuum = NONE; VACUUM", "PRAGMA journal_mode = WAL":
            with closing(sqlite3.connect(database)) as connection:
                connection.executescript(statement)
    store = Store()
    run = store.runs.add("run", {"name": "s"}, 0, [], RunState(0, 0, MEGABYTE), True)
    study = store.studies.add("study", "compare", {}, {"verdict": "v" * 10**6})
    store.task_results.put({"piece": MEGABYTE})
    assert size(database) > 3e6
    store.runs.delete(run)
    store.studies.delete(study)
    store.task_results.drop(["piece"])
    assert size(database) < 1e5


def test_only_the_latest_pieces_that_fit_are_kept(database, monkeypatch):
    monkeypatch.setattr(task_results, "MOST_BYTES", 2_500_000, raising=False)
    store = Store()
    for key in "abcde":
        store.task_results.put({key: MEGABYTE})
    store.task_results.put({"too large": 3 * MEGABYTE})
    assert sql(database, "SELECT key FROM pieces ORDER BY key") == [("d",), ("e",)]
    assert size(database) < 2_500_000
    sql(database, "UPDATE pieces SET created = '2020-01-01 00:00:00.000000'")
    Store()
    assert size(database) < 1e5
