"""Compiling with Numba, and keeping the result on disk where that is possible."""

import gc
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

F = TypeVar("F", bound=Callable[..., Any])


class _ForLinking(JITCodeLibrary):
    """Code that is only ever copied into its callers, and is optimised there."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        self._finalized = True  # or asking for the copy would come back here
        self._get_module_for_linking()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # so no machine code is made of it


class _Inner(Compiler):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.state.library = _ForLinking(self.state.targetctx.codegen(), "inner")


class _Rolled(JITCodeLibrary):
    """Loops are vectorised but not unrolled. Ours are short, and unrolling triples their code."""

    def _optimize_final_module(self) -> None:
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_vectorization = True
        options.loop_unrolling = options.loop_interleaving = False
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)


class _Outer(Compiler):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.state.library = _Rolled(self.state.targetctx.codegen(), "outer")
        self.state.library.enable_object_caching()

    def compile_extra(self, function: Any) -> Any:
        """Compiling makes so many objects that looking for garbage is a tenth of its time."""
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


# Numba would optimise and assemble each of these on its own, which was half of all compiling.
INLINED = {"pipeline_class": _Inner, "forceinline": True, "_nrt": False, "no_cfunc_wrapper": True}
"""Options for functions that only compiled code calls. They must not allocate, and so can go
without reference counts, which cost more than the maths."""


def cached_jit(function: F, depends_on: Iterable[Path] = (), **options: Any) -> F:
    """Compiles `function` at its first call, to run without the GIL.

    Numba misses an edit to a callee in another file. It also reads a cache's index before checking
    that it is fresh, and fails if a class named there has moved. So the cache's files are named by
    a hash of the function's own source file and of those that it `depends_on`.
    """
    sources = Path(function.__code__.co_filename), *sorted(depends_on)
    function.__qualname__ += f"_{zlib.crc32(b''.join(path.read_bytes() for path in sources)):x}"
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    options["pipeline_class"] = _Outer
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        return cast(F, numba.njit(**options)(function))
