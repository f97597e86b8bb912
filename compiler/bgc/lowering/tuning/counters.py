"""`atomicInc` and `atomicDec`, which WGSL lacks, as additions that never retry.

A counter may then pass its limit for a moment, and stands for its value modulo the limit plus one.
One that *starts* above the limit would look the same. So a dispatch surveys the counters first,
and if it finds such a one, the launch falls back on loops of compare-and-swap.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from bgc import ir
from bgc.analysis.effects import assigned_variables, call_graph
from bgc.analysis.ranges import Assumptions, analyze_ranges
from bgc.analysis.values import Evaluator
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.addresses import Addresses, DirectView
from bgc.lowering.census import Holder, holders_of, own_accesses
from bgc.lowering.editing import expand, map_functions, performs, spelling
from bgc.lowering.tuning.buffers import WORD, Buffers
from bgc.passes.building import variable_read, with_body

_STAND_INS = {"__bgc_atomic_inc": "atomic_inc", "__bgc_atomic_dec": "atomic_dec"}
# From this far past its start, a counter is brought back before it can overflow.
_FAR = 0xC000_0000
_MOST_SURVEYING_WORKGROUPS = 1024
_MOST_NODES_IN_LIMIT = 32


def name_counting(kernel: ir.Function) -> ir.Function:
    """Puts a builtin in place of each of the header's two loops."""

    def stand_in(function: ir.Function) -> ir.Function:
        if function.name not in _STAND_INS:
            return function
        out: list[ir.Stmt] = []
        old = build.result_of(
            _STAND_INS[function.name], out, *map(build.value, function.parameters)
        )
        return with_body(function, (*out, ir.Return(function.span, old)))

    counts = any(function.name in _STAND_INS for function in call_graph(kernel))
    return map_functions(kernel, stand_in) if counts else kernel


@dataclass(frozen=True)
class _Counters:
    """A variable's counters. Those in shared memory need no survey: the kernel sets them."""

    limit: ir.Expr
    counts_up: bool
    is_surveyed: bool

    def are_sound(self) -> ir.Expr:
        """The limit leaves room to pass it, or is never passed, and no counter starts above it."""
        has_room = build.binary(build.binary(self.limit, "+", 1), "<=", 1 << 31)
        fit = build.intrinsic("counters_fit", self.limit.span) if self.is_surveyed else None
        return build.both(fit, has_room)

    def distance(self, held: ir.Expr) -> ir.Expr:
        """How far it has counted. This is its own inverse."""
        return held if self.counts_up else build.binary(self.limit, "-", held)

    def wrapped(self, held: ir.Expr) -> ir.Expr:
        period = build.binary(self.limit, "+", 1)
        return self.distance(build.binary(self.distance(held), "%", period))


def count_by_adding(
    kernel: ir.Function, known: Assumptions, buffers: Buffers
) -> tuple[ir.Function, int]:
    """Also gives how many workgroups are to survey the counters."""
    assert known.grid and known.block
    body, addresses = kernel.body or (), buffers.addresses
    if not any(map(_counts, walk.statements(body))):
        return kernel, 0
    chosen = dict(_find_counters(kernel, buffers, known))

    def counters_at(place: ir.Place) -> _Counters | None:
        view = addresses.view_of(place) if isinstance(place, ir.Element) else None
        return chosen.get(view.variable) if isinstance(view, DirectView) else None

    def read(node: Any) -> Any:
        if not isinstance(node, ir.Load) or (counters := counters_at(node.place)) is None:
            return node
        held = build.convert(node, ir.U32)
        may_pass = build.both(counters.are_sound(), build.binary(counters.limit, "<", ir.U32.max))
        return build.convert(build.select(may_pass, counters.wrapped(held), held), node.type)

    def change(statement: ir.Stmt) -> list[ir.Stmt]:
        match statement:
            case ir.Perform(arguments=(ir.Address(place=ir.Element() as place), _)) if (
                counters := counters_at(place)
            ):
                return _count(statement, place, counters)
        return [statement]

    body = expand(tuple(walk.rewrite(statement, read) for statement in body), change)
    surveyed = {variable: each.limit for variable, each in chosen.items() if each.is_surveyed}
    if not surveyed:
        return with_body(kernel, body), 0
    threads, most = math.prod(known.block), max(buffers.sizes[each] for each in surveyed) // WORD
    workgroups = min(-(-most // threads), known.grid[0], _MOST_SURVEYING_WORKGROUPS)
    survey = [
        statement
        for variable, limit in surveyed.items()
        for statement in _survey(variable, limit, buffers, threads, workgroups)
    ]
    either = ir.If(kernel.span, build.intrinsic("is_survey", kernel.span), tuple(survey), body)
    return with_body(kernel, (either,)), workgroups


def _counts(statement: ir.Stmt) -> bool:
    return performs(statement, *_STAND_INS.values())


def _find_counters(
    kernel: ir.Function, buffers: Buffers, known: Assumptions
) -> Iterator[tuple[ir.Variable, _Counters]]:
    """The variables of words that are counted one way to one limit, and never set above it."""
    writes: dict[Holder, list[tuple[str, ir.Expr]]] = defaultdict(list)
    unfit: set[Holder] = set()
    for statement in walk.statements(kernel.body or ()):
        for place, access in own_accesses(statement):
            holders = holders_of(buffers.addresses.view_of(place))
            if not _is_word(place, buffers.addresses):
                unfit.update(holders)
            elif access.writes and isinstance(operand := walk.operands(statement)[-1], ir.Expr):
                writes[holders[0]].append((access.operation, operand))
    if not all(isinstance(holder, ir.Variable) for holder in unfit):
        return
    fixed, facts = _fixed_values(kernel), analyze_ranges(kernel, known)
    for variable, made in writes.items():
        assert isinstance(variable, ir.Variable)
        limits = [(name, _fixed(value, fixed)) for name, value in made if name != "store"]
        if variable in unfit or len({(name, at and spelling(at)) for name, at in limits}) != 1:
            continue
        name, limit = limits[0]
        if limit is None or name not in _STAND_INS.values():
            continue
        # Reads wrap everywhere, so a test around the counting says nothing of the limit.
        least = Evaluator(known).exact(limit).range.low
        stays_below = all(facts.range(v).within(0, least) for each, v in made if each == "store")
        is_surveyed = buffers.sizes.get(variable, 0) >= WORD
        is_known = is_surveyed or variable.space is ir.Space.SHARED
        if stays_below and is_known and least < 1 << 31:
            yield variable, _Counters(limit, name == "atomic_inc", is_surveyed)


def _fixed_values(kernel: ir.Function) -> dict[ir.Variable, ir.Expr]:
    """The variables that depend only on the launch's arguments, each in terms of those."""
    body = kernel.body or ()
    assigned = assigned_variables(body)
    values = {each: build.value(each) for each in kernel.parameters if each not in assigned}
    for statement in walk.statements(body):
        match statement:
            case ir.Declare(_, variable, value) if value and variable not in assigned:
                if known := _fixed(value, values):
                    values[variable] = known
    return values


def _fixed(value: ir.Expr, values: Mapping[Any, ir.Expr]) -> ir.Expr | None:
    for node in walk.descendants(value):
        is_open = isinstance(node, ir.Load) and variable_read(node) not in values
        if is_open or (isinstance(node, ir.Intrinsic) and not node.arguments):
            return None
    whole: ir.Expr = walk.rewrite(value, lambda node: values.get(variable_read(node), node))
    return whole if sum(1 for _ in walk.descendants(whole)) <= _MOST_NODES_IN_LIMIT else None


def _is_word(place: ir.Element, addresses: Addresses) -> bool:
    return place.type in (ir.I32, ir.U32) and isinstance(addresses.view_of(place), DirectView)


def _count(counting: ir.Perform, place: ir.Element, counters: _Counters) -> list[ir.Stmt]:
    """Whoever passes the limit tries once to wrap the counter. One who cuts in takes that over."""
    span, limit, out = counting.span, counters.limit, list[ir.Stmt]()
    cell = build.address(walk.replace(place, index=build.hold("at", place.index, out)))
    result = counting.result or ir.Variable("", ir.U32, span)
    step = build.u32(1 if counters.counts_up else ir.U32.max, span)

    adding: list[ir.Stmt] = []
    drawn = build.result_of("atomic_add", adding, cell, step)
    seen = build.hold("seen", build.binary(drawn, "+", step), adding)
    label, turn = ir.Label(), list[ir.Stmt]()
    found = build.result_of("atomic_cas", turn, cell, seen, counters.wrapped(seen))
    is_near = build.binary(counters.distance(seen), "<", _FAR)
    is_done = build.binary(build.binary(found, "==", seen), "||", is_near)
    turn += [build.when(is_done, ir.Break(span, label)), build.store(seen.place, found, span)]
    adding.append(ir.Loop(span, label, build.binary(seen, ">", limit), tuple(turn)))
    old = build.select(build.binary(drawn, ">", limit), counters.wrapped(drawn), drawn)
    adding.append(build.store(result, old, span))

    looping: list[ir.Stmt] = []
    old = build.result_of(counting.builtin.name, looping, cell, limit)
    looping.append(build.store(result, old, span))
    either = ir.If(span, counters.are_sound(), tuple(adding), tuple(looping))
    return [*out, build.declare(result, 0, span), either]


def _survey(
    variable: ir.Variable, limit: ir.Expr, buffers: Buffers, threads: int, workgroups: int
) -> list[ir.Stmt]:
    span, count, out = variable.span, buffers.sizes[variable] // WORD, list[ir.Stmt]()
    first = build.binary(build.intrinsic("block_idx_x", span), "*", threads)
    at = build.hold("at", build.binary(first, "+", build.intrinsic("invocation_index", span)), out)
    counter = buffers.addresses.element(DirectView(variable, WORD), ir.U32, at, span)
    check = build.when(build.binary(counter, ">", limit), build.perform("counter_misfits"))
    onward = build.store(at.place, build.binary(at, "+", threads * workgroups), span)
    return [*out, ir.Loop(span, ir.Label(), build.binary(at, "<", count), (check,), (onward,))]
