"""A plan loaded on a GPU, with the memory it needs kept coherent around each run."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from bgc.gpu.session import Gpu, Handle, LoadedPlan, Pipeline, Read
from bgc.lowering import STATUS_BYTES, Report
from bgc.plan import steps
from bgc.plan.builder import GpuWork, Watch
from bgc.plan.shaders import BoundShader
from bgc.runtime.memory import Memory

if TYPE_CHECKING:
    from bgc.runtime.launch import Launch


class Job:
    def __init__(self, gpu: Gpu, memory: Memory, work: GpuWork) -> None:
        self.gpu = gpu
        self.work = work
        self._memory = memory
        self._loaded: LoadedPlan | None = None
        self._pages: list[Handle] = []
        self._epoch = -1

    @property
    def launch(self) -> BoundShader:
        """Of a job that is one launch."""
        return self.work.watches[0].launch

    def adopt(self, work: GpuWork) -> bool:
        """Takes on work that differs only in its parameters, keeping all that is built."""
        ours, theirs = self.work.plan, work.plan
        if (ours.buffers, ours.pipelines) != (theirs.buffers, theirs.pipelines):
            return False
        if _skeleton(ours.steps) != _skeleton(theirs.steps):
            return False
        self.work = work
        if self._loaded:
            every = steps.flatten(theirs.steps)
            self._loaded.set_parameters(
                [s.parameters for s in every if isinstance(s, steps.Dispatch)]
            )
        return True

    def begin_loading(self) -> None:
        """All that need not wait for the driver, which goes on compiling."""
        if all(each.is_built for each in self._pipelines):
            self.load()
        else:
            self._memory.to_gpu(self.gpu, self.work.used)

    def load(self) -> LoadedPlan:
        """Uploads what is stale, and builds whatever is not built yet."""
        memory, plan, pipelines = self._memory, self.work.plan, self._pipelines
        memory.to_gpu(self.gpu, self.work.used)
        if self._loaded is None or self._epoch != memory.epoch:
            pages = [
                memory.page(buffer.allocation, buffer.offset)
                for buffer in plan.buffers
                if buffer.allocation is not None
            ]
            if self._loaded is None or pages != self._pages:
                self._loaded, self._pages = self.gpu.load(plan, pages, pipelines), pages
            self._epoch = memory.epoch
        return self._loaded

    def run(self, timed: bool = False, resumed: bool = False) -> float | None:
        """Queues it. With `timed` it waits, and gives the GPU's seconds if the GPU has a clock."""
        loaded, seconds = self.load(), None
        self._memory.wrote_on_gpu(self.work.written)
        if resumed:
            loaded.resume(self.work.resumption)
        elif timed and self.gpu.has_timestamps:
            seconds = loaded.time()
        else:
            loaded.run()
        return seconds

    def status(self, watch: Watch) -> Handle:
        assert self._loaded is not None
        return self._loaded.buffers[watch.buffer]

    @cached_property
    def _pipelines(self) -> list[Pipeline]:
        """Asking begins them, so that comes before an upload."""
        return self.gpu.begin_pipelines(self.work.plan)


def _skeleton(body: Iterable[steps.Step]) -> list[object]:
    """The steps without their parameters."""
    return [
        replace(step, parameters=b"")
        if isinstance(step, steps.Dispatch)
        else (replace(step, steps=()), len(step.steps))
        if isinstance(step, steps.Repeat | steps.DoWhile | steps.Group)
        else step
        for step in steps.flatten(body)
    ]


class Queue:
    """The runs on one GPU whose status has not been read."""

    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._waiting: dict[Handle, tuple[Watch, Launch | None]] = {}
        self.written: set[int] = set()

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, job: Job, launch: Launch | None) -> None:
        self.written |= job.work.written
        for watch in job.work.watches:
            self._waiting.setdefault(job.status(watch), (watch, launch))

    def finish(self, memory: Memory, wanted: Iterable[int]) -> list[tuple[Report, Launch | None]]:
        """Waits for the GPU, and gives what each run with something to say has said, in order.

        The `wanted` allocations come to the CPU in the same round trip.
        """
        headers = [Read(memoryview(bytearray(STATUS_BYTES)), each, 0) for each in self._waiting]
        if headers:
            memory.fetch(self.gpu, wanted, headers)
        else:
            self.gpu.wait()
        return [
            (self._decode(buffer, watch, bytes(header)), launch)
            for (header, buffer, _), (watch, launch) in zip(
                headers, self._waiting.values(), strict=True
            )
            if any(header)
        ]

    def _decode(self, buffer: Handle, watch: Watch, header: bytes) -> Report:
        shader = watch.launch.shader
        data = bytearray(shader.log_bytes(header))
        self.gpu.read([Read(memoryview(data), buffer, 0)])
        self.gpu.clear(buffer, 0, len(data))
        return shader.decode(bytes(data), watch.launch.arguments)
