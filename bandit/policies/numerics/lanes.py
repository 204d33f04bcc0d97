"""Arithmetic on several numbers at once, in the processor's vector registers.

Numba cannot vectorise a sum across articles by itself, and a short loop that it does vectorise
spends more on setting out than on its sums. So these few operations say it to LLVM directly. Only
compiled code can call them, and without the `builder`. Lanes also add, multiply and divide, and a
float stands for the same in every lane.

A *table* is [group, entry, lane], and slot s has lane s % LANES of group s // LANES.
"""

import operator
from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.cgutils import int32_t, intp_t
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

LANES = 8
Lanes = Any

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_ORDER = ir.VectorType(int32_t, LANES)
_COUNT = ir.VectorType(intp_t, LANES)(list(range(LANES)))
_HALVES = 4, 2, 1
_ALIGNMENT = int32_t(8)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _operation(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Makes an intrinsic of a function that writes its instructions."""

    def decorate(build: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            values = list(values)
            for at, kind in enumerate(signature.args):
                if isinstance(kind, types.Array):
                    values[at] = context.make_array(kind)(context, builder, values[at])
            answer = build(builder, *values)
            return context.get_dummy_value() if answer is None else answer

        @wraps(build)
        def typed(typing: Any, *kinds: Any) -> Any:
            kinds = tuple(types.int64 if isinstance(k, types.Integer) else k for k in kinds)
            return result(*kinds), generate

        return intrinsic(typed)

    return decorate


def _llvm(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [one.type for one in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments, **options)


def _shuffled(builder: Any, lanes: Any, order: Any) -> Any:
    return builder.shuffle_vector(lanes, lanes, _ORDER([int(lane) for lane in order]))


def _spread(builder: Any, *values: Any) -> list[Any]:
    def spread(value: Any) -> Any:
        alone = builder.insert_element(ir.VectorType(value.type, 1)(None), value, int32_t(0))
        return builder.shuffle_vector(alone, alone, _ORDER(None))

    return [one if isinstance(one.type, ir.VectorType) else spread(one) for one in values]


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    return _llvm(builder, f"{name}.v{LANES}f64", _VECTOR, *_spread(builder, *arguments))


def _select(builder: Any, comparison: str, *values: Any) -> Any:
    a, b, then, otherwise = _spread(builder, *values)
    return builder.select(builder.fcmp_ordered(comparison, a, b), then, otherwise)


def _define(sign: Callable[..., Any], instruction: str) -> None:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*_spread(builder, *values))

    pairs = (_LANES, _LANES), (_LANES, types.float64), (types.float64, _LANES)
    infer_global(sign)(
        type(instruction, (ConcreteTemplate,), {"cases": [_LANES(*p) for p in pairs]})
    )
    for pair in pairs:
        lower_builtin(sign, *pair)(generate)


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def _item(builder: Any, numbers: Any, at: Any) -> Any:
    array = numbers._context, builder, numbers._fe_type, numbers
    return builder.load(cgutils.get_item_pointer(*array, [at]))


def _entry(builder: Any, table: Any, group: Any, entry: Any) -> Any:
    """A row of a matrix is a group too, whose entries are its runs of LANES numbers."""
    assert table._fe_type.layout == "C"
    first = builder.bitcast(table.data, cgutils.voidptr_t)
    row = builder.gep(first, [builder.mul(group, builder.extract_value(table.strides, 0))])
    return builder.gep(builder.bitcast(row, _VECTOR.as_pointer()), [entry])


def _run(builder: Any, numbers: Any, start: Any, kind: Any) -> tuple[Any, ...]:
    """The address of numbers[start : start + LANES], its alignment, and which of them exist."""
    assert numbers._fe_type.layout == "C"
    first = builder.bitcast(builder.gep(numbers.data, [start]), kind.as_pointer())
    (left,) = _spread(builder, builder.sub(numbers.nitems, start))
    return first, _ALIGNMENT, builder.icmp_signed("<", _COUNT, left)


def _whole_or_part(builder: Any, numbers: Any, start: Any) -> Any:
    """A branch on whether the run is whole, as many processors are slow to go through a mask."""
    end = builder.add(start, intp_t(LANES))
    return builder.if_else(builder.icmp_signed("<=", end, numbers.nitems))


def _read(builder: Any, numbers: Any, start: Any, beyond: Any) -> Any:
    name = f"masked.load.v{LANES}{beyond.type.element.intrinsic_name}.p0"
    run, found = (
        _run(builder, numbers, start, beyond.type),
        cgutils.alloca_once(builder, beyond.type),
    )
    with _whole_or_part(builder, numbers, start) as (whole, part):
        with whole:
            builder.store(builder.load(run[0], align=8), found)
        with part:
            builder.store(_llvm(builder, name, beyond.type, *run, beyond), found)
    return builder.load(found)


def _write(builder: Any, numbers: Any, start: Any, lanes: Any) -> None:
    run = _run(builder, numbers, start, _VECTOR)
    with _whole_or_part(builder, numbers, start) as (whole, part):
        with whole:
            builder.store(lanes, run[0], align=8)
        with part:
            _llvm(builder, f"masked.store.v{LANES}f64.p0", ir.VoidType(), lanes, *run)


@_operation(_LANES)
def everywhere(builder: Any, number: Any) -> Any:
    return _spread(builder, number)[0]


@_operation(_LANES)
def load(builder: Any, table: Any, group: Any, entry: Any) -> Any:
    """table[group, entry]"""
    return builder.load(_entry(builder, table, group, entry), align=8)


@_operation(types.none)
def store(builder: Any, table: Any, group: Any, entry: Any, lanes: Any) -> None:
    """table[group, entry] = lanes"""
    builder.store(lanes, _entry(builder, table, group, entry), align=8)


@_operation(_LANES)
def window(builder: Any, numbers: Any, start: Any, beyond: Any) -> Any:
    """numbers[start : start + LANES], with `beyond` past their end."""
    return _read(builder, numbers, start, *_spread(builder, beyond))


@_operation(types.none)
def set_window(builder: Any, numbers: Any, start: Any, lanes: Any) -> None:
    """numbers[start : start + LANES] = lanes, as far as they go."""
    _write(builder, numbers, start, lanes)


@_operation(_LANES)
def gather(builder: Any, numbers: Any, slots: Any, start: Any) -> Any:
    """numbers[slots[start : start + LANES]], with anything past the slots' end."""
    found, is_scattered = cgutils.alloca_once(builder, _VECTOR), cgutils.true_bit
    if numbers._fe_type.layout == "C":
        in_order = builder.add(*_spread(builder, start), _COUNT)
        strays = builder.icmp_signed("!=", _read(builder, slots, start, in_order), in_order)
        is_scattered = cgutils.is_true(builder, builder.bitcast(strays, ir.IntType(LANES)))
        builder.store(_read(builder, numbers, start, _VECTOR(None)), found)
    with builder.if_then(is_scattered):
        lanes, at = _VECTOR(None), _read(builder, slots, start, _COUNT.type(None))
        for lane in map(int32_t, range(LANES)):
            one = _item(builder, numbers, builder.extract_element(at, lane))
            lanes = builder.insert_element(lanes, one, lane)
        builder.store(lanes, found)
    return builder.load(found)


@_operation(_LANES)
def multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """a b + c"""
    return _call(builder, "fmuladd", a, b, c)


@_operation(_LANES)
def root(builder: Any, lanes: Any) -> Any:
    return _call(builder, "sqrt", lanes)


@_operation(_LANES)
def if_equal(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return _select(builder, "==", a, b, then, otherwise)


@_operation(_LANES)
def if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return _select(builder, "<", a, b, then, otherwise)


@_operation(_LANES)
def larger(builder: Any, a: Any, b: Any) -> Any:
    """b where it is larger than a, and otherwise a."""
    return _select(builder, "<", a, b, b, a)


@_operation(types.float64)
def highest(builder: Any, lanes: Any) -> Any:
    """Of lanes that hold no NaN."""
    name = f"vector.reduce.fmax.v{LANES}f64"
    return _llvm(builder, name, _VECTOR.element, lanes, fastmath=("nnan", "nsz"))


def _add(builder: Any, a: Any, b: Any) -> Any:
    """Numba lets LLVM reorder any sum that has no flag of its own."""
    return builder.fadd(a, b, flags=["nsz"])


@_operation(types.float64)
def total(builder: Any, lanes: Any) -> Any:
    for half in _HALVES:
        lanes = _add(builder, lanes, _shuffled(builder, lanes, np.arange(LANES) ^ half))
    return builder.extract_element(lanes, int32_t(0))


@_operation(_LANES)
def weighted_sum(builder: Any, table: Any, group: Any, first: Any, weights: Any) -> Any:
    """Of a group's entries from `first` on. To the last bit, each lane is the `total` of a running
    sum over windows of its entries and the weights."""
    sums = [cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in range(LANES)]
    with (
        cgutils.for_range_slice(builder, intp_t(0), weights.nitems, intp_t(LANES)) as (start, _),
        ExitStack() as inside,
    ):
        for lane, running in enumerate(sums):
            at = builder.add(start, intp_t(lane))
            inside.enter_context(builder.if_then(builder.icmp_signed("<", at, weights.nitems)))
            entry = builder.load(_entry(builder, table, group, builder.add(first, at)), align=8)
            weight = _item(builder, weights, at)
            builder.store(_call(builder, "fmuladd", weight, entry, builder.load(running)), running)
    sums = [builder.load(running) for running in sums]
    for half in _HALVES:
        sums = [_add(builder, sums[lane], sums[lane + half]) for lane in range(half)]
    return sums[0]


@_operation(types.UniTuple(types.int64, 2))
def matches(builder: Any, a: Any, b: Any) -> Any:
    """In how many lanes a equals b, and the first such lane."""
    equal = builder.fcmp_ordered("==", *_spread(builder, a, b))
    bits = builder.zext(builder.bitcast(equal, ir.IntType(LANES)), intp_t)
    return cgutils.pack_array(builder, [builder.ctpop(bits), builder.cttz(bits, cgutils.false_bit)])


# The last two take a packed symmetric matrix (see `algebra`) whose rows fit in the lanes.
_ROWS, _COLUMNS = np.tril_indices(LANES)
_STARTS = range(0, len(_ROWS), LANES)


@_operation(_LANES)
def small_times(builder: Any, packed: Any, x: Any) -> Any:
    """M x"""
    parts = [_read(builder, packed, intp_t(start), _VECTOR(None)) for start in _STARTS]
    where = np.zeros((LANES, LANES), int)
    where[_ROWS, _COLUMNS] = where[_COLUMNS, _ROWS] = range(len(_ROWS))
    sums = [_VECTOR(None)] * 2  # which do not have to wait for each other
    for j in range(LANES):
        column = parts[0]
        for part in sorted(set(where[j] // LANES)):
            order = np.where(where[j] // LANES == part, LANES + where[j] % LANES, range(LANES))
            column = builder.shuffle_vector(column, parts[part], _ORDER(order.tolist()))
        sums[j % 2] = _call(
            builder, "fmuladd", column, _shuffled(builder, x, [j] * LANES), sums[j % 2]
        )
    return builder.fadd(*sums)


@_operation(types.none)
def small_update(builder: Any, packed: Any, scale: Any, u: Any) -> None:
    """M += scale u u'"""
    for start in _STARTS:
        orders = (np.resize(one[start:], LANES) for one in (_ROWS, _COLUMNS))
        with builder.if_then(builder.icmp_signed("<", intp_t(start), packed.nitems)):
            pairs = builder.fmul(*(_shuffled(builder, u, order) for order in orders))
            before = _read(builder, packed, intp_t(start), _VECTOR(None))
            _write(builder, packed, intp_t(start), _call(builder, "fmuladd", scale, pairs, before))
