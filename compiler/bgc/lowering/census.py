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


def own_accesses(statement: ir.Stmt) -> Iterator[tuple[ir.Element, Access]]:
    """Leaving out those of the bodies inside it."""
    return accesses_in(walk.map_bodies(statement, lambda _: ()))


def stores_to_memory(statement: ir.Stmt) -> bool:
    return isinstance(statement, ir.Store) and isinstance(statement.place, ir.Element)


class Census:
    """`accesses` has each distinct access with the first place that makes it."""

    def __init__(self, functions: Sequence[ir.Function], addresses: Addresses) -> None:
        self.accesses: dict[Holder, dict[Access, ir.Element]] = {}
        self.smallest_unit: dict[Holder, int] = {}
        for function in functions:
            for place, access in accesses_in(*(function.body or ())):
                view = addresses.view_of(place)
                unit = view.unit if isinstance(view, DirectView) else place.type.size
                for holder in holders_of(view):
                    self.accesses.setdefault(holder, {}).setdefault(access, place)
                    self.smallest_unit[holder] = min(unit, self.smallest_unit.get(holder, unit))
