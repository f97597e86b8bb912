"""Finds the sums of integers that a driver could make into one shift of a pair of words.

NVIDIA's gets the sign wrong if it does, as in `(x << 7) - (x >> 57)` or a rotation of `-x` by `+`.
"""

from __future__ import annotations

from bgc import ir
from bgc.ir import walk
from bgc.passes.building import variable_read

_WORD = 32
# Whether a shift is to the left, and where it puts a word's lowest bit; None if that varies.
_Shifts = frozenset[tuple[bool, int | None]]
_NONE: _Shifts = frozenset()


class Funnels:
    def __init__(self, function: ir.Function) -> None:
        self._terms: dict[ir.Expr | ir.Variable, _Shifts] = {}
        for statement in walk.statements(function.body or ()):
            match statement:
                case ir.Declare(_, variable, value) | ir.Store(_, ir.Var(_, _, variable), value):
                    if value and (shifts := self._shifts(value)):
                        self._terms[variable] = self._terms.get(variable, _NONE) | shifts

    def joins(self, node: ir.Binary) -> bool:
        """Whether it is a sum or a difference of terms that are shifted to meet each other."""
        if node.op not in ("+", "-") or not (right := self._shifts(node.right)):
            return False
        return any((not is_left, place) in right for is_left, place in self._shifts(node.left))

    def _shifts(self, value: ir.Expr) -> _Shifts:
        """Those among the terms of a sum."""
        if not isinstance(value.type, ir.IntType):
            return _NONE
        if variable := variable_read(value):
            return self._terms.get(variable, _NONE)
        match value:
            case ir.Convert() | ir.Unary():
                return self._shifts(value.operand)
            case ir.Binary(op="+") if (twice := variable_read(value.left)) and (
                twice is variable_read(value.right)
            ):
                return frozenset({(True, 1)})
            case ir.Binary(op="+" | "-"):
                if value not in self._terms:
                    self._terms[value] = self._shifts(value.left) | self._shifts(value.right)
                return self._terms[value]
            case ir.Binary():
                return _own_shift(value)
        return _NONE


def _own_shift(node: ir.Binary) -> _Shifts:
    is_left, bits = node.op in ("<<", "*"), constant_shift(node)
    if bits is None:
        return frozenset({(is_left, None)}) if node.op in ("<<", ">>") else _NONE
    return frozenset({(is_left, (bits if is_left else -bits) % _WORD)}) if bits else _NONE


def constant_shift(node: ir.Binary) -> int | None:
    """By how many bits it moves its other operand, if a driver would do it by a shift."""
    match node:
        case ir.Binary(op="<<" | ">>", right=ir.Const(value=count)):
            return int(count)
        case (
            ir.Binary(op="*" | "/", right=ir.Const(value=factor))
            | ir.Binary(op="*", left=ir.Const(value=factor))
        ):
            # An unsigned factor may be minus a power of two.
            factor = int(factor)
            bits = (factor & -factor).bit_length() - 1
            if factor and 1 << bits in (abs(factor), (1 << 8 * node.type.size) - factor):
                return bits
    return None
