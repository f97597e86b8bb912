"""What a `cudaMemsetAsync` in device code writes, as measured with CUDA 13.0 on H100 and H200."""

from __future__ import annotations

from bgc.diagnostics import Diagnostic, Span
from bgc.diagnostics.codes.runtime import DEVICE_MEMSET

FILLED_BYTE = 0


def fill_warnings(byte: int, span: Span) -> list[Diagnostic]:
    if byte & 0xFF == FILLED_BYTE:
        return []
    message = f"in device code, CUDA 13's cudaMemsetAsync writes zeros, and not {byte & 0xFF:#x}"
    return [DEVICE_MEMSET.warning(span, message, "use `memset`, or launch a kernel that fills it")]
