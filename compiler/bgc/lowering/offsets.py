"""Byte offsets as sums of scaled integers, so that they can be counted in any unit."""

from __future__ import annotations

import math
from dataclasses import dataclass

from bgc import ir
from bgc.diagnostics import Span
from bgc.lowering import build
from bgc.lowering.arguments import BUFFER_ALIGNMENT


@dataclass(frozen=True)
class Offset:
    terms: tuple[tuple[ir.Expr, int], ...] = ()
    constant: int = 0

    def plus(self, index: ir.Expr, scale: int) -> Offset:
        if isinstance(index, ir.Const):
            assert isinstance(index.type, ir.IntType)
            value = ir.I64.wrap(int(index.value))
            return self.moved(value * scale)
        return Offset((*self.terms, (index, scale)), self.constant)

    def moved(self, distance: int) -> Offset:
        return Offset(self.terms, self.constant + distance)

    @property
    def unit(self) -> int:
        """The largest power of two that it is sure to be a multiple of, up to the widest access."""
        return math.gcd(BUFFER_ALIGNMENT, self.constant, *(scale for _, scale in self.terms))

    def is_wide(self, unit: int) -> bool:
        return abs(self.constant // unit) > ir.I32.max or any(
            index.type.size == 8 for index, _ in self.terms
        )

    def natural_type(self, unit: int) -> ir.IntType:
        types = {index.type for index, _ in self.terms}
        if self.is_wide(unit):
            return ir.U64 if types == {ir.U64} else ir.I64
        return ir.U32 if types == {ir.U32} and self.constant >= 0 else ir.I32

    def counted_in(self, unit: int, type_: ir.IntType, span: Span) -> ir.Expr:
        total: ir.Expr | None = None
        for index, scale in self.terms:
            term = build.convert(index, type_)
            if scale != unit:
                term = build.binary("*", term, type_.wrap(scale // unit))
            total = term if total is None else build.binary("+", total, term)
        constant = type_.wrap(self.constant // unit)
        if total is None:
            return ir.Const(type_, span, constant)
        return build.binary("+", total, constant) if constant else total
