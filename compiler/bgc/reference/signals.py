"""Finds the loads by which threads look at each other's progress, which race by design."""

from __future__ import annotations

from collections.abc import Iterator

from bgc import ir
from bgc.ir import walk
from bgc.reference.pauses import is_volatile, own_nodes


def signal_loads(body: ir.Body) -> set[ir.Node]:
    """These count as atomic: they may overlap atomics and volatile stores, but no plain store."""
    statements = list(walk.statements(body))
    found: set[ir.Node] = set()
    for statement in statements:
        if isinstance(statement, ir.Loop):
            found.update(filter(is_volatile, _deciding(statement)))
        elif isinstance(statement, ir.Return) or statement.span.file.library:
            found.update(filter(is_volatile, own_nodes(statement)))
        elif isinstance(statement, ir.If) and any(map(_is_atomic, statement.then)):
            # A test that saves an atomic, as in `if (x < *least) atomicMin(least, x)`.
            found.update(own_nodes(statement))
    # The first guess of a compare-and-swap loop.
    if any(isinstance(s, ir.Perform) and s.builtin.name == "atomic_cas" for s in statements):
        found.update(walk.descendants(*body))
    return found


def _is_atomic(statement: ir.Stmt) -> bool:
    return isinstance(statement, ir.Perform) and statement.builtin.effect is ir.Effect.ATOMIC


def _deciding(loop: ir.Loop) -> set[ir.Node]:
    """The nodes whose values reach, through locals, a test that can end the loop."""
    sources: dict[ir.Variable, list[ir.Stmt]] = {}
    pending: list[ir.Stmt] = [loop]
    for statement in walk.statements(loop.body + loop.step):
        match statement:
            case ir.Declare(_, variable) | ir.Store(_, ir.Var(_, _, variable)):
                sources.setdefault(variable, []).append(statement)
            case ir.If() if any(_exits(statement)):
                pending.append(statement)
    found: set[ir.Node] = set()
    while pending:
        for node in own_nodes(pending.pop()):
            found.add(node)
            if isinstance(node, ir.Var):
                pending += sources.pop(node.variable, ())
    return found


def _exits(statement: ir.Stmt) -> Iterator[bool]:
    return (isinstance(inner, ir.Break | ir.Return) for inner in walk.statements((statement,)))
