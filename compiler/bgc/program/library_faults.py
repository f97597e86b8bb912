"""Rewords a fault in a library's host code, where it was given memory of the wrong side."""

from __future__ import annotations

import struct
from dataclasses import replace

from bgc.diagnostics import Diagnostic
from bgc.diagnostics.calls import called_name
from bgc.diagnostics.codes import execution as codes
from bgc.ir.pointers import split_pointer
from bgc.program.process import Process
from bgc.runtime.libraries import LIBRARIES
from bgc.wasm.findings import Finding

_SCALARS = "__bgc_scalars"  # Of `include/bgc/library_errors.h`.


def reword_host_fault(fault: Diagnostic, process: Process) -> Diagnostic:
    """Any other fault comes back as it is."""
    if fault.code != codes.DEVICE_POINTER.name or not isinstance(fault, Finding):
        return fault
    library = next((each for each in LIBRARIES if called_name(fault.span, each.functions)), None)
    # In `thrust::raw_pointer_cast(p)[0]` the access is the user's own.
    if library is None or fault.span.text.endswith("]"):
        return fault
    name = _argument_at(fault.witnesses[0].pointer, process)
    what = f"its argument `{name}`" if name else "an argument"
    caller = library.called_at(fault.span)
    message = f"{caller} uses {what} on the host, but that points to device memory"
    return replace(fault, message=message, hint=library.hints[fault.code])


def _argument_at(pointer: int, process: Process) -> str:
    """The scalar that points into the same allocation, if the call has noted one."""
    for variable in process.loaded.module.globals:
        if variable.name == _SCALARS:
            noted = process.memory.read(process.loaded.address(variable), variable.type.size)
            for name, start in struct.iter_unpack("<QQ", noted):
                if split_pointer(start)[0] == split_pointer(pointer)[0]:
                    return process.memory.string(name).decode()
    return ""
