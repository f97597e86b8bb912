"""The worker's commands. The parent chooses the number by which each object is known."""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import wgpu
from wgpu.backends.wgpu_native.extras import set_instance_extras

from bgc.gpu.worker.executor import Executable, Json
from bgc.gpu.worker.pipelines import build_pipeline
from bgc.gpu.worker.recorder import SIZE_MULTIPLE, Recorder

_USAGE = "STORAGE|UNIFORM|COPY_SRC|COPY_DST|INDIRECT"
_FAILED_TO_COMPILE = "its driver failed to compile a kernel"


class Refusal(Exception):
    """A request failed. Unless its kind is `lost`, the device is still sound."""

    def __init__(self, kind: str, error: object) -> None:
        super().__init__(str(error))
        self.kind = kind


class Server:
    def __init__(self) -> None:
        self.payload = memoryview(b"")  # What the message in hand has yet to write.
        self.window = memoryview(b"")
        self._objects: dict[int, Any] = {}
        self._device: Any = None
        self._recorder: Recorder
        self._compilers = ThreadPoolExecutor(os.cpu_count())
        # OpenGL is slow to start and lacks much; the default flags add a pass to indirect dispatch.
        set_instance_extras(backends=["Vulkan", "Metal", "DX12"], flags=["DiscardHalLabels"])
        self._adapters: list[Any] = wgpu.gpu.enumerate_adapters_sync()

    def adapters(self) -> list[Json]:
        return [
            {"info": dict(each.info), "features": sorted(each.features), "limits": each.limits}
            for each in self._adapters
        ]

    def open(self, adapter: int, features: list[str], limits: dict[str, int]) -> None:
        self._device = self._adapters[adapter].request_device_sync(
            required_features=features, required_limits=limits
        )
        self._recorder = Recorder(self._device)

    def map_window(self, path: str) -> None:
        """Windows lets a temporary file be opened again only as one."""
        with open(os.open(path, os.O_RDWR | getattr(os, "O_TEMPORARY", 0)), "r+b") as file:
            self.window = memoryview(mmap.mmap(file.fileno(), 0))

    def create_buffer(self, number: int, size: int) -> None:
        size += -size % SIZE_MULTIPLE
        self._objects[number] = self._device.create_buffer(size=size, usage=_USAGE)

    def try_buffer(self, number: int, size: int) -> None:
        try:
            self.create_buffer(number, size)
        except wgpu.GPUError as error:
            raise Refusal("memory", error) from None

    def begin_pipeline(self, number: int, source: Json) -> None:
        self._objects[number] = self._compilers.submit(build_pipeline, self._device, source)

    def await_pipeline(self, number: int) -> None:
        try:
            self._objects[number].result()
        except wgpu.GPUError as error:
            if _is_loss(error):
                raise Refusal("lost", _FAILED_TO_COMPILE) from None
            raise Refusal("shader", error) from None

    @contextmanager
    def explaining_loss(self) -> Iterator[None]:
        """Any command may be the first to meet a device that a compile has taken with it."""
        try:
            yield
        except wgpu.GPUError as error:
            compiles = (each for each in self._objects.values() if isinstance(each, Future))
            if _is_loss(error) and any(_is_loss(each.exception()) for each in compiles):
                raise RuntimeError(_FAILED_TO_COMPILE) from None
            raise

    def load(
        self, number: int, buffers: list[int], pipelines: list[int], steps: list[Json]
    ) -> None:
        self._objects[number] = Executable(
            self._device,
            self._recorder,
            [self._objects[buffer] for buffer in buffers],
            [self._objects[pipeline].result() for pipeline in pipelines],
            steps,
        )

    def release(self, number: int) -> None:
        """wgpu keeps an object for as long as recorded or running work needs it."""
        released = self._objects.pop(number, None)  # It may have been refused.
        if isinstance(released, Executable):
            released.release()

    def set_parameters(self, number: int, parameters: list[str]) -> None:
        self._objects[number].parameters[:] = map(bytes.fromhex, parameters)

    def run(self, number: int, first_step: int = 0) -> None:
        self._objects[number].run(first_step)

    def time(self, number: int) -> float:
        self._recorder.start_timing()
        self.run(number)
        return self._recorder.stop_timing()

    def write(self, number: int, offset: int, size: int) -> None:
        data, self.payload = self.payload[:size], self.payload[size:]
        self._recorder.write(self._objects[number], offset, data)

    def read(self, views: list[tuple[int, int, int]]) -> memoryview:
        return self._recorder.read([(self._objects[n], offset, size) for n, offset, size in views])

    def copy(self, to: int, to_offset: int, source: int, source_offset: int, size: int) -> None:
        self._recorder.encoder().copy_buffer_to_buffer(
            self._objects[source], source_offset, self._objects[to], to_offset, size
        )

    def clear(self, number: int, offset: int, size: int) -> None:
        self._recorder.encoder().clear_buffer(self._objects[number], offset, size)

    def wait(self) -> None:
        self._recorder.wait()

    def submit(self) -> None:
        if self._device is not None:
            self._recorder.submit()


def _is_loss(error: object) -> bool:
    """wgpu gives up the whole device when the driver's compiler fails."""
    return "device is lost" in str(error)
