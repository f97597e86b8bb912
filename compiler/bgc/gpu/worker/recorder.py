"""Gathers dispatches and copies into as few submits as their order allows."""

from __future__ import annotations

import struct
from typing import Any

import wgpu

from bgc.gpu import wire
from bgc.gpu.worker import native

# wgpu packs buffers end to end. After an odd size, the next would lie across the cache's lines,
# and the pages of a small one that takes many atomics could fall to one slice of the cache.
SIZE_MULTIPLE = 16 << 10
_RING_BYTES = 1 << 20
_ALIGNMENT = 256  # The most that WebGPU may ask of a dynamic offset.
_MAX_BYTES_IN_FLIGHT = 128 << 20
_MAX_SUBMITS_IN_FLIGHT = 256
_MAX_DISPATCHES_IN_SUBMIT = 8192


class Recorder:
    """Parameters travel in one buffer, `ring`, which is written just before each submit."""

    def __init__(self, device: Any) -> None:
        self._device = device
        usage = wgpu.BufferUsage
        self.ring = device.create_buffer(
            size=_RING_BYTES, usage=usage.UNIFORM | usage.COPY_SRC | usage.COPY_DST
        )
        self._staging = device.create_buffer(
            size=wire.CHUNK_BYTES, usage=usage.MAP_READ | usage.COPY_DST
        )
        self._mapped = False
        self._encoder: Any = None
        self._pass: native.Pass | None = None
        self._parameters = bytearray()
        self._offsets: dict[bytes, int] = {}
        self._dispatches = 0
        self._bytes_in_flight = self._submits_in_flight = 0
        self._queries: Any = None
        self._timed_passes = 0

    def bind(self, pipeline: Any, bind_group: Any, parameters: bytes) -> native.Pass:
        """The pass, ready for one dispatch."""
        if self._dispatches >= _MAX_DISPATCHES_IN_SUBMIT:
            self.submit()
        offset = self._place(parameters) if parameters else None
        if self._pass is None:
            self._pass = self._begin_pass()
        self._pass.bind(pipeline, bind_group, offset)
        self._dispatches += 1
        return self._pass

    def encoder(self) -> Any:
        """The command encoder, outside any pass."""
        if self._pass is not None:
            self._pass.end()
            self._pass = None
        if self._encoder is None:
            self._encoder = self._device.create_command_encoder()
        return self._encoder

    def write(self, buffer: Any, offset: int, data: bytes | memoryview) -> None:
        if len(data) <= _RING_BYTES // 16:
            source = self._place(bytes(data))
            self.encoder().copy_buffer_to_buffer(self.ring, source, buffer, offset, len(data))
            return
        self.submit()  # The queue's writes go ahead of commands that are not yet submitted.
        self._device.queue.write_buffer(buffer, offset, data)
        self.encoder()
        self._bytes_in_flight += len(data)
        self.submit()

    def read(self, views: list[tuple[Any, int, int]]) -> memoryview:
        """The bytes of each (buffer, offset, size), joined. Valid until the next read."""
        if self._mapped:
            native.unmap(self._staging)
        total = 0
        for buffer, offset, size in views:
            self.encoder().copy_buffer_to_buffer(buffer, offset, self._staging, total, size)
            total += size
        self.wait()
        self._mapped = True
        return native.map_for_reading(self._device, self._staging, total)

    def submit(self) -> None:
        if self._encoder is None:
            return
        commands = self.encoder().finish()
        if self._parameters:
            self._device.queue.write_buffer(self.ring, 0, self._parameters)
        self._device.queue.submit([commands])
        self._encoder, self._parameters, self._offsets, self._dispatches = None, bytearray(), {}, 0
        self._submits_in_flight += 1
        if (
            self._bytes_in_flight > _MAX_BYTES_IN_FLIGHT
            or self._submits_in_flight > _MAX_SUBMITS_IN_FLIGHT
        ):
            self.wait()

    def wait(self) -> None:
        self.submit()
        native.wait(self._device)
        self._bytes_in_flight = self._submits_in_flight = 0

    def start_timing(self) -> None:
        self.encoder()
        self._queries = self._device.create_query_set(type="timestamp", count=2)
        self._timed_passes = 0

    def stop_timing(self) -> float:
        """Seconds from the start of the first pass since `start_timing` to the end of the last."""
        queries, self._queries = self._queries, None
        if not self._timed_passes:
            return 0.0
        usage = wgpu.BufferUsage.QUERY_RESOLVE | wgpu.BufferUsage.COPY_SRC
        ticks = self._device.create_buffer(size=SIZE_MULTIPLE, usage=usage)
        self.encoder().resolve_query_set(queries, 0, 2, ticks, 0)
        start, end = struct.unpack("<QQ", self.read([(ticks, 0, 16)]))
        return float(end - start) * native.nanoseconds_per_tick(self._device) * 1e-9

    def _begin_pass(self) -> native.Pass:
        writes = None
        if self._queries is not None:
            writes = {"query_set": self._queries, "end_of_pass_write_index": 1}
            if not self._timed_passes:
                writes["beginning_of_pass_write_index"] = 0
            self._timed_passes += 1
        return native.Pass(self.encoder().begin_compute_pass(timestamp_writes=writes))

    def _place(self, data: bytes) -> int:
        """Where `data` will be in the ring during this submit."""
        if data not in self._offsets:
            if len(self._parameters) + len(data) > _RING_BYTES:
                self.submit()
            self._offsets[data] = len(self._parameters)
            self._parameters += data + bytes(-len(data) % _ALIGNMENT)
        return self._offsets[data]
