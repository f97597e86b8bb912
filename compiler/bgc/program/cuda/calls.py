"""What all runtime calls have in common."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from bgc import ir
from bgc.program.process import Process, supplies
from bgc.program.status import CudaError, Status

Body = TypeVar("Body", bound=Callable[..., None])
FieldValue = int | bytes | Sequence[int]


def cuda_call(
    *names: str, needs_context: bool = True, quick: bool = False
) -> Callable[[Body], Body]:
    """Supplies a call that returns `cudaError_t`, from a body that raises CudaError to fail.

    Once a kernel has stopped, a call that needs the context fails without running. One that is
    `quick` launches nothing, and saves two thread switches for as long as no GPU has been used.
    """

    def register(body: Body) -> Body:
        for name in names:
            call = partial(_call, name, body, needs_context)
            supplies(name, quick=quick)(partial(_off_gpu, call) if quick else call)
        return body

    return register


def _off_gpu(call: Callable[..., int], process: Process, *arguments: object) -> int:
    if process.gpu.device.has_used_gpu:
        return process.machine.processor.call_back(partial(call, process, *arguments))
    return call(process, *arguments)


def _call(
    name: str, body: Callable[..., None], needs_context: bool, process: Process, *arguments: object
) -> int:
    work = partial(body, process, *arguments)
    return int(process.gpu.call(name, process.machine.caller, work, needs_context))


def invalid_value(reason: str, hint: str = "") -> CudaError:
    return CudaError(Status.cudaErrorInvalidValue, reason, hint)


def require_flags(flags: int, known: int = 0) -> None:
    """`known` has a bit for each flag that CUDA defines for the call."""
    if flags & ~known:
        allowed = f"it takes none outside {known:#x}" if known else "they must be 0"
        raise invalid_value(f"its flags are {flags:#x}, and {allowed}")


def require_enum(value: int, name: str, values: range) -> None:
    if value not in values:
        raise invalid_value(f"{value} is no `{name}`")


def give(process: Process, layout: str, pointer: int, value: object) -> None:
    """Sets an output parameter."""
    if not pointer:
        raise invalid_value("the place for its result is null", "pass a variable's address: `&x`")
    process.memory.store(layout, pointer, value)


def give_struct(
    process: Process, call: str, pointer: int, values: Mapping[str, FieldValue]
) -> None:
    """Fills the struct that the first parameter of `call` points to, as its header lays it out."""
    function = next(f for f in process.loaded.module.functions if f.name == call and f.body is None)
    target = function.parameters[0].type
    assert isinstance(target, ir.PointerType) and isinstance(target.pointee, ir.StructType)
    data = bytearray(target.pointee.size)
    for field in target.pointee.fields:
        value = values[field.name]
        if not isinstance(value, bytes):
            numbers = [value] if isinstance(value, int) else value
            size = field.type.size // len(numbers)
            value = b"".join(each.to_bytes(size, "little", signed=each < 0) for each in numbers)
        data[field.offset : field.offset + len(value)] = value
    give(process, f"{len(data)}s", pointer, data)
