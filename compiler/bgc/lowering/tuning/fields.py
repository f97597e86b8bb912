"""Tells apart the accesses to different members of the structs in one array."""

from __future__ import annotations

import math
from typing import NamedTuple

from bgc import ir
from bgc.analysis.effects import assigned_variables
from bgc.ir import walk


class Field(NamedTuple):
    """So many bytes, at `start` plus some multiple of `period`."""

    period: int
    start: int
    size: int

    def is_apart_from(self, other: Field) -> bool:
        period, gap = math.gcd(self.period, other.period), other.start - self.start
        if not period:
            return gap >= self.size or -gap >= other.size
        return self.size <= gap % period <= period - other.size


class Fields:
    """As in C++, a signed index is taken not to overflow."""

    def __init__(self, body: ir.Body) -> None:
        assigned = assigned_variables(body)
        self._known: dict[ir.Variable, tuple[int, int]] = {}
        for statement in walk.statements(body):
            match statement:
                case ir.Declare(_, variable, value) if value and variable not in assigned:
                    self._known[variable] = self._form(value)

    def of(self, place: ir.Element, unit: int) -> Field:
        """`unit` is the bytes that its index counts."""
        period, start = self._form(place.index)
        return Field(period * unit, start * unit, place.type.size)

    def _form(self, value: ir.Expr) -> tuple[int, int]:
        """A period, and a number from which the value differs by a multiple of that."""
        if not isinstance(value.type, ir.IntType):
            return 1, 0
        match value:
            case ir.Const():
                return 0, int(value.value)
            case ir.Load(place=ir.Var(variable=variable)):
                return self._known.get(variable, (1, 0))
            case ir.Convert(operand=operand) if isinstance(operand.type, ir.IntType):
                period, start = self._form(operand)
                wraps = operand.type.min < value.type.min or operand.type.max > value.type.max
            case ir.Binary(op="+", left=left, right=right):
                (first, one), (second, other) = self._form(left), self._form(right)
                period, start, wraps = math.gcd(first, second), one + other, not value.type.signed
            case (
                ir.Binary(op="*", left=left, right=ir.Const(value=int(scale)))
                | ir.Binary(op="*", left=ir.Const(value=int(scale)), right=left)
                | ir.Intrinsic(
                    builtin=ir.Builtin(name="scaled_index"),
                    arguments=(left, ir.Const(value=int(scale))),
                )
            ):
                period, start = (scale * each for each in self._form(left))
                wraps = not value.type.signed
            case _:
                return 1, 0
        return math.gcd(period, 1 << value.type.bits if wraps else 0), start
