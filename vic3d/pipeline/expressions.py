"""Queries such as `cluster(0) - sphere((0, 0, 0), 1.5)`.

Python's parser gives the syntax tree, so a query reads as it would in a script. Nothing is run: the tree is matched
against the few forms below, and anything else is refused.
"""

import ast
import inspect
import math
import operator
import sys
import warnings
from collections.abc import Callable
from difflib import get_close_matches
from functools import reduce
from typing import Any

from vic3d.core.lasso import Lasso
from vic3d.core.primitives import Box, Cone, Cylinder, Ellipsoid, HalfSpace, Sphere
from vic3d.core.solids import Solid
from vic3d.errors import UserError

SHAPES = {shape.form: shape for shape in (Box, Sphere, Ellipsoid, Cylinder, Cone, HalfSpace, Lasso)}

_OPERATORS = {ast.BitOr: operator.or_, ast.BitAnd: operator.and_, ast.Sub: operator.sub}
_LONGEST = 200_000
_DEEPEST = 50
_SHOWN = 60
"""Characters on either side of a mistake."""


class QueryError(UserError):
    """A mistake at some characters of a query, which the message points at."""

    def __init__(self, text: str, start: int, stop: int, reason: str) -> None:
        first = max(start - _SHOWN, 0)
        marker = " " * (start - first) + "^" * min(stop - start, _SHOWN)
        super().__init__(f"Cannot read the query: {reason}\n  {text[first : start + _SHOWN]}\n  {marker}")
        self.text, self.reason = text, reason
        self.start, self.stop = start, stop
        """Counted from the query's first character that is not a space."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Or it could not be unpickled, and one raised on a worker would break the pool instead of being shown."""
        return type(self), (self.text, self.start, self.stop, self.reason)


class _MistakeError(Exception):
    def __init__(self, node: ast.expr | ast.keyword, message: str) -> None:
        self.node, self.message = node, message


def parse(expression: str, cluster: Callable[[Any], Solid]) -> Solid:
    """The solid of a query. `cluster` gives the one that a number, a name or a point stands for."""
    text = "".join(" " if letter.isspace() else letter for letter in expression.strip())
    if not 0 < len(text) <= _LONGEST:
        raise UserError(f"A query has 1 to {_LONGEST:,} characters, such as: cluster(0) - sphere((0, 0, 0), 1.5)")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval")
        return _solid(tree.body, {"cluster": cluster, "grow": _grow, **SHAPES}, 0)
    except SyntaxError as error:
        start = (error.offset or len(text) + 1) - 1
        raise QueryError(text, start, start + 1, f"{error.msg.removesuffix('.')}.") from None
    except (RecursionError, MemoryError, UnicodeError):
        raise UserError("Cannot read the query: it is too deeply nested, or is not text.") from None
    except _MistakeError as mistake:
        offsets = mistake.node.col_offset, mistake.node.end_col_offset
        start, stop = (len(text.encode()[:offset].decode()) for offset in offsets)
        raise QueryError(text, start, stop, mistake.message) from None


def _grow(solid: Solid, distance: float) -> Solid:
    if not isinstance(solid, Solid):
        raise UserError("What grows is a solid, as in grow(cluster(0), 0.5).")
    return solid.grow(distance)


def _solid(node: ast.expr, forms: dict[str, Callable[..., Solid]], depth: int) -> Solid:
    if depth > _DEEPEST:
        raise _MistakeError(node, "it is too deeply nested.")
    match node:
        case ast.BinOp(op=sign) if type(sign) in _OPERATORS:
            operands, first = [], node.left
            while isinstance(first, ast.BinOp) and type(first.op) is type(sign):
                operands.append(first.right)
                first = first.left
            solids = [_solid(operand, forms, depth + 1) for operand in (first, *reversed(operands), node.right)]
            return _made(node, reduce, _OPERATORS[type(sign)], solids)
        case ast.UnaryOp(op=ast.Invert(), operand=operand):
            return ~_solid(operand, forms, depth + 1)
        case ast.Call(func=ast.Name(id=name)) if name in forms:
            return _called(node, name, forms, depth)
        case ast.Call(func=ast.Attribute(value=operand, attr="grow")):
            return _called(
                ast.copy_location(ast.Call(node.func, [operand, *node.args], node.keywords), node), "grow", forms, depth
            )
        case ast.Call(func=ast.Name(id=name) as where) | (ast.Name(id=name) as where):
            close = get_close_matches(name.lower(), forms, n=1)
            hint = f"Did you mean {_usage(close[0], forms)}?" if close else f"The forms are {', '.join(forms)}."
            raise _MistakeError(where, f"{name!r} is not a solid. {hint}")
        case ast.BinOp() | ast.BoolOp() | ast.UnaryOp(op=ast.Not()):
            raise _MistakeError(node, "solids are joined by | (or), & (and), - (without) and ~ (not).")
    raise _MistakeError(node, f"expected a solid here. The forms are {', '.join(forms)}.")


def _called(call: ast.Call, name: str, forms: dict[str, Callable[..., Solid]], depth: int) -> Solid:
    def argument(node: ast.expr) -> Any:
        plain = isinstance(node, ast.Constant | ast.Tuple | ast.List) or _number(node) is not None
        return _solid(node, forms, depth + 1) if name == "grow" and not plain else _value(node, name == "cluster")

    given, named = [argument(node) for node in call.args], {str(one.arg): argument(one.value) for one in call.keywords}
    try:
        inspect.Signature(_parameters(forms[name])).bind(*given, **named)
    except TypeError as error:
        raise _MistakeError(call, f"{error}. Write {_usage(name, forms)}.") from None
    return _made(call, lambda: forms[name](*given, **named))


def _made(node: ast.expr, make: Callable[..., Solid], *arguments: Any) -> Solid:
    try:
        return make(*arguments)
    except UserError as error:
        raise _MistakeError(node, str(error)) from None


def _value(node: ast.expr, may_be_name: bool = False) -> Any:
    match node:
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            return tuple(map(_value, parts))
        case ast.Constant(value=str(name)) if may_be_name:
            return name
    if (number := _number(node)) is None:
        raise _MistakeError(node, f"expected a number, {'a name in quotes, ' * may_be_name}or numbers in brackets.")
    return number


def _number(node: ast.expr) -> float | None:
    match node:
        case ast.Constant(value=int(number) | float(number)) if not isinstance(number, bool):
            return number if number <= sys.float_info.max else math.inf
        case ast.Name(id="inf"):
            return math.inf
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand) if (size := _number(operand)) is not None:
            return -size if isinstance(sign, ast.USub) else size
    return None


def _parameters(form: Callable[..., Solid]) -> list[inspect.Parameter]:
    return [one for one in inspect.signature(form).parameters.values() if one.kind != one.KEYWORD_ONLY]


def _usage(name: str, forms: dict[str, Callable[..., Solid]]) -> str:
    return f"{name}({', '.join(one.name + '=...' * (one.default is None) for one in _parameters(forms[name]))})"
