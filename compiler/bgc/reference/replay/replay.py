"""A launch that can be run again, in whole or in part, in a machine of its own."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from bgc import ir
from bgc.diagnostics.codes import execution as codes
from bgc.ir import Dim3
from bgc.ir.limits import WARP_SIZE
from bgc.ir.pointers import make_pointer, split_pointer
from bgc.reference.execution import Budget
from bgc.reference.family import Schedule
from bgc.reference.job import Job, linear_index
from bgc.reference.launcher import launch, run_every_block, run_schedule
from bgc.reference.layout import THREAD_BITS
from bgc.reference.outcome import Outcome
from bgc.reference.profile import Profile
from bgc.reference.reach import reachable
from bgc.reference.replay.buffers import Buffer, find_buffers, locate
from bgc.reference.replay.log import EVERY_WARP, MAX_EVENTS, Log, Logger, plain
from bgc.reference.replay.origin import Flow, Origin
from bgc.reference.replay.trace import Trace
from bgc.reference.replay.writers import Writers
from bgc.reference.snapshot import Saved, holds_device_data, restored
from bgc.wasm import Loaded

MAX_BYTES = 256 << 20
# Each is a few seconds.
_PLAIN_STEPS, _CHECKED_STEPS, _LOCKSTEP_STEPS = 2_000_000_000, 200_000_000, 60_000_000
_MAX_MEMORY = 256 << 20
_WATCHED_ELEMENTS = 1 << 20
_EVENTS_IN_A_STEP = 8 * WARP_SIZE

Array = np.ndarray[Any, Any]


class TooLong(ValueError):
    """The launch does not end within the steps that a replay may take."""


class Replay:
    """It holds plain bytes, and keeps no device memory alive."""

    def __init__(self, module: ir.Module, job: Job, saved: Sequence[Saved]) -> None:
        self._module, self._job, self._saved = module, job, saved
        self._writers: tuple[tuple[int, int], Writers] | None = None
        self._flow: tuple[int, Flow] | None = None

    @classmethod
    def capture(cls, loaded: Loaded, job: Job) -> Replay | None:
        """Copies what the launch can reach, unless that is more than `MAX_BYTES`."""
        allocations = reachable(loaded, job)
        if sum(each.size for each in allocations if holds_device_data(each)) > MAX_BYTES:
            return None
        return cls(loaded.module, job, [Saved.of(loaded.machine, each) for each in allocations])

    def varied(
        self, module: ir.Module, kernel: ir.Function, geometry: tuple[Dim3, Dim3, int]
    ) -> Replay:
        """The same inputs for other code, or for another grid, block and shared size."""

        def types(function: ir.Function) -> list[tuple[str, int]]:
            return [(str(each.type), each.type.size) for each in function.parameters]

        if types(kernel) != types(self._job.kernel):
            raise ValueError(f"`{kernel.name}` does not take the arguments that were launched")
        return Replay(module, Job(kernel, *geometry, self._job.arguments), self._saved)

    @property
    def grid(self) -> Dim3:
        return self._job.grid

    @property
    def block(self) -> Dim3:
        return self._job.block

    @property
    def nbytes(self) -> int:
        return sum(len(each.data) + len(each.set_map or b"") for each in self._saved)

    # Memory

    @cached_property
    def buffers(self) -> list[Buffer]:
        return find_buffers(self._job, self._saved)

    def buffer(self, name: str) -> Buffer:
        for buffer in self.buffers:
            if buffer.name == name:
                return buffer
        names = ", ".join(buffer.name for buffer in self.buffers)
        raise ValueError(f"the launch has no buffer `{name}`; it has {names or 'none'}")

    def locate(self, pointer: int) -> tuple[Buffer, int] | None:
        """The buffer and flat index of an element."""
        return locate(self.buffers, pointer)

    def before(self, name: str) -> Array:
        return self._array(name, {each.allocation.pointer: each.data for each in self._saved})

    def after(self, name: str) -> Array:
        """As the reference leaves it, even if the kernel is stopped. Raises `TooLong`."""
        if self._results is None:
            raise self._too_long()
        return self._array(name, self._results)

    def _array(self, name: str, contents: dict[int, bytes]) -> Array:
        buffer = self.buffer(name)
        number, offset = split_pointer(buffer.pointer)
        data, count = contents[make_pointer(number)], math.prod(buffer.shape)
        return np.frombuffer(data, buffer.dtype, count, offset).reshape(buffer.shape)

    @cached_property
    def _results(self) -> dict[int, bytes] | None:
        with restored(self._module, self._saved) as loaded:
            if _ran_out(run_schedule(loaded, self._job, _budget(_PLAIN_STEPS), run_every_block)):
                return None
            return {
                each.allocation.pointer: Saved.of(loaded.machine, each.allocation).data
                for each in self._saved
            }

    def _too_long(self) -> TooLong:
        return TooLong(f"`{self._job.kernel.name}` takes too long to run again on the CPU")

    # Runs

    def check(self, max_steps: int = _CHECKED_STEPS) -> Outcome:
        """A launch that takes more than `max_steps` is `stopped` with `step-limit`."""
        with restored(self._module, self._saved) as loaded:
            return launch(loaded, self._job, _budget(max_steps), check=True)

    def profile(self, max_steps: int | None = 5_000_000) -> Profile:
        """Samples blocks if they take more than about `max_steps`. Raises `TooLong`."""
        budget = _budget(max_steps and 2 * max_steps + _LOCKSTEP_STEPS)
        with restored(self._module, self._saved) as loaded:
            outcome = launch(
                loaded, self._job, budget, profile=True, for_result=False, profile_steps=max_steps
            )
        if _ran_out(outcome):
            raise self._too_long()
        assert outcome.profile
        return outcome.profile

    def trace(
        self, block: Dim3 = (0, 0, 0), warp: int | None = None, max_steps: int = 2000
    ) -> Trace:
        """With a `warp`, only its steps are kept."""
        if not all(0 <= at < size for at, size in zip(block, self.grid, strict=True)):
            raise IndexError(f"block {block} is outside the grid {self.grid}")
        if warp is not None and not 0 <= warp * WARP_SIZE < self._job.block_size:
            raise IndexError(f"a block of {self._job.block_size} threads has no warp {warp}")
        number = linear_index(block, self.grid)
        if warp is None:
            logger = Logger(number, EVERY_WARP, max_steps * _EVENTS_IN_A_STEP, keep_last=False)
        else:
            logger = Logger(number, 1 << warp, MAX_EVENTS, keep_last=False)
        return Trace(self._log(logger), max_steps)

    def origin(self, name: str, index: int) -> Origin | None:
        """Who last wrote the element at a flat index, if any did. Raises `TooLong`."""
        buffer = self.buffer(name)
        size, count = buffer.dtype.itemsize, math.prod(buffer.shape)
        if not 0 <= index < count:
            raise IndexError(f"`{name}` has no element {index:,}: it has {count:,}")
        value = plain(self.after(name).reshape(-1)[index])
        first = index - index % _WATCHED_ELEMENTS
        writers = self._find_writers(buffer.pointer + first * size, size, count - first)
        if not (write := writers.last(index - first)):
            return None
        block, who = write.thread >> THREAD_BITS, self._job.who(write.thread)
        if not self._flow or self._flow[0] != block:
            self._flow = block, Flow(self._log(Logger(block, EVERY_WARP, MAX_EVENTS, True)))
        flow = self._flow[1]
        writes = flow.last_writes(buffer.pointer + index * size, size, MAX_EVENTS)
        found, complete = flow.inputs(writes)
        return Origin(
            who.block, who.thread, who.name, write.span, value, write.writes, found, complete
        )

    def _find_writers(self, pointer: int, size: int, count: int) -> Writers:
        if not self._writers or self._writers[0] != (pointer, size):
            writers = Writers(pointer, size, min(count, _WATCHED_ELEMENTS))
            if _ran_out(self._run(writers.run, 2 * _PLAIN_STEPS)):
                raise self._too_long()
            self._writers = (pointer, size), writers
        return self._writers[1]

    def _log(self, logger: Logger) -> Log:
        outcome = self._run(logger.run, _LOCKSTEP_STEPS)
        logger.complete &= not _ran_out(outcome)
        return logger.log(self._job, self.buffers, None if _ran_out(outcome) else outcome.stopped)

    def _run(self, schedule: Schedule, max_steps: int) -> Outcome:
        with restored(self._module, self._saved) as loaded:
            return run_schedule(loaded, self._job, _budget(max_steps), schedule)


def _budget(max_steps: int | None) -> Budget:
    return Budget(max_steps, max_memory=_MAX_MEMORY)


def _ran_out(outcome: Outcome) -> bool:
    return outcome.stopped is not None and outcome.stopped.code == codes.STEP_LIMIT.name
