"""The range of each operation that is not affine, from the ranges of its operands."""

from __future__ import annotations

from bgc import ir
from bgc.analysis.affine import Range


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
