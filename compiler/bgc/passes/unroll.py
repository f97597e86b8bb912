"""Unrolls loops.

A loop whose iterations can be counted is replaced by copies of its body, if they are small, if its
counter indexes a local array (which can then live in registers), or if `#pragma unroll` asks.
`#pragma unroll N` on any other counted loop runs N copies at a time, then the iterations left over.
Past the limits below a loop simply stays a loop.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

from bgc import ir
from bgc.analysis.effects import (
    addressed_variables,
    assigned_variables,
    reads_only_registers,
    written_variable,
)
from bgc.analysis.jumps import has_break
from bgc.analysis.loops import counters, has_loop, mentioned, steering
from bgc.analysis.places import root_variable
from bgc.analysis.ranges import Assumptions, analyze_ranges
from bgc.ir.builtins import LOWERED
from bgc.ir.verify import verified
from bgc.ir.walk import descendants, map_bodies, operands, replace, rewrite, statements
from bgc.passes.branches import block, retarget
from bgc.passes.building import reads_memory, size, variable_read, with_body
from bgc.passes.copying import Copier
from bgc.passes.fold import fold, negate


class Limit(NamedTuple):
    iterations: int
    size: int


UNASKED = Limit(iterations=32, size=1_024)
ASKED = Limit(iterations=256, size=16_384)
AROUND_LOOPS = Limit(iterations=64, size=2_048)  # Drivers are slow to compile copies of a loop.
SHORT = Limit(iterations=16, size=2_048)
# For a whole function.
MAX_GROWTH = 65_536
SHORT_GROWTH = 8_192

# What a copy of some code counts for against those limits.
Cost = Callable[[ir.Body], int]
_Values = dict[ir.Variable, ir.Const]
_Counters = dict[ir.Variable, list[ir.Store]]


@verified
def unroll_loops(
    function: ir.Function, max_growth: int = MAX_GROWTH, cost: Cost = size
) -> ir.Function:
    """Works from the inside out. Gives `function` itself if no loop is unrolled."""
    body = function.body or ()
    if not has_loop(body):
        return function
    unroller = _Unroller(addressed_variables(body), max_growth, cost)
    body = unroller.body(body)
    return with_body(function, body) if unroller.changed else function


@verified
def unroll_short_loops(function: ir.Function, assumptions: Assumptions, cost: Cost) -> ir.Function:
    """Those whose count differs between threads but is small, such as a block's load of a tile.

    Each copy keeps the loop's test. Gives `function` itself if no loop is unrolled.
    """
    facts = analyze_ranges(function, assumptions)
    room = SHORT_GROWTH

    def change(statement: ir.Stmt) -> ir.Body:
        nonlocal room
        loop = map_bodies(statement, lambda body: tuple(chain(*map(change, body))))
        if not isinstance(statement, ir.Loop) or not isinstance(loop, ir.Loop) or loop.unroll == 1:
            return (loop,)
        count = facts.most_turns(statement)
        # The last test is left out, so it must not be one that could read out of bounds.
        if count > SHORT.iterations or _last_test_may_read(loop):
            return (loop,)
        if (copies := int(count) * cost(loop.body + loop.step)) > min(SHORT.size, room):
            return (loop,)
        room -= copies
        return as_tested_copies(loop, int(count))

    body = tuple(chain(*map(change, function.body or ())))
    return with_body(function, body) if room < SHORT_GROWTH else function


def _last_test_may_read(loop: ir.Loop) -> bool:
    """Not in `j > 0 && a[j - 1] > x`, where only the first part can have ended the count."""
    match loop.condition:
        case ir.Binary(op="&&", left=counted, right=other) if not has_break(loop):
            assigned = assigned_variables((loop,))
            if not reads_memory(counted) and not _uses_plainly(other, assigned):
                return False
    return reads_memory(loop.condition)


def _uses_plainly(node: ir.Expr | ir.Place, variables: set[ir.Variable]) -> bool:
    """Other than to say where to read."""
    if isinstance(node, ir.Place):
        return isinstance(node, ir.Var) and node.variable in variables
    return any(_uses_plainly(each, variables) for each in operands(node))


def as_tested_copies(loop: ir.Loop, count: int) -> ir.Body:
    """What a loop of at most `count` iterations does."""
    return block(loop.span, loop.label, _repeated(_testing_inside(loop), count))


def in_rounds(loop: ir.Loop, count: int) -> ir.Loop:
    """The same loop, with so many iterations and the tests between them in each of its own."""
    body = _repeated(loop, 1) + _repeated(_testing_inside(loop), count - 1)
    return replace(loop, body=body, step=(), unroll=1)


def _testing_inside(loop: ir.Loop) -> ir.Loop:
    leave = ir.If(loop.span, negate(loop.condition), (ir.Break(loop.span, loop.label),))
    return replace(loop, body=(leave, *loop.body))


def _evaluate(value: ir.Expr | ir.Place, values: _Values) -> ir.Const | None:
    def substitute(node: ir.Expr | ir.Place) -> ir.Expr | ir.Place:
        variable = variable_read(node)
        return values[variable] if variable is not None and variable in values else fold(node)

    result = rewrite(value, substitute)
    return result if isinstance(result, ir.Const) else None


def _count_iterations(loop: ir.Loop, course: ir.Body, values: _Values, most: int) -> int | None:
    """Runs the statements that steer a loop on from `values`, for at most `most` iterations."""
    for count in range(most + 1):
        if (test := _evaluate(loop.condition, values)) is None:
            return None
        if not test.value:
            return count
        for statement in course if count < most else ():
            value, variable = (
                _evaluate(operands(statement)[-1], values),
                written_variable(statement),
            )
            if value is None:
                return None
            if variable:
                values[variable] = value
            elif value.value:
                return count + 1
    return None


def _indexes_local(loop: ir.Loop, variables: set[ir.Variable]) -> bool:
    """Whether an index into a local array depends on one of the variables."""
    for node in descendants(*loop.body):
        match node:
            case ir.Declare(_, variable, value) if value and variable.type in (ir.I32, ir.U32):
                if mentioned(value, variables):
                    variables.add(variable)
            case (
                ir.Element(base=base, index=index)
                | ir.Offset(
                    pointer=ir.Convert(operand=ir.Address(place=base)) | ir.Address(place=base),
                    index=index,
                )
            ):
                root = root_variable(base)
                if root and root.space is ir.Space.LOCAL and mentioned(index, variables):
                    return True
    return False


def _limit(loop: ir.Loop, counters: set[ir.Variable]) -> Limit:
    if loop.unroll is not None:
        return ASKED
    if not _indexes_local(loop, counters):
        return UNASKED
    return AROUND_LOOPS if has_loop(loop.body) else ASKED


def _would_part_lanes(loop: ir.Loop, constants: _Values) -> bool:
    """Whether lanes that must meet in it could come to the iterations left over at different times.

    A subgroup operation joins only the lanes that are at the same copy of it.
    """
    performed = (each.builtin for each in statements((loop,)) if isinstance(each, ir.Perform))
    if not any(each.effect is ir.Effect.WARP and each.name in LOWERED for each in performed):
        return False
    inputs = (n for n in descendants(loop.condition) if isinstance(n, ir.Load | ir.Intrinsic))
    return not set(map(variable_read, inputs)).issubset(constants)


def _repeated(loop: ir.Loop, count: int) -> ir.Body:
    """So many copies of the body and the step. Propagation then gives each its counters' values."""
    label = ir.Label("iteration")
    body = block(loop.span, label, retarget(loop.body, ir.Continue, loop.label, label))
    return tuple(each for _ in range(count) for each in Copier().body(body + loop.step))


class _Unroller:
    def __init__(self, addressed: set[ir.Variable], max_growth: int, cost: Cost) -> None:
        self.cost = cost
        self.addressed = addressed
        self.room = max_growth
        self.changed = False

    def body(self, body: ir.Body) -> ir.Body:
        result: list[ir.Stmt] = []
        constants: _Values = {}
        for statement in body:
            changed = map_bodies(statement, self.body)
            result += self.loop(changed, constants) if isinstance(changed, ir.Loop) else (changed,)
            for variable in assigned_variables((statement,)):
                constants.pop(variable, None)
            match statement:
                case ir.Declare(_, variable, ir.Const() as value) | ir.Store(
                    _, ir.Var(variable=variable), ir.Const() as value
                ):
                    constants[variable] = value
        return tuple(result)

    def loop(self, loop: ir.Loop, constants: _Values) -> ir.Body:
        if loop.unroll == 1:
            return (loop,)
        stores, course = counters(loop, self.addressed), steering(loop, self.addressed)
        if not stores and not course:
            return (loop,)
        steered = {variable for each in course if (variable := written_variable(each))}
        each = self.cost(loop.body + loop.step)
        limit = _limit(loop, steered.union(stores))
        most = min(loop.unroll or limit.iterations, limit.iterations)
        most = min(most, limit.size // each, self.room // each)
        start = {variable: constants[variable] for variable in steered if variable in constants}
        if (count := _count_iterations(loop, course, start, most)) is not None:
            result = block(loop.span, loop.label, _repeated(loop, count))
        elif (
            loop.unroll
            and most > 1
            and not _would_part_lanes(loop, constants)
            and (enough := self.enough_left(loop, stores, most))
        ):
            count = most
            main = ir.Loop(loop.span, ir.Label(), enough, _repeated(loop, count), unroll=1)
            result = (main, replace(loop, unroll=1))
        else:
            return (loop,)
        self.changed = True
        self.room -= each * count
        return result

    def enough_left(self, loop: ir.Loop, stores: _Counters, count: int) -> ir.Expr | None:
        """For `i < n` and `i += step`, a test that `count` iterations remain."""
        match loop.condition:
            case ir.Binary(op="<" | "<=", left=left, right=bound) if isinstance(
                left.type, ir.IntType
            ):
                is_cast = isinstance(left, ir.Convert) and left.operand.type.size == left.type.size
                counter = variable_read(operands(left)[0] if is_cast else left)
            case _:
                return None
        if counter not in stores or has_break(loop):
            return None
        match stores[counter]:
            case [ir.Store(value=ir.Binary(op="+", left=last, right=ir.Const(value=step)))]:
                reach = (count - 1) * int(step)
            case _:
                return None
        if variable_read(last) is not counter or not 0 < reach <= left.type.max:
            return None
        if not self.holds_still(bound, loop):
            return None
        # In this form the range analysis still follows the counter.
        span, type_ = loop.condition.span, left.type
        sooner = fold(ir.Binary(type_, span, "-", bound, ir.Const(type_, span, reach)))
        least = ir.Const(type_, span, type_.min + reach)
        has_room = fold(ir.Binary(ir.BOOL, span, ">=", bound, least))
        is_early = replace(loop.condition, right=sooner)
        enough: ir.Expr = fold(ir.Binary(ir.BOOL, span, "&&", has_room, is_early))
        return enough

    def holds_still(self, value: ir.Expr, loop: ir.Loop) -> bool:
        assigned = assigned_variables((loop,))
        return reads_only_registers(value, self.addressed) and not mentioned(value, assigned)
