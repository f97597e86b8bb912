"""A module placed in a machine."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from bgc import ir
from bgc.ir.pointers import FUNCTION_ALLOCATION, make_pointer, split_pointer
from bgc.wasm.allocation import KINDS, Site
from bgc.wasm.layout import Kind
from bgc.wasm.processor import Exports, Instances

if TYPE_CHECKING:
    from bgc.wasm.machine import Machine
    from bgc.wasm.writer.unit import Compiled


class Loaded:
    """Each global is an allocation of its own."""

    def __init__(
        self, machine: Machine, module: ir.Module, placed: Mapping[ir.Variable, int]
    ) -> None:
        self.machine = machine
        self.module = module
        self._pointers = dict(placed)
        self._own: list[int] = []
        self._linked: dict[Compiled, Exports] = {}
        new = [variable for variable in module.globals if variable not in placed]
        try:
            self._place([variable for variable in new if KINDS[variable.space] is not Kind.SHARED])
        except MemoryError:
            self.unload()
            raise

    def _place(self, variables: list[ir.Variable]) -> None:
        machine = self.machine
        for variable in variables:
            size, kind = variable.type.size, KINDS[variable.space]
            pointer = machine.allocate(size, kind, variable.name, variable.span, variable=variable)
            self._pointers[variable] = pointer
            self._own.append(pointer)
        for variable in variables:
            machine.write(self._pointers[variable], self.initial_bytes(variable))

    def initial_bytes(self, variable: ir.Variable) -> bytes:
        """With its pointers filled in. The rest of the variable starts as zeros."""
        end = max((relocation.offset + 8 for relocation in variable.relocations), default=0)
        data = bytearray(variable.initial.ljust(end, b"\0"))
        for relocation in variable.relocations:
            if isinstance(relocation.target, ir.Function):
                start = self.function_pointer(relocation.target)
            else:
                start = self.address(relocation.target)
            struct.pack_into("<Q", data, relocation.offset, (start + relocation.addend) % 2**64)
        return bytes(data)

    def address(self, variable: ir.Variable) -> int:
        if variable not in self._pointers:  # A polyfill's table is not among the module's globals.
            self._place([variable])
        return self._pointers[variable]

    def literals(self) -> dict[ir.Variable, int]:
        return {each: at for each, at in self._pointers.items() if each.space is ir.Space.LITERAL}

    def function(self, pointer: int) -> ir.Function | None:
        number, index = split_pointer(pointer)
        known = number == FUNCTION_ALLOCATION and 0 <= index < len(self.module.functions)
        return self.module.functions[index] if known else None

    def function_pointer(self, function: ir.Function) -> int:
        return make_pointer(FUNCTION_ALLOCATION, self.module.functions.index(function))

    @cached_property
    def instances(self) -> Instances:
        return Instances(self.machine.processor)

    def link(self, compiled: Compiled) -> Exports:
        if compiled not in self._linked:
            constants: dict[str, int] = {}
            for number, variable in enumerate(compiled.globals):
                pointer = constants[f"pointer{number}"] = self.address(variable)
                constants[f"base{number}"] = self.machine.entry(split_pointer(pointer)[0]).base
            library = self.link(compiled.library) if compiled.library else {}
            code = compiled.module.wait()
            self._linked[compiled] = self.instances.instantiate(code, constants, library)
        return self._linked[compiled]

    def linked_with(self, sites: Sequence[Site]) -> Compiled | None:
        return next((each for each in self._linked if each.sites is sites), None)

    def unload(self) -> None:
        """Frees the globals and the instances."""
        for pointer in self._own:
            self.machine.release(pointer)
        self._own.clear()
        self._pointers.clear()
        self._linked.clear()
        vars(self).pop("instances", None)
