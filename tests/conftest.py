import os
from pathlib import Path

import pytest

from bandit.policies.catalogue import CATALOGUE

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def unavailable():
    """Skips a test that lacks something on this machine. In CI nothing may be lacking."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def shared_data(unavailable):
    if not SHARED_DATA.is_dir():
        unavailable(f"the real logs are not in {SHARED_DATA}")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def no_plugin_outlives_its_test():
    yield
    for name in [name for name, policy in CATALOGUE.items() if policy.plugin]:
        del CATALOGUE[name]


@pytest.fixture(autouse=True)
def database(tmp_path, monkeypatch):
    """Every test has a database of its own, never the user's."""
    path = tmp_path / "newsbandit.db"
    monkeypatch.setenv("NEWSBANDIT_DB", str(path))
    return path
