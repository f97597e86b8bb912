"""Cuts a kernel at its pauses into stages, each of which the threads run one after another.

The statements that contain a pause form the *spine*, which a block or a warp follows as one. So do
the *common* variables, which have one value for all of its threads.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from bgc import ir
from bgc.analysis.effects import (
    addressed_variables,
    assigned_variables,
    is_register,
    written_variable,
)
from bgc.analysis.jumps import EXIT, escaping_jumps
from bgc.analysis.uniformity import Level, Uniformity
from bgc.ir import Dim3, walk
from bgc.ir.limits import WARP_SIZE
from bgc.passes.building import assign, read, variable_read, with_body, zero
from bgc.reference.layout import Mode
from bgc.reference.pauses import REJOIN, Pauses

RANK = ir.Builtin("rank", (), "u32", ir.Effect.PURE)  # The running thread's, in its block.
# What a variable holds in the thread of a given rank.
OF_THREAD = ir.Builtin("of_thread", ("u32", "u32"), "u32", ir.Effect.PURE)

_WHOLE_WARP = (1 << WARP_SIZE) - 1
_WARP_CALLS = ("shuffle", "ballot", "warp_sync")


class EachThread(ir.Label):
    """Marks a block that is a stage. To break from it leaves out the remaining threads."""


class EachWarp(ir.Label):
    """Marks a block that the warps run one after another."""


class Irregular(Exception):
    """Threads may pause in different places, or in a way that only the scheduler knows."""


class Staged(NamedTuple):
    function: ir.Function
    common: set[ir.Variable]
    exchanged: list[ir.Variable]  # Those that other threads read.


def split_into_stages(kernel: ir.Function, block: Dim3) -> Staged:
    """Every function that pauses must have been inlined."""
    paused = Pauses(kernel, lambda each: each.body or (), tuple, Mode.PLAIN).bodies[kernel]
    kernel = _with_constant_parameters(with_body(kernel, paused))
    splitter = _Splitter(kernel, block)
    body = splitter.split(kernel.body or (), Level.BLOCK)
    return Staged(with_body(kernel, body), splitter.common, splitter.exchanged)


def is_common(value: ir.Expr, common: set[ir.Variable]) -> bool:
    for node in walk.descendants(value):
        match node:
            case ir.Load() if variable_read(node) not in common:
                return False
            case ir.Var(_, _, variable) if variable.space is ir.Space.LOCAL:
                if variable not in common:
                    return False
            case ir.Intrinsic(_, _, builtin) if builtin is RANK or "thread_idx" in builtin.name:
                return False
    return True


def _with_constant_parameters(kernel: ir.Function) -> ir.Function:
    """One that a thread could change becomes a local."""
    body = kernel.body or ()
    changing = assigned_variables(body) | addressed_variables(body)
    given = {
        each: replace(each) if each in changing or ir.is_aggregate(each.type) else each
        for each in kernel.parameters
    }
    copies = (
        ir.Declare(old.span, old, read(new, old.span))
        for old, new in given.items()
        if old is not new
    )
    return replace(kernel, parameters=tuple(given.values()), body=(*copies, *body))


def _pauses(statement: ir.Stmt, level: Level) -> bool:
    effects = (ir.Effect.BARRIER, ir.Effect.WARP) if level is Level.WARP else (ir.Effect.BARRIER,)
    return any(
        isinstance(each, ir.Perform) and each.builtin.effect in effects
        for each in walk.statements((statement,))
    )


def _is_spine(statement: ir.Stmt, level: Level) -> bool:
    """One that jumps to the spine is part of it."""
    jumps = any(not isinstance(each, ir.Return) for each in escaping_jumps(statement))
    return jumps or _pauses(statement, level)


def _levels(body: ir.Body, level: Level) -> Iterator[tuple[ir.Stmt, Level]]:
    """The statements that are directly in the spine, and who follows it there."""
    for statement in body:
        yield statement, level
        group = level if _is_spine(statement, level) else Level.WARP
        if _is_spine(statement, group):
            for inner in walk.bodies(statement):
                yield from _levels(inner, group)


def _common_variables(kernel: ir.Function) -> set[ir.Variable]:
    body = kernel.body or ()
    levels, addressed = dict(_levels(body, Level.BLOCK)), addressed_variables(body)
    if not any(_pauses(each, Level.WARP) for each in body):  # It needs only one stage.
        levels = {each: at for each, at in levels.items() if isinstance(each, ir.Declare)}
    writes: dict[ir.Variable, list[ir.Stmt]] = defaultdict(list)
    for statement in walk.statements(body):
        if variable := written_variable(statement):
            writes[variable].append(statement)
    common = {each for each in (*kernel.parameters, *writes) if is_register(each, addressed)}

    def stays_common(statements: list[ir.Stmt]) -> bool:
        return all(
            isinstance(each, ir.Declare | ir.Store)
            and each in levels
            and levels[each] is levels.get(statements[0])
            and (each.value is None or is_common(each.value, common))
            for each in statements
        )

    count = -1
    while count != len(common):
        count = len(common)
        for variable, statements in writes.items():
            if variable in common and not stays_common(statements):
                common.remove(variable)
    return common


class _Splitter:
    def __init__(self, kernel: ir.Function, block: Dim3) -> None:
        body = kernel.body or ()
        self._computed = _common_variables(kernel)  # By the spine. Stages set the others.
        self.common = set(self._computed)
        self.exchanged: list[ir.Variable] = []
        self._uniformity = Uniformity(body, block)
        self._returns = any(isinstance(each, ir.Return) for each in walk.statements(body))
        self._has_whole_warps = (
            math.prod(block) % WARP_SIZE == 0 and self._uniformity.of(EXIT) <= Level.WARP
        )

    def split(self, body: ir.Body, level: Level) -> ir.Body:
        spine: list[ir.Stmt] = []
        stage: list[ir.Stmt] = []
        for statement in body:
            sets_common = written_variable(statement) in self._computed
            if sets_common and isinstance(statement, ir.Declare):
                spine.append(statement)
            elif not sets_common and not _is_spine(statement, level):
                stage.append(statement)
            elif isinstance(statement, ir.Perform):
                start, before, after = self._exchange(statement)
                spine += *start, *self._stage((*stage, *before)), statement
                stage = list(after)
            else:
                spine += *self._stage(tuple(stage)), *self._control(statement, level)
                stage = []
        return *spine, *self._stage(tuple(stage))

    def _stage(self, body: ir.Body) -> ir.Body:
        if not body:
            return ()
        if not any(_pauses(each, Level.WARP) for each in body):
            return (ir.Block(body[0].span, EachThread(), body),)
        if not self._has_whole_warps:
            raise Irregular
        return (ir.Block(body[0].span, EachWarp(), self.split(body, Level.WARP)),)

    def _control(self, statement: ir.Stmt, level: Level) -> ir.Body:
        if self._uniformity.of(statement) > level:
            raise Irregular
        statement = walk.map_bodies(statement, lambda inner: self.split(inner, level))
        span = statement.span
        match statement:
            case ir.If(_, test) if not is_common(test, self.common):
                asking, answer = self._ask_first_thread(test)
                return *asking, walk.replace(statement, condition=answer)
            case ir.Switch(_, test) if not is_common(test, self.common):
                asking, answer = self._ask_first_thread(test)
                return *asking, walk.replace(statement, value=answer)
            case ir.Loop(_, label, test, body) if self._returns or not is_common(test, self.common):
                asking, answer = self._ask_first_thread(test)
                turn = *asking, ir.If(span, answer, (), (ir.Break(span, label),)), *body
                return (walk.replace(statement, condition=ir.Const(ir.BOOL, span, 1), body=turn),)
        return (statement,)

    def _ask_first_thread(self, test: ir.Expr) -> tuple[ir.Body, ir.Expr]:
        """The answer is zero once all have returned, which ends a loop."""
        start, span, label = self._new_common(test), test.span, EachThread()
        asking = assign(start.variable, test, span), ir.Break(span, label)
        return (start, ir.Block(span, label, asking)), read(start.variable, span)

    def _new_common(self, like: ir.Expr | ir.Variable) -> ir.Declare:
        variable = ir.Variable("", like.type)
        self.common.add(variable)
        return ir.Declare(like.span, variable, zero(like.type, like.span))

    def _exchange(self, pause: ir.Perform) -> tuple[ir.Body, ir.Body, ir.Body]:
        """What the spine does first, and what each thread does before and after a pause."""
        name, span, result, arguments = (
            pause.builtin.name,
            pause.span,
            pause.result,
            pause.arguments,
        )
        if name in _WARP_CALLS:
            if not isinstance(arguments[0], ir.Const) or arguments[0].value != _WHOLE_WARP:
                raise Irregular
        elif not name.startswith("barrier") and pause.builtin is not REJOIN:
            raise Irregular
        if result is None:
            return (), (), ()

        def combine(left: ir.Expr, op: ir.BinaryOp, right: ir.Expr | int) -> ir.Expr:
            operand = ir.Const(ir.U32, span, right) if isinstance(right, int) else right
            return ir.Binary(left.type, span, op, left, operand)

        rank = ir.Intrinsic(ir.U32, span, RANK, ())
        if name == "shuffle":
            offered, lane = ir.Variable("", ir.U32), ir.Variable("", ir.U32)
            self.exchanged.append(offered)
            source = combine(read(lane, span), "&", WARP_SIZE - 1)
            source = combine(combine(rank, "&", _WHOLE_WARP - WARP_SIZE + 1), "|", source)
            taken = ir.Intrinsic(ir.U32, span, OF_THREAD, (read(offered, span), source))
            offer = assign(offered, arguments[1], span), ir.Declare(span, lane, arguments[2])
            return (), offer, (ir.Declare(span, result, taken),)
        start = self._new_common(result)
        votes = read(start.variable, span)
        vote: ir.Expr = ir.Convert(result.type, span, arguments[-1])
        if name == "ballot":
            vote = combine(vote, "<<", combine(rank, "&", WARP_SIZE - 1))
        count = assign(start.variable, combine(votes, "+", vote), span)
        return (start,), (count,), (ir.Declare(span, result, votes),)
