"""Starts a run of reads from buffers together, so that a thread waits for memory once.

A driver moves no read above a store to any buffer, nor out of its `if`. Here a *rehearsal* goes
first: a copy of the run's arithmetic and tests, which makes the reads and nothing else.
"""

from __future__ import annotations

from collections.abc import Collection, Container, Iterator
from typing import Any

from bgc import ir
from bgc.analysis.effects import certain_operands, declared_variable, written_variable
from bgc.analysis.jumps import Jump
from bgc.analysis.pointers import Elsewhere
from bgc.analysis.ranges import Assumptions, RangeFacts, analyze_ranges
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.census import accesses_in
from bgc.lowering.editing import performs, unshare
from bgc.lowering.tuning.buffers import WORD, Buffers
from bgc.passes.building import with_body, zero
from bgc.passes.copying import Copier
from bgc.passes.fold import bits_of, reinterpret

# More would take so many registers that fewer threads could run.
MOST_WORDS_AT_ONCE = 16


def read_early(
    kernel: ir.Function, known: Assumptions, buffers: Buffers, halves: Container[object]
) -> ir.Function:
    """The buffers in `halves` stay fit to be held as such."""
    if buffers.fenced:
        return kernel
    kernel = with_body(kernel, unshare(kernel.body or ()))
    facts, written = analyze_ranges(kernel, known), buffers.written_by(*kernel.body or ())

    def inside(statement: ir.Stmt, in_loop: bool) -> ir.Stmt:
        in_loop |= isinstance(statement, ir.Loop)
        return walk.map_bodies(statement, lambda each: body(each, in_loop))

    def body(statements: ir.Body, in_loop: bool = False) -> ir.Body:
        out: list[ir.Stmt] = []
        for run in _runs(statements, buffers, in_loop):
            rehearsal = _Rehearsal(buffers, facts, written, halves)
            rehearsed = rehearsal.ahead_of(run) if len(run) > 1 else None
            out += rehearsed or (inside(each, in_loop) for each in run)
        return tuple(out)

    return with_body(kernel, body(kernel.body or ()))


def holds_reads_back(statement: ir.Stmt, buffers: Buffers) -> bool:
    """Whether a driver leaves later reads after it. A float's quotient has a branch in it."""
    return bool(buffers.count_stores((statement,))) or any(
        isinstance(node, ir.If | ir.Call | ir.Perform)
        or (isinstance(node, ir.Select) and any(accesses_in(node)))
        or (isinstance(node, ir.Binary) and node.op == "/" and node.type == ir.F32)
        for node in walk.descendants(statement)
    )


def is_exchange(statement: ir.Stmt) -> bool:
    return performs(statement, "subgroup_shuffle", "subgroup_ballot")


def lets_reads_pass(operation: ir.Perform, in_loop: bool = True) -> bool:
    """Elsewhere than in a loop, passing a barrier loses as often as it gains."""
    if performs(operation, "barrier"):
        return in_loop
    return operation.builtin.effect is ir.Effect.ATOMIC or is_exchange(operation)


def _runs(body: ir.Body, buffers: Buffers, in_loop: bool) -> Iterator[ir.Body]:
    """Straight code with a few reads. Any other statement is a run of its own."""
    run: list[ir.Stmt] = []
    words = 0
    for statement in body:
        more = sum(
            -(-place.type.size // WORD)
            for place, access in accesses_in(statement)
            if not access.writes and buffers.holding(place)
        )
        if not all(_is_straight(each, in_loop) for each in walk.statements([statement])):
            more = MOST_WORDS_AT_ONCE + 1
        if words + more > MOST_WORDS_AT_ONCE:
            yield tuple(run)
            run, words = [], 0
        run.append(statement)
        words += more
    yield tuple(run)


def _is_straight(statement: ir.Stmt, in_loop: bool) -> bool:
    if isinstance(statement, ir.Perform):
        return lets_reads_pass(statement, in_loop)
    is_volatile = any(access.volatile for _, access in accesses_in(statement))
    return not (is_volatile or isinstance(statement, Jump | ir.Loop | ir.Block | ir.Switch))


def _tie_together(held: list[ir.Variable], halves: Container[ir.Variable]) -> ir.Body:
    """Has the first seem to depend on all, or a driver moves reads of read-only buffers back."""
    if len(held) < 2:
        return ()
    first, *others = held

    nothing = bits_of(build.intrinsic("opaque", first.span, zero(ir.F32, first.span)))
    for each in others:
        value = build.value(each)
        if each in halves:
            value = build.intrinsic("from_half", each.span, build.convert(value, ir.U32))
        nothing = build.binary(nothing, "&", build.convert(bits_of(value), ir.U32))
    if first in halves:
        same = build.select(build.binary(nothing, "==", 0), first, zero(first.type, first.span))
        return (build.store(first, same, first.span),)
    own = bits_of(build.value(first))
    wide = ir.U64 if first.type.size == 8 else ir.U32
    tied = build.binary(build.convert(own, wide), "|", build.convert(nothing, wide))
    return (build.store(first, reinterpret(build.convert(tied, own.type), first.type), first.span),)


class _Rehearsal:
    """`unknown` has the variables and buffers whose present values it cannot have.

    `held` has, for each statement, the locals that stand for its reads.
    """

    def __init__(
        self,
        buffers: Buffers,
        facts: RangeFacts,
        written: Collection[object],
        halves: Container[object],
    ) -> None:
        self._written = written
        self._halves = halves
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
        held = {each: read for reads in self._held.values() for read, each in reads.items()}
        read_only = [each for each in held if not self._is_from(held[each], self._written)]
        integers = (each for each in held if isinstance(each.type, ir.IntType))
        halves = {each for each in integers if self._is_from(held[each], self._halves)}
        kept = {*held, *map(declared_variable, walk.statements(rehearsal))}
        borrowed = dict.fromkeys(map(written_variable, walk.statements(rehearsal)))
        copier = Copier()
        copies = [
            build.declare(copier.declare(each), each, each.span)
            for each in borrowed
            if each and each not in kept
        ]
        declarations = (build.declare(each, zero(each.type), each.span) for each in held)
        rehearsed = (*declarations, *copies, *copier.body(rehearsal))
        return (*rehearsed, *_tie_together(read_only, halves), *map(self._performed, run))

    def _is_from(self, read: ir.Expr, buffers: Container[object]) -> bool:
        return any(self._buffers.holding(place) in buffers for place, _ in accesses_in(read))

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
            self._is_waiting |= self._has_read and holds_reads_back(statement, self._buffers)
        return tuple(out)

    def _pass_over(self, statement: ir.Stmt) -> None:
        self._unknown.update(map(written_variable, walk.statements([statement])))
        self._unknown.update(self._buffers.written_by(statement))
        # After an exchange or a barrier, threads may take it that the others' stores are done.
        if any(is_exchange(s) or performs(s, "barrier") for s in walk.statements([statement])):
            self._unknown.update(self._written)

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
        is_read = isinstance(node, ir.Load | ir.Select) and any(accesses_in(node))
        is_number = isinstance(node.type, ir.IntType | ir.FloatType)
        if is_read and is_number and self._is_known(node, may_read=True):
            assert isinstance(node, ir.Expr)
            yield node
        else:
            for operand in certain_operands(node):
                yield from self._reads(operand)

    def _performed(self, statement: ir.Stmt) -> ir.Stmt:
        held = self._held.get(statement, {})

        def operand(node: Any) -> Any:
            return build.value(held[node]) if node in held else walk.map_operands(node, operand)

        changed = walk.map_operands(statement, operand)
        return walk.map_bodies(changed, lambda body: tuple(map(self._performed, body)))
