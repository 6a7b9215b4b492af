"""Eight numbers at once in compiled code: a line of a brick, held in one of the processor's vector registers.

numba vectorises only long, simple loops, and a brick's lines are short. Here a line is a value of its own, which LLVM
turns into whatever vector instructions the machine has. Arithmetic, bit operations and comparisons work lane by lane,
and a number on the right stands for a line of that number. Results are the same on every machine.

`load` and `store` take a contiguous array of any shape as flat, and check no bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8

# For each operator, LLVM's instruction on integers and on floats.
_ARITHMETIC = {
    operator.add: ("add", "fadd"),
    operator.iadd: ("add", "fadd"),
    operator.sub: ("sub", "fsub"),
    operator.mul: ("mul", "fmul"),
    operator.and_: ("and_", None),
    operator.or_: ("or_", None),
    operator.lshift: ("shl", None),
}
_COMPARISONS = {operator.lt: "<", operator.gt: ">", operator.ge: ">=", operator.eq: "==", operator.ne: "!="}


class Line(types.Type):
    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(f"Line({dtype})")


@register_model(Line)
class _LineModel(models.PrimitiveModel):
    def __init__(self, manager: Any, line: Line) -> None:
        super().__init__(manager, line, ir.VectorType(manager.lookup(line.dtype).get_value_type(), LANES))


def _primitive(define: Callable[..., Any]) -> Callable[..., Any]:
    """`define` takes the arguments' types, and gives the signature and a function that writes the instructions."""
    return intrinsic(define)


@_primitive
def load(typing: Any, array: Any, at: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=1)

    return Line(array.dtype)(array, types.intp), write


@_primitive
def store(typing: Any, array: Any, at: Any, line: Any) -> Any:
    """A line is converted to the array's type, and a number fills all lanes."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        converted = _as_line(context, builder, values[2], line, array.dtype)
        builder.store(converted, _address(context, builder, signature, values), align=1)

    return types.void(array, types.intp, line), write


@_primitive
def line_of(typing: Any, value: Any, kind: Any) -> Any:
    """A number or a line as a line of a numpy type."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_line(context, builder, values[0], value, kind.dtype)

    return Line(kind.dtype)(value, kind), write


@_primitive
def where(typing: Any, test: Any, line: Any, otherwise: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], values[1], _as_line(context, builder, values[2], otherwise, line.dtype))

    return line(test, line, otherwise), write


@_primitive
def higher(typing: Any, one: Any, other: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(_compare(builder, ">", one, *values), *values)

    return one(one, one), write


@_primitive
def lanes_where(typing: Any, test: Any) -> Any:
    """An integer with bit i set if the test holds in lane i."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(test), write


@_primitive
def first_lane(typing: Any, lanes: Any) -> Any:
    """The lowest bit that is set."""
    return types.int64(types.int64), lambda context, builder, _, values: builder.cttz(values[0], cgutils.true_bit)


@_primitive
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Start to bring an item from memory, to be read soon."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, flag = (
            builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t),
            ir.IntType(32),
        )
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        reading, into_nearest_cache, data = flag(0), flag(3), flag(1)
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, reading, into_nearest_cache, data])

    return types.void(array, types.intp), write


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = signature.args[0]
    assert array.layout == "C"
    first = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
    return builder.bitcast(first, context.get_value_type(Line(array.dtype)).as_pointer())


def _as_line(context: Any, builder: Any, value: Any, given: Any, dtype: types.Type) -> Any:
    """Lane by lane, which LLVM folds into one instruction."""
    if given == Line(dtype):
        return value
    line = context.get_value_type(Line(dtype))(ir.Undefined)
    for lane in map(ir.IntType(32), range(LANES)):
        one = (builder.extract_element(value, lane), given.dtype) if isinstance(given, Line) else (value, given)
        line = builder.insert_element(line, context.cast(builder, *one, dtype), lane)
    return line


def _compare(builder: Any, sign: str, line: Line, left: Any, right: Any) -> Any:
    return (builder.fcmp_ordered if isinstance(line.dtype, types.Float) else builder.icmp_signed)(sign, left, right)


def _define(function: Callable[..., Any]) -> None:
    def result(left: Any, right: Any) -> Line | None:
        return (Line(types.boolean) if function in _COMPARISONS else left) if isinstance(left, Line) else None

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        line, other = signature.args
        right = _as_line(context, builder, values[1], other, line.dtype)
        if function in _COMPARISONS:
            return _compare(builder, _COMPARISONS[function], line, values[0], right)
        return getattr(builder, str(_ARITHMETIC[function][isinstance(line.dtype, types.Float)]))(values[0], right)

    type_callable(function)(lambda typing: result)
    for other in (Line, types.Number):
        lower_builtin(function, Line, other)(write)


for _function in (*_ARITHMETIC, *_COMPARISONS):
    _define(_function)
