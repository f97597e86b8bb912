"""The shape of a launch, held to the limits of the device that programs see."""

from __future__ import annotations

import math
import operator
from typing import Any, NamedTuple

from bgc import ir
from bgc.analysis.geometry import refusals
from bgc.diagnostics import NOWHERE, Code, KernelError, Span
from bgc.diagnostics.codes import runtime as codes
from bgc.ir import Dim3

_USUAL_THREADS = 256


class Geometry(NamedTuple):
    grid: Dim3
    block: Dim3
    shared_bytes: int

    @property
    def threads(self) -> int:
        return math.prod(self.grid) * math.prod(self.block)


def validate_geometry(
    kernel: ir.Function | None,
    grid: object,
    block: object,
    shared_bytes: object,
    span: Span = NOWHERE,
) -> Geometry:
    """A size is an integer or up to three of them. Raises KernelError."""
    geometry = Geometry(
        _dimensions(grid, "grid", codes.INVALID_GRID, span),
        _dimensions(block, "block", codes.INVALID_BLOCK, span),
        _shared_bytes(shared_bytes, span),
    )
    if refusal := next(refusals(kernel, *geometry, span), None):
        raise KernelError(refusal)
    return geometry


def validate_sizes(grid: object, block: object) -> None:
    """Raises KernelError for a launch that no kernel could have."""
    validate_geometry(None, grid, block, 0)


def usual_block(kernel: ir.Function) -> Dim3:
    """The block to show a kernel with before it has been launched."""
    return min(kernel.max_threads or _USUAL_THREADS, _USUAL_THREADS), 1, 1


def as_dim3(given: Any, missing: int) -> Dim3 | None:
    """From an integer or up to three of them, with `missing` on the other axes."""
    try:
        parts = [_integer(part) for part in (given if _is_sequence(given) else [given])]
    except TypeError:
        return None
    if not 1 <= len(parts) <= 3:
        return None
    x, y, z = (*parts, missing, missing)[:3]
    return x, y, z


def _dimensions(size: object, what: str, code: Code, span: Span) -> Dim3:
    counts = as_dim3(size, 1)
    if counts is None:
        message = f"the {what} must be an integer or up to three integers, not {size!r:.60}"
        hint = "to divide and round up, write `(n + block - 1) // block`"
        raise KernelError(code.error(span, message, hint if isinstance(size, float) else ""))
    return counts


def _is_sequence(size: object) -> bool:
    return isinstance(size, tuple | list) or getattr(size, "ndim", 0) == 1


def _integer(value: Any) -> int:
    if isinstance(value, bool):
        raise TypeError
    return operator.index(value)


def _shared_bytes(size: object, span: Span) -> int:
    try:
        dynamic = _integer(size)
    except TypeError:
        dynamic = -1
    if dynamic < 0:
        message = f"dynamic shared memory must be a whole number of bytes, not {size!r:.60}"
        raise KernelError(codes.INVALID_SHARED_MEMORY.error(span, message))
    return dynamic
