"""Starts a run of reads from buffers together, so that a thread waits for memory once.

A driver moves no read above a store to any buffer, nor out of its `if`. Here a *rehearsal* goes
first: a copy of the run's arithmetic and tests, which makes the reads and nothing else.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from bgc import ir
from bgc.analysis.effects import declared_variable, written_variable
from bgc.analysis.jumps import Jump
from bgc.analysis.pointers import Elsewhere
from bgc.analysis.ranges import Assumptions, RangeFacts, analyze_ranges
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.census import accesses_in, holders_of
from bgc.lowering.editing import unshare
from bgc.lowering.tuning.buffers import WORD, Buffers
from bgc.passes.building import with_body, zero
from bgc.passes.copying import Copier

# More would take so many registers that fewer threads could run.
_MOST_WORDS_AT_ONCE = 16


def read_early(kernel: ir.Function, known: Assumptions, buffers: Buffers) -> ir.Function:
    if buffers.fenced:
        return kernel
    kernel = with_body(kernel, unshare(kernel.body or ()))
    facts = analyze_ranges(kernel, known)

    def body(statements: ir.Body) -> ir.Body:
        out: list[ir.Stmt] = []
        for run in _runs(statements, buffers):
            rehearsed = _Rehearsal(buffers, facts).ahead_of(run) if len(run) > 1 else None
            out += rehearsed or (walk.map_bodies(each, body) for each in run)
        return tuple(out)

    return with_body(kernel, body(kernel.body or ()))


def _runs(body: ir.Body, buffers: Buffers) -> Iterator[ir.Body]:
    """Straight code with a few reads. Any other statement is a run of its own."""
    run: list[ir.Stmt] = []
    words = 0
    for statement in body:
        more = sum(
            -(-place.type.size // WORD)
            for place, access in accesses_in(statement)
            if not access.writes and buffers.holding(place)
        )
        if not all(map(_is_straight, walk.statements([statement]))):
            more = _MOST_WORDS_AT_ONCE + 1
        if words + more > _MOST_WORDS_AT_ONCE:
            yield tuple(run)
            run, words = [], 0
        run.append(statement)
        words += more
    yield tuple(run)


def _is_straight(statement: ir.Stmt) -> bool:
    if isinstance(statement, ir.Perform):
        return statement.builtin.effect is ir.Effect.ATOMIC
    is_volatile = any(access.volatile for _, access in accesses_in(statement))
    return not (is_volatile or isinstance(statement, Jump | ir.Loop | ir.Block | ir.Switch))


class _Rehearsal:
    """`unknown` has the variables and buffers whose present values it cannot have.

    `held` has, for each statement, the locals that stand for its reads.
    """

    def __init__(self, buffers: Buffers, facts: RangeFacts) -> None:
        self._buffers = buffers
        self._facts = facts
        self._unknown: set[object] = set()
        self._held: dict[ir.Stmt, dict[ir.Expr, ir.Variable]] = {}
        self._has_read = self._is_waiting = self._saves_a_wait = False

    def ahead_of(self, run: ir.Body) -> ir.Body | None:
        """None where a driver would do as well."""
        rehearsal = self._rehearse(run)
        if not self._saves_a_wait:
            return None
        held = [each for reads in self._held.values() for each in reads.values()]
        kept = {*held, *map(declared_variable, walk.statements(rehearsal))}
        borrowed = dict.fromkeys(map(written_variable, walk.statements(rehearsal)))
        copier = Copier()
        copies = [
            build.declare(copier.declare(each), each, each.span)
            for each in borrowed
            if each and each not in kept
        ]
        declarations = (build.declare(each, zero(each.type), each.span) for each in held)
        return (*declarations, *copies, *copier.body(rehearsal), *map(self._performed, run))

    def _rehearse(self, body: ir.Body) -> ir.Body:
        out: list[ir.Stmt] = []
        for statement in body:
            is_known = all(map(self._is_known, walk.operands(statement)))
            reads = (each for part in walk.operands(statement) for each in self._reads(part))
            for read in dict.fromkeys(reads):
                local = ir.Variable("early", read.type, read.span)
                self._held.setdefault(statement, {})[read] = local
                out.append(build.store(local, read, read.span))
                self._saves_a_wait |= self._is_waiting
                self._has_read = True
            match statement:
                case ir.If() if is_known:
                    out.append(walk.map_bodies(statement, self._rehearse))
                case ir.Declare(value=value) | ir.Store(_, ir.Var(), value) if value and is_known:
                    out.append(statement)
                case _:
                    self._pass_over(statement)
            is_hurdle = isinstance(statement, ir.If) or self._buffers.count_stores((statement,))
            self._is_waiting |= self._has_read and bool(is_hurdle)
        return tuple(out)

    def _pass_over(self, statement: ir.Stmt) -> None:
        self._unknown.update(map(written_variable, walk.statements([statement])))
        for place, access in accesses_in(statement):
            if access.writes:
                self._unknown.update(holders_of(self._buffers.addresses.view_of(place)))

    def _is_known(self, node: ir.Expr | ir.Place, may_read: bool = False) -> bool:
        if isinstance(node, ir.Element):
            buffer = self._buffers.holding(node)
            is_current = buffer and self._unknown.isdisjoint((buffer, Elsewhere.ANYWHERE))
            is_safe = may_read and is_current and self._buffers.is_proved(node, self._facts)
            return bool(is_safe) and self._is_known(node.index)
        if isinstance(node, ir.Var):
            return node.variable not in self._unknown
        return all(self._is_known(each, may_read) for each in walk.operands(node))

    def _reads(self, node: ir.Expr | ir.Place) -> Iterator[ir.Expr]:
        """Reads that are sure to be made, and whole choices that have reads in them."""
        is_choice = isinstance(node, ir.Select) or (
            isinstance(node, ir.Binary) and node.op in ("&&", "||")
        )
        is_read = isinstance(node, ir.Load | ir.Select) and any(accesses_in(node))
        if is_read and not ir.is_aggregate(node.type) and self._is_known(node, may_read=True):
            assert isinstance(node, ir.Expr)
            self._is_waiting |= self._has_read and is_choice
            yield node
        else:
            for operand in walk.operands(node)[: 1 if is_choice else None]:
                yield from self._reads(operand)

    def _performed(self, statement: ir.Stmt) -> ir.Stmt:
        held = self._held.get(statement, {})

        def operand(node: Any) -> Any:
            return build.value(held[node]) if node in held else walk.map_operands(node, operand)

        changed = walk.map_operands(statement, operand)
        return walk.map_bodies(changed, lambda body: tuple(map(self._performed, body)))
