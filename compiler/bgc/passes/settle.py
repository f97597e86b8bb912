"""Settles what ranges decide: comparisons that always go one way, and signs that cannot matter.

A driver cannot do this itself, since it must allow for an overflow that the ranges rule out.
"""

from __future__ import annotations

from typing import Any

from bgc import ir
from bgc.analysis.ranges import Assumptions, analyze_ranges
from bgc.ir.evaluate import COMPARISONS
from bgc.ir.verify import verified
from bgc.ir.walk import descendants, map_bodies, map_operands
from bgc.passes.building import variable_read, with_body
from bgc.passes.fold import convert


@verified
def settle_by_ranges(function: ir.Function, assumptions: Assumptions) -> ir.Function:
    facts = analyze_ranges(function, assumptions)

    def is_natural(value: ir.Expr) -> bool:
        return facts.range(value).low >= 0

    def operand(node: Any) -> Any:
        changed = map_operands(node, operand)
        if not isinstance(node, ir.Binary):
            return changed
        if node.op in COMPARISONS and (verdict := facts.verdict(node)) is not None:
            return changed if _reads_memory(node) else ir.Const(ir.BOOL, node.span, int(verdict))
        divides = node.op in ("/", "%") and node.type == ir.I32
        if divides and is_natural(node.left) and is_natural(node.right):
            left, right = convert(changed.left, ir.U32), convert(changed.right, ir.U32)
            return convert(ir.Binary(ir.U32, node.span, node.op, left, right), ir.I32)
        return changed

    def body(statements: ir.Body) -> ir.Body:
        return tuple(map_bodies(map_operands(each, operand), body) for each in statements)

    return with_body(function, body(function.body or ()))


def _reads_memory(value: ir.Expr) -> bool:
    """A read may be out of bounds, and is kept so that it is reported."""
    loads = (node for node in descendants(value) if isinstance(node, ir.Load))
    return any(variable_read(load) is None for load in loads)
