"""Runs one grid, and answers what its threads ask of Python."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from bgc import ir
from bgc.diagnostics import Diagnostic, Span
from bgc.diagnostics.codes import execution as codes
from bgc.recursion import deep_recursion
from bgc.reference import explain
from bgc.reference.layout import (
    FENCED_BLOCKS,
    PROBE_SIZE,
    THREAD_BITS,
    TOTALS_SIZE,
    Divergence,
    Grid,
    Thread,
    grid,
)
from bgc.reference.outcome import Outcome, Printed
from bgc.reference.profile import Profile
from bgc.reference.routines import profiler, scheduler
from bgc.reference.storage import Storage
from bgc.reference.writer.resumable import ResumableWriter
from bgc.reference.writer.unit import CompiledKernel, KernelUnit
from bgc.wasm import Allocation, Fault, Kind, Loaded
from bgc.wasm.layout import ALIGN_SHIFT, ARGUMENTS, PARAMETERS, Access, Request, align_up
from bgc.wasm.supervisor import Dim3, Supervisor
from bgc.wasm.values import slot_format
from bgc.wasm.writer.unit import UNITS

MAX_PRINTED = 1 << 18
_MAX_BLOCK_SIZE, _MAX_SHARED_BYTES = 1024, 48 * 1024


class Job(NamedTuple):
    kernel: ir.Function
    grid: Dim3
    block: Dim3
    shared_bytes: int
    arguments: Sequence[bytes]
    span: Span


class Queued(NamedTuple):
    work: Job | Callable[[], None]
    stream: int
    span: Span


class Settings(NamedTuple):
    max_steps: int
    check_steps: int
    profile: Profile | None


def compile_kernel(
    module: ir.Module, kernel: ir.Function, check: bool, profile: bool
) -> CompiledKernel:
    def build() -> CompiledKernel:
        with deep_recursion():
            return KernelUnit(module, ResumableWriter, kernel, check, profile).compile_kernel()

    compiled: CompiledKernel = UNITS.get((kernel, check, profile), build)
    return compiled


class Execution(Supervisor):
    """Adds to `outcome`. `room` is how much more work its threads may queue."""

    def __init__(
        self, loaded: Loaded, job: Job, settings: Settings, outcome: Outcome, room: int
    ) -> None:
        super().__init__(loaded)
        self._job, self._settings, self._outcome, self._room = job, settings, outcome, room
        self._words = self.machine.processor.words
        self._grid = grid.within(self._words)
        self._queued: list[Queued] = []
        self._printed: list[tuple[int, Printed]] = []
        self.handlers |= {
            Request.OUT_OF_STEPS: self._out_of_steps,
            Request.PRINT: self._print,
            Request.LAUNCH: self._queue_launch,
            Request.QUEUE: self._queue_transfer,
            Request.RACE: self._race,
            Request.UNSET: self._unset,
            Request.DIVERGENCE: self._divergence,
        }

    def run(self) -> list[Queued]:
        """Gives the work that was queued, or raises `Fault`."""
        outcome = self._outcome
        with self.fresh_registers():
            self.state.on_device, self.state.steps = 1, outcome.steps
            self._place_arguments()
            try:
                first, count = 0, math.prod(self._job.grid)
                while first < count:
                    first = self._run_blocks(first, count)
            finally:
                outcome.steps = self.state.steps + self.state.slice - ir.I32.wrap(self.state.fuel)
                self._printed.sort(key=lambda record: record[0])
                outcome.printed += [record for _, record in self._printed]
        return self._queued

    def _place_arguments(self) -> None:
        data = b"".join(each.ljust(align_up(len(each), 8), b"\0") for each in self._job.arguments)
        self.machine.processor.bytes[PARAMETERS : PARAMETERS + len(data)] = data

    def _run_blocks(self, first: int, count: int) -> int:
        """Gives the first block that it has not run, which is `count` unless checking ended."""
        job, check, profile = self._job, self._outcome.checked, self._settings.profile
        kernel = compile_kernel(self.loaded.module, job.kernel, check, bool(profile))
        instances, storage = self.loaded.instances, Storage(self.machine)
        self.machine.device_sites = kernel.code.sites
        instances.set_kernel(self.loaded.link(kernel.code)["root"])
        size = math.prod(job.block)
        self.handlers[Request.SHADOW] = lambda entry, size, *_: self._shadow(storage, entry, size)
        self.handlers[Request.BLOCK_STORAGE] = lambda *_: storage.block(
            kernel, size, job.shared_bytes, check
        )
        try:
            self._describe(kernel, storage, first, count)
            self.execute(instances.routine(scheduler.run_grid))
            if profile:
                self.execute(instances.routine(profiler.finish), kernel.probe_count)
                profile.add(kernel.code.sites, self._words[self._grid.totals // 8 :])
                profile.threads += (self._grid.next_block - first) * size
        finally:
            storage.release()
            if not check:
                self._mark_written(kernel)
        return self._grid.next_block

    def _describe(self, kernel: CompiledKernel, storage: Storage, first: int, count: int) -> None:
        registers, job, check = self._grid, self._job, self._outcome.checked
        self.machine.processor.bytes[grid.address : grid.address + Grid.SIZE] = bytes(Grid.SIZE)
        registers.block_dim_x, registers.block_dim_y, registers.block_dim_z = job.block
        registers.grid_dim_x, registers.grid_dim_y, registers.grid_dim_z = job.grid
        registers.block_size = math.prod(job.block)
        registers.next_block, registers.block_count = first, count
        registers.resumable, registers.lockstep = kernel.resumable, kernel.lockstep
        registers.thread_steps = kernel.thread_steps
        registers.stack_size, registers.ids_per_thread = kernel.stack_size, kernel.ids_per_thread
        registers.checking, registers.floor = check, 1
        if check and kernel.has_fences:
            blocks = min(count, FENCED_BLOCKS)
            registers.thread_fences = storage.take(4 * blocks << THREAD_BITS)
            registers.block_fences = storage.take(4 * blocks)
        if self._settings.profile:
            registers.probes = storage.take(kernel.probe_count * PROBE_SIZE)
            registers.totals = storage.take(len(kernel.code.sites) * TOTALS_SIZE)
        self.state.step_limit = self._settings.max_steps
        if check:
            self.state.step_limit = min(self._settings.max_steps, self._settings.check_steps)

    def _mark_written(self, kernel: CompiledKernel) -> None:
        """Unchecked code does not say which bytes it sets, so all that it could reach count."""
        if kernel.loads_pointers:
            pointers = [allocation.pointer for allocation in self.machine.allocations()]
        else:
            pointers = [
                int.from_bytes(argument, "little")
                for parameter, argument in zip(
                    self._job.kernel.parameters, self._job.arguments, strict=True
                )
                if isinstance(parameter.type, ir.PointerType)
            ]
        for pointer in pointers:
            if self.machine.allocation(pointer):
                self.machine.mark_written(pointer)

    # Who and where

    def _name(self, number: int) -> str:
        return explain.name_thread(number, self._job.grid, self._job.block)

    def _running(self) -> Thread:
        return Thread(self._grid.thread, self._words)

    def thread(self) -> str:
        return self._name(self._running().number)

    def span(self, site: int) -> Span:
        span = super().span(site)
        return self._job.kernel.span if span.file.library else span

    def _allocation(self, pointer: int) -> Allocation:
        allocation = self.machine.allocation(pointer)
        assert allocation
        return allocation

    def _note(self, diagnostic: Diagnostic) -> None:
        """Keeps the first of its kind at a place."""
        findings = self._outcome.findings
        if all((each.code, each.span) != (diagnostic.code, diagnostic.span) for each in findings):
            findings.append(diagnostic)

    # Requests

    def _stop_checking(self) -> None:
        self._outcome.checked = False
        self._grid.checking = 0
        self.state.step_limit = self._settings.max_steps

    def _out_of_steps(self, site: int, *_: int) -> None:
        limit = self._settings.max_steps
        if self.state.steps <= limit:
            self._stop_checking()
            return
        message = f"the kernel has not ended after {limit:,} steps; it is here, in {self.thread()}"
        hint = "check that this loop's condition can become false"
        raise Fault(codes.STEP_LIMIT.error(self.span(site), message, hint))

    def _shadow(self, storage: Storage, entry: int, size: int) -> int:
        if shadow := storage.shadow(entry, size):
            return shadow
        message = "there is not enough memory to check this launch, so part of it ran unchecked"
        self._note(codes.CHECK_INCOMPLETE.warning(self.span(0), message, "check a smaller input"))
        self._stop_checking()
        return 0

    def _values(self, site: int) -> tuple[ir.Perform, tuple[int, ...]]:
        statement = self.machine.site(site).subject
        assert isinstance(statement, ir.Perform)
        slots = slot_format(argument.type for argument in statement.arguments)
        return statement, slots.unpack_from(self.machine.processor.bytes, ARGUMENTS)

    def _print(self, site: int, *_: int) -> None:
        if len(self._outcome.printed) + len(self._printed) >= MAX_PRINTED:
            message = (
                f"a launch keeps its first {MAX_PRINTED:,} calls of printf, and drops the rest"
            )
            self._note(codes.PRINT_LIMIT.warning(self.span(self.state.caller), message))
            return
        statement, (format_, *values) = self._values(site)
        types = tuple(argument.type for argument in statement.arguments[1:])
        record = Printed(format_, tuple(map(self._lasting, values, types)), types)
        self._printed.append((self._running().number >> THREAD_BITS, record))

    def _lasting(self, value: int, type_: ir.Type) -> int | bytes:
        if type_ in (ir.PointerType(ir.I8), ir.PointerType(ir.U8)):
            allocation = self.machine.allocation(value)
            if allocation and allocation.kind in (Kind.LOCAL, Kind.SHARED):
                return self.machine.string(value, allocation.pointer + allocation.size - value)
        return value

    def _queue(self, work: Job | Callable[[], None], stream: int) -> None:
        span = self.span(self.state.caller)
        if len(self._queued) >= self._room:
            message = "the kernel has queued more child launches and copies than the limit"
            raise Fault(codes.LAUNCH_LIMIT.error(span, message))
        self._queued.append(Queued(work, stream, span))

    def _queue_launch(self, site: int, *_: int) -> None:
        kernel, blocks, block, shared_bytes, stream, arguments = self.read_launch(site)
        span = self.span(self.state.caller)
        fits = 0 < math.prod(block) <= _MAX_BLOCK_SIZE and shared_bytes <= _MAX_SHARED_BYTES
        if fits and all(blocks):
            self._queue(Job(kernel, blocks, block, shared_bytes, arguments, span), stream)
            return
        message = (
            f"a child launch with grid {blocks}, block {block} and {shared_bytes:,} bytes of "
            f"shared memory is invalid and does not run, in {self.thread()}"
        )
        self._note(codes.LAUNCH_LIMIT.warning(span, message))

    def _queue_transfer(self, site: int, *_: int) -> None:
        statement, (destination, source, size, stream) = self._values(site)
        move = self.machine.copy if statement.builtin.name == "queue_copy" else self.machine.fill
        self._queue(partial(move, destination, source, size), stream)

    def _race(self, pointer: int, access: int, stamp: int, tally: int) -> None:
        number = stamp % 2**64 >> ALIGN_SHIFT
        earlier = self.attempt(pointer, stamp % (1 << ALIGN_SHIFT))
        running = self._running()
        race = explain.Race(
            explain.Side(
                self.attempt(pointer, access), running.number, Access.ATOMIC & access != 0
            ),
            explain.Side(
                earlier._replace(thread=self._name(number)), number, Access.ATOMIC & stamp != 0
            ),
            self._allocation(pointer),
            same_value=bool(tally & 1),
            volatile=bool(access & stamp & Access.VOLATILE),
            signalled=bool(running.acquired),
        )
        self.machine.findings.add(tally & ~1, explain.explain_race(race))

    def _unset(self, pointer: int, access: int, tally: int, _: int) -> None:
        attempt = self.attempt(pointer, access)
        diagnostic = explain.explain_unset(attempt, self.machine.allocation(pointer))
        self.machine.findings.add(tally, diagnostic)

    def _divergence(self, problem: int, first: int, second: int, tally: int) -> None:
        def waiter(address: int) -> explain.Waiter:
            thread = Thread(address, self._words)
            name = self._name(thread.number)
            return explain.Waiter(name, thread.number, self.span(thread.site), thread.mask)

        if problem == Divergence.GRID_TOO_LARGE:
            message = "the grid has too many threads for all to be resident, so it cannot sync"
            hint = "launch fewer blocks, and give each thread a loop"
            raise Fault(codes.LAUNCH_LIMIT.error(waiter(first).span, message, hint))
        diagnostic = explain.explain_divergence(Divergence(problem), waiter(first), waiter(second))
        self.machine.findings.add(tally, diagnostic)
