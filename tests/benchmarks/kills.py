"""Kills `run` and `compare` at random moments, and checks what they leave behind.

Run it as `python tests/benchmarks/kills.py`. The tests make a few such kills; this makes 100 each.
"""

import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

POLICIES = ["-p", "linucb", "-p", "lints", "-p", "linucb-window:window=500", "--set", "delay=300"]


def start(database, *arguments):
    command = [sys.executable, "-m", "bandit.cli", *map(str, arguments), *POLICIES, "--json"]
    environment = {**os.environ, "NEWSBANDIT_DB": str(database)}
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE)


def finish(database, *arguments):
    with start(database, *arguments) as process:
        return json.loads(process.stdout.read())


def ask(database, query):
    """Not read-only, since a write that was killed has to be rolled back."""
    with closing(sqlite3.connect(database, 30)) as connection:
        return connection.execute(query).fetchone()[0]


def kill_repeatedly(database, arguments, progress, kills, longest_wait):
    """Each kill comes at a random time after the command's first save. Returns the progress."""
    finish(database, "run", "--name", "other", "--visits", 0)
    rng, done = random.Random(0), 0
    for _ in range(kills):
        with start(database, *arguments) as process:
            while (ask(database, progress) or 0) == done and process.poll() is None:
                time.sleep(0.01)
            time.sleep(rng.uniform(0, longest_wait))
            assert process.poll() is None
            process.kill()
        assert ask(database, "PRAGMA integrity_check") == "ok"
        before, done = done, ask(database, progress)
        assert done > before
    return done


def killed_and_straight_run(folder, kills):
    run, killed = ["run", "today", "--name", "run", "--visits"], folder / "killed run.db"
    visits = kill_repeatedly(killed, [*run, 10**11], "SELECT max(visits) FROM runs", kills, 0.6)
    return [finish(database, *run, visits + 12_345) for database in (killed, folder / "run.db")]


def killed_and_straight_study(folder, kills):
    study = ["compare", "today", "--visits", 40_000, "--jobs", 1, "--seeds", 12 * kills]
    killed = folder / "killed study.db"
    kill_repeatedly(killed, study, "SELECT count(*) FROM pieces", kills, 0.2)
    return [finish(database, *study) for database in (killed, folder / "study.db")]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for experiment in (killed_and_straight_run, killed_and_straight_study):
            resumed, straight = experiment(Path(folder), 100)
            print(
                experiment.__name__, "the same" if resumed == straight else "DIFFERENT", flush=True
            )
