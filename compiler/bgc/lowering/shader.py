"""A shader, with all that is needed to run it and to read what it reports."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

from bgc.diagnostics import Diagnostic, KernelError, Span
from bgc.diagnostics.codes.lowering import OUTPUT_LOST
from bgc.ir import Dim3
from bgc.lowering.arena import Arena, pack_arena
from bgc.lowering.arguments import BUFFER_ALIGNMENT, Arguments, Buffers, round_up, workgroups
from bgc.lowering.features import Use, refusal
from bgc.lowering.log import LOG_WORDS, LogSite, read_log
from bgc.lowering.status import STATUS_BYTES, FaultSite, Report, read_counts, read_faults
from bgc.lowering.target import Target
from bgc.lowering.uniforms import LaunchValues, Uniforms

BindingKind = Literal["parameters", "status", "scratch", "buffer", "arena"]

_MOST_DISPATCHES = 1 << 20
# Blocks take turns at scratch memory, so that a launch needs no more than this.
_MOST_SCRATCH_BYTES = 64 << 20


@dataclass(frozen=True)
class Binding:
    """A binding of group 0. `holds` names what it stores, as the source does."""

    index: int
    name: str
    kind: BindingKind
    type: str
    writable: bool
    holds: tuple[str, ...] = ()
    buffer: int | None = None
    page: int = 0
    constant: bool = False  # Bound as a uniform buffer.
    multiple: int = BUFFER_ALIGNMENT  # Of the bytes that are bound, for a buffer.

    def to_json(self) -> dict[str, object]:
        access = "read_write" if self.writable else "read"
        return {
            "binding": self.index,
            "name": self.name,
            "kind": self.kind,
            "type": self.type,
            "access": "uniform" if self.kind == "parameters" or self.constant else access,
            "holds": ", ".join(self.holds),
        }


class Window(NamedTuple):
    """The bytes to bind: of an allocation, or else of the buffer that the binding's kind names."""

    allocation: int | None
    offset: int
    size: int


class Dispatch(NamedTuple):
    workgroups: Dim3
    parameters: bytes


@dataclass(frozen=True)
class Bound:
    """A shader made ready for one launch. Status and scratch memory start as zeros."""

    windows: tuple[Window, ...]
    dispatches: tuple[Dispatch, ...]
    written: frozenset[int]
    arena: Arena | None
    status_size: int


@dataclass(frozen=True)
class MemoryUse:
    """Buffers are by their number in the launch. `anywhere` means any live allocation."""

    written: frozenset[int] = frozenset()
    in_arena: frozenset[int] = frozenset()
    reads_anywhere: bool = False
    writes_anywhere: bool = False
    scratch_per_block: int = 0
    # For each buffer, the size above which its indices would not fit in 31 bits.
    most_bytes: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Schedule:
    """`split` is set if the shader takes its first block and the grid's size as parameters.

    A workgroup runs `blocks_in_workgroup` neighbours along x. If there are `surveyors`, a dispatch
    of so many workgroups comes first: see `tuning.counters`.
    """

    split: bool = False
    serial: bool = False
    persistent: bool = False
    blocks_in_workgroup: int = 1
    surveyors: int = 0


@dataclass(frozen=True, eq=False)
class Shader:
    """`spans` has the source of each line, where there is one."""

    source: str
    spans: tuple[Span | None, ...]
    entry_point: str
    workgroup_size: Dim3
    workgroup_bytes: int
    bindings: tuple[Binding, ...]
    every_use: tuple[Use, ...]
    warnings: tuple[Diagnostic, ...]
    target: Target
    span: Span
    buffers_of: Callable[[Arguments], Buffers]
    uniforms: Uniforms
    memory: MemoryUse
    schedule: Schedule
    fault_sites: tuple[FaultSite, ...]
    log_sites: tuple[LogSite, ...]

    @property
    def uses(self) -> tuple[Use, ...]:
        """The lowering plan: a row for each feature and line, or with no line if it has none."""
        rows = {(each.line or 0, each.feature.name): each for each in self.every_use}
        placed = {name for line, name in rows if line}
        return tuple(rows[line, name] for line, name in sorted(rows) if line or name not in placed)

    @property
    def logs(self) -> bool:
        return bool(self.log_sites)

    @property
    def repeats(self) -> bool:
        return self.schedule.persistent

    def bind(self, arguments: Arguments) -> Bound:
        buffers = self.buffers_of(arguments)
        if any(buffers.sizes[buffer] > most for buffer, most in self.memory.most_bytes):
            raise self._refusal("a buffer has more elements than a shader can index")
        arena = self._arena(arguments, buffers)
        values = LaunchValues(arguments, buffers, arena)
        parameters = self.uniforms.pack(values)
        grid = workgroups(arguments.grid, self.schedule.blocks_in_workgroup)
        chunk = self._chunk(grid)
        blocks = math.prod(grid if self.schedule.persistent else chunk)
        scratch_size = blocks * self.memory.scratch_per_block
        if scratch_size > self.target.page_size:
            raise self._refusal("its blocks' local and shared memory does not fit one binding")
        status_size = STATUS_BYTES + (4 * LOG_WORDS if self.logs else BUFFER_ALIGNMENT)
        sizes = {
            "parameters": len(parameters),
            "status": status_size,
            "scratch": scratch_size,
            "arena": arena.size if arena else 0,
        }
        windows = tuple(self._window(binding, buffers, sizes) for binding in self.bindings)
        written = [buffers.allocations[buffer] for buffer in self.memory.written]
        return Bound(
            windows,
            (*self._survey(values), *self._dispatches(grid, chunk, parameters)),
            frozenset(arguments.sizes if self.memory.writes_anywhere else written),
            arena,
            status_size,
        )

    def log_bytes(self, header: bytes) -> int:
        """How much of the status buffer `decode` needs, given its first `STATUS_BYTES`."""
        return STATUS_BYTES + 4 * min(read_counts(header)[1], LOG_WORDS)

    def decode(self, data: bytes, arguments: Arguments) -> Report:
        sizes = self.buffers_of(arguments).sizes
        together = self.schedule.blocks_in_workgroup
        report = read_faults(data, self.fault_sites, arguments.block, together, sizes)
        report.again, logged = read_counts(data)
        log = bytes(data[STATUS_BYTES : self.log_bytes(data)])
        report.printed, report.requests = read_log(log, self.log_sites)
        if logged > LOG_WORDS:
            message = f"the kernel's log is full at {LOG_WORDS >> 18} MiB, and the rest is lost"
            loses_work = any(site.kind != "printf" for site in self.log_sites)
            make = OUTPUT_LOST.error if loses_work else OUTPUT_LOST.warning
            report.add(make(self.log_sites[0].span, message), stops=loses_work)
        return report

    def _refusal(self, reason: str) -> KernelError:
        return KernelError(refusal(self.span, reason))

    def _arena(self, arguments: Arguments, buffers: Buffers) -> Arena | None:
        pages = sum(binding.kind == "arena" for binding in self.bindings)
        if not pages:
            return None
        own = [buffers.allocations[buffer] for buffer in sorted(self.memory.in_arena)]
        numbers = arguments.sizes if self.memory.reads_anywhere else own
        page_size = self.target.page_size
        arena = pack_arena(
            {number: arguments.sizes[number] for number in numbers},
            least_size=(pages - 1) * page_size + BUFFER_ALIGNMENT,
        )
        if arena.size > pages * page_size:
            raise self._refusal(
                f"it can reach {arena.size >> 20} MiB through pointers, "
                f"and only {pages * page_size >> 20} MiB can be bound"
            )
        return arena

    def _window(self, binding: Binding, buffers: Buffers, sizes: dict[str, int]) -> Window:
        if binding.buffer is None:
            allocation, size = None, sizes[binding.kind]
        else:
            allocation = buffers.allocations[binding.buffer]
            size = round_up(max(buffers.sizes[binding.buffer], 1), binding.multiple)
        if binding.kind not in ("buffer", "arena"):
            return Window(None, 0, size)
        offset = binding.page * self.target.page_size
        return Window(allocation, offset, min(size - offset, self.target.page_size))

    def _chunk(self, grid: Dim3) -> Dim3:
        """The most workgroups along each axis that one dispatch runs."""
        room = math.prod(grid)
        if self.schedule.serial:
            room = 1
        elif self.memory.scratch_per_block and not self.schedule.persistent:
            most_bytes = min(_MOST_SCRATCH_BYTES, self.target.page_size)
            room = max(1, most_bytes // self.memory.scratch_per_block)
        most = self.target.limits.max_compute_workgroups_per_dimension
        x = min(grid[0], most, room)
        y = min(grid[1], most, room // x)
        return x, y, min(grid[2], most, room // (x * y))

    def _survey(self, values: LaunchValues) -> Iterator[Dispatch]:
        if count := self.schedule.surveyors:
            yield Dispatch((count, 1, 1), self.uniforms.pack(values._replace(is_survey=True)))

    def _dispatches(self, grid: Dim3, chunk: Dim3, parameters: bytes) -> Iterator[Dispatch]:
        if not self.schedule.split:
            yield Dispatch(grid, parameters)
            return
        starts = [range(0, size, step) for size, step in zip(grid, chunk, strict=True)]
        if math.prod(map(len, starts)) > _MOST_DISPATCHES:
            raise self._refusal(f"its blocks would take more than {_MOST_DISPATCHES} dispatches")
        for z, y, x in product(*reversed(starts)):
            size = (
                min(chunk[0], grid[0] - x),
                min(chunk[1], grid[1] - y),
                min(chunk[2], grid[2] - z),
            )
            # The first block is the first of the parameters.
            yield Dispatch(size, struct.pack("<3I", x, y, z) + parameters[12:])
