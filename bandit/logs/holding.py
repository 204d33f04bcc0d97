"""Reading a log once for the page that inspects it and the studies that follow."""

import threading
from collections.abc import Callable
from pathlib import Path
from weakref import WeakValueDictionary

from bandit.logs.features.articles import OPEN_BANDIT_TABLE
from bandit.logs.log import Log
from bandit.logs.opening import open_log
from bandit.logs.roles import LogOptions
from bandit.logs.sources import LogSource, sources_of, stamps


class HeldLog:
    """As long as someone keeps this, `open_once` gives its log for the same files and options."""

    def __init__(self, paths: list[str], options: LogOptions) -> None:
        self._paths, self._options = paths, options
        self._log: Log | None = None
        self._lock, self._done = threading.Lock(), 0.0

    def read(self, progress: Callable[[float], None]) -> Log:
        """Waits for any reading that is under way, and takes over if that one is cancelled."""

        def report(done: float) -> None:
            self._done = done
            progress(done)

        while not self._lock.acquire(timeout=0.1):
            progress(self._done)
        try:
            self._log = self._log or open_log(self._paths, self._options, report)
            return self._log
        finally:
            self._lock.release()


_held: WeakValueDictionary[str, HeldLog] = WeakValueDictionary()


def hold(paths: list[str], options: LogOptions) -> HeldLog:
    """It is the same one until a file changes, or nobody keeps it."""
    return _held.setdefault(_key(paths, options), HeldLog(paths, options))


def open_once(source: LogSource, options: LogOptions, progress: Callable[[float], None]) -> Log:
    """`open_log`, unless the log is held."""
    if isinstance(source, list) and (held := _held.get(_key(source, options))):
        return held.read(progress)
    return open_log(source, options, progress)


def _key(paths: list[str], options: LogOptions) -> str:
    files = stamps(paths)
    tables = [options.articles] if options.articles else []
    if files and isinstance(first := sources_of(paths)[0], Path):
        tables += [str(folder / OPEN_BANDIT_TABLE) for folder in (first, first.parent)]
    return repr((paths, options, files, [stamps([table]) for table in tables]))
