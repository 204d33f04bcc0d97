"""The Numba machinery, in one place.

A model is a NamedTuple of arrays whose hot methods are written in the subset of Python that Numba
compiles. Dispatching on the tuple's class, unlike passing functions around, lets the compiled loop
be cached on disk, and the same loop still runs as plain Python.
"""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

from numba.extending import overload, overload_method, register_jitable

from bandit.jit import INLINED, F, cached_jit
from bandit.policies.contract import Defaults, Model
from bandit.policies.references import Reference

T = TypeVar("T")
KERNEL_SOURCES = tuple(Path(__file__).parent.rglob("*.py"))

# These flags vectorise sums without assuming away NaN and infinity, as full fastmath would.
_OPTIONS = {"fastmath": {"contract", "reassoc", "nsz"}, "error_model": "numpy"}
_INLINED = _OPTIONS | INLINED


def kernel(function: F) -> F:
    """Lets compiled code call `function`, which stays an ordinary function for other callers."""
    return cast(F, register_jitable(**_INLINED)(function))


def large_kernel(function: F) -> F:
    """A `kernel` that is not copied into each caller, which would take long to compile."""
    return cast(F, register_jitable(**_INLINED | {"forceinline": False})(function))


def always_compiled(function: F) -> F:
    """A `kernel` that plain Python cannot run, and so calls in its compiled form."""
    compiled = entry_point(FunctionType(function.__code__, function.__globals__))

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return compiled(*arguments)

    overload(call, strict=False, jit_options=_INLINED)(wraps(function)(lambda *_: function))
    return cast(F, call)


def entry_point(function: F, *depends_on: Path, **options: Any) -> F:
    """Compiles `function` for calls from Python, once for each model, releasing the GIL."""
    return cached_jit(function, [*KERNEL_SOURCES, *depends_on], **_OPTIONS | options)


def _compile_method(method: Callable[..., Any]) -> None:
    @wraps(method)  # Numba reads the arguments from the signature
    def find(model: Any, *args: Any) -> Any:
        return getattr(model.instance_class, method.__name__)

    overload_method(Reference, method.__name__, strict=False, jit_options=_INLINED)(find)


def _optional(default: Callable[..., T]) -> Callable[..., T]:
    """A function that calls a model's method of the same name if it has one, or else `default`."""

    def method_of(model_class: type) -> Callable[..., T]:
        return getattr(model_class, default.__name__, default)

    def call(model: Any, *args: Any) -> T:
        return method_of(type(model))(model, *args)

    @overload(call, strict=False, jit_options=_INLINED)
    @wraps(default)
    def find(model: Any, *args: Any) -> Any:
        return method_of(model.instance_class)

    return call


_compile_method(Model.score)
_compile_method(Model.learn)
radius = _optional(Defaults.radius)
least_headroom = _optional(Defaults.least_headroom)
least_floor = _optional(Defaults.least_floor)
draw = _optional(Defaults.draw)
share_out = _optional(Defaults.share_out)
moments = _optional(Defaults.moments)
describe = _optional(Defaults.describe)
learn_in_pool = _optional(Defaults.learn_in_pool)
