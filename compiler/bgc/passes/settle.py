"""Settles what ranges decide: values that never vary, choices that always go one way, and signs.

A driver cannot do this itself, since it must allow for an overflow that the ranges rule out.
"""

from __future__ import annotations

from typing import Any

from bgc import ir
from bgc.analysis.ranges import Assumptions, Range, analyze_ranges
from bgc.analysis.values import UNCLAMPED
from bgc.ir.verify import verified
from bgc.ir.walk import map_bodies, map_operands, replace
from bgc.passes.building import reads_memory, with_body
from bgc.passes.fold import convert
from bgc.passes.unroll import as_tested_copies


@verified
def settle_by_ranges(function: ir.Function, assumptions: Assumptions) -> ir.Function:
    facts = analyze_ranges(function, assumptions)

    def operand(node: Any) -> Any:
        if isinstance(node, ir.Place | ir.Const):
            return map_operands(node, operand)
        if isinstance(node.type, ir.IntType | ir.BoolType):
            low, high = facts.range(node)
            if low == high and not reads_memory(node):
                return ir.Const(node.type, node.span, int(low))
        changed = map_operands(node, operand)
        match node:
            case ir.Binary(op="/" | "%", type=ir.IntType()):
                return _division(changed, facts.range(node.left), facts.range(node.right))
            case ir.Intrinsic(builtin=ir.Builtin(name="min" | "max")) if not reads_memory(node):
                return _extreme(changed, *map(facts.range, node.arguments))
            case ir.Intrinsic(builtin=ir.Builtin(name="scaled_index")) if facts.range(node).within(
                *UNCLAMPED
            ):
                index, factor = changed.arguments
                return ir.Binary(ir.I32, node.span, "*", index, convert(factor, ir.I32))
        return changed

    def body(statements: ir.Body) -> ir.Body:
        out: list[ir.Stmt] = []
        for each in statements:
            changed = map_bodies(map_operands(each, operand), body)
            # With its counter a constant, a loop of one turn could no longer be shown to end.
            if not isinstance(each, ir.Loop) or facts.most_turns(each) > 1:
                out.append(changed)
            elif isinstance(changed, ir.Loop) and not reads_memory(changed.condition):
                out += as_tested_copies(changed, 1)
            else:
                out.append(each)
        return tuple(out)

    return with_body(function, body(function.body or ()))


def _division(node: ir.Binary, dividend: Range, divisor: Range) -> ir.Expr:
    if dividend.low < 0 or divisor.low < 0:
        return node
    if node.op == "%" and isinstance(node.right, ir.Const) and divisor.low:
        whole = dividend.low - dividend.low % divisor.low
        if dividend.high < whole + divisor.low:
            return replace(node, op="-", right=replace(node.right, value=whole))
    if node.type != ir.I32:
        return node
    left, right = convert(node.left, ir.U32), convert(node.right, ir.U32)
    return convert(ir.Binary(ir.U32, node.span, node.op, left, right), ir.I32)


def _extreme(node: ir.Intrinsic, first: Range, second: Range) -> ir.Expr:
    if first.high > second.low and second.high > first.low:
        return node
    takes_first = (first.high <= second.low) == (node.builtin.name == "min")
    return node.arguments[0 if takes_first else 1]
