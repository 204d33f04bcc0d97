"""CPU time and peak memory of `newsbandit replay` on large generated logs, as a whole process.

Run it as `python tests/benchmarks/large_logs.py`, on Linux. It needs about 3 GB in the temporary
folder, and prints the tables in docs/logs.md. An argument such as 0.1 scales the logs.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

STAY = 20_000  # events between one story's arrival and the next
POOL = 20


def blocks(events):
    """Uniformly random traffic. Yields its times, pool, shown ids, clicks and readers."""
    rng = np.random.default_rng(0)
    for oldest, start in enumerate(range(0, events, STAY)):
        count = min(STAY, events - start)
        readers = rng.dirichlet(np.full(5, 0.3), count)
        shown = 100_000 + oldest + rng.integers(POOL, size=count)
        clicks = rng.random(count) < 0.02 + 0.08 * readers[np.arange(count), shown % 5]
        times = 1_241_160_900 + np.arange(start, start + count) // 60
        pool = range(100_000 + oldest, 100_000 + oldest + POOL)
        yield times, pool, shown.tolist(), clicks.astype(int).tolist(), readers.tolist()


def write_r6a(path, events):
    features = "2:{:.6f} 3:{:.6f} 4:{:.6f} 5:{:.6f} 6:{:.6f} 1:1.000000".format
    with gzip.open(path, "wt", compresslevel=6) as file:
        for times, pool, *columns in blocks(events):
            mixes = (np.random.default_rng(id).dirichlet(np.ones(5)) for id in pool)
            offered = " ".join(
                f"|{id} {features(*mix)}" for id, mix in zip(pool, mixes, strict=True)
            )
            file.writelines(
                f"{time} {shown} {click} |user {features(*reader)} {offered}\n"
                for time, shown, click, reader in zip(times // 300 * 300, *columns, strict=True)
            )


def write_csv(path, events, users=0):
    """`users` adds a column with about that many readers' ids."""
    features = "{:.6f},{:.6f},{:.6f},{:.6f},{:.6f}".format
    devices = ("phone", "tablet", "desktop")
    with path.open("w") as file:
        file.write(
            "timestamp,article,click,propensity,pool,device,s1,s2,s3,s4,s5"
            + ",user_id" * bool(users)
            + "\n"
        )
        user = (lambda reader: f",u{int(reader[1] * users):x}") if users else lambda reader: ""
        for times, pool, *columns in blocks(events):
            offered = "|".join(map(str, pool))
            dates = np.datetime_as_string(times.astype("datetime64[s]")).tolist()
            file.writelines(
                f"{date},{shown},{click},{1 / POOL},{offered},{devices[int(reader[0] * 1e6) % 3]},"
                f"{features(*reader)}{user(reader)}\n"
                for date, shown, click, reader in zip(dates, *columns, strict=True)
            )


def measured(name, path, *options):
    """The command's JSON, its CPU seconds, and its peak megabytes."""
    command = [sys.executable, "-m", "bandit.cli", name, path, *options, "--json"]
    environment = {**os.environ, "NEWSBANDIT_DB": str(path.with_name("studies.db"))}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        result = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return result, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def replay(path):
    result, *cost = measured("replay", path, "-p", "linucb", "--repeats", "1", "--jobs", "1")
    return result["events"], *cost


def commands(path, events):
    """Each command at its defaults, on the CSV."""
    write_csv(path, events)
    out = ["--force", "--out", path.with_name("out.nbscenario")]
    for name, options in ("replay", []), ("tune", []), ("train", out), ("fit", out):
        _, seconds, peak = measured(name, path, *options)
        print(f"| `{name}` | {seconds:.1f} | {peak:,.0f} MB |", flush=True)


def main(scale=1.0):
    cases = [("R6A, gzipped", write_r6a, 5e6), ("CSV", write_csv, 1e6), ("CSV", write_csv, 1e7)]
    cases.append(("CSV with `user_id`", partial(write_csv, users=3e6), 1e7))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log"
        write_r6a(path, 1000)
        replay(path)  # so that compiling the policy is not timed
        commands(path, int(1e6 * scale))
        print("| Log | Events | CPU seconds | Events a CPU-second | Peak memory |")
        print("|---|--:|--:|--:|--:|")
        for kind, write, size in cases:
            write(path, int(size * scale))
            events, seconds, peak = replay(path)
            row = f"{events:,} | {seconds:.1f} | {events / seconds:,.0f} | {peak:,.0f} MB"
            print(f"| {kind} | {row} |", flush=True)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
