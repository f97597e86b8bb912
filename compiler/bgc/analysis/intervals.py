"""The range of each operation that is not affine, from the ranges of its operands."""

from __future__ import annotations

import math
from collections.abc import Callable

from bgc import ir
from bgc.analysis.affine import Range
from bgc.ir.evaluate import evaluate_binary

# Floats are followed only as far as an f32 holds every integer, and with room for a GPU's errors.
_LARGEST_FLOAT = 2.0**23
_FLOAT_ERROR = 2.0**-20
_ROUNDINGS: dict[str, Callable[[float], int]] = {"ceil": math.ceil, "floor": math.floor}


def type_range(type_: ir.Type) -> Range:
    return Range(type_.min, type_.max) if isinstance(type_, ir.IntType) else Range(0, 1)


def binary_range(op: str, left: Range, right: Range, type_: ir.IntType) -> Range:
    """`op` is a binary operator on integers, `min` or `max`."""
    whole = type_range(type_)
    exact = _exact(op, left, right, type_.bits)
    return exact if exact is not None and exact.within(*whole) else whole


def _exact(op: str, left: Range, right: Range, bits: int) -> Range | None:
    match op:
        case "*":
            return _spanning([a * b for a in left for b in right])
        case "min":
            return Range(min(left.low, right.low), min(left.high, right.high))
        case "max":
            return Range(max(left.low, right.low), max(left.high, right.high))
        case "/" if right.low > 0:
            return _spanning([a // b if a >= 0 else -(-a // b) for a in left for b in right])
        case "%" if right.low > 0:
            return Range(
                max(min(left.low, 0), 1 - right.high), min(max(left.high, 0), right.high - 1)
            )
        case "<<" if right.high < bits:
            return _spanning([a << b for a in left for b in right])
        case ">>":
            return _spanning([a >> min(b, bits) for a in left for b in right])
        case "&" if left.low >= 0 or right.low >= 0:
            return Range(0, min(each.high for each in (left, right) if each.low >= 0))
        case "|" | "^" if left.low >= 0 and right.low >= 0:
            return Range(0, (1 << max(left.high, right.high).bit_length()) - 1)
    return None


def _spanning(values: list[int]) -> Range:
    return Range(min(values), max(values))


def float_range(node: ir.Expr, integer: Callable[[ir.Expr], Range]) -> tuple[float, float] | None:
    """Bounds on a float made from integers, such as the loop bound `ceil(n / 16.0)`."""
    ends: list[float] = []
    match node:
        case ir.Const(value=value):
            ends = [value]
        case ir.Convert(operand=operand):
            is_float = isinstance(operand.type, ir.FloatType)
            ends = list((float_range(operand, integer) or ()) if is_float else integer(operand))
        case ir.Intrinsic(builtin=builtin, arguments=(operand,)) if builtin.name in _ROUNDINGS:
            if bounds := float_range(operand, integer):
                return _ROUNDINGS[builtin.name](bounds[0]), _ROUNDINGS[builtin.name](bounds[1])
        case ir.Binary(op=op):
            left, right = float_range(node.left, integer), float_range(node.right, integer)
            if left and right and (op != "/" or right[0] > 0):
                ends = [evaluate_binary(op, a, b, ir.F64) or 0 for a in left for b in right]
    if not ends or not all(abs(end) < _LARGEST_FLOAT for end in ends):
        return None
    error = _FLOAT_ERROR * max(1, *map(abs, ends))
    return min(ends) - error, max(ends) + error
