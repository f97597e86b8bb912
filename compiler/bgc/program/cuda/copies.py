"""Copies and fills. One that CUDA refuses is a finding as well as an error code."""

from __future__ import annotations

from enum import IntEnum
from functools import partial

from bgc.diagnostics.codes import execution as checks
from bgc.diagnostics.codes import program as codes
from bgc.program.cuda.calls import cuda_call, give, invalid_value
from bgc.program.handles import NODE_STREAM, PER_THREAD_STREAM, NodeType
from bgc.program.host_memory import describe, range_problem
from bgc.program.process import Process
from bgc.program.status import CudaError, Status
from bgc.runtime.libraries import CUBLAS
from bgc.runtime.rows import Rows
from bgc.wasm import Allocation, Kind

_CUDA_KINDS = (Kind.DEVICE, Kind.CONSTANT, Kind.MANAGED, Kind.PINNED)
_ORDER = "the destination comes first, and a device pointer is passed without `&`"


class Direction(IntEnum):
    HostToHost = 0
    HostToDevice = 1
    DeviceToHost = 2
    DeviceToDevice = 3
    Default = 4


def _flat(pointer: int, size: int) -> Rows:
    return Rows(pointer, size, size, 1)


def _direction(kind: int) -> Direction:
    if kind > max(Direction) or kind < 0:
        raise CudaError(Status.cudaErrorInvalidMemcpyDirection, f"{kind} is no `cudaMemcpyKind`")
    return Direction(kind)


def _require_pitch(rows: Rows, role: str, is_fill: bool = False) -> None:
    if rows.width > rows.pitch:
        is_plain = is_fill or rows.height == 1
        status = Status.cudaErrorInvalidValue if is_plain else Status.cudaErrorInvalidPitchValue
        reason = f"rows of {rows.width:,} bytes do not fit the {role}'s pitch of {rows.pitch:,}"
        raise CudaError(status, reason, "both are in bytes")


def _check(
    process: Process, rows: Rows, role: str, device_because: str, hint: str = _ORDER
) -> bool:
    """Whether the rows can be reached. `device_because` is what says that they are on the device.

    CUDA cannot see the end of ordinary host memory, so passing it is a finding with no error code.
    """
    allocation = process.machine.allocation(rows.pointer)
    ordinary = allocation is not None and allocation.kind not in _CUDA_KINDS
    if allocation and ordinary and device_because:
        message = (
            f"{device_because} needs device memory as the {role}, "
            f"but {describe(allocation)} is host memory"
        )
        finding = checks.HOST_POINTER.error(process.machine.caller, message, hint)
        raise CudaError(Status.cudaErrorInvalidValue, finding=finding)
    problem = range_problem(process.machine, rows.pointer, rows.extent, f"the {role}")
    if problem and not ordinary:
        raise CudaError(Status.cudaErrorInvalidValue, finding=problem)
    if problem:
        process.findings.add(problem)
    return problem is None


def _warn_of_symbol(process: Process, pointer: int) -> None:
    allocation = process.machine.allocation(pointer)
    if (
        allocation
        and allocation.variable
        and not allocation.kind.on_host
        and allocation.pointer not in process.gpu.symbols_with_known_address
    ):
        message = f"in host code, the address of {describe(allocation)} is not one that CUDA takes"
        hint = "use `cudaMemcpyToSymbol`, `cudaMemcpyFromSymbol` or `cudaGetSymbolAddress`"
        process.findings.add(codes.SYMBOL_AS_POINTER.warning(process.machine.caller, message, hint))


def _reachable_width(process: Process, rows: Rows) -> int:
    """Of rows that have just been found to pass an end."""
    allocation = process.machine.allocation(rows.pointer)
    if allocation is None or allocation.freed or rows.pointer < allocation.pointer:
        return 0
    return max(0, process.memory.room(rows.pointer) - (rows.extent - rows.width))


def _direction_hint(process: Process, to: Rows, source: Rows) -> str:
    """For a copy whose kind does not fit its pointers."""
    sides = [process.machine.allocation(rows.pointer) for rows in (source, to)]
    start, end = ("Device" if side and not side.kind.on_host else "Host" for side in sides)
    if start == end:
        return _ORDER
    return f"these pointers need `cudaMemcpy{start}To{end}`; the destination comes first"


def _returns_at_once(process: Process, to: Rows, source: Rows) -> bool:
    """Of an `Async` copy. CUDA may wait for any other, such as one with ordinary host memory."""
    sides = [process.machine.allocation(rows.pointer) for rows in (to, source)]
    kinds = [side.kind for side in sides if side and side.kind is not Kind.PINNED]
    return bool(kinds) and all(kind in (Kind.DEVICE, Kind.CONSTANT) for kind in kinds)


def _require_writable(process: Process, to: Rows, source: Rows) -> None:
    settings = process.gpu.settings
    if any(to.overlaps(start, settings.registered[start]) for start in settings.read_only):
        origin = process.machine.allocation(source.pointer)
        if origin and not origin.kind.on_host:
            hint = "leave out `cudaHostRegisterReadOnly`, which says that the device only reads it"
            raise invalid_value("the destination is registered as read-only", hint)


def _copy(process: Process, to: Rows, source: Rows, kind: int, stream: int | None) -> None:
    """With no stream, it waits as `cudaMemcpy` does."""
    if not to.width or not to.height:
        return
    gpu, direction, width = process.gpu, _direction(kind), to.width
    name = f"`cudaMemcpy{direction.name}`"
    hint = _direction_hint(process, to, source)
    for rows, role, on_device in (
        (to, "destination", direction.name.endswith("ToDevice")),
        (source, "source", direction.name.startswith("Device")),
    ):
        _require_pitch(rows, role)
        if not _check(process, rows, role, name if on_device else "", hint):
            width = min(width, _reachable_width(process, rows))
    if gpu.settings.read_only:
        _require_writable(process, to, source)

    if to.pitch == source.pitch == width:
        to, source = _flat(to.pointer, to.extent), _flat(source.pointer, to.extent)
        width = to.width
    if width:
        work = partial(gpu.device.copy_rows, to._replace(width=width), source._replace(width=width))
        goes_on = stream is not None and _returns_at_once(process, to, source)
        captured = gpu.enqueue(stream or 0, NodeType.MEMCPY, work, may_wait=not goes_on)
        if goes_on and not captured:
            gpu.unawaited.watch_copy(to, source, stream or 0, process.machine.caller)
    if stream is None and direction is not Direction.DeviceToDevice:
        gpu.synchronize()


@cuda_call("cudaMemcpy", "cudaMemcpyAsync", quick=True)
def copy(
    process: Process, to: int, source: int, size: int, kind: int, stream: int | None = None
) -> None:
    _warn_of_symbol(process, to)
    _warn_of_symbol(process, source)
    _copy(process, _flat(to, size), _flat(source, size), kind, stream)


@cuda_call("__bgc_fetch_table", quick=True)
def fetch_table(process: Process, to: int, table: int, size: int, name: int) -> None:
    """For a library's table of pointers, which the real one reads in a kernel."""
    hint = "copy the array of device pointers to memory from cudaMalloc too, and pass that"
    role = f"argument `{process.memory.string(name).decode()}`"
    source, caller = _flat(table, size), CUBLAS.called_at(process.machine.caller)
    _check(process, source, role, caller, hint)
    # Not on the default stream, which would spoil a capture.
    _copy(process, _flat(to, size), source, Direction.DeviceToHost, PER_THREAD_STREAM)


@cuda_call("cudaMemcpy2D", "cudaMemcpy2DAsync")
def copy_rows(
    process: Process,
    to: int,
    to_pitch: int,
    source: int,
    source_pitch: int,
    width: int,
    height: int,
    kind: int,
    stream: int | None = None,
) -> None:
    if height == 1:  # One row need not give its pitch.
        to_pitch, source_pitch = to_pitch or width, source_pitch or width
    sides = Rows(to, to_pitch, width, height), Rows(source, source_pitch, width, height)
    _copy(process, *sides, kind, stream)


@cuda_call("cudaMemset2DAsync")
def fill_rows(
    process: Process, to: int, pitch: int, byte: int, width: int, height: int, stream: int
) -> None:
    gpu = process.gpu
    is_flat = pitch == width or height == 1
    rows = _flat(to, width * height) if is_flat else Rows(to, pitch, width, height)
    if width and height:
        _require_pitch(rows, "destination", is_fill=True)
        _warn_of_symbol(process, to)
        _check(process, rows, "destination", "`cudaMemset`")
        gpu.enqueue(stream, NodeType.MEMSET, partial(gpu.device.fill_rows, rows, byte))


@cuda_call("__bgc_fill_elements")
def fill_elements(
    process: Process, to: int, pitch: int, value: int, size: int, width: int, height: int
) -> None:
    """Describes a graph's memset node, whose elements have `size` bytes."""
    if size not in (1, 2, 4):
        raise invalid_value(f"`elementSize` is {size}, and must be 1, 2 or 4")
    if to % size:
        raise invalid_value(f"`dst` is not aligned for elements of {size} bytes")
    gpu, row = process.gpu, width * size
    rows = Rows(to, pitch if height > 1 else row, row, height)
    element = value.to_bytes(4, "little")[:size]
    if width and height:
        _require_pitch(rows, "destination", is_fill=True)
        _check(process, rows, "destination", "a memset node")
        work = partial(gpu.device.write_rows, rows, element)
        gpu.enqueue(NODE_STREAM, NodeType.MEMSET, work)


@cuda_call("cudaMemset", "cudaMemsetAsync", quick=True)
def fill(process: Process, to: int, byte: int, size: int, stream: int = 0) -> None:
    fill_rows(process, to, size, byte, size, 1, stream)


def _symbol(process: Process, pointer: int) -> Allocation:
    allocation = process.machine.allocation(pointer)
    is_variable = allocation and allocation.variable and allocation.kind in _CUDA_KINDS
    if allocation and is_variable and allocation.pointer == pointer:
        return allocation
    reason = "the symbol is not a `__device__` or `__constant__` variable"
    hint = "name the variable itself, with no `&`, index or quotes"
    raise CudaError(Status.cudaErrorInvalidSymbol, reason, hint)


def _symbol_rows(
    process: Process, symbol: int, size: int, offset: int, kind: int, forward: Direction
) -> Rows:
    if not size:  # CUDA looks no further.
        return _flat(symbol, 0)
    _symbol(process, symbol)
    if _direction(kind) not in (forward, Direction.DeviceToDevice, Direction.Default):
        reason = f"its kind should be `cudaMemcpy{forward.name}`"
        raise CudaError(Status.cudaErrorInvalidMemcpyDirection, reason)
    return _flat(symbol + offset, size)


@cuda_call("cudaMemcpyToSymbol", "cudaMemcpyToSymbolAsync", quick=True)
def copy_to_symbol(
    process: Process,
    symbol: int,
    source: int,
    size: int,
    offset: int,
    kind: int,
    stream: int | None = None,
) -> None:
    to = _symbol_rows(process, symbol, size, offset, kind, Direction.HostToDevice)
    _copy(process, to, _flat(source, size), kind, stream)


@cuda_call("cudaMemcpyFromSymbol", "cudaMemcpyFromSymbolAsync", quick=True)
def copy_from_symbol(
    process: Process,
    to: int,
    symbol: int,
    size: int,
    offset: int,
    kind: int,
    stream: int | None = None,
) -> None:
    source = _symbol_rows(process, symbol, size, offset, kind, Direction.DeviceToHost)
    _copy(process, _flat(to, size), source, kind, stream)


@cuda_call("cudaGetSymbolAddress")
def get_symbol_address(process: Process, address: int, symbol: int) -> None:
    give(process, "Q", address, _symbol(process, symbol).pointer)
    process.gpu.symbols_with_known_address.add(symbol)


@cuda_call("cudaGetSymbolSize")
def get_symbol_size(process: Process, size: int, symbol: int) -> None:
    give(process, "Q", size, _symbol(process, symbol).size)
