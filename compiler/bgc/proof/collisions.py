"""Compares every two writes of a kernel, as made by two different threads."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import Literal

from bgc import ir
from bgc.analysis.affine import Form
from bgc.diagnostics import CompileError, Diagnostic, Span
from bgc.ir import walk
from bgc.passes.pipeline import simplify
from bgc.plan.call import Call
from bgc.proof.accesses import Access, Walker, walkable
from bgc.proof.formulas import at_least, both, either, negation, satisfy
from bgc.proof.omega import Budget, Model, TooHard, value_of
from bgc.proof.pairs import Pairs
from bgc.proof.values import REACH, Evaluator
from bgc.proof.wording import Writer, describe_collision
from bgc.recursion import deep_recursion

_WORK = 100_000  # Statements followed and inequalities combined: about half a second.
_MOST_COLLISIONS = 5


@dataclass(frozen=True)
class Proof:
    """`findings` name two threads that surely collide. `doubts` say, by line, what is left open."""

    findings: tuple[Diagnostic, ...] = ()
    doubts: tuple[tuple[int, str], ...] = ()

    @property
    def verdict(self) -> Literal["proved", "collision", "not proved"]:
        return "collision" if self.findings else "not proved" if self.doubts else "proved"

    def __repr__(self) -> str:
        if self.findings:
            return "\n".join(map(str, self.findings))
        if self.doubts:
            return "\n".join(f"not proved: line {line}: {why}" for line, why in self.doubts)
        return "proved: no two threads' writes collide"


def prove(call: Call) -> Proof:
    try:
        with deep_recursion():
            return _Prover(call).prove()
    except (TooHard, CompileError):
        return Proof(doubts=((call.kernel.span.line, "the kernel is too large to analyse"),))


def separate_blocks(call: Call, work: int = _WORK) -> dict[int, int] | None:
    """None unless it is proved that no block writes what another reads or writes.

    They may share allocations that they only add to. For each allocation that is written, it gives
    the size of the integers that are so shared, or 1.
    """
    try:
        with deep_recursion():
            return _Prover(call, reads=True, work=min(work, _WORK)).separate_blocks()
    except (TooHard, CompileError):
        return None


@lru_cache(maxsize=16)
def _flattened(kernel: ir.Function) -> ir.Function:
    return simplify(walkable(kernel))


def _orders_in_other_ways(kernel: ir.Function) -> bool:
    """Whether anything but a block's barrier may put one thread's write before another's."""
    for node in walk.descendants(*kernel.body or ()):
        if isinstance(node, ir.Load | ir.Store) and node.volatile:
            return True
        if isinstance(node, ir.Perform):
            effect = node.builtin.effect
            if effect in (ir.Effect.FENCE, ir.Effect.WARP) or node.builtin.name == "grid_sync":
                return True
            if effect is ir.Effect.ATOMIC and node.builtin.name != "atomic_add":
                return True
    return False


def _reaches_other_blocks(statement: ir.Stmt) -> bool:
    if isinstance(statement, ir.Perform):
        builtin = statement.builtin
        return builtin.effect is ir.Effect.OUTPUT or builtin.name == "grid_sync"
    return isinstance(statement, ir.Launch)


class _Prover:
    def __init__(self, call: Call, reads: bool = False, work: int = _WORK) -> None:
        self._kernel = kernel = _flattened(call.kernel)
        self._call = call
        self._budget = Budget(work)
        self._values = Evaluator(call, kernel)
        self._symbols = self._values.symbols
        walker = Walker(self._values, self._budget, reads)
        walker.run(kernel.body or ())
        self._accesses, self._pairs = walker.accesses, Pairs(self._values)
        self._may_be_ordered = _orders_in_other_ways(kernel)
        self._findings: dict[tuple[Span, Span], Diagnostic] = {}
        self._doubts: dict[int, str] = {}

    def prove(self) -> Proof:
        by_root: dict[object, list[Access]] = {}
        for write in self._accesses:
            if write.target is None:
                self._doubt(write, "where it writes is known only when it runs")
            else:
                by_root.setdefault(write.target.root, []).append(write)
        pairs = (p for writes in by_root.values() for p in combinations_with_replacement(writes, 2))
        for first, second in pairs:
            try:
                self._compare(first, second)
            except TooHard:
                self._doubt(second, "its index is too involved to analyse")
                break
            if len(self._findings) >= _MOST_COLLISIONS:
                break
        return Proof(tuple(self._findings.values()), tuple(sorted(self._doubts.items())))

    def separate_blocks(self) -> dict[int, int] | None:
        if any(map(_reaches_other_blocks, walk.statements(self._kernel.body or ()))):
            return None
        by_allocation: dict[int, list[Access]] = {}
        for each in self._accesses:
            if each.target is None:
                return None
            if isinstance(each.target.root, int):
                by_allocation.setdefault(each.target.root, []).append(each)
        written = {}
        for number, accesses in by_allocation.items():
            is_written = any(each.writes for each in accesses)
            # A table may be read at a 64-bit index from memory. Only a race could show the order.
            if any(self._may_stray(a) for a in accesses if is_written or not self._is_gather(a)):
                return None
            if all(each.tally and each.size == accesses[0].size for each in accesses):
                written[number] = accesses[0].size
            elif any(self._meet(a, b) for a in accesses if a.writes for b in accesses):
                return None
            elif is_written:
                written[number] = 1
        return written

    def _is_gather(self, access: Access) -> bool:
        return access.target is not None and self._symbols.is_opaque(access.target.offset)

    def _may_stray(self, access: Access) -> bool:
        """Whether it may go so far that it is in another allocation, or wraps round."""
        assert access.target is not None
        offset = access.target.offset
        if self._symbols.bounds(offset).within(-REACH, REACH - 1):
            return False
        far = either(at_least(offset, Form(REACH)), at_least(Form(-REACH - 1), offset))
        return satisfy(both(far, self._pairs.happens(access)), self._budget) is not None

    def _meet(self, write: Access, other: Access) -> bool:
        """Whether two blocks may reach the same bytes by them."""
        if self._pairs.are_plainly_apart(write, other):
            return False
        apart = negation(self._pairs.same(self._values.block))
        return satisfy(both(apart, self._pairs.overlap(write, other)), self._budget) is not None

    def _doubt(self, write: Access, why: str) -> None:
        span = self._call.kernel.span if write.span.file.library else write.span
        self._doubts.setdefault(span.line, why)

    def _compare(self, first: Access, second: Access) -> None:
        self._budget.spend(1)
        pairs = self._pairs
        if (first.span, second.span) in self._findings or pairs.are_plainly_apart(first, second):
            return
        if satisfy(pairs.collision(first, second), self._budget) is None:
            return
        for write in (first, second):
            assert write.target is not None
            if self._symbols.is_opaque(write.target.offset):
                self._doubt(write, "its index is not affine in thread, block and loop counters")
                return
        if self._may_be_ordered:
            self._doubt(second, "two threads may write here, unless warp calls or locks order them")
        elif (model := satisfy(pairs.collision(first, second, surely=True), self._budget)) is None:
            self._doubt(second, "whether two threads write here at once depends on the data")
        else:
            writers = self._writer(first, model, 0), self._writer(second, model, len(self._symbols))
            self._findings[first.span, second.span] = describe_collision(self._call, *writers)

    def _writer(self, write: Access, model: Model, shift: int) -> Writer:
        assert write.target is not None
        own = {symbol - shift: value for symbol, value in model.items()}
        block, thread = (
            tuple(value_of(index, own) for index in indices)
            for indices in (self._values.block, self._values.thread)
        )
        return Writer(write, block, thread, value_of(write.target.offset, own))
