"""Saved state: named arrays and JSON facts. Never a pickle, so loading runs no code."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bandit.errors import BanditError

_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RecursionError


@dataclass(frozen=True)
class Snapshot:
    facts: dict[str, Any]
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    parts: Mapping[str, "Snapshot"] = field(default_factory=dict)
    """The snapshots of what this one is made of."""

    def facts_up_to(self, newest_format: int) -> dict[str, Any]:
        if self.facts["format"] > newest_format:
            raise BanditError("This was saved by a newer newsbandit. Upgrade to open it.")
        return self.facts

    def to_bytes(self) -> bytes:
        """An .npz file: each array under its path, and the tree of facts as `index`."""
        arrays: dict[str, Any] = {}

        def describe(snapshot: Snapshot, path: str) -> dict[str, Any]:
            arrays.update({path + name: array for name, array in snapshot.arrays.items()})
            parts = {name: describe(p, f"{path}{name}/") for name, p in snapshot.parts.items()}
            return {"facts": snapshot.facts, "arrays": list(snapshot.arrays), "parts": parts}

        index = json.dumps(describe(self, "state/"), allow_nan=False).encode()
        file = io.BytesIO()
        np.savez(file, index=np.frombuffer(index, np.uint8), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Snapshot":
        def build(entry: dict[str, Any], path: str) -> Snapshot:
            arrays = {name: file[path + name] for name in entry["arrays"]}
            parts = {name: build(part, f"{path}{name}/") for name, part in entry["parts"].items()}
            return cls(entry["facts"], arrays, parts)

        try:
            file = np.lib.npyio.NpzFile(io.BytesIO(content), allow_pickle=False)
            if file.zip and sum(part.file_size for part in file.zip.infolist()) > len(content):
                raise ValueError("ours are never compressed")
            return build(json.loads(file["index"].tobytes()), "state/")
        except _DAMAGE as error:
            raise BanditError("This is not newsbandit's saved state, or it is damaged.") from error
