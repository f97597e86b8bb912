"""Finds powers of two that integers are multiples of, to prove that wide accesses are aligned."""

from __future__ import annotations

import math
from collections.abc import Mapping

from bgc import ir
from bgc.ir import walk

# Well above the widest access, so that a quotient is still known to be aligned.
_LARGEST = 1 << 12


class Multiples:
    def __init__(self, function: ir.Function, assumed: Mapping[ir.Variable, int]) -> None:
        self._known = {v: math.gcd(value, _LARGEST) for v, value in assumed.items()}
        assignments: list[tuple[ir.Variable, ir.Expr]] = []
        for statement in walk.statements(function.body or ()):
            match statement:
                case ir.Declare(variable=variable, value=value) if value is not None:
                    self._known[variable] = _LARGEST
                    assignments.append((variable, value))
                case ir.Store(place=ir.Var(variable=variable), value=value):
                    assignments.append((variable, value))
        before = None
        while before != self._known:
            before = dict(self._known)
            for variable, value in assignments:
                self._known[variable] = min(self._known.get(variable, 1), self.divisor(value))

    def divisor(self, value: ir.Expr) -> int:
        if not isinstance(value.type, ir.IntType):
            return 1
        match value:
            case ir.Const():
                return math.gcd(int(value.value), _LARGEST)
            case ir.Load(place=ir.Var(variable=variable)):
                return self._known.get(variable, 1)
            case ir.Convert(operand=operand):
                return self.divisor(operand)
            case (
                ir.Select(then=left, otherwise=right)
                | ir.Binary(op="+" | "-" | "|" | "^" | "%", left=left, right=right)
            ) if not _may_divide_by_zero(value):
                return min(self.divisor(left), self.divisor(right))
            case ir.Binary(op="&", left=left, right=right):
                return max(self.divisor(left), self.divisor(right))
            case (
                ir.Binary(op="*", left=left, right=right)
                | ir.Intrinsic(builtin=ir.Builtin(name="scaled_index"), arguments=(left, right))
            ):
                return min(self.divisor(left) * self.divisor(right), _LARGEST)
            case ir.Binary(op="<<", left=left, right=ir.Const(value=count)):
                return min(self.divisor(left) << min(int(count), 12), _LARGEST)
            case ir.Binary(op=">>", left=left, right=ir.Const(value=count)):
                return max(self.divisor(left) >> min(int(count), 12), 1)
            case ir.Binary(op="/", left=left, right=ir.Const(value=int(by))) if by > 0:
                whole, rest = divmod(self.divisor(left), by)
                return 1 if rest else whole
        return 1

    def without_multiples(self, value: ir.Expr, factor: int) -> ir.Expr:
        """A part of a sum that leaves the same remainder."""
        match value:
            case ir.Convert(operand=ir.Binary(type=ir.IntType(bits=32)) as inner):
                part = self.without_multiples(inner, factor)
                return value if part is inner else part
            case ir.Binary(op="+" | "-") if self.divisor(value.right) % factor == 0:
                return self.without_multiples(value.left, factor)
            case ir.Binary(op="+") if self.divisor(value.left) % factor == 0:
                return self.without_multiples(value.right, factor)
        return value


def _may_divide_by_zero(value: ir.Expr) -> bool:
    if not isinstance(value, ir.Binary) or value.op != "%":
        return False
    return not (isinstance(value.right, ir.Const) and value.right.value)
