"""Makes every loop end, and gives it a step that WGSL's `continuing` can hold."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from bgc import ir
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.features import Use, use
from bgc.lowering.status import Failure


def budget_loops(
    function: ir.Function, ends: Callable[[ir.Loop], bool], budget: int, uses: list[Use]
) -> ir.Function:
    """Gives `function` itself if no loop changes.

    Each loop has a counter of its own, which keeps a loop that holds a barrier uniform.
    """
    loops = [s for s in walk.statements(function.body or ()) if isinstance(s, ir.Loop)]
    endless = {loop.label for loop in loops if not ends(loop)}
    if not endless and not any(_leaves(loop.step) for loop in loops):
        return function

    def change(statement: ir.Stmt) -> list[ir.Stmt]:
        if not isinstance(statement, ir.Loop):
            return [statement]
        loop = _step_in_body(statement) if _leaves(statement.step) else statement
        if loop.label not in endless:
            return [loop]
        uses.append(use("loop budget", loop.span))
        return _budgeted(loop, budget)

    return replace(function, body=build.expand(function.body or (), change))


def _leaves(step: ir.Body) -> bool:
    return any(
        isinstance(each, ir.Break | ir.Continue | ir.Return) for each in walk.statements(step)
    )


def _step_in_body(loop: ir.Loop) -> ir.Loop:
    label = ir.Label("body")

    def continues(statement: ir.Stmt) -> bool:
        return isinstance(statement, ir.Continue) and statement.label is loop.label

    body = loop.body
    if any(map(continues, walk.statements(body))):
        inner = build.expand(body, lambda s: [ir.Break(s.span, label) if continues(s) else s])
        body = (ir.Block(loop.span, label, inner),)
    return walk.replace(loop, body=(*body, *loop.step), step=())


def _budgeted(loop: ir.Loop, budget: int) -> list[ir.Stmt]:
    span = loop.span
    out: list[ir.Stmt] = []
    turns = build.declare("turns", build.u32(0, span), out)
    fail = build.perform("fail", span, build.u32(Failure.ENDLESS_LOOP, span))
    check = ir.If(span, build.binary("==", turns, budget), (fail, ir.Break(span, loop.label)))
    return [*out, walk.replace(loop, body=(check, build.increment(turns), *loop.body))]
