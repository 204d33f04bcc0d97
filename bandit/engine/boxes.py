"""Calling compiled code cheaply. It holds the engine's use of Numba's internals.

At each call Numba finds every argument's type and unpacks every array, which for a model and its
generator takes far longer than a choice does. A `Box` has that done once.
"""

import inspect
from collections.abc import Callable
from ctypes import addressof, c_int64, sizeof
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numba import from_dtype, types
from numba.extending import (
    NativeValue,
    box,
    intrinsic,
    lower_builtin,
    models,
    register_model,
    type_callable,
    unbox,
)

from bandit.jit import F
from bandit.policies.compiled import entry_point
from bandit.policies.references import member, referred

T = TypeVar("T")
_Memory = c_int64 * 512
_SOURCES = Path(__file__), Path(__file__).with_name("loop.py")  # which has the boxed classes


class Box(int, Generic[T]):
    """The address of Numba's own form of `value`, which the box keeps alive."""

    value: T
    memory: object
    kind: "_BoxType | None"

    def __new__(cls, value: T, compiled: bool = True) -> Self:
        memory = _Memory()
        self = super().__new__(cls, address := addressof(memory))
        self.value, self.memory = value, memory
        self.kind = _fill(address, value) if compiled else None
        return self


def opened(box: Box[T]) -> T:
    """A tuple. Compiled code gets each NamedTuple in it as a `Reference`."""
    return box.value


def step(function: F) -> F:
    """An entry point that takes boxes and then numbers. It must count no references, since those
    in a box are borrowed."""
    return entry_point(function, *_SOURCES, _nrt=False)


def bind(function: Any, *boxes: Box[Any]) -> Callable[..., Any]:
    """A `step` with its boxes given. It runs as plain Python if any of them is not compiled."""
    return partial(_version(function, *[box.kind for box in boxes]), *boxes)


@cache
def _version(function: Any, *kinds: "_BoxType | None") -> Any:
    if None in kinds:
        return function.py_func
    numbers = list(inspect.signature(function.py_func).parameters.values())[len(kinds) :]
    return function.compile((*kinds, *(from_dtype(np.dtype(one.annotation)) for one in numbers)))


class _BoxType(types.Type):
    def __init__(self, held: Any) -> None:
        self.held = held
        super().__init__(f"Box({held})")

    @property
    def key(self) -> Any:
        return self.held

    def __hash__(self) -> int:
        return hash(self.name)  # the key's is worked out anew from every array's


register_model(_BoxType)(models.OpaqueModel)


@unbox(_BoxType)
def _unbox(kind: Any, box: Any, c: Any) -> Any:
    return NativeValue(c.pyapi.long_as_voidptr(box))


@box(_BoxType)
def _tell_kind(kind: Any, value: Any, c: Any) -> Any:
    """So `_fill` answers with the type that Numba's dispatcher found, far sooner than `typeof`."""
    return c.pyapi.unserialize(c.pyapi.serialize_object(kind))


@type_callable(opened)
def _type_opened(context: Any) -> Any:
    return lambda box: types.Tuple([referred(kind) for kind in box.held])


@lower_builtin(opened, _BoxType)
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    held = signature.args[0].held
    members = [member(context, builder, held, arguments[0], at) for at in range(len(held))]
    return context.make_tuple(builder, signature.return_type, members)


@intrinsic
def _store(typing: Any, address: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        at, native = arguments
        assert context.get_abi_sizeof(native.type) <= sizeof(_Memory)
        builder.store(native, builder.inttoptr(at, native.type.as_pointer()))
        return context.get_dummy_value()

    return _BoxType(value)(address, value), generate


def _place(address: int, value: Any) -> Any:
    return _store(address, value)


_fill = entry_point(_place, *_SOURCES)
