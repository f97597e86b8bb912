"""A function's storage: WebAssembly locals, and a frame on the stack in linear memory."""

from __future__ import annotations

import re

from bgc import ir
from bgc.analysis.effects import is_register
from bgc.ir.pointers import OFFSET_BITS
from bgc.wasm.allocation import Site
from bgc.wasm.layout import FREED, TABLE, UNWATCHED, Entry, Kind, align_up, state
from bgc.wasm.values import value_type
from bgc.wasm.writer.operators import UNLIKELY
from bgc.wasm.writer.unit import Unit

# Since a variable takes at least this much, a bound on the stack also bounds its allocations.
SLOT_ALIGNMENT = 16
FRAME = "local.get $frame"
LOCAL = re.compile(r"\$v\d+")  # Finds those that `Frame.local` has named.


class Frame:
    """A variable in the frame becomes an allocation only if the code needs a pointer to it."""

    def __init__(self, unit: Unit, addressed: set[ir.Variable]) -> None:
        self.size = 0
        self.locals: dict[str, str] = {}
        self.allocations: dict[ir.Variable, int] = {}
        self.set_maps: dict[ir.Variable, int] = {}
        self._unit = unit
        self._addressed = addressed
        self._registers: dict[ir.Variable, str] = {}
        self._offsets: dict[ir.Variable, int] = {}
        self._kind = Kind.LOCAL if unit.on_device else Kind.STACK
        self._limit = "device_limit" if unit.on_device else "host_limit"

    def local(self, type_: str) -> str:
        name = f"$v{len(self.locals)}"
        self.locals[name] = type_
        return name

    def in_register(self, variable: ir.Variable) -> bool:
        return is_register(variable, self._addressed)

    def register(self, variable: ir.Variable) -> str:
        if variable not in self._registers:
            self._registers[variable] = self.local(value_type(variable.type))
        return self._registers[variable]

    def reserve(self, size: int, alignment: int = SLOT_ALIGNMENT) -> int:
        offset = self.size
        self.size += align_up(max(size, 1), alignment)
        return offset

    def pack(self, scalars: list[ir.Variable]) -> None:
        """Keeps variables in the frame with no space between them. They can have no pointers."""
        self._addressed.update(scalars)
        for variable in sorted(scalars, key=lambda each: -each.type.size):
            self._offsets[variable] = self.reserve(variable.type.size, alignment=1)
        self.size = align_up(self.size, SLOT_ALIGNMENT)

    def offset(self, variable: ir.Variable) -> int:
        if variable not in self._offsets:
            self._offsets[variable] = self.reserve(variable.type.size)
        return self._offsets[variable]

    def address(self, offset: int) -> str:
        return f"{FRAME} i64.const {offset} i64.add"

    def pointer(self, variable: ir.Variable) -> str:
        self.offset(variable)
        index = self.allocations.setdefault(variable, len(self.allocations))
        return f"local.get $ids i64.const {index} i64.add i64.const {OFFSET_BITS} i64.shl"

    def push(self, overflow: str | None) -> str:
        """Takes the frame from the stack, or runs `overflow`. With None, it is known to fit."""
        if not self.size:
            return ""
        end = self.address(self.size)
        code = [f"{state.load('stack')} local.set $frame"]
        if overflow:
            code.append(f"{end} {state.load('stack_end')} i64.gt_u {UNLIKELY} if {overflow} end")
        code.append(state.store("stack", end))
        if self.allocations:
            following = f"local.get $ids i64.const {len(self.allocations)} i64.add"
            code.append(f"{state.load('next_local_id')} local.set $ids")
            code.append(state.store("next_local_id", following))
        return "\n".join(code)

    def open_allocations(self) -> str:
        code = []
        for variable in self.allocations:
            size = variable.type.size
            fields: dict[str, str | int] = {"base": self.address(self.offset(variable))}
            fields |= {self._limit: size, "size": size, "kind": self._kind}
            fields["site"] = self._unit.site(Site(variable.span, variable))
            if self._unit.on_device:
                followed = variable in self.set_maps
                fields["set_map"] = self.address(self.set_maps[variable]) if followed else 0
                fields["extra"] = UNWATCHED
            code.append(self._set_entry(variable, fields))
        return "\n".join(code)

    def pop(self) -> str:
        ended: dict[str, str | int] = {self._limit: 0, "kind": self._kind + FREED}
        code = [self._set_entry(variable, ended) for variable in self.allocations]
        if self.allocations:
            code.append(state.store("next_local_id", "local.get $ids"))
        if self.size:
            code.append(state.store("stack", FRAME))
        return "\n".join(code)

    def _set_entry(self, variable: ir.Variable, fields: dict[str, str | int]) -> str:
        row = f"local.get $ids i64.const {Entry.SIZE} i64.mul"
        start = TABLE + self.allocations[variable] * Entry.SIZE
        return " ".join(
            f"{row} {f'i64.const {value}' if isinstance(value, int) else value} "
            f"i64.store offset={start + Entry.offsets[field]}"
            for field, value in fields.items()
        )
