"""Reading errors, and making those of the calls that are written in headers."""

from __future__ import annotations

from bgc.program.cuda.calls import cuda_call, require_flags
from bgc.program.libc.formatted import formatted
from bgc.program.process import Process, supplies
from bgc.program.status import CudaError, Status

_BY_VALUE = {int(status): status for status in Status}
_UNRECOGNIZED = "unrecognized error code"


@supplies("cudaPeekAtLastError", quick=True)
def peek_at_last_error(process: Process) -> int:
    return int(process.gpu.last_error)


@supplies("cudaGetLastError", "__bgc_swap_last_error", quick=True)
def get_last_error(process: Process, replacement: int = 0) -> int:
    status, process.gpu.last_error = process.gpu.last_error, _BY_VALUE[replacement]
    return int(status)


@supplies("cudaGetErrorName", quick=True)
def get_error_name(process: Process, error: int) -> int:
    name = _BY_VALUE[error].name if error in _BY_VALUE else _UNRECOGNIZED
    return process.memory.constant(name.encode())


@supplies("cudaGetErrorString", quick=True)
def get_error_string(process: Process, error: int) -> int:
    text = _BY_VALUE[error].text if error in _BY_VALUE else _UNRECOGNIZED
    return process.memory.constant(text.encode())


@cuda_call("__bgc_cuda_error")
def end_header_call(process: Process, error: int, reason: int) -> None:
    if error:
        text = process.memory.string(reason).decode() if reason else Status(error).text
        raise CudaError(Status(error), text)


@cuda_call("__bgc_require_flags", needs_context=False, quick=True)
def check_flags(process: Process, flags: int, known: int) -> None:
    require_flags(flags, known)


@supplies("__bgc_library_error", quick=True)
def explain_library_error(process: Process, status: int, reason: int, slots: int) -> None:
    texts = process.memory.string(status).decode(), formatted(process, reason, slots).decode()
    process.gpu.explain("__bgc_library_error", process.machine.caller, *texts)
