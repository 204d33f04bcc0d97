"""Saving how far a replay has come, so that an interrupted one goes on from there."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Protocol

import numpy as np
from isal.isal_zlib import crc32  # several times as fast as zlib's

from bandit.execution.task_cache import TaskCache
from bandit.snapshot import Snapshot
from bandit.visits import Events

SECONDS_BETWEEN_SAVES = 10.0


class Resumable(Protocol):
    def snapshot(self) -> Snapshot: ...
    def restore(self, saved: Snapshot) -> None: ...


class Checkpoint:
    """`parts` are the objects that change as the log goes by, all as yet untouched.

    A checksum of the events so far tells whether the log is still the same one. `size` is about
    how many bytes the parts would take as saved; if that is too many, they never are.
    """

    def __init__(
        self, task_cache: TaskCache, key: str, parts: Mapping[str, Resumable], size: int
    ) -> None:
        self._task_cache, self._key, self._parts = task_cache, key, parts
        self._events = self._checksum = 0
        self._saved_at = time.monotonic()
        self._kept = task_cache.can_keep(size)

    def resume(
        self, unread: Iterator[Events], reread: Callable[[], Iterator[Events]]
    ) -> Iterator[Events]:
        """Brings the parts to the checkpoint if there is one, and returns the blocks after it."""
        if (saved := self._task_cache.get([self._key]).get(self._key)) is None:
            return unread
        while self._events < saved.facts["events"] and (events := next(unread, None)):
            self._pass(events)
        if [self._events, self._checksum] != [saved.facts["events"], saved.facts["checksum"]]:
            self._events = self._checksum = 0
            return reread()
        for name, part in self._parts.items():
            part.restore(saved.parts[name])
        return unread

    def move_past(self, batch: Sequence[Events]) -> None:
        if not self._kept:
            return
        for events in batch:
            self._pass(events)
        if time.monotonic() - self._saved_at >= SECONDS_BETWEEN_SAVES:
            facts = {"events": self._events, "checksum": self._checksum}
            parts = {name: part.snapshot() for name, part in self._parts.items()}
            self._task_cache.put({self._key: Snapshot(facts, parts=parts)})
            self._saved_at = time.monotonic()

    def _pass(self, events: Events) -> None:
        visits = events.visits
        self._events += len(visits)
        arrays = visits.contexts, visits.features, visits.pools, visits.pool_of
        self._checksum = crc32(repr(visits.articles).encode(), self._checksum)
        for array in (*arrays, visits.pair_features, visits.examination, *events.arrays):
            if array is not None:
                self._checksum = crc32(np.ascontiguousarray(array).data, self._checksum)
