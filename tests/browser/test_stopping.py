import os
import shutil
import signal

import pytest

from bandit.store import Store


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGHUP")
def test_closing_the_terminal_leaves_the_file_whole(site, database, tmp_path):
    store, tab = Store(), site.open()
    while not store.runs.summaries():
        tab.wait_for_timeout(50)
    assert site.faults == []
    site.process.send_signal(signal.SIGHUP)
    site.process.send_signal(signal.SIGTERM)  # in case these tests run under nohup
    status = site.process.wait()
    tab.context.close()
    site.faults.clear()  # a page that was still loading has rightly found no server
    copy = shutil.copy(database, tmp_path / "copy.db")
    assert Store(copy).runs.summaries() == store.runs.summaries()
    assert status in (128 + signal.SIGHUP, 128 + signal.SIGTERM)
