"""Numba's cache neither outlives the code that it was made from, nor has to be writable."""

import os
import subprocess
import sys

PROGRAM = """
from pathlib import Path
from bandit.jit import cached_jit
import model

def first(point):
    return point.x

print(cached_jit(first, [Path(model.__file__)])(model.START))
"""
MODEL = "from collections import namedtuple\n{0} = namedtuple('{0}', 'x')\nSTART = {0}({1})"


def run(folder, name, value, **variables):
    (folder / "model.py").write_text(MODEL.format(name, value))
    command = [sys.executable, "-B", folder / "program.py"]
    return subprocess.check_output(command, env=os.environ | variables, text=True).strip()


def test_an_upgrade_that_renames_a_class(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    assert run(tmp_path, "Before", 1) == "1"
    assert list(tmp_path.glob("__pycache__/*.nbi"))
    assert run(tmp_path, "After", 2) == "2"


def test_no_folder_can_be_written(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    (blocked := tmp_path / "__pycache__").touch()  # not even root can make a folder of a file
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(blocked))
    assert run(tmp_path, "Point", 3, **homes) == "3"
    assert not list(tmp_path.rglob("*.nbi"))
