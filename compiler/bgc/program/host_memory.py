"""Memory as library calls reach it, with the checks that host code gets."""

from __future__ import annotations

import re
import struct
from typing import Any, NoReturn

from bgc.diagnostics import Diagnostic
from bgc.diagnostics.codes import execution as checks
from bgc.ir.pointers import split_pointer
from bgc.wasm import Allocation, Fault, Kind, Machine
from bgc.wasm.explain import explain_range
from bgc.wasm.layout import AWAY, ID_COUNT

_ON_HOST = frozenset(kind for kind in Kind if kind.on_host)
_ZERO = re.compile(b"\0")


def describe(allocation: Allocation) -> str:
    return f"`{allocation.name}`" if allocation.name else "the allocation"


def range_problem(machine: Machine, pointer: int, size: int, subject: str) -> Diagnostic | None:
    """Why `size` bytes at `pointer` are not all there. `subject` names them in the message."""
    problem = explain_range(machine.caller, subject, pointer, size, machine.allocation(pointer))
    return problem and machine.traced(problem)


class HostMemory:
    """A bad pointer raises Fault at the user's call."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self._constants: dict[bytes, int] = {}

    @property
    def limit(self) -> int:
        return self.machine.memory_limit or 0

    @property
    def left(self) -> int:
        return self.limit - self.machine.used

    def read(self, pointer: int, size: int) -> bytes:
        return bytes(self.rest(pointer, size)[:size]) if size else b""

    def write(self, pointer: int, data: bytes) -> None:
        if data:
            self.rest(pointer, len(data))
            self.machine.write(pointer, data)

    def load(self, layout: str, pointer: int) -> tuple[Any, ...]:
        """`layout` is as the struct module spells it, little-endian and unpadded."""
        return struct.unpack("<" + layout, self.read(pointer, struct.calcsize("<" + layout)))

    def store(self, layout: str, pointer: int, *values: object) -> None:
        self.write(pointer, struct.pack("<" + layout, *values))

    def string(self, pointer: int, most: int = -1) -> bytes:
        """It ends at a zero byte, or else with its allocation or the `most` if given."""
        rest = self.rest(pointer) if most < 0 else self.rest(pointer, min(most, 1))[:most]
        end = _ZERO.search(rest)
        return bytes(rest[: end.start()] if end else rest)

    def slots(self, pointer: int) -> memoryview:
        """The 64-bit values from here to the end of the allocation."""
        rest = self.rest(pointer, 0) if pointer else memoryview(b"")
        return rest[: len(rest) // 8 * 8].cast("Q")

    def room(self, pointer: int) -> int:
        """The bytes from here to the end of the allocation."""
        allocation = self.machine.allocation(pointer)
        return allocation.pointer + allocation.size - pointer if allocation else 0

    def allocate(self, size: int, name: str = "") -> int:
        """As malloc does."""
        try:
            return self.machine.allocate(size, Kind.HOST, name, self.machine.caller)
        except MemoryError:
            return 0

    def copy_of(self, data: bytes) -> int:
        """Host memory that the runtime lends to the program."""
        pointer = self.allocate(len(data))
        self.write(pointer, data)
        return pointer

    def constant(self, text: bytes) -> int:
        """A string that lasts as long as the program, and that kernels can print too."""
        if text not in self._constants:
            self._constants[text] = self.machine.allocate(len(text) + 1, Kind.LITERAL)
            self.machine.write(self._constants[text], text)
        return self._constants[text]

    def rest(self, pointer: int, size: int = 1) -> memoryview:
        """From here to the end of the allocation, which must be at least `size` bytes away."""
        number, offset = split_pointer(pointer)
        entry = self.machine.entry(number if number < ID_COUNT else 0)
        base, end = entry.base, entry.size
        if entry.kind not in _ON_HOST or not 0 <= offset <= end - size:
            self._refuse(pointer, size)
        if entry.site == AWAY:
            self.machine.recall(number)
        return self.machine.processor.bytes[base + offset : base + end]

    def _refuse(self, pointer: int, size: int) -> NoReturn:
        if problem := range_problem(self.machine, pointer, size, "an argument of this call"):
            raise Fault(problem)
        allocation = self.machine.allocation(pointer)
        assert allocation is not None
        message = f"this call runs on the host, and {describe(allocation)} is device memory"
        hint = "copy it to the host with `cudaMemcpy` first"
        raise Fault(checks.DEVICE_POINTER.error(self.machine.caller, message, hint))
