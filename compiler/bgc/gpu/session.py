"""A WebGPU device, seen from this side of the link to its executor."""

from __future__ import annotations

import itertools
import json
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from bgc.cache import Cache
from bgc.diagnostics import NOWHERE, KernelError
from bgc.diagnostics.codes import runtime as codes
from bgc.gpu.adapters import TIMESTAMPS, Adapter
from bgc.gpu.link import Link
from bgc.overhead import as_overhead
from bgc.plan import steps
from bgc.plan.plan import Plan

# Smaller buffers are made with no round trip: a GPU without room for them counts as lost.
_CONFIRMED_BYTES = 1 << 20
_GRACE_SECONDS = 0.5
_numbers = itertools.count(1)


class Handle:
    """An object in the executor, which lives as long as this does."""

    def __init__(self, link: Link) -> None:
        self.number = next(_numbers)
        self._released = link.released

    def __del__(self) -> None:
        self._released.append(self.number)


class Read(NamedTuple):
    """Asks for `into` to be filled from `offset` in a buffer."""

    into: memoryview
    buffer: Handle
    offset: int


class Pipeline(Handle):
    """A shader that the driver has begun to compile."""

    def __init__(self, link: Link, source: steps.Pipeline) -> None:
        super().__init__(link)
        self.is_built = False
        self._link = link
        link.post(json.dumps(["begin_pipeline", self.number, steps.to_json(source)]))

    def wait(self) -> None:
        """Raises KernelError, each time, if the driver refused it."""
        if not self.is_built:
            with as_overhead():
                self._link.request("await_pipeline", self.number)
            self.is_built = True


_PIPELINES: Cache[tuple[int, steps.Pipeline], Pipeline] = Cache("pipelines", 256)


class Gpu:
    """Commands run in the order given. Only those that return something wait."""

    def __init__(self, link: Link, adapter: Adapter, limits: str) -> None:
        self.link = link
        self.adapter = adapter
        self.target = adapter.target(limits)
        self.backend = "browser" if adapter.browser else "wgpu"
        self.has_timestamps = TIMESTAMPS in adapter.features
        self._number = next(_numbers)
        self._logs: dict[int, Handle] = {}
        link.request("open", adapter.index, *adapter.device_request(limits))
        link.expect_data()

    def create_buffer(self, size: int) -> Handle:
        """It starts as zeros."""
        buffer = Handle(self.link)
        if size < _CONFIRMED_BYTES:
            self._post("create_buffer", buffer.number, size)
            return buffer
        try:
            self.link.request("try_buffer", buffer.number, size)
        except KernelError:
            if self.link.failure:
                raise
            message = f"the GPU has no room for another {size:,} bytes"
            hint = "close arrays that are no longer needed, or use smaller ones"
            raise KernelError(codes.GPU_OUT_OF_MEMORY.error(NOWHERE, message, hint)) from None
        return buffer

    def write(self, buffer: Handle, offset: int, data: memoryview) -> None:
        for start, chunk in self._chunks(data):
            padded = bytes(chunk) + bytes(-len(chunk) % 4) if len(chunk) % 4 else chunk
            self.link.post_with(padded, "write", buffer.number, offset + start, len(padded))

    def read(self, reads: Iterable[Read]) -> None:
        """Waits for the GPU. Small reads share one round trip."""
        batch: list[Read] = []
        room = self.link.chunk_bytes
        for into, buffer, offset in reads:
            for start, chunk in self._chunks(into):
                if _in_words(chunk) > room:
                    self._read_together(batch)
                    batch, room = [], self.link.chunk_bytes
                batch.append(Read(chunk, buffer, offset + start))
                room -= _in_words(chunk)
        if batch:
            self._read_together(batch)

    def copy(self, to: Handle, to_offset: int, source: Handle, offset: int, size: int) -> None:
        self._post("copy", to.number, to_offset, source.number, offset, size)

    def clear(self, buffer: Handle, offset: int, size: int) -> None:
        self._post("clear", buffer.number, offset, size)

    def wait(self) -> None:
        self.link.request("wait")

    def settle(self) -> None:
        """Gives queued work a moment to end, and then stops it by ending the executor."""
        timer = threading.Timer(_GRACE_SECONDS, self.link.kill)
        timer.start()
        with suppress(KernelError):
            self.wait()
        timer.cancel()

    def begin_pipeline(self, source: steps.Pipeline) -> Pipeline:
        return _PIPELINES.get((self._number, source), lambda: Pipeline(self.link, source))

    def begin_pipelines(self, plan: Plan) -> list[Pipeline]:
        """The driver compiles them while other commands run."""
        pipelines = [self.begin_pipeline(pipeline) for pipeline in plan.pipelines]
        if not all(each.is_built for each in pipelines):
            self.link.flush()
        return pipelines

    def load(
        self, plan: Plan, memory: Sequence[Handle], begun: Sequence[Pipeline] = ()
    ) -> LoadedPlan:
        """`memory` has a buffer for each of the plan's with that role."""
        pipelines = begun or self.begin_pipelines(plan)
        for pipeline in pipelines:
            pipeline.wait()
        given = iter(memory)
        buffers = [next(given) if b.role == "memory" else self._own(b) for b in plan.buffers]
        loaded = LoadedPlan(self.link, buffers)
        self._post(
            "load",
            loaded.number,
            [buffer.number for buffer in buffers],
            [pipeline.number for pipeline in pipelines],
            steps.to_json(plan.steps),
        )
        return loaded

    def _chunks(self, data: memoryview) -> Iterator[tuple[int, memoryview]]:
        for start in range(0, len(data), self.link.chunk_bytes):
            yield start, data[start : start + self.link.chunk_bytes]

    def _read_together(self, reads: list[Read]) -> None:
        views = [(buffer.number, offset, _in_words(into)) for into, buffer, offset in reads]
        with self.link.lock:
            data = memoryview(self.link.request("read", views)[1])
            for into, _, _ in reads:
                into[:], data = data[: len(into)], data[_in_words(into) :]

    def _own(self, buffer: steps.Buffer) -> Handle:
        """A large status buffer is a log, read and cleared after each run, so one serves all."""
        if buffer.role != "status" or buffer.size < _CONFIRMED_BYTES:
            return self.create_buffer(buffer.size)
        if buffer.size not in self._logs:
            self._logs[buffer.size] = self.create_buffer(buffer.size)
        return self._logs[buffer.size]

    def _post(self, *command: object) -> None:
        self.link.post(json.dumps(command))


class LoadedPlan(Handle):
    """A plan whose pipelines, buffers and bind groups are built."""

    def __init__(self, link: Link, buffers: list[Handle]) -> None:
        super().__init__(link)
        self.buffers = buffers
        self._link = link
        self._run = json.dumps(["run", self.number])

    def set_parameters(self, parameters: Sequence[bytes]) -> None:
        """Replaces those of every dispatch, in the plan's order."""
        self._link.post(json.dumps(["set_parameters", self.number, [p.hex() for p in parameters]]))

    def run(self) -> None:
        self._link.post(self._run)

    def resume(self, step: int) -> None:
        """Runs the plan from one of its outermost steps."""
        self._link.post(json.dumps(["run", self.number, step]))

    def time(self) -> float:
        """Runs it, and gives the seconds that the GPU's clock counted."""
        return float(self._link.request("time", self.number)[0])


def _in_words(view: memoryview) -> int:
    """Its bytes, rounded up to whole words, since the GPU moves nothing smaller."""
    return len(view) + -len(view) % 4
