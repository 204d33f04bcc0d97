"""A log that a page has inspected is not read again for its studies."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import bandit
from bandit.execution.threads import silent
from bandit.logs import LogOptions, holding, open_log
from bandit.logs.holding import hold, open_once
from tests.studies import shop

USUAL = LogOptions()


@pytest.fixture
def paths(tmp_path):
    shop.logged(0, 2000).rename(columns={"article": "item_id"}).to_csv(
        tmp_path / "log.csv", index=False
    )
    return [str(tmp_path / "log.csv")]


def test_studies_take_a_held_log_and_find_the_same(paths, monkeypatch):
    def studies():
        found = bandit.replay(paths, ["linucb"]), bandit.tune(paths), bandit.fit(paths)
        return [one.model_dump() for one in found]

    alone, readings = studies(), []
    monkeypatch.setattr(holding, "open_log", lambda *given: readings.append(1) or open_log(*given))
    held = hold(paths, USUAL)
    assert studies() == alone
    assert len(readings) == 1
    del held
    open_once(paths, USUAL, silent)
    assert len(readings) == 2


def test_other_options_or_changed_files_are_read_afresh(paths, tmp_path):
    held = hold(paths, USUAL)
    assert open_once(paths, USUAL, silent) is held.read(silent)
    assert "age" not in open_once(paths, LogOptions(ignore=("age",)), silent).features
    rows = (f"{id},{at}\n" for at, id in enumerate(shop.ARTICLES))
    (tmp_path / "item_context.csv").write_text("item_id,size\n" + "".join(rows))
    assert "size" in open_once(paths, USUAL, silent).article_features
    held = hold(paths, USUAL)
    held.read(silent)
    shop.logged(0, 900).to_csv(paths[0], index=False)
    assert open_once(paths, USUAL, silent).events == 900


def test_a_study_waits_for_a_reading_and_takes_over_when_it_is_cancelled(paths):
    held, reading, waiting = hold(paths, USUAL), threading.Event(), threading.Event()

    def cancel(done):
        reading.set()
        assert waiting.wait(60)
        raise InterruptedError

    with ThreadPoolExecutor(1) as threads:
        first = threads.submit(held.read, cancel)
        assert reading.wait(60)
        assert open_once(paths, USUAL, lambda done: waiting.set()).events == 2000
    assert isinstance(first.exception(), InterruptedError)
