import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bandit import BanditError
from bandit.store import Store, tables
from bandit.store.runs import UNDO_DEPTH, Entry, RunState


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def add_run(store, name="run"):
    return store.runs.add(name, {"name": "s"}, 0, ["random"], RunState(0, 0, b"0"), True)


def test_the_migrations_make_the_current_schema(tmp_path):
    path = tmp_path / "new folder #1 100%" / "données.db"
    Store(path)
    with sa.create_engine(sa.URL.create("sqlite", database=str(path))).connect() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, tables.metadata) == []
        assert context.get_current_revision() == tables.REVISION
    assert sql(path, "PRAGMA journal_mode") == [("delete",)]


def test_concurrent_first_use_and_writes_lose_nothing():
    def count_to(total):
        store = Store()
        id = store.runs.add("run", {"name": "s"}, 0, [], RunState(0, 0, b"0"), False)
        while total:
            record = store.runs.get(id)
            number = int(record.snapshot) + 1
            total -= store.runs.save(record, RunState(number, 0, str(number).encode()))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(count_to, [50] * 4))
    assert [run.visits for run in Store().runs.summaries()] == [200]


def test_names_are_unique_and_stay_text():
    store, name = Store(), "'; DROP TABLE runs; -- 뉴스"
    first, second = add_run(store, name), add_run(store, name)
    assert [store.runs.get(id).name for id in (first, second)] == [name, f"{name} 2"]
    for bad, cause in ((name, "already"), ("  ", "one line"), ("x" * 121, "one line")):
        with pytest.raises(BanditError, match=cause):
            store.runs.rename(second, bad)
    store.runs.rename(second, " other ")
    assert store.runs.id_of("other") == second


def test_deleting_takes_the_journal_and_retires_the_id(database):
    store = Store()
    id = add_run(store)
    store.runs.save(store.runs.get(id), RunState(0, 1, b"1"), Entry(0, "answer", {}))
    store.runs.delete(id)
    assert sql(database, "SELECT * FROM journal") == []
    assert add_run(store) != id
    with pytest.raises(BanditError, match="deleted"):
        store.runs.get(id)


def test_old_turns_keep_their_clicks_but_not_their_snapshots(database):
    store = Store()
    id = add_run(store)
    for turn in range(UNDO_DEPTH + 5):
        store.runs.save(store.runs.get(id), RunState(0, turn, b"1"), Entry(0, "answer", {}))
    assert sql(database, "SELECT count(*), count(before) FROM journal") == [
        (UNDO_DEPTH + 5, UNDO_DEPTH)
    ]
