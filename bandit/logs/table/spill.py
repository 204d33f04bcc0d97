"""Arrays set aside in a temporary file, so that a log's width costs no memory."""

import tempfile
import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from bandit.errors import BanditError

IN_MEMORY = 2**24  # so a small log never touches the disk
_NEAR = 256  # entries so close together are fetched in one read


class Spill:
    """The file has no name, and is gone with the last array that lies in it."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def keep(self, array: np.ndarray) -> "Stored":
        """Arrays lie end to end, in the order in which they were kept."""
        try:
            with self._lock:
                offset = self._file.seek(0, 2)
                if offset + array.nbytes > IN_MEMORY:
                    self._file.rollover()
                self._file.write(np.ascontiguousarray(array).data)
                self._file.flush()
        except OSError as error:
            raise BanditError(
                f"A large log needs room in {tempfile.gettempdir()} ({error}). Free some, or name "
                "another folder in the environment variable TMPDIR."
            ) from None
        return Stored(self, offset, array.dtype, len(array))

    def fill(self, array: np.ndarray, offset: int) -> None:
        with self._lock:
            self._file.seek(offset)
            self._file.readinto(array.data)


@dataclass(frozen=True)
class Stored:
    """A one-dimensional array that is read a slice at a time."""

    spill: Spill
    offset: int
    dtype: np.dtype
    length: int

    def __getitem__(self, rows: slice) -> np.ndarray:
        start, end, _ = rows.indices(self.length)
        array = np.empty(end - start, self.dtype)
        self.spill.fill(array, self.offset + start * array.itemsize)
        return array

    def slices(self, length: int = 1_000_000) -> Iterator[np.ndarray]:
        return (self[start : start + length] for start in range(0, self.length, length))

    def take(self, places: np.ndarray) -> np.ndarray:
        array, order = np.empty(len(places), self.dtype), np.argsort(places, kind="stable")
        for run in np.split(order, np.flatnonzero(np.diff(places[order]) > _NEAR) + 1):
            if len(near := places[run]):
                array[run] = self[near[0] : near[-1] + 1][near - near[0]]
        return array


class ArrowArrays:
    """A list of Arrow arrays."""

    def __init__(self, spill: Spill) -> None:
        self._spill = spill
        self._stored: list[Stored] = []

    def append(self, array: pa.Array) -> None:
        batch, sink = pa.record_batch([array], [""]), pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as stream:
            stream.write(batch)
        self._stored.append(self._spill.keep(np.frombuffer(sink.getvalue(), np.uint8)))

    def __getitem__(self, at: int) -> pa.Array:
        return pa.ipc.open_stream(pa.py_buffer(self._stored[at][:])).read_next_batch().column(0)

    def __iter__(self) -> Iterator[pa.Array]:
        return (self[at] for at in range(len(self._stored)))


def packed(numbers: np.ndarray) -> np.ndarray:
    """In the smallest type that loses nothing."""
    with np.errstate(over="ignore", invalid="ignore"):
        for dtype in np.int8, np.float32:
            parts = numbers[:100], numbers  # the first few mostly settle it
            if all(np.array_equal(part.astype(dtype), part, equal_nan=True) for part in parts):
                return numbers.astype(dtype)
    return numbers
