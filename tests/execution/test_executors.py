"""A study's result depends on neither who does its tasks nor how often it is interrupted."""

import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pandas as pd
import pytest

import bandit
from bandit import BanditError
from bandit.environments.loading import load_scenario
from bandit.execution import checkpoint, cluster
from bandit.execution.task_cache import TaskCache
from bandit.execution.threads import silent
from bandit.store import Store
from bandit.studies import simulation
from bandit.studies.replay import replicates
from bandit.studies.replay.log_file import write_log
from bandit.studies.replay.simulated_log import SimulatedLog
from bandit.studies.requests import CompareRequest, ReplayRequest, Simulation
from bandit.studies.saved import load_study, run_study
from tests.policies.test_plugins import EXAMPLE

SPECS = ["random", "linucb", "lints", "auto"]


class Interrupted(Exception):
    pass


def stopping_at(limit):
    def progress(fraction):
        if fraction >= limit:
            raise Interrupted

    return progress


@pytest.fixture(autouse=True)
def short_batches(monkeypatch):
    monkeypatch.setattr(replicates, "_NUMBERS_IN_A_BATCH", 1)
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)


def comparison(specs=SPECS, **changes):
    fields = {"scenario": load_scenario("front-page"), "visits": 3000, "seeds": 5} | changes
    return CompareRequest(policies=specs, **fields)


def replay(specs=SPECS):
    log = Simulation(scenario=load_scenario("classroom"), events=14_000)
    return ReplayRequest(log=log, policies=specs, repeats=2)


def counting(monkeypatch, module, name):
    calls, original = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args: calls.append(args) or original(*args))
    return calls


@pytest.mark.parametrize("request_", [comparison(), replay()])
def test_any_number_of_jobs_gives_one_result(request_):
    assert (
        request_.run(silent, jobs=1) == request_.run(silent, jobs=2) == request_.run(silent, jobs=7)
    )


@pytest.mark.parametrize(
    ("request_", "module", "work", "left"),
    [(comparison(), simulation, "_run_replicate", 2), (replay(), replicates, "_run_batch", 2 * 7)],
)
def test_an_interrupted_study_resumes(request_, module, work, left, monkeypatch, database):
    expected, store = request_.run(silent), Store()
    with pytest.raises(Interrupted):
        request_.run(stopping_at(0.7), jobs=1, task_cache=TaskCache(store))
    calls = counting(monkeypatch, module, work)
    assert request_.run(silent, jobs=1, task_cache=TaskCache(store)) == expected
    assert len(calls) == left
    assert load_study(store, run_study(store, request_, silent)).result == expected
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("SELECT count(*) FROM pieces").fetchone() == (0,)


def test_a_task_is_never_stale(tmp_path):
    task_cache, path = TaskCache(Store()), tmp_path / "mine.py"
    for code, changes in [
        (EXAMPLE, {}),
        (EXAMPLE.replace("self.hope + ", "-"), {}),
        (EXAMPLE, {"seed": 1}),
        (EXAMPLE, {"learn_share": 0.5}),
        (EXAMPLE, {"scenario": load_scenario("front-page", {"fade": 0})}),
    ]:
        path.write_text(code)
        request = comparison(bandit.load_plugin(path), visits=100, seeds=1, **changes)
        assert request.run(silent, task_cache=task_cache) == request.run(silent)

    write_log(SimulatedLog(load_scenario("classroom"), 9000), tmp_path / "log.csv")
    table = pd.read_csv(tmp_path / "log.csv")
    for _ in range(2):
        assert bandit.replay(table, ["linucb"], task_cache=task_cache) == bandit.replay(
            table, ["linucb"]
        )
        table.loc[5000, "click"] ^= 1


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def workers(tmp_path):
    """A real cluster on loopback: its address, and its two workers' processes."""
    from distributed import Client

    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
    commands = [f"scheduler --port {port}", *[f"worker {address} --nthreads 1 --no-nanny"] * 2]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *f"{command} {local}".split()], cwd=tmp_path
        )
        for command in commands
    ]
    try:
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_result_even_if_a_worker_is_killed(workers, tmp_path):
    address, (first, _) = workers
    (tmp_path / "code").mkdir()
    (tmp_path / "code" / "mine.py").write_text(EXAMPLE)
    specs = ["linucb", "lints", *bandit.load_plugin(tmp_path / "code" / "mine.py")]
    (tmp_path / "code" / "mine.py").unlink()
    for request in (replay(specs), comparison(specs, visits=500)):
        assert request.run(silent, scheduler=address) == request.run(silent, jobs=1)

    killed_at = []

    def kill_midway(fraction):
        if fraction > 0.2 and not killed_at:
            killed_at.append(fraction)
            first.kill()

    request = comparison(specs, visits=1000, seeds=12)
    assert request.run(kill_midway, scheduler=address) == request.run(silent, jobs=2)
    assert killed_at[0] < 1


def test_an_absent_scheduler_is_one_message(monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.3)
    with pytest.raises(BanditError, match="Cannot reach a Dask scheduler"):
        bandit.compare("classroom", scheduler=f"tcp://127.0.0.1:{free_port()}")
