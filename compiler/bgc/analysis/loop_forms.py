"""Reads a loop as the plain counting loop that it amounts to, given the state at its start."""

from __future__ import annotations

from bgc import ir
from bgc.analysis.effects import assigned_variables, declared_variable, reads_only_registers
from bgc.analysis.intervals import type_range
from bgc.analysis.jumps import jumps_to
from bgc.analysis.loops import counters, mentioned
from bgc.analysis.values import Evaluator
from bgc.ir.walk import replace, statements


def tested_first(loop: ir.Loop, state: Evaluator, addressed: set[ir.Variable]) -> ir.Loop:
    """A `do` loop as a `while` loop, if its test is sure to hold at the start."""
    part = "step" if loop.step else "body"
    *before, last = getattr(loop, part) or [None]
    match loop.condition, last:
        case ir.Const(value=1), ir.If(_, is_done, (ir.Break(label=loop.label),), ()):
            declared = set(map(declared_variable, statements(loop.body + loop.step)))
            is_skipped = not loop.step and jumps_to(loop.label, ir.Continue, loop.body)
            if is_skipped or mentioned(is_done, declared):
                return loop
            if reads_only_registers(is_done, addressed) and state.truth(is_done).if_true is None:
                return replace(loop, condition=_opposite(is_done), **{part: tuple(before)})
    return loop


def _opposite(test: ir.Expr) -> ir.Expr:
    """With `!=` in the open, where it is one."""
    if isinstance(test, ir.Binary) and test.op == "==":
        return replace(test, op="!=")
    return test.operand if isinstance(test, ir.Unary) else ir.Unary(ir.BOOL, test.span, "!", test)


def with_ordered_test(loop: ir.Loop, state: Evaluator, addressed: set[ir.Variable]) -> ir.Loop:
    """`i != end` as `i < end`, if `i` is sure to land on `end` from below."""
    test = loop.condition
    if not isinstance(test, ir.Binary) or test.op != "!=" or not isinstance(test.left, ir.Load):
        return loop
    stores, changed = counters(loop, addressed), assigned_variables((loop,))
    counter = next(iter(mentioned(test.left, stores)), None)
    is_fixed = reads_only_registers(test, addressed) and not mentioned(test.right, changed)
    if counter is None or not is_fixed:
        return loop
    gap = state.exact(test.right).form.minus(state.exact(test.left).form)
    with state.supposing():
        state.integers.set(counter, state.knowledge.symbol(type_range(counter.type)))
        stride = stride_of(counter, stores[counter], state)
    if not stride or not gap.is_multiple_of(stride):
        return loop
    if state.knowledge.bounds(gap.times(stride)).low < 0:
        return loop
    return replace(loop, condition=replace(test, op="<" if stride > 0 else ">"))


def stride_of(counter: ir.Variable, stores: list[ir.Store], state: Evaluator) -> int:
    """The constant that an iteration adds, perhaps wrapping; 0 if there is none."""
    before = state.integers.current[counter]
    with state.supposing():
        steps = [state.integer(each.value).form.minus(before) for each in stores]
    if any(step.terms for step in steps):
        return 0
    return ir.IntType(8 * counter.type.size, True).wrap(sum(step.constant for step in steps))
