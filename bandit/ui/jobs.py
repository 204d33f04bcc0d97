"""Long work in the background, so that a page can show its progress and cancel it."""

import logging
import threading
from collections.abc import Callable

from bandit.errors import BanditError

Work = Callable[[Callable[[float], None]], int]


class _Cancelled(Exception):
    pass


class Job:
    def __init__(self, title: str, work: Work, gives_way: bool = False) -> None:
        self.title, self.gives_way = title, gives_way
        self.fraction = 0.0
        self.result: int | None = None
        self.failure: str | None = None
        self._cancelled = False
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def done(self) -> bool:
        return not self._thread.is_alive()

    def cancel(self) -> None:
        self._cancelled = True

    def _report(self, fraction: float) -> None:
        if self._cancelled:
            raise _Cancelled
        self.fraction = fraction

    def _run(self, work: Work) -> None:
        try:
            self.result = work(self._report)
        except _Cancelled:
            pass
        except BanditError as error:
            self.failure = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("A study failed")
            self.failure = f"The study failed ({error!r}). The terminal has the details."


# One job for each page, shared by all tabs, so that it outlives a reload or a change of page.
_jobs: dict[str, Job] = {}
_lock = threading.Lock()


def start(kind: str, title: str, work: Work, gives_way: bool = False) -> bool:
    """Starts `work`, unless a job of this kind is under way and does not give way to it."""
    with _lock:
        if kind in _jobs and not _jobs[kind].done:
            if gives_way or not _jobs[kind].gives_way:
                return False
            _jobs[kind].cancel()
        _jobs[kind] = Job(title, work, gives_way)
        return True


def latest(kind: str) -> Job | None:
    return _jobs.get(kind)


def cancel_all() -> None:
    for job in list(_jobs.values()):
        job.cancel()
