"""Runs the blocks of one grid, in passes that may each be compiled another way."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import NamedTuple, Protocol

from bgc import ir
from bgc.diagnostics.codes import execution as codes
from bgc.overhead import as_overhead
from bgc.reference.compiling import compile_job
from bgc.reference.deadlock import DeadlockWatch
from bgc.reference.job import Job
from bgc.reference.layout import (
    FENCE_ROW,
    FENCED_BLOCKS,
    LANE_BITS,
    RACE_FREE,
    THREAD_BITS,
    Grid,
    Mode,
    grid,
)
from bgc.reference.outcome import Outcome
from bgc.reference.pauses import Trait
from bgc.reference.reach import proved_race_free, reachable, read_only
from bgc.reference.requests import KernelSupervisor
from bgc.reference.routines import scheduler
from bgc.reference.storage import Storage
from bgc.reference.writer.unit import CompiledKernel
from bgc.wasm import Fault, Loaded
from bgc.wasm.findings import Witness, witnessed
from bgc.wasm.layout import ARGUMENTS_SIZE, GRID, PARAMETERS, UNWATCHED, Request, align_up
from bgc.wasm.supervisor import NO_STEP_LIMIT

# With no `max_steps`, a launch is stopped once it has taken this many without ending a block.
RUNAWAY_STEPS = 1 << 32
_RUNAWAY_LOOKS = 16
# After each such share of a check's budget, its pace says whether the launch will outlast it.
_FORECAST_SHARE = 16


@lru_cache(maxsize=64)
def _in_slots(*arguments: bytes) -> bytes:
    return b"".join(each.ljust(align_up(len(each), 8), b"\0") for each in arguments)


class Budget(NamedTuple):
    """`max_steps` stops a launch. After `check_steps` it only goes on unchecked."""

    max_steps: int | None = None
    check_steps: int | None = None
    max_output: int | None = None
    max_memory: int | None = None


class Instrument(Protocol):
    """Takes part in a pass."""

    mode: Mode

    def prepare(self, execution: Execution, kernel: CompiledKernel, storage: Storage) -> None: ...

    def collect(self, execution: Execution, kernel: CompiledKernel) -> None:
        """Runs even if the pass has been stopped."""


class Execution(KernelSupervisor):
    """Adds to `outcome`, and checks for as long as that says `checked`."""

    def __init__(
        self, loaded: Loaded, job: Job, budget: Budget, outcome: Outcome, room: int
    ) -> None:
        super().__init__(loaded, job, outcome, room, budget.max_output)
        self._budget = budget
        # Hears of the blocks that a check will not reach, and the steps of each, by its pace.
        self.on_forecast: Callable[[range, int], None] | None = None
        self._pass: tuple[CompiledKernel, Storage] | None = None
        self._closing_steps = NO_STEP_LIMIT
        self._last_forecast = (0, 0)  # Blocks ended, and steps.
        self._forecast_steps: int | None = None
        self._last_progress = (0, 0)  # Blocks ended, and the steps by which that was seen.
        self.handlers[Request.OUT_OF_STEPS] = self._out_of_steps

    def close(self) -> None:
        super().close()
        self.on_forecast = None

    @property
    def steps(self) -> int:
        return self.state.steps + self.state.slice - ir.I32.wrap(self.state.fuel)

    @contextmanager
    def started(self) -> Iterator[None]:
        """Around the passes."""
        data = _in_slots(*self.job.arguments)
        with self.fresh_registers():
            self.machine.processor.bytes[PARAMETERS : PARAMETERS + len(data)] = data
            self.state.on_device, self.state.steps = 1, self.outcome.steps
            try:
                yield
            finally:
                self.outcome.steps = self.steps
                self.hand_over_output()

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """Around other grids that run in the middle of a pass. Earlier accesses race no more."""
        assert self._pass
        kernel, storage = self._pass
        memory = self.machine.processor.bytes
        areas = slice(GRID, GRID + Grid.SIZE), slice(PARAMETERS, PARAMETERS + ARGUMENTS_SIZE)
        saved = [bytes(memory[area]) for area in areas]
        storage.drop_shadows()
        self.hand_over_output()
        self.outcome.steps = before = self.steps
        try:
            yield
        finally:
            for area, data in zip(areas, saved, strict=True):
                memory[area] = data
            self.state.steps += self.outcome.steps - before
            self._select(kernel)
        if self.grid.checking and not self.outcome.checked:
            self._stop_checking()

    def _select(self, kernel: CompiledKernel) -> None:
        self.machine.device_sites = kernel.code.sites
        self.loaded.instances.set_kernel(self.loaded.link(kernel.code)["root0"])

    def run(self, blocks: range, instrument: Instrument | None = None) -> None:
        """Raises `Fault` if the kernel is stopped."""
        while blocks:
            blocks = self.run_pass(blocks, instrument)

    def run_pass(
        self, blocks: range, instrument: Instrument | None, closing_steps: int = NO_STEP_LIMIT
    ) -> range:
        """Gives the blocks that are left, if checking ended or `closing_steps` was passed."""
        job, check = self.job, self.outcome.checked
        mode = Mode.CHECK if check else Mode.PLAIN
        if instrument:
            mode |= instrument.mode
        kernel = compile_job(self.loaded.module, job, mode)
        instances, storage = self.loaded.instances, Storage(self.machine, self._budget.max_memory)
        self._pass = kernel, storage
        self._select(kernel)
        self.handlers[Request.SHADOW] = lambda entry, size, *_: self._shadow(storage, entry, size)
        self.handlers[Request.BLOCK_STORAGE] = lambda *_: storage.block(kernel, job, check)
        self.handlers[Request.STALLED] = DeadlockWatch(self, storage).look
        self._closing_steps = closing_steps
        self._last_progress = self._last_forecast = 0, self.steps
        limit = self._budget.check_steps if mode is Mode.CHECK else None
        self._forecast_steps = limit and self.steps + limit // _FORECAST_SHARE
        try:
            self._describe(kernel, storage, blocks)
            if instrument:
                instrument.prepare(self, kernel, storage)
            try:
                self.execute(instances.routine(scheduler.run_grid))
            finally:
                if instrument:
                    instrument.collect(self, kernel)
        finally:
            storage.release()
            if not (job.is_repeat or (check and self.outcome.checked)):
                self._mark_written()
            if limit and self._forecast_steps is None:
                with as_overhead():  # Waits for what the forecast began to compile.
                    self.machine.processor.call_back(lambda: None)
        return range(self.grid.next_block, blocks.stop)

    def _describe(self, kernel: CompiledKernel, storage: Storage, blocks: range) -> None:
        registers, job, check = self.grid, self.job, self.outcome.checked
        self.machine.processor.bytes[grid.address : grid.address + Grid.SIZE] = bytes(Grid.SIZE)
        registers.block_dim_x, registers.block_dim_y, registers.block_dim_z = job.block
        registers.grid_dim_x, registers.grid_dim_y, registers.grid_dim_z = job.grid
        registers.block_size = job.block_size
        registers.next_block, registers.block_count = blocks.start, blocks.stop
        registers.resumable, registers.lockstep = kernel.resumable, kernel.lockstep
        registers.form = kernel.form
        registers.thread_steps = kernel.thread_steps
        registers.stack_size, registers.ids_per_thread = kernel.stack_size, kernel.ids_per_thread
        registers.checking, registers.floor = check, 1
        if check and Trait.FENCE in kernel.traits:
            fenced = min(blocks.stop, FENCED_BLOCKS)
            registers.fences = storage.take(FENCE_ROW * fenced << THREAD_BITS - LANE_BITS)
            registers.block_fences = storage.take(8 * fenced)
        if check:
            storage.spare(proved_race_free(self.loaded, job), RACE_FREE)
            storage.spare(read_only(self.loaded, job, kernel.written), UNWATCHED)
        self._set_step_limit()

    def _mark_written(self) -> None:
        """Unchecked code does not say which bytes it sets, so all that it could reach count."""
        for allocation in reachable(self.loaded, self.job):
            self.machine.mark_written(allocation.pointer)

    def _shadow(self, storage: Storage, entry: int, size: int) -> int:
        if shadow := storage.shadow(entry, size):
            return shadow
        message = "there is not enough memory to check this launch, so part of it ran unchecked"
        self.note(codes.CHECK_INCOMPLETE.warning(self.span(0), message, "check a smaller input"))
        self._stop_checking()
        return 0

    def _stop_checking(self) -> None:
        self.outcome.checked = False
        self.grid.checking, self.grid.closing = 0, 1

    # Steps

    def _set_step_limit(self) -> None:
        """To the next count at which there is something to decide."""
        budget, steps = self._budget, self.steps
        limits = [
            budget.max_steps or steps + RUNAWAY_STEPS // _RUNAWAY_LOOKS,
            budget.check_steps if self.outcome.checked else None,
            self._forecast_steps if self.outcome.checked else None,
            None if self.grid.closing else self._closing_steps,
        ]
        self.state.step_limit = min(NO_STEP_LIMIT, *(each for each in limits if each is not None))

    def _out_of_steps(self, site: int, *_: int) -> None:
        budget, steps = self._budget, self.steps
        if self.grid.ended_blocks > self._last_progress[0]:
            self._last_progress = self.grid.ended_blocks, steps
        if budget.max_steps is None and steps - self._last_progress[1] > RUNAWAY_STEPS:
            raise self._runaway(site, f"no block has ended in {RUNAWAY_STEPS:,} steps")
        if budget.max_steps is not None and steps > budget.max_steps:
            self.outcome.share_run = self.grid.ended_blocks / self.job.block_count
            raise self._runaway(site, f"the kernel has not ended after {budget.max_steps:,} steps")
        if self.outcome.checked and budget.check_steps is not None:
            if steps > budget.check_steps:
                self._stop_checking()
            elif self._forecast_steps is not None and steps > self._forecast_steps:
                self._forecast(budget.check_steps)
        if steps > self._closing_steps:
            self.grid.closing = 1
        self._set_step_limit()

    def _forecast(self, limit: int) -> None:
        """If blocks will be left when the check ends, has their code compiled in the meantime."""
        blocks, steps = self._last_forecast
        ended, self._forecast_steps = self.grid.ended_blocks, self.steps + limit // _FORECAST_SHARE
        if ended > blocks:
            self._last_forecast = ended, self.steps
        elif self.steps - steps < limit // 2:  # What a block takes is not yet known.
            return
        block_steps = (self.steps - steps) // max(ended - blocks, 1)
        left = range(self.grid.next_block, self.grid.block_count)
        if unchecked := left[(limit - self.steps) // max(block_steps, 1) :]:
            self._forecast_steps = None
            if self.on_forecast:
                self.on_forecast(unchecked, block_steps)
            else:
                self.compile_meanwhile()

    def compile_meanwhile(self) -> None:
        plain = partial(compile_job, self.loaded.module, self.job, Mode.PLAIN)
        self.machine.processor.meanwhile(plain)

    def _runaway(self, site: int, problem: str) -> Fault:
        span, thread = self.span(site), self.thread()
        hint = (
            "check that this loop, and any around it, can end; "
            "if the kernel only needs longer, raise max_steps"
        )
        error = codes.STEP_LIMIT.error(span, f"{problem}; {thread.name} is here", hint)
        return Fault(witnessed(error, Witness.of(thread, span, "stops")))
