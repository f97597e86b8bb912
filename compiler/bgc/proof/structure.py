"""What the shape of some code says, whatever its values."""

from __future__ import annotations

from bgc import ir
from bgc.analysis.effects import has_effect
from bgc.analysis.jumps import Landing, escaping_jumps, target_of
from bgc.ir import walk


def tests(condition: ir.Expr) -> list[ir.Expr]:
    """The conditions that `&&` joins."""
    if isinstance(condition, ir.Binary) and condition.op == "&&":
        return tests(condition.left) + tests(condition.right)
    return [condition]


def can_leave(loop: ir.Loop) -> bool:
    """Whether anything but its condition can end the loop."""
    turn, next_turn = loop.body + loop.step, Landing(loop.label, continues=True)
    return any(target_of(jump) != next_turn for jump in escaping_jumps(*turn)) or any(
        has_effect(each, ir.Effect.STOP) for each in walk.statements(turn)
    )


def barriers_in(body: ir.Body) -> int | None:
    """None if some are in branches or loops."""
    always = sum(has_effect(each, ir.Effect.BARRIER) for each in body)
    in_all = sum(has_effect(each, ir.Effect.BARRIER) for each in walk.statements(body))
    return always if always == in_all else None


def stays_in_thread(node: ir.Node) -> bool:
    if isinstance(node, ir.Var):
        return node.variable.space in (ir.Space.LOCAL, ir.Space.LITERAL)
    return not isinstance(node, ir.Deref)
