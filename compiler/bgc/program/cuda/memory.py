"""Allocating and freeing."""

from __future__ import annotations

from bgc.diagnostics import Diagnostic
from bgc.diagnostics.calls import called_name
from bgc.diagnostics.codes import execution as checks
from bgc.program.cuda.calls import cuda_call, give, invalid_value, require_flags
from bgc.program.host_memory import describe, range_problem
from bgc.program.process import Process, supplies
from bgc.program.status import CudaError, Status
from bgc.wasm import Kind

_MEMORY_TYPES = {Kind.PINNED: 1, Kind.DEVICE: 2, Kind.CONSTANT: 2, Kind.MANAGED: 3}
_ATTACH_GLOBAL_OR_HOST = (1, 2)
_HOST_ALLOC_FLAGS, _REGISTER_FLAGS = 0x7, 0xF
_READ_ONLY = 0x8
_FREED_BY = {
    Kind.HOST: "`free` or `delete`",
    Kind.PINNED: "`cudaFreeHost`",
    Kind.MANAGED: "`cudaFree`",
    Kind.DEVICE: "`cudaFree`",
}
# Handles that point to host memory, by the call that makes them.
_DESTROYED_BY = {
    "cudaMallocArray": "cudaFreeArray",
    "cudaMalloc3DArray": "cudaFreeArray",
    "cublasCreate": "cublasDestroy",
    "cublasCreate_v2": "cublasDestroy",
    "curandCreateGenerator": "curandDestroyGenerator",
    "curandCreateGeneratorHost": "curandDestroyGenerator",
}


def _is(process: Process, pointer: int, kind: Kind) -> bool:
    return memory_type(process, pointer) == _MEMORY_TYPES[kind]


def _allocate(process: Process, result: int, size: int, kind: Kind, stream: int = 0) -> None:
    if not process.gpu.stream(stream).capture:
        process.gpu.captures.require_none(unless_relaxed=True)
    give(process, "Q", result, 0)
    if size == 0:
        return
    # Findings call the allocation by the variable that first pointed to it.
    holder = process.machine.allocation(result)
    is_users = holder and holder.variable and not holder.variable.span.file.library
    name = holder.name if holder and is_users and holder.size == 8 else ""
    pointer = process.gpu.device.allocate(size, kind, name, process.machine.caller)
    if not pointer:
        reason = f"{size:,} bytes were asked for, and {process.memory.left:,} are left"
        raise CudaError(Status.cudaErrorMemoryAllocation, reason)
    process.gpu.allocations.add(pointer)
    process.gpu.lost_in_reset.discard(pointer)  # Its number has been used again.
    give(process, "Q", result, pointer)


@cuda_call("cudaMalloc", "__bgc_malloc_in_stream")
def malloc(process: Process, result: int, size: int, stream: int = 0) -> None:
    _allocate(process, result, size, Kind.DEVICE, stream)


@cuda_call("cudaMallocManaged")
def malloc_managed(process: Process, result: int, size: int, flags: int) -> None:
    if flags not in _ATTACH_GLOBAL_OR_HOST:
        raise invalid_value(
            f"its flags are {flags}", "leave them out, or pass `cudaMemAttachGlobal`"
        )
    _allocate(process, result, size, Kind.MANAGED)


@cuda_call("__bgc_require_managed")
def require_managed(process: Process, pointer: int, size: int) -> None:
    if not _is(process, pointer, Kind.MANAGED):
        raise invalid_value("the memory is not managed")
    room = process.memory.room(pointer)
    if not 0 < size <= room:
        raise invalid_value(f"it is given {size:,} bytes, and there are {room:,} from that pointer")


@cuda_call("cudaStreamAttachMemAsync")
def attach(process: Process, stream: int, pointer: int, size: int, flags: int) -> None:
    """Any stream will do: under `--default-stream per-thread`, CUDA takes stream 0 too."""
    require_managed(process, pointer, 1)
    if size not in (0, whole := process.memory.room(pointer)):
        raise invalid_value(f"it is given {size:,} bytes, and takes 0 or all {whole:,}")


@cuda_call("cudaMallocHost")
def malloc_host(process: Process, result: int, size: int, flags: int) -> None:
    require_flags(flags, _HOST_ALLOC_FLAGS)
    _allocate(process, result, size, Kind.PINNED)


def _free(process: Process, pointer: int, *kinds: Kind) -> None:
    gpu = process.gpu
    gpu.captures.require_none(unless_relaxed=True)
    if not pointer:
        return
    if pointer in gpu.lost_in_reset:
        raise invalid_value("`cudaDeviceReset` has freed it already")
    allocation = process.machine.allocation(pointer)
    if pointer not in gpu.allocations or (allocation and allocation.kind not in kinds):
        raise CudaError(Status.cudaErrorInvalidValue, finding=_bad_free(process, pointer))
    gpu.synchronize()
    gpu.allocations.remove(pointer)
    gpu.device.free(pointer, process.machine.caller)


def _bad_free(process: Process, pointer: int) -> Diagnostic:
    if problem := range_problem(process.machine, pointer, 0, "the pointer to free"):
        return problem
    span, allocation = process.machine.caller, process.machine.allocation(pointer)
    assert allocation is not None
    if allocation.variable or allocation.kind not in _FREED_BY:
        message = f"{describe(allocation)} is a variable, which needs no freeing"
    elif (maker := called_name(allocation.span)) in _DESTROYED_BY:
        message = f"what `{maker}` makes must be freed with `{_DESTROYED_BY[maker]}`"
    elif offset := pointer - allocation.pointer:
        message = f"the pointer is {offset:,} bytes past the start of {describe(allocation)}"
    else:
        message = f"{describe(allocation)} must be freed with {_FREED_BY[allocation.kind]}"
    return checks.INVALID_FREE.warning(span, f"nothing was freed: {message}")


@cuda_call("cudaFree")
def free(process: Process, pointer: int) -> None:
    _free(process, pointer, Kind.DEVICE, Kind.MANAGED)


@cuda_call("cudaFreeAsync")
def free_in_stream(process: Process, pointer: int, stream: int) -> None:
    if _is(process, pointer, Kind.MANAGED):
        raise CudaError(Status.cudaErrorNotSupported, "the memory is managed", "use `cudaFree`")
    # What a graph allocates has to last for all its launches.
    if not process.gpu.stream(stream).capture:
        free(process, pointer)


@cuda_call("cudaFreeHost")
def free_host(process: Process, pointer: int) -> None:
    _free(process, pointer, Kind.PINNED)


@cuda_call("cudaHostRegister")
def register(process: Process, pointer: int, size: int, flags: int) -> None:
    require_flags(flags, _REGISTER_FLAGS)
    if not size:
        raise invalid_value("its size is 0")
    if _is(process, pointer, Kind.PINNED):
        raise invalid_value("the memory is pinned already")
    if problem := range_problem(process.machine, pointer, size, "the range to register"):
        raise CudaError(Status.cudaErrorInvalidValue, finding=problem)
    if is_registered(process, pointer, size):
        raise CudaError(Status.cudaErrorHostMemoryAlreadyRegistered, "it is registered already")
    process.gpu.settings.registered[pointer] = size
    if flags & _READ_ONLY:
        process.gpu.settings.read_only.add(pointer)


@cuda_call("cudaHostUnregister")
def unregister(process: Process, pointer: int) -> None:
    process.gpu.settings.read_only.discard(pointer)
    if process.gpu.settings.registered.pop(pointer, None) is not None:
        return
    if not pointer or is_registered(process, pointer) or _is(process, pointer, Kind.PINNED):
        raise invalid_value("the pointer is not one that was given to `cudaHostRegister`")
    raise CudaError(Status.cudaErrorHostMemoryNotRegistered, "it is not registered")


@supplies("__bgc_is_registered", quick=True)
def is_registered(process: Process, pointer: int, size: int = 1) -> bool:
    ranges = process.gpu.settings.registered.items()
    return any(start < pointer + size and pointer < start + length for start, length in ranges)


@cuda_call("cudaMemGetInfo")
def get_info(process: Process, free: int, total: int) -> None:
    for pointer, size in ((free, process.memory.left), (total, process.memory.limit)):
        if pointer:
            give(process, "Q", pointer, size)


@supplies("__bgc_memory_type", quick=True)
def memory_type(process: Process, pointer: int) -> int:
    allocation = process.machine.allocation(pointer)
    return _MEMORY_TYPES.get(allocation.kind, 0) if allocation and not allocation.freed else 0
