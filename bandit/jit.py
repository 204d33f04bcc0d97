"""Compiling with Numba, and keeping the result on disk where that is possible."""

import gc
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])


class _Tidied(JITCodeLibrary):
    """Each function gets three quick passes, in place of Numba's whole pipeline."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._pass_builder())

    def _pass_builder(self) -> Any:
        """Loops are vectorised but not unrolled: ours are short, and it triples their code."""
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_vectorization = True
        options.loop_unrolling = options.loop_interleaving = False
        return llvm.create_pass_builder(self._codegen._tm, options)


class _ForLinking(_Tidied):
    """Code that is only ever copied into its callers, and is optimised there."""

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


class _Optimised(_Tidied):
    def _optimize_final_module(self) -> None:
        builder = self._pass_builder()
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)


class _Outer(Compiler):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.state.library = _Optimised(self.state.targetctx.codegen(), "outer")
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


class _QuickCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import all that compiling needs, which takes longer than loading."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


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
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError):  # if no folder can be written, each process compiles for itself
        compiled._cache = _QuickCache(function)
    return cast(F, compiled)
