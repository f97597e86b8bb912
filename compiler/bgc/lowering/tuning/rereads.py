"""Keeps what a test read, for its later parts and the code under it. A driver reads it again.

This is the compare-and-swap of a sort, and each step of a search for the largest.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any

from bgc import ir
from bgc.analysis.effects import certain_loads, own_nodes
from bgc.analysis.ranges import Assumptions, RangeFacts, analyze_ranges
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.addresses import DirectView
from bgc.lowering.census import accesses_in
from bgc.lowering.editing import expand
from bgc.lowering.tuning.buffers import Buffers
from bgc.passes.building import read, reads_memory, with_body

# Each part of a test becomes an `if` of its own.
_MOST_PARTS = 4
_Kept = dict[Hashable, ir.Variable]


def keep_tested_reads(kernel: ir.Function, known: Assumptions, buffers: Buffers) -> ir.Function:
    body = kernel.body or ()
    tests = (each.condition for each in walk.statements(body) if isinstance(each, ir.If))
    if all(buffers.holding(place) for place, _ in accesses_in(*tests)):
        return kernel
    return with_body(kernel, _Keeper(buffers, analyze_ranges(kernel, known)).body(body, {}))


def keep_within_tests(kernel: ir.Function, known: Assumptions, buffers: Buffers) -> ir.Function:
    """As in `a[j] < x || (a[j] == x && j < i)`, which then needs no branch."""
    body = kernel.body or ()
    if not any(map(_may_read_later, walk.descendants(*body))):
        return kernel
    facts = analyze_ranges(kernel, known)

    def key(node: ir.Node) -> Hashable:
        return _element_read(node, buffers, facts)

    def change(statement: ir.Stmt) -> list[ir.Stmt]:
        if isinstance(statement, ir.Loop):
            return [statement]
        tests = filter(_may_read_later, own_nodes(statement))
        later = {key(node) for test in tests for node in walk.descendants(walk.operands(test)[1])}
        out: list[ir.Stmt] = []
        kept: dict[Hashable, ir.Expr] = {}
        for load in (each for part in walk.operands(statement) for each in certain_loads(part)):
            if (found := key(load)) and found in later and found not in kept:
                kept[found] = build.hold("tested", load, out)

        def using(node: Any) -> Any:
            return kept.get(key(node)) or walk.map_operands(node, using)

        return [*out, walk.map_operands(statement, using)] if kept else [statement]

    return with_body(kernel, expand(body, change))


def _may_read_later(node: ir.Node) -> bool:
    return isinstance(node, ir.Binary) and node.op in ("&&", "||") and reads_memory(node.right)


def _element_read(node: ir.Node, buffers: Buffers, facts: RangeFacts) -> Hashable:
    """The same for two plain reads of one element that is proved to exist. Otherwise None."""
    if not isinstance(node, ir.Load) or node.volatile or ir.is_aggregate(node.type):
        return None
    if not isinstance(place := node.place, ir.Element) or not buffers.is_proved(place, facts):
        return None
    form = facts.form(place.index)
    return form and (buffers.addresses.view_of(place), place.type, form)


def _conjuncts(test: ir.Expr) -> list[ir.Expr]:
    if isinstance(test, ir.Binary) and test.op == "&&":
        return [*_conjuncts(test.left), *_conjuncts(test.right)]
    return [test]


class _Keeper:
    def __init__(self, buffers: Buffers, facts: RangeFacts) -> None:
        self._buffers = buffers
        self._facts = facts

    def body(self, body: ir.Body, kept: _Kept) -> ir.Body:
        out: list[ir.Stmt] = []
        for statement in body:
            if isinstance(statement, ir.If):
                out += self._if(statement, dict(kept))
            elif any(walk.bodies(statement)) or isinstance(statement, ir.Loop):
                out.append(walk.map_bodies(statement, lambda inner: self.body(inner, {})))
            else:
                out.append(self._using(statement, kept))
            kept = {} if kept and self._may_change(statement) else kept
        return tuple(out)

    def _if(self, statement: ir.If, kept: _Kept) -> ir.Body:
        span, again = statement.span, set(self._first_reads(statement))
        tests = [statement.condition] if statement.otherwise else _conjuncts(statement.condition)
        repeats = any(self._key(load) in again for test in tests for load in certain_loads(test))
        if not repeats or len(tests) > _MOST_PARTS:
            tests = [statement.condition]
        stages = []
        for test in tests:
            before: list[ir.Stmt] = []
            for load in certain_loads(test):
                if (key := self._key(load)) in again and key not in kept:
                    variable = ir.Variable("tested", load.type, load.span)
                    before.append(build.declare(variable, self._using(load, kept), load.span))
                    kept[key] = variable
            stages.append((before, self._using(test, kept)))
        then, otherwise = self.body(statement.then, kept), self.body(statement.otherwise, kept)
        for before, test in reversed(stages):
            then = (*before, ir.If(span, test, then, otherwise))
        return then

    def _first_reads(self, statement: ir.If) -> Iterator[Hashable]:
        """Those that each arm makes before anything could change them."""
        for arm in (statement.then, statement.otherwise):
            for each in arm:
                nodes = walk.descendants(*walk.operands(each))
                yield from filter(None, map(self._key, nodes))
                if self._may_change(each):
                    break

    def _key(self, node: ir.Node) -> Hashable:
        match node:
            case ir.Load(place=ir.Element() as place):
                view = self._buffers.addresses.view_of(place)
                if isinstance(view, DirectView) and view.variable.space is ir.Space.SHARED:
                    return _element_read(node, self._buffers, self._facts)
        return None

    def _may_change(self, statement: ir.Stmt) -> bool:
        inside = walk.statements([statement])
        return any(isinstance(each, ir.Perform) for each in inside) or any(
            access.writes or access.volatile for _, access in accesses_in(statement)
        )

    def _using(self, node: Any, kept: _Kept) -> Any:
        if not kept:
            return node
        if variable := kept.get(self._key(node)):
            return read(variable, node.span)
        return walk.map_operands(node, lambda each: self._using(each, kept))
