"""What wgpu-py's native library can do and its Python API cannot, or only slowly.

This is the only file that uses wgpu-py's private names.
"""

from __future__ import annotations

from typing import Any

from wgpu.backends.wgpu_native import _api

_native: Any = _api
ffi, lib = _native.ffi, _native.lib
_checked = _native.libf  # The same functions as `lib`, raising wgpu's errors.


def trusted_module(device: Any, code: str) -> Any:
    """A shader module without naga's index and loop checks. bgc's shaders carry their own."""
    text = ffi.new("char[]", code.encode())
    source = ffi.new("WGPUShaderSourceWGSL *")
    source.chain.sType = lib.WGPUSType_ShaderSourceWGSL
    source.code.data, source.code.length = text, len(text) - 1
    descriptor = ffi.new("WGPUShaderModuleDescriptor *")
    descriptor.nextInChain = ffi.cast("WGPUChainedStruct *", source)
    module = _checked.wgpuDeviceCreateShaderModuleTrusted(device._internal, descriptor, 0)
    return _native.GPUShaderModule("", module, device)


def wait(device: Any) -> None:
    """Returns when the GPU has finished all that was submitted."""
    device._poll_wait()


_map_results: list[int] = []
_on_mapped = ffi.callback(
    "void(WGPUMapAsyncStatus, WGPUStringView, void *, void *)",
    lambda status, *_: _map_results.append(status),
)


def map_for_reading(device: Any, buffer: Any, size: int) -> memoryview:
    """Waits in this thread, where wgpu-py hands over to another and back."""
    callback = {"mode": lib.WGPUCallbackMode_AllowProcessEvents, "callback": _on_mapped}
    info = ffi.new("WGPUBufferMapCallbackInfo *", callback)
    _checked.wgpuBufferMapAsync(buffer._internal, lib.WGPUMapMode_Read, 0, size, info[0])
    while not _map_results:
        wait(device)
    if _map_results.pop() != lib.WGPUMapAsyncStatus_Success:
        raise RuntimeError("the device was lost while a buffer was being read")
    return memoryview(ffi.buffer(lib.wgpuBufferGetMappedRange(buffer._internal, 0, size), size))


def unmap(buffer: Any) -> None:
    _checked.wgpuBufferUnmap(buffer._internal)


def nanoseconds_per_tick(device: Any) -> float:
    return float(lib.wgpuQueueGetTimestampPeriod(device.queue._internal))


class Pass:
    """A compute pass at a tenth of wgpu-py's cost a dispatch. Errors show when it is finished."""

    def __init__(self, compute_pass: Any) -> None:
        self.end = compute_pass.end
        self._handle = compute_pass._internal
        self._offset = ffi.new("uint32_t[1]")
        self._pipeline: Any = None
        self._bound: object = None

    def bind(self, pipeline: Any, bind_group: Any, offset: int | None) -> None:
        if pipeline is not self._pipeline:
            lib.wgpuComputePassEncoderSetPipeline(self._handle, pipeline._internal)
            self._pipeline = pipeline
        if (bind_group, offset) == self._bound:
            return
        self._bound, self._offset[0] = (bind_group, offset), offset or 0
        lib.wgpuComputePassEncoderSetBindGroup(
            self._handle, 0, bind_group._internal, offset is not None, self._offset
        )

    def dispatch(self, x: int, y: int, z: int) -> None:
        lib.wgpuComputePassEncoderDispatchWorkgroups(self._handle, x, y, z)

    def dispatch_indirect(self, buffer: Any, offset: int) -> None:
        lib.wgpuComputePassEncoderDispatchWorkgroupsIndirect(self._handle, buffer._internal, offset)
