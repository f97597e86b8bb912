"""The events of one block, as the machine logs them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bgc import ir
from bgc.diagnostics import Diagnostic
from bgc.ir.dtypes import dtype_of
from bgc.ir.pointers import make_pointer, split_pointer
from bgc.reference.compiling import compile_job
from bgc.reference.execution import Execution
from bgc.reference.job import Job
from bgc.reference.layout import EVENT_SIZE, Mode
from bgc.reference.pauses import Trait
from bgc.reference.replay.buffers import Buffer, owner
from bgc.reference.storage import Storage
from bgc.reference.writer.unit import CompiledKernel
from bgc.wasm.allocation import Site
from bgc.wasm.layout import FIRST_DEVICE_SITE, FIRST_HEAP_ID, FIRST_THREAD_ID, Request

EVERY_WARP = (1 << 32) - 1
MAX_EVENTS = 1 << 21

Events = np.ndarray[Any, Any]
_EVENT = np.dtype(
    [
        ("site", "<u4"),
        ("thread", "<u2"),
        ("kind", "u1"),
        ("size", "u1"),
        ("turn", "<u4"),
        ("variable", "<u4"),
        ("pointer", "<u8"),
        ("value", "<u8"),
    ]
)


class Event(NamedTuple):
    """One row of a log. `variable` is the site of a shared or local array that is accessed."""

    site: int
    thread: int
    kind: int
    size: int
    turn: int
    variable: int
    pointer: int
    value: int


@dataclass(frozen=True)
class Log:
    job: Job
    block: int
    buffers: Sequence[Buffer]
    sites: Sequence[Site]
    shared: Mapping[int, ir.Variable]  # By their sites.
    events: Events
    complete: bool
    stopped: Diagnostic | None

    def event(self, index: int) -> Event:
        return Event(*self.events[index].item())

    def site(self, number: int) -> Site:
        return self.sites[number % FIRST_DEVICE_SITE]

    def variable(self, event: Event) -> ir.Variable | None:
        """The shared or local one that an access falls in."""
        if not FIRST_THREAD_ID <= split_pointer(event.pointer)[0] < FIRST_HEAP_ID:
            return None
        subject = self.site(event.variable).subject
        return subject if isinstance(subject, ir.Variable) else None

    def shared_size(self, variable: ir.Variable) -> int:
        is_dynamic = variable.space is ir.Space.DYNAMIC_SHARED
        return self.job.shared_bytes if is_dynamic else variable.type.size

    def decode(self, type_: ir.Type, data: bytes) -> object:
        """A number; a pointer as text; a struct as a dict and an array as a list."""
        if isinstance(type_, ir.PointerType):
            return self._spell(int.from_bytes(data[:8], "little"))
        return plain(np.frombuffer(data[: type_.size].ljust(type_.size, b"\0"), dtype_of(type_))[0])

    def _spell(self, pointer: int) -> str:
        if buffer := owner(self.buffers, pointer) or owner(self._shared_buffers, pointer):
            return f"&{buffer.name_element(pointer)}"
        return f"{pointer:#x}" if pointer else "nullptr"

    @cached_property
    def _shared_buffers(self) -> list[Buffer]:
        """A block's arrays are numbered in a row, so an access to one tells where all are."""
        for place, site in enumerate(self.shared):
            pointers = self.events["pointer"][self.events["variable"] == site]
            if len(pointers):
                first = split_pointer(int(pointers[0]))[0] - place
                return [
                    Buffer.of(each.name, make_pointer(number), self.shared_size(each), each.type)
                    for number, each in enumerate(self.shared.values(), first)
                ]
        return []


def plain(value: Any) -> object:
    if value.ndim:
        return [plain(each) for each in value]
    if value.dtype.names is not None:
        return {name: plain(value[name]) for name in value.dtype.names}
    return value.item()


class _Full(Exception):
    pass


class Logger:
    """Logs one block. Once it is full it stops, or with `keep_last` drops the older half."""

    mode = Mode.TRACE

    def __init__(self, block: int, warps: int, capacity: int, keep_last: bool) -> None:
        self._block, self._warps = block, warps
        self._size, self._keep_last = min(capacity, MAX_EVENTS) * EVENT_SIZE, keep_last
        self._start = 0
        self._data = b""
        self._kernel: CompiledKernel | None = None
        self.complete = True

    def run(self, execution: Execution) -> None:
        """Earlier blocks run only if this one could tell."""
        job = execution.job
        self._kernel = compile_job(execution.loaded.module, job, self.mode)
        blocks = range(self._block, self._block + 1)
        if Trait.WAITS in self._kernel.traits:
            blocks = range(job.block_count)
        elif Trait.ATOMIC in self._kernel.traits:
            execution.run(range(self._block))
        try:
            execution.run_pass(blocks, self)
        except _Full:
            self.complete = False
        execution.queued.clear()

    def prepare(self, execution: Execution, kernel: CompiledKernel, storage: Storage) -> None:
        registers = execution.grid
        self._start = registers.log_next = storage.take(self._size)
        registers.log_end = self._start + self._size
        registers.traced_block, registers.traced_warps = self._block, self._warps
        execution.handlers[Request.LOG_FULL] = lambda *_: self._make_room(execution)

    def _make_room(self, execution: Execution) -> None:
        if not self._keep_last:
            raise _Full
        self.complete = False
        memory, middle = execution.machine.processor.bytes, self._start + self._size // 2
        memory[self._start : middle] = memory[middle : self._start + self._size]
        execution.grid.log_next = middle

    def collect(self, execution: Execution, kernel: CompiledKernel) -> None:
        self._data = bytes(execution.machine.processor.bytes[self._start : execution.grid.log_next])

    def log(self, job: Job, buffers: Sequence[Buffer], stopped: Diagnostic | None) -> Log:
        assert self._kernel
        sites = self._kernel.code.sites
        arrays = {each.site: sites[each.site % FIRST_DEVICE_SITE] for each in self._kernel.shared}
        shared = {n: each for n, (_, each) in arrays.items() if isinstance(each, ir.Variable)}
        events = np.frombuffer(self._data, _EVENT)
        return Log(job, self._block, buffers, sites, shared, events, self.complete, stopped)
