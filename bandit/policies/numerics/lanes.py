"""Arithmetic on several articles at once, in the processor's vector registers.

A *table* is [group, entry, lane], and slot s has lane s % LANES of group s // LANES. Numba cannot
vectorise a sum across articles by itself, so these few operations say it to LLVM directly.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
Built = tuple[Any, Callable[..., Any]]


def _llvm(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [one.type for one in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments, **options)


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    lanes = (_in_every_lane(builder, one) for one in arguments)
    return _llvm(builder, f"{name}.v{LANES}f64", _VECTOR, *lanes)


def _less(builder: Any, a: Any, b: Any) -> Any:
    return builder.fcmp_ordered("<", _in_every_lane(builder, a), _in_every_lane(builder, b))


def _in_every_lane(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """A row of a matrix is a group too, whose entries are its runs of LANES numbers."""
    kind, (table, group, entry) = signature.args[0], arguments[:3]
    assert kind.layout == "C"
    array = context.make_array(kind)(context, builder, table)
    first = builder.bitcast(array.data, ir.IntType(8).as_pointer())
    row = builder.gep(first, [builder.mul(group, builder.extract_value(array.strides, 0))])
    return builder.gep(builder.bitcast(row, _VECTOR.as_pointer()), [entry])


@intrinsic
def load(typing: Any, table: Any, group: Any, entry: Any) -> Built:
    """table[group, entry]"""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _LANES(table, types.int64, types.int64), build


@intrinsic
def store(typing: Any, table: Any, group: Any, entry: Any, lanes: Any) -> Built:
    """table[group, entry] = lanes"""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=8)
        return context.get_dummy_value()

    return types.none(table, types.int64, types.int64, _LANES), build


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Built:
    """a b + c, each of which is lanes or a float."""
    return _LANES(a, b, c), lambda context, builder, _, given: _call(builder, "fmuladd", *given)


@intrinsic
def root(typing: Any, lanes: Any) -> Built:
    return _LANES(lanes), lambda context, builder, _, given: _call(builder, "sqrt", *given)


@intrinsic
def window(typing: Any, numbers: Any, start: Any) -> Built:
    """numbers[start : start + LANES], with minus infinity past their end."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        first = builder.bitcast(builder.gep(array.data, [arguments[1]]), _VECTOR.as_pointer())
        left = builder.sitofp(builder.sub(array.nitems, arguments[1]), ir.DoubleType())
        inside = _less(builder, _VECTOR(list(map(float, range(LANES)))), left)
        given = first, ir.IntType(32)(8), inside, _VECTOR([float("-inf")] * LANES)
        return _llvm(builder, f"masked.load.v{LANES}f64.p0", _VECTOR, *given)

    assert numbers.layout == "C"
    return _LANES(numbers, types.int64), build


@intrinsic
def larger(typing: Any, a: Any, b: Any) -> Built:
    """b where it is larger than a, and otherwise a."""
    return _LANES(a, b), lambda context, builder, _, ab: builder.select(
        _less(builder, *ab), *(_in_every_lane(builder, one) for one in ab[::-1])
    )


@intrinsic
def highest(typing: Any, lanes: Any) -> Built:
    """Of lanes that hold no NaN."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name = f"vector.reduce.fmax.v{LANES}f64"
        return _llvm(builder, name, ir.DoubleType(), *arguments, fastmath=("nnan", "nsz"))

    return types.float64(lanes), build


@intrinsic
def matches(typing: Any, a: Any, b: Any) -> Built:
    """In how many lanes a equals b, and the first such lane."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        equal = builder.fcmp_ordered("==", *(_in_every_lane(builder, one) for one in arguments))
        bits = builder.zext(builder.bitcast(equal, ir.IntType(LANES)), ir.IntType(64))
        found = builder.ctpop(bits), builder.cttz(bits, cgutils.false_bit)
        return context.make_tuple(builder, signature.return_type, found)

    return types.UniTuple(types.int64, 2)(a, b), build
