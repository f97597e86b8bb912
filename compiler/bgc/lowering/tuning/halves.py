"""Holds 16-bit elements in WGSL's `f16`, its only narrow type, so that each is one access.

naga has no way from an `f16` to its bits. So this is for elements that are only moved about, or
converted to and from floats. All that they pass through changes type together.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from bgc import ir
from bgc.analysis.effects import call_graph, declared_variable
from bgc.ir import walk
from bgc.ir.evaluate import evaluate_builtin
from bgc.lowering import build
from bgc.lowering.addresses import Addresses, DirectView
from bgc.lowering.census import Holder, accesses_in, holders_of
from bgc.lowering.layout import F16, Home, Layout
from bgc.lowering.target import Target
from bgc.lowering.tuning.buffers import Buffers
from bgc.passes.building import with_body

_OWN_ARRAYS = (Home.BUFFER, Home.WORKGROUP, Home.PRIVATE)

# A register, a variable in memory, or a conversion.
_Member = Holder | ir.Intrinsic


def fit_for_halves(kernel: ir.Function, buffers: Buffers, target: Target) -> set[_Member]:
    """What could be, for the passes that come first and would spoil it."""
    return set[_Member]().union(*_groups(kernel, buffers, target))


def hold_as_halves(
    kernel: ir.Function, buffers: Buffers, target: Target, lay_out: Callable[[ir.Function], Layout]
) -> ir.Function:
    if not (groups := _groups(kernel, buffers, target)):
        return kernel
    regions = lay_out(kernel).regions
    chosen: set[_Member] = set()
    widened: set[_Member] = set()
    for group in groups:
        if all(regions[each].storage.home in _OWN_ARRAYS for each in regions.keys() & group):
            chosen |= group
            if any(_converts(each, "from_half") for each in group):
                widened |= group
    return with_body(kernel, _Retyping(buffers.addresses, chosen, widened).body(kernel.body or ()))


def _groups(kernel: ir.Function, buffers: Buffers, target: Target) -> list[set[_Member]]:
    """Those that have a buffer in them. A fenced kernel's accesses must stay atomic."""
    sizes = (place.type.size for place, _ in accesses_in(*kernel.body or ()))
    if not target.half_cells or buffers.fenced or F16.size not in sizes:
        return []
    groups = _Flows(kernel, buffers.addresses).closed_groups()
    return [group for group in groups if not group.isdisjoint(buffers.sizes)]


def _converts(node: object, name: str) -> bool:
    return isinstance(node, ir.Intrinsic) and node.builtin.name == name


def _as_float(bits: ir.Const) -> float:
    value = evaluate_builtin("from_half", [ir.U16.wrap(int(bits.value))], ir.F32)
    assert value is not None
    return value


def _has_16_bits(type_: ir.Type) -> bool:
    return isinstance(type_, ir.IntType) and type_.bits >= 16


def _members_at(place: ir.Place, addresses: Addresses) -> list[Holder]:
    if isinstance(place, ir.Element):
        return holders_of(addresses.view_of(place))
    assert isinstance(place, ir.Var)
    return [place.variable]


class _Flows:
    """What each value's low 16 bits are moved between. Any other use of it *opens* its group."""

    def __init__(self, kernel: ir.Function, addresses: Addresses) -> None:
        self._addresses = addresses
        self._links: dict[_Member, set[_Member]] = defaultdict(set)
        self._open: set[_Member | None] = set(kernel.parameters)
        for callee in call_graph(kernel).keys() - {kernel}:
            for element, _ in accesses_in(*callee.body or ()):
                self._open.update(_members_at(element, addresses))
        for statement in walk.statements(kernel.body or ()):
            match statement:
                case ir.Declare(_, variable, value) if _has_16_bits(variable.type):
                    if value:
                        self._move(value, variable)
                case ir.Store(_, place, value, False) if member := self._reach(place):
                    self._move(value, member)
                case _:
                    self._open.add(declared_variable(statement))
                    self._use(*walk.operands(statement))

    def closed_groups(self) -> Iterator[set[_Member]]:
        seen: set[_Member] = set()
        for first in self._links:
            if first not in seen:
                group = set(walk.reached([first], self._links.__getitem__))
                seen |= group
                if group.isdisjoint(self._open):
                    yield group

    def _reach(self, place: ir.Place) -> _Member | None:
        """What holds it, if it could be an `f16`."""
        if not _has_16_bits(place.type):
            return None
        if isinstance(place, ir.Var):
            return place.variable
        assert isinstance(place, ir.Element)
        view = self._addresses.view_of(place)
        if place.type.size != F16.size or not isinstance(view, DirectView):
            return None
        self._use(place.index)
        return view.variable

    def _move(self, value: ir.Expr, to: _Member) -> None:
        match value:
            case ir.Load(_, _, place, False) if member := self._reach(place):
                self._link(member, to)
            case ir.Convert(type_, _, operand) if all(map(_has_16_bits, (type_, operand.type))):
                self._move(operand, to)
            case ir.Select(_, _, condition, then, otherwise):
                self._use(condition)
                self._move(then, to)
                self._move(otherwise, to)
            case ir.Intrinsic(arguments=(number,)) if _converts(value, "to_half"):
                self._use(number)
                self._link(value, to)
            case ir.Const() if not math.isnan(_as_float(value)):
                self._link(to, to)
            case _:
                self._open.add(to)
                self._use(value)

    def _use(self, *nodes: ir.Expr | ir.Place) -> None:
        for node in nodes:
            if isinstance(node, ir.Intrinsic) and _converts(node, "from_half"):
                self._move(node.arguments[0], node)
                continue
            if isinstance(node, ir.Var | ir.Element):
                self._open.update(_members_at(node, self._addresses))
            self._use(*walk.operands(node))

    def _link(self, one: _Member, other: _Member) -> None:
        self._links[one].add(other)
        self._links[other].add(one)


class _Retyping:
    """`widened` has the groups whose halves become floats again."""

    def __init__(self, addresses: Addresses, chosen: set[_Member], widened: set[_Member]) -> None:
        self._addresses = addresses
        self._chosen = chosen
        self._widened = widened
        self._registers = {
            each: replace(each, type=F16) for each in chosen if isinstance(each, ir.Variable)
        }

    def body(self, body: ir.Body) -> ir.Body:
        return tuple(walk.map_bodies(self._statement(each), self.body) for each in body)

    def _statement(self, statement: ir.Stmt) -> ir.Stmt:
        match statement:
            case ir.Declare(span, variable, value) if variable in self._chosen:
                return ir.Declare(span, self._registers[variable], value and self._half(value))
            case ir.Store(span, place, value) if self._is_chosen(place):
                return ir.Store(span, self._place(place), self._half(value))
        return walk.map_operands(statement, self._other)

    def _is_chosen(self, place: ir.Place) -> bool:
        return _members_at(place, self._addresses)[0] in self._chosen

    def _place(self, place: ir.Place) -> ir.Place:
        if isinstance(place, ir.Var):
            return build.var(self._registers[place.variable], place.span)
        assert isinstance(place, ir.Element)
        return walk.replace(place, type=F16, index=self._other(place.index))

    def _half(self, value: ir.Expr) -> ir.Expr:
        span = value.span
        match value:
            case ir.Load():
                return ir.Load(F16, span, self._place(value.place))
            case ir.Convert():
                return self._half(value.operand)
            case ir.Select(_, _, condition, then, otherwise):
                test = self._other(condition)
                return ir.Select(F16, span, test, self._half(then), self._half(otherwise))
            case ir.Const():
                return ir.Convert(F16, span, ir.Const(ir.F32, span, _as_float(value)))
        assert isinstance(value, ir.Intrinsic)
        rounded = walk.map_operands(value, self._other)
        if value in self._widened:
            # A driver would drop a rounding to f16 that is widened again.
            return ir.Convert(F16, span, build.intrinsic("from_half", span, rounded))
        return ir.Convert(F16, span, rounded.arguments[0])

    def _other(self, node: Any) -> Any:
        if _converts(node, "from_half") and node in self._chosen:
            return ir.Convert(ir.F32, node.span, self._half(node.arguments[0]))
        return walk.map_operands(node, self._other)
