"""Finds how each variable in memory is accessed, which decides the array that holds it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bgc import ir
from bgc.analysis.pointers import Elsewhere
from bgc.ir import walk
from bgc.lowering.addresses import Addresses, DirectView, View

Holder = ir.Variable | Elsewhere


class Access(NamedTuple):
    """`operation` is `load`, `store`, or the name of a builtin."""

    operation: str
    type: ir.Type
    volatile: bool = False

    @property
    def writes(self) -> bool:
        return self.operation not in ("load", "uniform_load")

    @property
    def atomic(self) -> bool:
        return self.operation.startswith("atomic")


def view_of(place: ir.Element, addresses: Addresses) -> View:
    assert isinstance(place.base, ir.Var)
    return addresses.views[place.base.variable]


def holders_of(view: View) -> list[Holder]:
    if isinstance(view, DirectView):
        return [view.variable]
    return [*view.variables, *([Elsewhere.ANYWHERE] if view.anywhere else [])]


def accesses_in(*nodes: ir.Node) -> Iterator[tuple[ir.Element, Access]]:
    for node in walk.descendants(*nodes):
        match node:
            case ir.Load(place=ir.Element() as place):
                yield place, Access("load", place.type, node.volatile)
            case ir.Store(place=ir.Element() as place):
                yield place, Access("store", place.type, node.volatile)
            case ir.Perform(arguments=(ir.Address(place=ir.Element() as place), *_)):
                yield place, Access(node.builtin.name, place.type)


class Census:
    """`accesses` has each distinct access with the first place that makes it."""

    def __init__(self, functions: Sequence[ir.Function], addresses: Addresses) -> None:
        self.accesses: dict[Holder, dict[Access, ir.Element]] = {}
        self.smallest_unit: dict[Holder, int] = {}
        self._addresses = addresses
        for function in functions:
            for place, access in accesses_in(*(function.body or ())):
                view = view_of(place, addresses)
                unit = view.unit if isinstance(view, DirectView) else place.type.size
                for holder in holders_of(view):
                    self.accesses.setdefault(holder, {}).setdefault(access, place)
                    self.smallest_unit[holder] = min(unit, self.smallest_unit.get(holder, unit))

    def count_in_buffers(self, code: ir.Body) -> int:
        """How many of its accesses may reach device memory."""
        views = (view_of(place, self._addresses) for place, _ in accesses_in(*code))
        return sum(
            not isinstance(view, DirectView) or view.variable.space is ir.Space.DEVICE
            for view in views
        )

    def before_last_barrier(self, kernel: ir.Function) -> set[Holder]:
        """What is accessed at a point from which a barrier may still be reached."""
        body = list(kernel.body or ())
        while body and not any(map(_is_barrier, walk.statements(body[-1:]))):
            body.pop()
        views = {view_of(place, self._addresses) for place, _ in accesses_in(*body)}
        return {holder for view in views for holder in holders_of(view)}


def _is_barrier(statement: ir.Stmt) -> bool:
    return isinstance(statement, ir.Perform) and statement.builtin.effect is ir.Effect.BARRIER
