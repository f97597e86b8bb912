"""Copies of allocations, from which a launch can run in a machine of its own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from bgc import ir
from bgc.ir.pointers import split_pointer
from bgc.wasm import Allocation, Loaded, Machine


@dataclass(frozen=True)
class Saved:
    allocation: Allocation
    data: bytes = b""
    set_map: bytes | None = None

    @classmethod
    def of(cls, machine: Machine, allocation: Allocation) -> Saved:
        if not holds_device_data(allocation):
            return cls(allocation)
        set_map = bytes(machine.set_map(allocation.pointer)) or None
        return cls(allocation, machine.read(allocation.pointer, allocation.size), set_map)


def holds_device_data(allocation: Allocation) -> bool:
    return allocation.kind.on_device and not allocation.freed


@contextmanager
def restored(module: ir.Module, saved: Sequence[Saved]) -> Iterator[Loaded]:
    """In a machine of its own, at the same pointers. Globals are matched by name and size."""
    with Machine() as machine:
        for each in saved:
            machine.adopt(each.allocation, initialized=each.set_map is None)
            entry = machine.entry(split_pointer(each.allocation.pointer)[0])
            machine.processor.bytes[entry.base : entry.base + len(each.data)] = each.data
            if each.set_map:
                machine.set_map(each.allocation.pointer)[:] = each.set_map
        yield machine.load(module, placed_globals(module, [each.allocation for each in saved]))


def placed_globals(module: ir.Module, allocations: Sequence[Allocation]) -> dict[ir.Variable, int]:
    def likeness(variable: ir.Variable) -> object:
        return variable.name, variable.space, variable.type.size

    kept = {each.variable: each.pointer for each in allocations}
    placed = {variable: kept[variable] for variable in module.globals if variable in kept}
    others = {
        likeness(old): at for old, at in kept.items() if old and old.name and old not in placed
    }
    for variable in module.globals:
        if variable not in placed and likeness(variable) in others:
            placed[variable] = others.pop(likeness(variable))
    return placed
