"""Spreading a study's tasks over cores, with progress and cancelling."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import joblib

from bandit.errors import check_whole_number

Progress = Callable[[float], None]
"""Hears what fraction is done. It may raise, to cancel the work."""


def silent(fraction: float) -> None:
    pass


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda fraction: progress(start + fraction * (end - start))


def count_jobs(jobs: int | None) -> int:
    return joblib.cpu_count() if jobs is None else check_whole_number("jobs", jobs, 1, 1024)


class _Abandoned(Exception):
    """Another task failed, or the caller was interrupted."""


def in_threads(
    jobs: int,
    work: Callable[[Any, Any, Progress], Any],
    common: Any,
    tasks: Sequence[Any],
    progress: Progress,
    finished: Callable[[int, Any], None],
) -> None:
    """Threads will do, since the compiled loop releases the GIL."""
    fractions = [0.0] * len(tasks)
    done = 0.0
    lock = threading.Lock()
    failures: list[BaseException] = []

    def do(number: int) -> None:
        def report(fraction: float) -> None:
            nonlocal done
            if failures:
                raise _Abandoned
            with lock:
                done += fraction - fractions[number]
                fractions[number] = fraction
                progress(min(done / len(tasks), 1.0))

        try:
            report(0.0)
            finished(number, work(common, tasks[number], report))
        except Exception as error:
            failures.append(error)
            raise

    with ThreadPoolExecutor(jobs) as threads:
        try:
            list((map if jobs == 1 else threads.map)(do, range(len(tasks))))
        except BaseException as error:
            failures.append(error)
            raise failures[0] from None
