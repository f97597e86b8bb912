"""The one device that programs see, which is the same on every backend."""

from __future__ import annotations

import struct
from contextlib import suppress

from bgc import ir
from bgc.analysis.effects import call_graph, has_effect, mentions
from bgc.ir.limits import MAX_BLOCK, MAX_GRID, MAX_SHARED_BYTES, MAX_THREADS, WARP_SIZE
from bgc.ir.walk import statements
from bgc.program.captures import Captures
from bgc.program.cuda.calls import (
    FieldValue,
    cuda_call,
    give,
    give_struct,
    invalid_value,
    require_enum,
    require_flags,
)
from bgc.program.handles import Event, Stream, built_in_handles
from bgc.program.process import Process
from bgc.program.settings import Settings
from bgc.program.status import CudaError, Status
from bgc.runtime.image import fresh_bytes
from bgc.wasm import Kind

NAME = b"bgc virtual GPU"

# Each field of `cudaDeviceProp`, with its `cudaDeviceAttr` and its value. Where the value has no
# effect here, it is an H100's, so that a lesson's arithmetic on it gives sensible figures.
_SCALARS = {
    "maxThreadsPerBlock": (1, MAX_THREADS),
    "sharedMemPerBlock": (8, MAX_SHARED_BYTES),
    "totalConstMem": (9, 65536),
    "warpSize": (10, WARP_SIZE),
    "memPitch": (11, 2147483647),
    "regsPerBlock": (12, 65536),
    "clockRate": (13, 1980000),
    "textureAlignment": (14, 512),
    "deviceOverlap": (15, 1),
    "multiProcessorCount": (16, 132),
    "kernelExecTimeoutEnabled": (17, 0),
    "integrated": (18, 0),
    "canMapHostMemory": (19, 1),
    "computeMode": (20, 0),
    "maxTexture1D": (21, 131072),
    "surfaceAlignment": (30, 512),
    "concurrentKernels": (31, 1),
    "ECCEnabled": (32, 0),
    "pciBusID": (33, 0),
    "pciDeviceID": (34, 0),
    "tccDriver": (35, 0),
    "memoryClockRate": (36, 2619000),
    "memoryBusWidth": (37, 5120),
    "l2CacheSize": (38, 52428800),
    "maxThreadsPerMultiProcessor": (39, 2048),
    "asyncEngineCount": (40, 3),
    "unifiedAddressing": (41, 1),
    "pciDomainID": (50, 0),
    "texturePitchAlignment": (51, 32),
    "maxSurface1D": (55, 32768),
    "major": (75, 9),
    "minor": (76, 0),
    "streamPrioritiesSupported": (78, 1),
    "globalL1CacheSupported": (79, 1),
    "localL1CacheSupported": (80, 1),
    "sharedMemPerMultiprocessor": (81, 233472),
    "regsPerMultiprocessor": (82, 65536),
    "managedMemory": (83, 1),
    "isMultiGpuBoard": (84, 0),
    "multiGpuBoardGroupID": (85, 0),
    "hostNativeAtomicSupported": (86, 0),
    "singleToDoublePrecisionPerfRatio": (87, 2),
    "pageableMemoryAccess": (88, 0),
    "concurrentManagedAccess": (89, 1),
    "computePreemptionSupported": (90, 1),
    "cooperativeLaunch": (95, 1),
    "cooperativeMultiDeviceLaunch": (96, 0),
    "sharedMemPerBlockOptin": (97, MAX_SHARED_BYTES),
    "hostRegisterSupported": (99, 1),
    "pageableMemoryAccessUsesHostPageTables": (100, 0),
    "directManagedMemAccessFromHost": (101, 0),
    "maxBlocksPerMultiProcessor": (106, 32),
    "persistingL2CacheMaxSize": (108, 0),
    "accessPolicyMaxWindowSize": (109, 0),
    "reservedSharedMemPerBlock": (111, 1024),
    "memoryPoolsSupported": (115, 1),
    "clusterLaunch": (120, 0),
}
PROPERTIES = {name: value for name, (_, value) in _SCALARS.items()}
_ATTRIBUTES = dict([*_SCALARS.values(), *enumerate((*MAX_BLOCK, *MAX_GRID), start=2)])

_PRINTF_LIMIT, _HEAP_LIMIT, _FETCH_LIMIT = 1, 2, 5
_DEVICE_FLAGS, _SCHEDULE_FLAGS, _MAP_HOST = 0xFF, 7, 8
_SMALLEST_HEAP, _LARGEST_FETCH = 4 << 20, 128
_HEAP = "__bgc_heap"
# By `cudaLimit`. Only the heap's size has an effect.
_DEFAULT_LIMITS = (1024, 8650752, 8 << 20, 2, 2048, 64, 0)


@cuda_call("cudaSetDevice", needs_context=False)
def check_device(process: Process, device: int) -> None:
    if device != 0:
        reason = f"there is no device {device}: the only one is 0"
        raise CudaError(Status.cudaErrorInvalidDevice, reason)


@cuda_call("cudaGetDeviceProperties", needs_context=False)
def get_properties(process: Process, result: int, device: int) -> None:
    check_device(process, device)
    values: dict[str, FieldValue] = {
        **PROPERTIES,
        "name": NAME,
        "uuid": NAME,
        "totalGlobalMem": process.memory.limit,
        "maxThreadsDim": MAX_BLOCK,
        "maxGridSize": MAX_GRID,
        "maxTexture2D": (131072, 65536),
        "maxTexture3D": (16384, 16384, 16384),
        "maxTexture1DLayered": (32768, 2048),
        "maxTexture2DLayered": (32768, 32768, 2048),
        "maxSurface2D": (131072, 65536),
        "maxSurface3D": (16384, 16384, 16384),
    }
    give_struct(process, "cudaGetDeviceProperties", result, values)


@cuda_call("cudaDeviceGetAttribute", needs_context=False)
def get_attribute(process: Process, result: int, attribute: int, device: int) -> None:
    check_device(process, device)
    if attribute not in _ATTRIBUTES:
        raise invalid_value(f"bgc does not know attribute {attribute}")
    give(process, "i", result, _ATTRIBUTES[attribute])


@cuda_call("cudaDeviceGetLimit")
def get_limit(process: Process, result: int, limit: int) -> None:
    require_enum(limit, "cudaLimit", range(len(_DEFAULT_LIMITS)))
    give(process, "Q", result, process.gpu.settings.limits.get(limit, _DEFAULT_LIMITS[limit]))


@cuda_call("cudaDeviceSetLimit")
def set_limit(process: Process, limit: int, value: int) -> None:
    require_enum(limit, "cudaLimit", range(len(_DEFAULT_LIMITS)))
    settings = process.gpu.settings
    if limit == _FETCH_LIMIT and value > _LARGEST_FETCH:
        raise invalid_value(f"the granularity is {_LARGEST_FETCH} bytes at most")
    if user := next((each for each in settings.launched if _depends_on(each, limit)), None):
        reason = f"`{user.name}`, which depends on this limit, has been launched or is in a graph"
        raise invalid_value(reason, "set the limit before the first launch")
    if limit == _HEAP_LIMIT:
        value = max(value, _SMALLEST_HEAP)
        _replace_heap(process, value)
    settings.limits[limit] = value


def _depends_on(kernel: ir.Function, limit: int) -> bool:
    code = (each for function in call_graph(kernel) for each in function.body or ())
    if limit == _HEAP_LIMIT:
        return any(variable.name == _HEAP for variable in mentions(code))
    return limit == _PRINTF_LIMIT and any(
        has_effect(each, ir.Effect.OUTPUT) for each in statements(code)
    )


def _replace_heap(process: Process, size: int) -> None:
    """Points `include/bgc/heap.h` at new memory, if any kernel allocates."""
    variables = {variable.name: variable for variable in process.loaded.module.globals}
    if _HEAP not in variables:
        return
    gpu, heap = process.gpu, process.loaded.address(variables[_HEAP])
    if not (words := gpu.device.allocate(size, Kind.DEVICE, "the device heap")):
        raise CudaError(Status.cudaErrorMemoryAllocation, f"there is no room for {size:,} bytes")
    gpu.allocations.add(words)
    gpu.perform(lambda: gpu.device.fill(words, 0, size))
    gpu.perform(lambda: gpu.device.write(heap, struct.pack("<QQ", words, size)))


@cuda_call("cudaSetDeviceFlags", needs_context=False)
def set_flags(process: Process, flags: int) -> None:
    require_flags(flags, _DEVICE_FLAGS)
    if (flags & _SCHEDULE_FLAGS).bit_count() > 1:
        raise invalid_value("it takes one `cudaDeviceSchedule` flag at most")
    process.gpu.settings.flags = flags


@cuda_call("cudaGetDeviceFlags", needs_context=False)
def get_flags(process: Process, result: int) -> None:
    give(process, "I", result, process.gpu.settings.flags | _MAP_HOST)


@cuda_call("cudaDeviceSetCacheConfig")
def set_cache_preference(process: Process, preference: int) -> None:
    require_enum(preference, "cudaFuncCache", range(4))
    process.gpu.settings.cache_preference = preference


@cuda_call("cudaDeviceGetCacheConfig")
def get_cache_preference(process: Process, result: int) -> None:
    give(process, "i", result, process.gpu.settings.cache_preference)


@cuda_call("cudaDeviceReset", needs_context=False)
def reset(process: Process) -> None:
    gpu = process.gpu
    with suppress(CudaError):
        gpu.synchronize()
    for pointer in gpu.allocations:
        gpu.device.free(pointer, process.machine.caller)
    gpu.lost_in_reset |= gpu.allocations
    gpu.allocations.clear()
    gpu.settings = Settings()
    kept = {n: each for n, each in gpu.handles.items() if not isinstance(each, Stream | Event)}
    gpu.handles, gpu.captures = kept | built_in_handles(), Captures()
    if gpu.sticky_error:  # Only a new process can use the device again.
        gpu.fail_for_good(Status.cudaErrorDevicesUnavailable)
    else:
        _restore_variables(process)


def _restore_variables(process: Process) -> None:
    loaded = process.loaded
    for variable in loaded.module.globals:
        if variable.space in (ir.Space.DEVICE, ir.Space.CONSTANT):
            process.gpu.device.write(loaded.address(variable), fresh_bytes(loaded, variable))
