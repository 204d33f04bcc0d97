"""Keeping a study's finished tasks, so that an interrupted one goes on where it stopped."""

import hashlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numba
import numpy as np

from bandit.errors import BanditError
from bandit.policies.spec import Spec
from bandit.snapshot import Snapshot

if TYPE_CHECKING:
    from bandit.store import Store

_LAYERS = ("studies", "execution", "results", "stats", "engine", "environments", "logs", "policies")


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@cache
def program_version() -> str:
    """Changes with anything that could change a result."""
    package = Path(__file__).parents[1]
    files = [
        package / "visits.py",
        package / "snapshot.py",
        *(f for name in _LAYERS for f in (package / name).rglob("*.py")),
    ]
    sources = sorted(file.read_text(encoding="utf-8") for file in files)
    return digest(np.__version__, numba.__version__, *sources)


def identity(spec: Spec) -> tuple[str, bytes | None]:
    return spec.canonical, spec.policy.plugin and spec.policy.plugin.code


class TaskCache:
    """A key is all that a task depends on, besides the program itself.

    It only saves time, so a database that cannot keep results does not stop the study.
    """

    def __init__(self, store: "Store | None" = None) -> None:
        self._stored = store.task_results if store else None
        self._used: set[str] = set()

    def can_keep(self, size: int) -> bool:
        return self._stored is not None and self._stored.can_keep(size)

    def get(self, keys: Collection[str]) -> dict[str, Snapshot]:
        if self._stored:
            with suppress(BanditError):
                names = {self._name(key): key for key in keys}
                found = self._stored.get(names)
                return {names[name]: Snapshot.from_bytes(one) for name, one in found.items()}
        return {}

    def put(self, results: Mapping[str, Snapshot]) -> None:
        if self._stored:
            with suppress(BanditError):
                self._stored.put({self._name(k): one.to_bytes() for k, one in results.items()})

    def discard(self) -> None:
        """For when the study is whole and saved."""
        if self._stored:
            with suppress(BanditError):
                self._stored.drop(self._used)

    def _name(self, key: str) -> str:
        self._used.add(name := digest(program_version(), key))
        return name
