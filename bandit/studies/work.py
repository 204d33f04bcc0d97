"""Spreading a study's pieces over cores, with progress and cancelling."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import joblib

from bandit.errors import check_whole_number

Piece = TypeVar("Piece")
Result = TypeVar("Result")

Progress = Callable[[float], None]
"""Hears what fraction is done. It may raise, to cancel the work."""


def silent(fraction: float) -> None:
    pass


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda fraction: progress(start + fraction * (end - start))


def count_jobs(jobs: int | None) -> int:
    return joblib.cpu_count() if jobs is None else check_whole_number("jobs", jobs, 1, 1024)


class _Abandoned(Exception):
    """Another piece failed, or the caller was interrupted."""


def spread(
    work: Callable[[Piece, Progress], Result],
    pieces: Iterable[Piece],
    jobs: int | None,
    progress: Progress,
) -> list[Result]:
    """Does `work` on every piece, in threads, since the compiled loop releases the GIL."""
    numbered = list(enumerate(pieces))
    fractions = [0.0] * len(numbered)
    done = 0.0
    lock = threading.Lock()
    failures: list[BaseException] = []

    def do(number: int, piece: Piece) -> Result:
        def report(fraction: float) -> None:
            nonlocal done
            if failures:
                raise _Abandoned
            with lock:
                done += fraction - fractions[number]
                fractions[number] = fraction
                progress(min(done / len(numbered), 1.0))

        try:
            report(0.0)
            return work(piece, report)
        except Exception as error:
            failures.append(error)
            raise

    with ThreadPoolExecutor(count_jobs(jobs)) as threads:
        try:
            return list(threads.map(lambda item: do(*item), numbered))
        except BaseException as error:
            failures.append(error)
            raise failures[0] from None
