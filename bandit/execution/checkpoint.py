"""Saving how far a replay has come, so that an interrupted one goes on from there."""

import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from bandit.engine.learner import Learner
from bandit.engine.snapshot import Snapshot
from bandit.execution.task_cache import TaskCache
from bandit.policies.spec import Spec
from bandit.stats.estimates import Estimate
from bandit.studies.replay.reader_segments import Segmenter
from bandit.visits import Events

SECONDS_BETWEEN_SAVES = 10.0


class Checkpoint:
    """`workers` are the objects that change as the log goes by, all as yet untouched.

    A checksum of the events so far tells whether the log is still the same one. `size` is about
    how many bytes the workers would take as saved; if that is too many, they never are.
    """

    def __init__(
        self, task_cache: TaskCache, key: str, workers: Sequence[object], size: int
    ) -> None:
        self._drafts, self._key, self._workers = task_cache, key, workers
        self._events = self._checksum = 0
        self._saved_at = time.monotonic()
        self._kept = task_cache.can_keep(size)

    def resume(
        self, unread: Iterator[Events], reread: Callable[[], Iterator[Events]]
    ) -> Iterator[Events]:
        """Brings the workers to the bookmark if there is one, and returns the blocks after it."""
        if (saved := self._drafts.get([self._key]).get(self._key)) is None:
            return unread
        while self._events < saved.facts["events"] and (events := next(unread, None)):
            self._pass(events)
        if [self._events, self._checksum] != [saved.facts["events"], saved.facts["checksum"]]:
            self._events = self._checksum = 0
            return reread()
        _unpack(saved.facts["state"], list(self._workers), saved)
        return unread

    def move_past(self, leg: Sequence[Events]) -> None:
        if not self._kept:
            return
        for events in leg:
            self._pass(events)
        if time.monotonic() - self._saved_at >= SECONDS_BETWEEN_SAVES:
            saved = Snapshot({"events": self._events, "checksum": self._checksum}, {}, {})
            saved.facts["state"] = _pack(list(self._workers), saved)
            self._drafts.put({self._key: saved})
            self._saved_at = time.monotonic()

    def _pass(self, events: Events) -> None:
        visits = events.visits
        self._events += len(visits)
        arrays = visits.contexts, visits.features, visits.pools, visits.pool_of
        self._checksum = zlib.crc32(repr(visits.articles).encode(), self._checksum)
        for array in (*arrays, events.logged, events.propensities, events.rewards):
            self._checksum = zlib.crc32(np.ascontiguousarray(array).data, self._checksum)


def _pack(value: Any, into: Any) -> Any:
    """As JSON, with arrays and learners put aside. Unlike a pickle, it names no code to run."""
    name = str(len(into.arrays) + len(into.parts))
    match value:
        case None | bool() | int() | float() | str():
            return value
        case np.generic():
            return value.item()
        case Spec() | Segmenter():  # these never change
            return {"same": None}
        case np.ndarray():
            into.arrays[name] = value
            return {"array": name}
        case Learner():
            into.parts[name] = value.snapshot()
            return {"learner": name}
        case Estimate():
            return {"estimate": value.model_dump()}
        case list() | tuple() | set():
            return {type(value).__name__: [_pack(item, into) for item in value]}
        case dict():
            return {"dict": [_pack(item, into) for item in value.items()]}
    return {"fields": {key: _pack(field, into) for key, field in vars(value).items()}}


def _unpack(packed: Any, fresh: Any, saved: Snapshot) -> Any:
    """Objects are not made but filled in, so `fresh` is the value's twin at the start."""
    if not isinstance(packed, dict):
        return packed
    ((kind, content),) = packed.items()
    if kind in ("list", "tuple", "set", "dict"):
        twins = iter(fresh if isinstance(fresh, list | tuple) else ())
        collect = {"list": list, "tuple": tuple, "set": set, "dict": dict}[kind]
        return collect([_unpack(item, next(twins, None), saved) for item in content])
    if kind == "fields":
        for key, field in vars(fresh).items():
            vars(fresh)[key] = _unpack(content[key], field, saved)
    elif kind == "array":
        return saved.arrays[content]
    elif kind == "learner":
        return Learner.restore(saved.parts[content])
    elif kind == "estimate":
        return Estimate(**content)
    return fresh
