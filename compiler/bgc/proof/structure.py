"""What the shape of some code says, whatever its values."""

from __future__ import annotations

from bgc import ir
from bgc.ir import walk


def tests(condition: ir.Expr) -> list[ir.Expr]:
    if isinstance(condition, ir.Binary) and condition.op == "&&":
        return tests(condition.left) + tests(condition.right)
    return [condition]


def can_leave(loop: ir.Loop) -> bool:
    """Whether anything but its condition can end the loop."""
    inside = list(walk.statements(loop.body + loop.step))
    labels = {each.label for each in inside if isinstance(each, ir.Loop | ir.Block)}
    return any(
        isinstance(each, ir.Return)
        or _has_effect(each, ir.Effect.STOP)
        or (isinstance(each, ir.Break) and each.label not in labels)
        or (isinstance(each, ir.Continue) and each.label not in {loop.label, *labels})
        for each in inside
    )


def barriers_in(body: ir.Body) -> int | None:
    """None if some are in branches or loops."""
    always = sum(_has_effect(each, ir.Effect.BARRIER) for each in body)
    in_all = sum(_has_effect(each, ir.Effect.BARRIER) for each in walk.statements(body))
    return always if always == in_all else None


def _has_effect(statement: ir.Stmt, effect: ir.Effect) -> bool:
    return isinstance(statement, ir.Perform) and statement.builtin.effect is effect


def only_computes(function: ir.Function) -> bool:
    """Whether a function can do nothing for its caller but give a number."""
    reached = walk.reachable_functions(function)
    types = (function.result, *(each.type for each in function.parameters))
    return all(isinstance(each, ir.BoolType | ir.IntType | ir.FloatType) for each in types) and all(
        _is_private(node) for each in reached for node in walk.descendants(*each.body or ())
    )


def stays_in_thread(node: ir.Node) -> bool:
    return _is_private(node) and not isinstance(node, ir.Deref)


def _is_private(node: ir.Node) -> bool:
    if isinstance(node, ir.Var):
        return node.variable.space in (ir.Space.LOCAL, ir.Space.LITERAL)
    return not isinstance(node, ir.Perform | ir.CallIndirect)
