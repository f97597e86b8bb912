"""A wgpu device, seen from this side of the worker process."""

from __future__ import annotations

import itertools
import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress

from bgc.cache import Cache
from bgc.diagnostics import NOWHERE, KernelError
from bgc.diagnostics.codes import runtime as codes
from bgc.gpu import wire
from bgc.gpu.adapters import TIMESTAMPS, Adapter
from bgc.gpu.process import Worker
from bgc.plan import steps
from bgc.plan.plan import Plan

# Smaller buffers are made with no round trip: a GPU without room for them counts as lost.
_CONFIRMED_BYTES = 1 << 20
_GRACE_SECONDS = 0.5
_numbers = itertools.count(1)


class Handle:
    """An object in the worker, which lives as long as this does."""

    def __init__(self, worker: Worker) -> None:
        self.number = next(_numbers)
        self._released = worker.released

    def __del__(self) -> None:
        self._released.append(self.number)


_PIPELINES: Cache[tuple[int, steps.Pipeline], Handle] = Cache("pipelines", 256)


class Gpu:
    """Commands run in the order given. Only those that return something wait."""

    def __init__(self, worker: Worker, adapter: Adapter, limits: str) -> None:
        self.worker = worker
        self.adapter = adapter
        self.target = adapter.target(limits)
        self.has_timestamps = TIMESTAMPS in adapter.features
        self._number = next(_numbers)
        self._logs: dict[int, Handle] = {}
        worker.request("open", adapter.index, *adapter.device_request(limits))

    def create_buffer(self, size: int) -> Handle:
        """It starts as zeros."""
        buffer = Handle(self.worker)
        if size < _CONFIRMED_BYTES:
            self._post("create_buffer", buffer.number, size)
            return buffer
        try:
            self.worker.request("create_buffer", buffer.number, size)
        except KernelError:
            if self.worker.failure:
                raise
            message = f"the GPU has no room for another {size:,} bytes"
            hint = "close arrays that are no longer needed, or use smaller ones"
            raise KernelError(codes.GPU_OUT_OF_MEMORY.error(NOWHERE, message, hint)) from None
        return buffer

    def write(self, buffer: Handle, offset: int, data: memoryview) -> None:
        for start, size in _chunks(len(data)):
            chunk = data[start : start + size]
            padded = chunk if size % 4 == 0 else bytes(chunk) + bytes(-size % 4)
            self.worker.post_with(padded, "write", buffer.number, offset + start)

    def read_into(self, into: memoryview, buffer: Handle, offset: int) -> None:
        for start, size in _chunks(len(into)):
            data = self.gather([(buffer, offset + start, size + -size % 4)])
            into[start : start + size] = memoryview(data)[:size]

    def gather(self, views: Sequence[tuple[Handle, int, int]]) -> bytes:
        """The bytes of several small (buffer, offset, size), in one round trip."""
        return self.worker.request("read", [(each.number, *rest) for each, *rest in views])[1]

    def copy(self, to: Handle, to_offset: int, source: Handle, offset: int, size: int) -> None:
        self._post("copy", to.number, to_offset, source.number, offset, size)

    def clear(self, buffer: Handle, offset: int, size: int) -> None:
        self._post("clear", buffer.number, offset, size)

    def wait(self) -> None:
        self.worker.request("wait")

    def settle(self) -> None:
        """Gives queued work a moment to end, and then stops it by ending the worker."""
        timer = threading.Timer(_GRACE_SECONDS, self.worker.kill)
        timer.start()
        with suppress(KernelError):
            self.wait()
        timer.cancel()

    def load(self, plan: Plan, memory: Sequence[Handle]) -> LoadedPlan:
        """`memory` has a buffer for each of the plan's with that role."""
        pipelines = [self._pipeline(pipeline) for pipeline in plan.pipelines]
        given = iter(memory)
        buffers = [next(given) if b.role == "memory" else self._own(b) for b in plan.buffers]
        loaded = LoadedPlan(self.worker, buffers)
        self._post(
            "load",
            loaded.number,
            [buffer.number for buffer in buffers],
            [pipeline.number for pipeline in pipelines],
            steps.to_json(plan.steps),
        )
        return loaded

    def _own(self, buffer: steps.Buffer) -> Handle:
        """A large status buffer is a log, read and cleared after each run, so one serves all."""
        if buffer.role != "status" or buffer.size < _CONFIRMED_BYTES:
            return self.create_buffer(buffer.size)
        if buffer.size not in self._logs:
            self._logs[buffer.size] = self.create_buffer(buffer.size)
        return self._logs[buffer.size]

    def _pipeline(self, pipeline: steps.Pipeline) -> Handle:
        def create() -> Handle:
            handle = Handle(self.worker)
            self.worker.request("create_pipeline", handle.number, steps.to_json(pipeline))
            return handle

        return _PIPELINES.get((self._number, pipeline), create)

    def _post(self, *command: object) -> None:
        self.worker.post(json.dumps(command))


class LoadedPlan(Handle):
    """A plan whose pipelines, buffers and bind groups are built."""

    def __init__(self, worker: Worker, buffers: list[Handle]) -> None:
        super().__init__(worker)
        self.buffers = buffers
        self._worker = worker
        self._run = json.dumps(["run", self.number])

    def set_parameters(self, parameters: Sequence[bytes]) -> None:
        """Replaces those of every dispatch, in the plan's order."""
        self._worker.post(
            json.dumps(["set_parameters", self.number, [p.hex() for p in parameters]])
        )

    def run(self) -> None:
        self._worker.post(self._run)

    def time(self) -> float:
        """Runs it, and gives the seconds that the GPU's clock counted."""
        return float(self._worker.request("time", self.number)[0])


def _chunks(size: int) -> Iterator[tuple[int, int]]:
    for start in range(0, size, wire.CHUNK_BYTES):
        yield start, min(wire.CHUNK_BYTES, size - start)
