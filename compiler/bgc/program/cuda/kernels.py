"""Calls that take a kernel: launches, attributes and occupancy."""

from __future__ import annotations

import math
import struct

from bgc import ir
from bgc.analysis.geometry import most_threads, room_for_dynamic_shared, static_shared_bytes
from bgc.ir.limits import MAX_SHARED_BYTES, WARP_SIZE
from bgc.program.cuda.calls import cuda_call, give, give_struct, invalid_value, require_enum
from bgc.program.cuda.device import PROPERTIES
from bgc.program.process import Process
from bgc.program.status import CudaError, Status
from bgc.wasm import LaunchRequest
from bgc.wasm.layout import align_up

_MULTIPROCESSORS = PROPERTIES["multiProcessorCount"]
_SHARED_GRANULE = 128
# bgc allocates no registers. This is the most that still lets a multiprocessor fill.
_REGISTERS = 32
# Of `cudaFuncAttribute`. The others are about clusters.
_ATTRIBUTES, _MAX_DYNAMIC_SHARED, _CARVEOUT = range(8, 16), 8, 9


def _kernel(process: Process, pointer: int, to_launch: bool = False) -> ir.Function:
    kernel = process.loaded.function(pointer)
    if kernel is None or kernel.side is not ir.Side.KERNEL:
        status = Status.cudaErrorInvalidDeviceFunction
        if to_launch and pointer:
            status = Status.cudaErrorInvalidResourceHandle
        raise CudaError(status, "the function is not a `__global__` one")
    return kernel


def _request(
    process: Process, pointer: int, grid: bytes, block: bytes, table: int, shared: int, stream: int
) -> LaunchRequest:
    kernel, memory = _kernel(process, pointer, to_launch=True), process.memory
    places = memory.load(f"{len(kernel.parameters)}Q", table)
    arguments = tuple(
        memory.read(place, parameter.type.size)
        for place, parameter in zip(places, kernel.parameters, strict=True)
    )
    shape = struct.unpack("<3I", grid), struct.unpack("<3I", block)
    return LaunchRequest(kernel, *shape, shared, stream, arguments, process.machine.caller)


@cuda_call("cudaLaunchKernel")
def launch(
    process: Process, kernel: int, grid: bytes, block: bytes, table: int, shared: int, stream: int
) -> None:
    process.gpu.launch(_request(process, kernel, grid, block, table, shared, stream))


@cuda_call("cudaLaunchCooperativeKernel")
def launch_cooperative(
    process: Process, kernel: int, grid: bytes, block: bytes, table: int, shared: int, stream: int
) -> None:
    request = _request(process, kernel, grid, block, table, shared, stream)
    blocks = math.prod(request.grid)
    room = _resident_blocks(request.kernel, math.prod(request.block), shared) * _MULTIPROCESSORS
    if shared > room_for_dynamic_shared(request.kernel):
        reason = f"the device holds no block with {shared:,} bytes of dynamic shared memory"
        raise CudaError(Status.cudaErrorCooperativeLaunchTooLarge, reason)
    if 0 < room < blocks:
        reason = f"all {blocks:,} blocks must run at once, and the device holds {room:,} of them"
        raise CudaError(Status.cudaErrorCooperativeLaunchTooLarge, reason)
    process.gpu.launch(request, cooperative=True)


def _resident_blocks(kernel: ir.Function, threads: int, dynamic_shared: int) -> int:
    """On one multiprocessor."""
    shared = static_shared_bytes(kernel) + dynamic_shared
    if not 0 < threads <= most_threads(kernel) or shared > MAX_SHARED_BYTES:
        return 0
    shared += PROPERTIES["reservedSharedMemPerBlock"]
    return min(
        PROPERTIES["maxBlocksPerMultiProcessor"],
        PROPERTIES["maxThreadsPerMultiProcessor"] // align_up(threads, WARP_SIZE),
        PROPERTIES["sharedMemPerMultiprocessor"] // align_up(shared, _SHARED_GRANULE),
    )


@cuda_call("cudaOccupancyMaxActiveBlocksPerMultiprocessor")
def active_blocks(process: Process, result: int, kernel: int, threads: int, shared: int) -> None:
    if threads <= 0:
        raise invalid_value(f"the block has {threads} threads")
    give(process, "i", result, _resident_blocks(_kernel(process, kernel), threads, shared))


@cuda_call("cudaFuncGetAttributes")
def get_attributes(process: Process, result: int, pointer: int) -> None:
    kernel = _kernel(process, pointer)
    variables = process.loaded.module.globals
    version = PROPERTIES["major"] * 10 + PROPERTIES["minor"]
    values = {
        "sharedSizeBytes": static_shared_bytes(kernel),
        "constSizeBytes": sum(v.type.size for v in variables if v.space is ir.Space.CONSTANT),
        "localSizeBytes": 0,
        "maxThreadsPerBlock": most_threads(kernel),
        "numRegs": _REGISTERS,
        "ptxVersion": version,
        "binaryVersion": version,
        "maxDynamicSharedSizeBytes": process.gpu.settings.most_dynamic_shared.get(
            kernel, room_for_dynamic_shared(kernel)
        ),
        "preferredShmemCarveout": process.gpu.settings.carveouts.get(kernel, -1),
    }
    give_struct(process, "cudaFuncGetAttributes", result, values)


@cuda_call("cudaFuncSetAttribute")
def set_attribute(process: Process, pointer: int, attribute: int, value: int) -> None:
    kernel = _kernel(process, pointer)
    require_enum(attribute, "cudaFuncAttribute", _ATTRIBUTES)
    if attribute == _CARVEOUT:
        if not -1 <= value <= 100:
            raise invalid_value(f"the carveout is {value}, and must be a percentage, or -1")
        process.gpu.settings.carveouts[kernel] = value
    if attribute == _MAX_DYNAMIC_SHARED:
        room = room_for_dynamic_shared(kernel)
        if not 0 <= value <= room:
            hint = f"on this device a block has {MAX_SHARED_BYTES:,} bytes, static and dynamic"
            raise invalid_value(f"the size is {value:,}, and must be from 0 to {room:,}", hint)
        process.gpu.settings.most_dynamic_shared[kernel] = value
