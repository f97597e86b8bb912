"""Barriers, votes and warp operations for a block in lockstep, through shared memory."""

from __future__ import annotations

from collections.abc import Callable

from bgc import ir
from bgc.diagnostics import NOWHERE, Span
from bgc.ir import walk
from bgc.ir.limits import WARP_SIZE
from bgc.lowering import build
from bgc.lowering.editing import performs, rewrite_functions
from bgc.lowering.threads.crew import INVOCATION, THREAD, WARP, Crew
from bgc.passes import simplify
from bgc.passes.building import zero

Library = Callable[[str], ir.Function]
FIRST_LANE = build.binary(WARP, "*", WARP_SIZE)


class Script:
    """A body in the making, which alternates between each thread's code and the workgroup's."""

    def __init__(self, crew: Crew) -> None:
        self._crew = crew
        self._done: list[ir.Stmt] = []
        self._for_each: list[ir.Stmt] = []

    def each(self, *statements: ir.Stmt) -> None:
        self._for_each += statements

    def together(self, *statements: ir.Stmt) -> None:
        self._done += [*self._crew.each(self._for_each), *statements]
        self._for_each = []

    def declare(self, *variables: ir.Variable) -> None:
        """Declares variables that last from one `each` to the next."""
        for variable in variables:
            if self._crew.slots > 1:
                self._done.append(self._crew.keep(variable))
            else:  # With a first value, an integer has a range.
                is_integer = isinstance(variable.type, ir.IntType)
                self.each(build.declare(variable, zero(variable.type) if is_integer else None))

    def keep(self, name: str, initial: build.Value, span: Span = NOWHERE) -> ir.Variable:
        variable = ir.Variable(name, build.value(initial).type)
        if self._crew.slots == 1:
            self.each(build.declare(variable, initial, span))
        else:
            self.declare(variable)
            self.each(build.store(variable, initial, span))
        return variable

    def barrier(self, span: Span = NOWHERE) -> None:
        self.together()
        if not (self._done and performs(self._done[-1], "barrier")):
            self.together(build.perform("barrier", span=span))

    def finish(self) -> ir.Body:
        self.together()
        return tuple(self._done)


class Tally:
    """A word that invocations change with atomics, and then all read as a uniform value."""

    def __init__(self) -> None:
        self._word = build.shared_words("tally")
        self._total = build.shared_words("total")

    def clear(self) -> ir.Stmt:
        return build.when(build.binary(INVOCATION, "==", 0), build.store(self._word, 0))

    def change(self, atomic: str, operand: build.Value, old: ir.Variable | None = None) -> ir.Stmt:
        return build.perform(atomic, build.address(self._word), operand, result=old)

    def count(self, vote: build.Value, script: Script, span: Span = NOWHERE) -> ir.Variable:
        count = ir.Variable("count", ir.U32)
        script.each(build.when(vote, self.change("atomic_add", 1)))
        script.barrier(span)
        script.together(*self.take(count, span))
        return count

    def take(self, total: ir.Variable, span: Span = NOWHERE) -> list[ir.Stmt]:
        """Declares `total` and clears the word. A barrier must come first."""
        old = ir.Variable("", ir.U32)
        move = self.change("atomic_exchange", 0, old), build.store(self._total, old)
        return [
            build.when(build.binary(INVOCATION, "==", 0), *move),
            build.perform("uniform_load", build.address(self._total), result=total, span=span),
        ]


def hold_open_votes(kernel: ir.Function) -> ir.Function:
    """Keeps the votes that nothing has proved needless."""

    def is_open(node: ir.Node) -> bool:
        return isinstance(node, ir.Intrinsic) and node.builtin.name == "is_proved"

    if not any(map(is_open, walk.descendants(*kernel.body or ()))):
        return kernel
    return simplify(rewrite_functions(kernel, lambda node: build.FALSE if is_open(node) else node))


class Exchange:
    """`active` is always the flag of the threads that take part, or None for all."""

    def __init__(self, crew: Crew, library: Library) -> None:
        self._crew = crew
        self._library = library
        self._lanes = build.shared_words("lanes", crew.capacity)
        self._tally: Tally | None = None
        self._spare_tally = Tally()  # Cleared where it is used, so that it can go without trace.

    def preparation(self) -> list[ir.Stmt]:
        return [self._tally.clear(), build.perform("barrier")] if self._tally else []

    def anyone(self, active: ir.Variable, script: Script) -> ir.Expr:
        return build.binary(self._count(active, script), "!=", 0)

    def anyone_unless_all(self, active: ir.Variable, script: Script) -> ir.Expr:
        """`anyone`, with no vote where a launch's sizes show that every thread is active."""
        if self._crew.slots > 1:
            return self.anyone(active, script)
        tally, voting = self._spare_tally, Script(self._crew)
        voting.together(tally.clear(), build.perform("barrier"))
        count, anyone = tally.count(active, voting), ir.Variable("anyone", ir.BOOL)
        voting.together(build.store(anyone, build.binary(count, "!=", 0)))
        in_doubt = build.negation(build.intrinsic("is_proved", NOWHERE, build.value(active)))
        script.together(build.declare(anyone, build.TRUE), build.when(in_doubt, *voting.finish()))
        return build.value(anyone)

    def meet(self, meeting: ir.Perform, active: ir.Variable | None, script: Script) -> None:
        span, result = meeting.span, meeting.result
        if result is None:
            script.barrier(span)
        elif meeting.builtin.name == "barrier_count":
            count = self._count(build.both(active, meeting.arguments[0]), script, span)
            script.together(build.declare(result, build.convert(count, ir.I32), span))
        else:
            script.declare(result)
            script.each(build.store(result, self._warp_result(meeting, active, script), span))
            script.barrier(span)

    def _count(self, vote: build.Value, script: Script, span: Span = NOWHERE) -> ir.Variable:
        self._tally = self._tally or Tally()
        return self._tally.count(vote, script, span)

    def _warp_result(
        self, operation: ir.Perform, active: ir.Variable | None, script: Script
    ) -> build.Value:
        def masked(operand: ir.Expr) -> ir.Expr:
            return build.select(active, operand, 0) if active else operand

        def held(operand: ir.Expr) -> build.Value:
            # Others may change the memory that it reads as soon as they have passed the barrier.
            return script.keep("", masked(operand)) if self._reads_memory(operand) else operand

        name, span = operation.builtin.name, operation.span
        if name == "active_mask":
            return self._ballot(active or build.TRUE, script, span)
        mask, offered, *lane = operation.arguments
        if name == "shuffle":
            source = build.binary(held(lane[0]), "%", WARP_SIZE)
            self._publish(masked(offered), script, span)
            return build.element(self._lanes, build.binary(FIRST_LANE, "+", source))
        members = held(mask)
        if name == "ballot":
            return build.binary(
                members, "&", self._ballot(build.both(active, offered), script, span)
            )
        key = held(offered)
        if active:
            present = self._ballot(active, script, span)
            members = script.keep("members", build.binary(members, "&", present))
            script.barrier(span)
        self._publish(key, script, span)
        return build.binary(members, "&", self._lanes_holding(key, script))

    @staticmethod
    def _reads_memory(operand: ir.Expr) -> bool:
        places = (node.place for node in walk.descendants(operand) if isinstance(node, ir.Load))
        return not all(isinstance(p, ir.Var) and p.variable.space is ir.Space.LOCAL for p in places)

    def _ballot(self, vote: build.Value, script: Script, span: Span) -> ir.Variable:
        self._publish(build.convert(vote, ir.U32), script, span)
        return self._lanes_holding(1, script)

    def _publish(self, word: build.Value, script: Script, span: Span) -> None:
        script.each(build.store(build.element(self._lanes, THREAD), word, span))
        script.barrier(span)

    def _lanes_holding(self, word: build.Value, script: Script) -> ir.Variable:
        lanes = ir.Variable("", ir.U32)
        warp = build.address(build.element(self._lanes, FIRST_LANE))
        script.each(build.call(self._library("__bgc_lanes_holding"), warp, word, result=lanes))
        return lanes
