"""Compiling with Numba, and keeping the result on disk where that is possible."""

import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def cached_jit(function: F, depends_on: Iterable[Path] = (), **options: Any) -> F:
    """Compiles `function` at its first call, to run without the GIL.

    Numba misses an edit to a callee in another file. It also reads a cache's index before checking
    that it is fresh, and fails if a class named there has moved. So the cache's files are named by
    a hash of the function's own source file and of those that it `depends_on`.
    """
    sources = Path(function.__code__.co_filename), *sorted(depends_on)
    function.__qualname__ += f"_{zlib.crc32(b''.join(path.read_bytes() for path in sources)):x}"
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        return cast(F, numba.njit(**options)(function))
