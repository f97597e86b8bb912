"""Makes every loop end, and gives it a step that WGSL's `continuing` can hold."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from bgc import ir
from bgc.analysis.jumps import Jump
from bgc.analysis.loops import mentioned
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.editing import expand
from bgc.lowering.features import Use, use
from bgc.lowering.status import Failure
from bgc.passes.branches import block, retarget
from bgc.passes.building import reads_memory, size, variable_read
from bgc.passes.copying import Copier
from bgc.passes.fold import negate
from bgc.passes.unroll import in_rounds

# So short a loop would spend much of its time on its budget.
_MOST_NODES_IN_ROUNDS, _TURNS_IN_A_ROUND = 120, 4


def budget_loops(
    function: ir.Function,
    ends: Callable[[ir.Loop], bool],
    budget: int,
    may_unroll: bool,
    uses: list[Use],
) -> ir.Function:
    """Gives `function` itself if no loop changes.

    Each loop has a counter of its own, which keeps a loop that holds a barrier uniform.
    """
    loops = [s for s in walk.statements(function.body or ()) if isinstance(s, ir.Loop)]
    endless = {loop.label for loop in loops if not ends(loop)}
    if not endless and not any(_jumps(loop.step) for loop in loops):
        return function

    def change(statement: ir.Stmt) -> list[ir.Stmt]:
        if not isinstance(statement, ir.Loop):
            return [statement]
        loop = _step_in_body(statement) if _jumps(statement.step) else statement
        if loop.label not in endless:
            return [loop]
        uses.append(use("loop budget", loop.span))
        if may_unroll and _is_short(loop):
            return _budgeted(in_rounds(loop, _TURNS_IN_A_ROUND), budget // _TURNS_IN_A_ROUND)
        return _budgeted(loop, budget)

    return replace(function, body=expand(function.body or (), change))


def hoist_tests(function: ir.Function) -> ir.Function:
    """Makes `while (n--)` a loop that tests `n` and then counts, which can be shown to end."""

    def change(loop: ir.Stmt) -> ir.Body:
        match loop:
            case ir.Loop(
                condition=ir.Const(value=1),
                body=(
                    ir.Declare(_, old, ir.Load(place=ir.Var(variable=counter)) as current) as keep,
                    ir.Store(place=ir.Var(variable=stored)) as count,
                    ir.If(_, is_done, (ir.Break(label=left),), ()),
                    *rest,
                ),
            ) if stored is counter and left is loop.label and variable_read(current):
                # One of 64 bits that has wrapped must keep its budget.
                if counter.type.size > 4 or reads_memory(is_done) or mentioned(is_done, {counter}):
                    return (loop,)
                test = walk.rewrite(is_done, lambda n: current if variable_read(n) is old else n)
                inner = walk.replace(loop, condition=negate(test), body=(keep, count, *rest))
                label = ir.Label("counted")
                turns = retarget((inner,), ir.Break, loop.label, label)
                return block(loop.span, label, (*turns, *Copier().body((keep, count))))
        return (loop,)

    return replace(function, body=expand(function.body or (), change))


def _is_short(loop: ir.Loop) -> bool:
    code = loop.body + loop.step
    if loop.unroll is not None or size(code) > _MOST_NODES_IN_ROUNDS:
        return False
    return not any(
        isinstance(each, ir.Loop | ir.Perform | ir.Call) for each in walk.statements(code)
    )


def _jumps(step: ir.Body) -> bool:
    return any(isinstance(each, Jump) for each in walk.statements(step))


def _step_in_body(loop: ir.Loop) -> ir.Loop:
    label = ir.Label("body")
    body = block(loop.span, label, retarget(loop.body, ir.Continue, loop.label, label))
    return walk.replace(loop, body=(*body, *loop.step), step=())


def _budgeted(loop: ir.Loop, budget: int) -> list[ir.Stmt]:
    span = loop.span
    out: list[ir.Stmt] = []
    turns = build.hold("turns", build.u32(0, span), out)
    fail = build.perform("fail", Failure.ENDLESS_LOOP, span=span)
    check = ir.If(span, build.binary(turns, "==", budget), (fail, ir.Break(span, loop.label)))
    return [*out, walk.replace(loop, body=(check, build.increment(turns), *loop.body))]
