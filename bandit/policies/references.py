"""Passing a NamedTuple around compiled code by its address.

Numba would pass every array's every field to each function that takes a model. That is hundreds of
arguments, which are slow to compile and then crowd the registers.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic, models, register_model


class Reference(types.Type):
    """To a NamedTuple that outlives the call. Its arrays may be written, but not replaced."""

    def __init__(self, held: Any) -> None:
        self.held, self.instance_class = held, held.instance_class
        super().__init__(f"&{held}")


@register_model(Reference)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, cgutils.voidptr_t)


def referred(kind: Any) -> Any:
    """The type that a member of this kind is read as."""
    return Reference(kind) if isinstance(kind, types.BaseNamedTuple) else kind


def member(context: Any, builder: Any, held: Any, address: Any, index: int) -> Any:
    """Of the tuple at this address."""
    whole = builder.bitcast(address, context.get_value_type(held).as_pointer())
    pointer = cgutils.gep_inbounds(builder, whole, 0, index)
    if isinstance(referred(held[index]), Reference):
        return builder.bitcast(pointer, cgutils.voidptr_t)
    value = builder.load(pointer)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:
        fields = kind.held.fields
        return referred(kind.held[fields.index(name)]) if name in fields else None


@lower_getattr_generic(Reference)
def _field(context: Any, builder: Any, kind: Reference, address: Any, name: str) -> Any:
    return member(context, builder, kind.held, address, kind.held.fields.index(name))
