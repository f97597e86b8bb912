"""Where jumps go."""

from __future__ import annotations

from typing import NamedTuple

from bgc import ir
from bgc.ir import walk


class Landing(NamedTuple):
    """Where a jump goes: past a loop or block, to a loop's step, or out of the kernel."""

    label: ir.Label | None
    continues: bool = False


EXIT = Landing(None)
Jump = ir.Break | ir.Continue | ir.Return


def target_of(jump: Jump) -> Landing:
    if isinstance(jump, ir.Return):
        return EXIT
    return Landing(jump.label, isinstance(jump, ir.Continue))


def jumps_to(label: ir.Label, kind: type[ir.Break | ir.Continue], body: ir.Body) -> bool:
    return any(isinstance(each, kind) and each.label is label for each in walk.statements(body))


def has_break(loop: ir.Loop) -> bool:
    """A `do` loop has one in its step."""
    return jumps_to(loop.label, ir.Break, loop.body + loop.step)


def escaping_jumps(*body: ir.Stmt) -> list[Jump]:
    """The jumps that leave these statements."""
    inside = list(walk.statements(body))
    labels = {each.label for each in inside if isinstance(each, ir.Loop | ir.Block)}
    return [j for j in inside if isinstance(j, Jump) and target_of(j).label not in labels]
