"""Roughly how many of a driver's operations each node of the IR becomes."""

from __future__ import annotations

from functools import cache

from bgc import ir
from bgc.analysis.effects import has_effect
from bgc.ir import walk
from bgc.lowering.doubles import involves_double
from bgc.lowering.editing import performs
from bgc.lowering.target import Target
from bgc.passes.unroll import MAX_GROWTH, Cost

_EMULATED_DOUBLE = {"+": 140, "-": 140, "*": 200, "/": 250, "sqrt": 250}
_OTHER_EMULATED_DOUBLE = 40
_EMULATED_FMA = 180
# A loop, which costs a driver more than its operations do.
_LONG_DIVISION = 200
_GUARDED_ACCESS = 6
_PRINTING = 600  # Unrolling gains nothing beside the atomics of its record.


def operation_name(node: ir.Node) -> str:
    if isinstance(node, ir.Intrinsic):
        return node.builtin.name
    return node.op if isinstance(node, ir.Binary) else ""


def weight(node: ir.Node, target: Target) -> int:
    """Not counting its operands, or the function that it calls."""
    if isinstance(node, ir.Deref | ir.Element):
        return _GUARDED_ACCESS
    if isinstance(node, ir.Var | ir.Load | ir.Const | ir.Declare):
        return 0
    if not isinstance(node, ir.Unary | ir.Binary | ir.Convert | ir.Intrinsic):
        return 1
    name = operation_name(node)
    if not target.native_f64 and involves_double(node):
        return _EMULATED_DOUBLE.get(name, _OTHER_EMULATED_DOUBLE)
    if name == "fma" and not (target.hardware or target.native_f64):
        return _EMULATED_FMA
    if node.type in (ir.I64, ir.U64) and not target.native_int64:
        return _LONG_DIVISION if name in ("/", "%") else 5
    return 1


@cache  # What was optimised is kept by its cost, so that must be one object.
def unrolling_cost(target: Target, draft: bool = False) -> Cost:
    """Counts nodes, and each long emulation and printf in full. Drivers are slow to build many.

    A `draft` can afford only loops in which lanes meet, since those are harder to lower as loops.
    """

    def cost(body: ir.Body) -> int:
        if draft and not any(map(_joins_lanes, walk.statements(body))):
            return MAX_GROWTH
        nodes = walk.descendants(*body)
        weights = (_PRINTING if performs(n, "printf") else weight(n, target) for n in nodes)
        return sum(each if each >= _OTHER_EMULATED_DOUBLE else 1 for each in weights)

    return cost


def _joins_lanes(statement: ir.Stmt) -> bool:
    if isinstance(statement, ir.Store):
        return statement.volatile
    return has_effect(statement, ir.Effect.WARP)
