"""An installed copy works away from its checkout, read-only, and on an awkward path.

It borrows this environment's dependencies, so that the test needs no second download.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.browser.actions import go_to, press, sees
from tests.browser.conftest import APP, Site


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def installed(tmp_path, unavailable):
    """The command, from a wheel that pip builds from a git address."""
    if not shutil.which("git") or not (APP.parent / ".git").exists():
        unavailable("this is not a git clone")
    home, pip = tmp_path / "мои программы 뉴스", [sys.executable, "-m", "pip", "-q"]
    quick = ["--no-deps", "--no-build-isolation", "--no-index"]
    run(*pip, "wheel", *quick, "-w", tmp_path, f"git+{APP.parent.as_uri()}")
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    scripts, packages = Path(paths["scripts"]), Path(paths["purelib"])
    run(*pip, "--python", home, "install", *quick, *tmp_path.glob("*.whl"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    # Root may write anywhere, but not to a folder whose name a file has taken.
    for cache in list(packages.rglob("__pycache__")):
        shutil.rmtree(cache)
        cache.touch()
    for path in files_in(packages):
        path.chmod(0o444)
    return shutil.which("newsbandit", path=scripts), packages


def test_the_command_compares_and_opens_the_dashboard(installed, browser, tmp_path, monkeypatch):
    (command, packages), folder = installed, tmp_path / "autre dossier é"
    folder.mkdir()
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("NEWSBANDIT_DB", str(folder / "данные.db"))
    before = files_in(packages)
    # Checked before the launch, since Streamlit's own defaults would listen on every interface.
    settings = Path(".streamlit", "config.toml")
    assert (packages / "bandit/site" / settings).read_text() == (APP.parent / settings).read_text()
    result = run(command, "compare", "classroom", "-p", "linucb", "--json", cwd=folder)
    assert json.loads(result)["policies"][0]["ctr"]["value"] > 0.2

    site = Site(browser, folder, [command])
    site.start()
    try:
        tab = site.open()
        press(tab, "Next edition")
        sees(tab, "Round 2")
        go_to(tab, "Runs")
        sees(tab, "данные.db")
        assert tab.get_by_role("button", name="Deploy").count() == 0
    finally:
        site.stop()
    assert site.faults == []
    assert files_in(packages) == before
