"""Long work in the background, so that a page can show its progress and cancel it."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import uuid4
from weakref import WeakValueDictionary

from bandit.results.drafts import Draft
from bandit.ui.common.page import explain

Work = Callable[..., Any]
"""Takes a `Progress`. A study's also takes a `Watch`, as `watch`."""


class _Cancelled(Exception):
    pass


class Job:
    """`subject` is what it was asked to do. Once done, it has a result, a failure, or neither if
    it was cancelled."""

    def __init__(self, title: str, subject: Any, work: Work, gives_way: bool = False) -> None:
        self.id, self.title, self.subject, self.gives_way = uuid4().hex, title, subject, gives_way
        self.fraction = 0.0
        self.result: Any = None
        self.failure: str | None = None
        self._cancelled = False
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()
        _by_id[self.id] = self

    @property
    def done(self) -> bool:
        return not self._thread.is_alive()

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def cancel(self) -> None:
        self._cancelled = True

    def _report(self, fraction: float) -> None:
        if self._cancelled:
            raise _Cancelled
        self.fraction = fraction

    def _do(self, work: Work) -> Any:
        return work(self._report)

    def _run(self, work: Work) -> None:
        try:
            self.result = self._do(work)
        except _Cancelled:
            pass
        except Exception as error:
            self.failure = explain(error)


class StudyJob(Job):
    draft: Draft | None = None
    """The latest."""

    def _do(self, work: Work) -> Any:
        return work(self._report, watch=partial(setattr, self, "draft"))


_by_id: WeakValueDictionary[str, Job] = WeakValueDictionary()
# One study for each page, shared by all tabs, so that it outlives a reload or a change of page.
_by_page: dict[str, Job] = {}
_lock = threading.Lock()


def start(page: str, title: str, subject: Any, work: Work, gives_way: bool = False) -> Job | None:
    """Starts `work`, unless this page has a job under way that does not give way to it."""
    with _lock:
        if other := running(page):
            if gives_way or not other.gives_way:
                return None
            other.cancel()
        _by_page[page] = StudyJob(title, subject, work, gives_way)
        return _by_page[page]


def running(page: str) -> Job | None:
    job = _by_page.get(page)
    return None if job is None or job.done else job


def find(id: str) -> Job | None:
    return _by_id.get(id)
