"""Makes each stage a loop over threads, which keep in memory what they carry to another stage."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from bgc import ir
from bgc.analysis.effects import (
    addressed_variables,
    assigned_variables,
    declared_variable,
    is_register,
)
from bgc.diagnostics import Span
from bgc.ir import walk
from bgc.ir.limits import WARP_SIZE
from bgc.passes.building import assign, read, with_body
from bgc.reference.blockwise.ranks import is_rank, picks_first_thread, ranks_that_pass
from bgc.reference.blockwise.stages import RANK, EachThread, EachWarp, Staged, is_common

# Makes the thread of a given rank the running one.
ENTER_THREAD = ir.Builtin("enter_thread", ("u32",), "void", ir.Effect.OUTPUT)


@dataclass(eq=False)
class ThreadLoop(ir.Label):
    threads: int = 0  # That it is charged for.


class BlockFunction(NamedTuple):
    """Each of `frames` threads has its own `stored` variables, arrays, structs and so on."""

    function: ir.Function
    stored: list[ir.Variable]
    frames: int


def with_thread_loops(staged: Staged, threads: int) -> BlockFunction:
    body = staged.function.body or ()
    builder = _Builder(body, staged, threads)
    body = builder.start() + builder.spine(body, None, staged.function.span)
    stored = [*staged.exchanged, *builder.homes.values(), *filter(None, [builder.returned])]
    frames = threads if builder.stage_count > 1 or builder.returned else 1
    return BlockFunction(with_body(staged.function, body), stored, frames)


def _number(value: int, span: Span) -> ir.Const:
    return ir.Const(ir.U32, span, value)


def _is_stage(statement: ir.Stmt) -> bool:
    return isinstance(statement, ir.Block) and isinstance(statement.label, EachThread)


def _has_return(body: ir.Body) -> bool:
    return any(isinstance(each, ir.Return) for each in walk.statements(body))


def _locals(body: ir.Body) -> dict[ir.Variable, None]:
    """Those that are declared or used, in order."""
    nodes = walk.descendants(*body)
    found = (
        node.variable if isinstance(node, ir.Var) else declared_variable(node)
        for node in nodes
        if isinstance(node, ir.Var | ir.Stmt)
    )
    return dict.fromkeys(filter(None, found))


class _Builder:
    def __init__(self, body: ir.Body, staged: Staged, threads: int) -> None:
        self._common, self._threads, self._span = staged.common, threads, staged.function.span
        stages = list(filter(_is_stage, walk.statements(body)))
        self.stage_count = len(stages)
        uses = Counter(variable for stage in stages for variable in _locals((stage,)))
        in_memory = addressed_variables(body).union(staged.exchanged)
        self.homes = {
            variable: ir.Variable("", variable.type)
            for variable, count in uses.items()
            if count > 1 and variable not in staged.common and is_register(variable, in_memory)
        }
        # A thread that returns from the last stage need not be remembered.
        earlier = body[:-1] if body and _is_stage(body[-1]) else body
        self.returned = ir.Variable("", ir.BOOL) if _has_return(earlier) else None

    def start(self) -> ir.Body:
        if not self.returned:
            return ()
        label = ThreadLoop(threads=self._threads)
        clear = assign(self.returned, ir.Const(ir.BOOL, self._span, 0), self._span)
        return _thread_loop(label, (clear,), range(label.threads), None, self._span)

    def spine(self, body: ir.Body, warp: ir.Variable | None, around: Span) -> ir.Body:
        """`warp` holds the rank of its first thread. `around` is the loop to blame for no end."""
        built: list[ir.Stmt] = []
        for statement in body:
            match statement:
                case ir.Perform():
                    pass
                case ir.Block(_, EachThread()):
                    built += self._stage(statement, warp, around)
                case ir.Block(_, EachWarp(), inner):
                    built += self._warps(inner, around)
                case _:
                    span = statement.span if isinstance(statement, ir.Loop) else around
                    change = partial(self.spine, warp=warp, around=span)
                    built.append(walk.map_bodies(statement, change))
        return tuple(built)

    def _warps(self, body: ir.Body, span: Span) -> ir.Body:
        first = ir.Variable("", ir.U32)
        more = ir.Binary(ir.BOOL, span, "<", read(first, span), _number(self._threads, span))
        turn = self.spine(body, first, span)
        loop = ir.Loop(span, ir.Label(), more, turn, (_advance(first, WARP_SIZE, span),))
        return ir.Declare(span, first, _number(0, span)), loop

    def _stage(self, stage: ir.Block, warp: ir.Variable | None, span: Span) -> ir.Body:
        """The loop leaves out the threads that are known to fail a test around the whole stage."""
        label = ThreadLoop(threads=WARP_SIZE if warp else self._threads)
        body, ranks, guard = stage.body, range(label.threads), None
        match body:
            case (ir.If(_, test, then, ()),):
                if not warp and (passing := ranks_that_pass(test, label.threads)):
                    body, ranks = then, passing
                elif self._holds_for_first_threads(test):
                    body, guard = then, test
        declared = set(map(declared_variable, walk.statements(body)))
        assigned = assigned_variables(body)
        carried = [(each, self.homes[each]) for each in _locals(body) if each in self.homes]
        body = (
            *(ir.Declare(span, v, read(home, span)) for v, home in carried if v not in declared),
            *self._with_jumps(body, stage.label, label),
            *(assign(home, read(v, span), span) for v, home in carried if v in declared | assigned),
        )
        if self.returned:
            body = (ir.If(span, read(self.returned, span), (), body),)
        if guard:
            body = (ir.If(span, guard, (), (ir.Break(span, label),)), *body)
        return _thread_loop(label, body, ranks, warp, span)

    def _holds_for_first_threads(self, test: ir.Expr) -> bool:
        """Whether no later thread passes the test once one has failed it."""
        match test:
            case ir.Binary(_, _, "<" | "<=", rank, end) | ir.Binary(_, _, ">" | ">=", end, rank):
                return is_rank(rank) and is_common(end, self._common)
        return picks_first_thread(test)

    def _with_jumps(self, body: ir.Body, stage: ir.Label, loop: ThreadLoop) -> ir.Body:
        built: list[ir.Stmt] = []
        for statement in body:
            span = statement.span
            if isinstance(statement, ir.Return):
                if self.returned:
                    built.append(assign(self.returned, ir.Const(ir.BOOL, span, 1), span))
                built.append(ir.Continue(span, loop))
            elif isinstance(statement, ir.Break) and statement.label is stage:
                built.append(ir.Break(span, loop))
            else:
                built.append(walk.map_bodies(statement, lambda b: self._with_jumps(b, stage, loop)))
        return tuple(built)


def _thread_loop(
    label: ThreadLoop, body: ir.Body, ranks: range, warp: ir.Variable | None, span: Span
) -> ir.Body:
    """In a `warp`, the ranks count from its first thread."""
    rank, first = ir.Variable("", ir.U32), read(warp, span) if warp else _number(0, span)
    more = ir.Binary(ir.BOOL, span, "<", read(rank, span), _plus(first, ranks.stop))
    turn = (ir.Perform(span, None, ENTER_THREAD, (read(rank, span),)), *body)
    loop = ir.Loop(span, label, more, turn, (_advance(rank, ranks.step, span),))

    def substitute(node: Any) -> Any:
        names_rank = isinstance(node, ir.Intrinsic) and node.builtin is RANK
        return read(rank, node.span) if names_rank else node

    return ir.Declare(span, rank, _plus(first, ranks.start)), walk.rewrite(loop, substitute)


def _plus(value: ir.Expr, number: int) -> ir.Expr:
    return ir.Binary(ir.U32, value.span, "+", value, _number(number, value.span))


def _advance(counter: ir.Variable, step: int, span: Span) -> ir.Store:
    return assign(counter, _plus(read(counter, span), step), span)
