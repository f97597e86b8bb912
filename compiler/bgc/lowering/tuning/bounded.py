"""Gives a loop whose ends come from data, as over a sparse row, a copy for ends that are in range.

One test before the loop then stands for the guards and the budget of all its turns.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from bgc import ir
from bgc.analysis.effects import addressed_variables, assigned_variables, reads_only_registers
from bgc.analysis.loops import counters, mentioned
from bgc.analysis.ranges import Assumptions, RangeFacts, analyze_ranges
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.census import accesses_in
from bgc.lowering.tuning.buffers import Buffers
from bgc.passes.building import with_body
from bgc.passes.copying import Copier

_MOST_NODES = 300
# The indices under these two limits show how they grow with it. Both are above any thread's index.
_TRIED_LIMITS = 1 << 11, 1 << 12
_LEAST_LIMIT, _MOST_LIMIT = 8, 1 << 30


class _Ends(NamedTuple):
    """As they are before the first turn. A loop that tests `!=` must have them `in_order`."""

    low: ir.Expr
    high: ir.Expr
    in_order: bool

    def within(self, limit: int) -> ir.Expr:
        test = build.both(build.binary(self.low, ">=", 0), build.binary(self.high, "<=", limit))
        return build.both(test, build.binary(self.low, "<=", self.high)) if self.in_order else test


def bound_loops(
    kernel: ir.Function, known: Assumptions, buffers: Buffers, facts: RangeFacts
) -> ir.Function | None:
    """None if no loop would gain."""
    body = kernel.body or ()
    addressed = addressed_variables(body)
    loops = (each for each in walk.statements(body) if isinstance(each, ir.Loop))
    ends = {loop: found for loop in loops if (found := _ends(loop, addressed))}

    def supposing(limits: Mapping[ir.Loop, int]) -> RangeFacts:
        tests = {loop: (build.when(ends[loop].within(n), loop),) for loop, n in limits.items()}
        return analyze_ranges(with_body(kernel, _substituted(body, tests)), known)

    def doubts(loop: ir.Loop, facts: RangeFacts) -> int:
        unproved = sum(not buffers.is_proved(place, facts) for place, _ in accesses_in(loop))
        return unproved + (not facts.ends(loop))

    before = {loop: count for loop in ends if (count := doubts(loop, facts))}
    if not before:
        return None
    tried = [supposing(dict.fromkeys(before, limit)) for limit in _TRIED_LIMITS]
    limits = {loop: _limit(loop, buffers, *tried) for loop in before}
    facts = supposing(limits)
    choices = {
        loop: (ir.If(loop.span, ends[loop].within(limit), Copier().body((loop,)), (loop,)),)
        for loop, limit in limits.items()
        if doubts(loop, facts) < before[loop] and facts.most_turns(loop) > 1
    }
    return with_body(kernel, _substituted(body, choices)) if choices else None


def _ends(loop: ir.Loop, addressed: set[ir.Variable]) -> _Ends | None:
    """For a short innermost loop that counts to a fixed end, and in which threads do not meet."""
    test = loop.condition
    while isinstance(test, ir.Binary) and test.op == "&&":
        test = test.left
    if not isinstance(test, ir.Binary) or test.op not in ("<", "<=", ">", ">=", "!="):
        return None
    if not isinstance(test.left.type, ir.IntType) or test.left.type.size < 4:
        return None
    nodes = list(walk.descendants(*loop.body))
    if len(nodes) > _MOST_NODES or any(map(_is_loop_or_meeting, nodes)):
        return None
    if not reads_only_registers(test, addressed):
        return None
    stores, moving = counters(loop, addressed), mentioned(test, assigned_variables((loop,)))
    if len(moving) != 1 or not moving <= stores.keys():
        return None
    rises = test.op in ("<", "<=")
    if test.op == "!=":
        falls = any(_subtracts(each.value) for counter in moving for each in stores[counter])
        rises = bool(mentioned(test.left, moving)) != falls
    low, high = (test.left, test.right) if rises else (test.right, test.left)
    return _Ends(low, high, test.op == "!=")


def _is_loop_or_meeting(node: ir.Node) -> bool:
    if isinstance(node, ir.Perform):
        return node.builtin.effect is not ir.Effect.ATOMIC
    return isinstance(node, ir.Loop) or (isinstance(node, ir.Load | ir.Store) and node.volatile)


def _subtracts(step: ir.Expr) -> bool:
    match step:
        case ir.Binary(op=op, right=ir.Const(value=amount)):
            return (op == "-") == (amount > 0)
    return False


def _limit(loop: ir.Loop, buffers: Buffers, first: RangeFacts, second: RangeFacts) -> int:
    """The largest that keeps in range all the indices that it can."""
    limits = [_MOST_LIMIT]
    for place, _ in accesses_in(loop):
        (low, high), further = first.range(place.index), second.range(place.index).high
        if low >= 0 and further > high:
            room = buffers.length(place) - 1 - high
            step = _TRIED_LIMITS[1] - _TRIED_LIMITS[0]
            limits.append(_TRIED_LIMITS[0] + room * step // (further - high))
    return min(each for each in limits if each >= _LEAST_LIMIT)


def _substituted(body: ir.Body, loops: Mapping[ir.Loop, ir.Body]) -> ir.Body:
    def change(statement: ir.Stmt) -> ir.Body:
        if isinstance(statement, ir.Loop) and statement in loops:
            return loops[statement]
        return (walk.map_bodies(statement, lambda inner: _substituted(inner, loops)),)

    return tuple(each for statement in body for each in change(statement))
