"""The shape of a launch, held to the limits of the device that programs see."""

from __future__ import annotations

import math
import operator
from functools import lru_cache
from typing import Any, NamedTuple

from bgc import ir
from bgc.analysis.effects import call_graph, mentions
from bgc.diagnostics import NOWHERE, Code, KernelError, Span
from bgc.diagnostics.codes import runtime as codes
from bgc.ir import Dim3
from bgc.ir.limits import MAX_BLOCK, MAX_GRID, MAX_SHARED_BYTES, MAX_THREADS

_USUAL_THREADS = 256
_SMALLER_BLOCKS = "use smaller blocks, such as 256 threads, and more of them"


class Geometry(NamedTuple):
    grid: Dim3
    block: Dim3
    shared_bytes: int

    @property
    def threads(self) -> int:
        return math.prod(self.grid) * math.prod(self.block)


def validate_geometry(
    kernel: ir.Function, grid: object, block: object, shared_bytes: object, span: Span = NOWHERE
) -> Geometry:
    """A size is an integer or up to three of them. Raises KernelError."""
    return Geometry(
        _dimensions(grid, "grid", MAX_GRID, codes.INVALID_GRID, span),
        _block(kernel, block, span),
        _shared_bytes(kernel, shared_bytes, span),
    )


def validate_sizes(grid: object, block: object) -> None:
    """Raises KernelError for a launch that no kernel could have."""
    _dimensions(grid, "grid", MAX_GRID, codes.INVALID_GRID, NOWHERE)
    _block(None, block, NOWHERE)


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


def _dimensions(size: object, what: str, limits: Dim3, code: Code, span: Span) -> Dim3:
    counts = as_dim3(size, 1)
    if counts is None:
        message = f"the {what} must be an integer or up to three integers, not {size!r:.60}"
        hint = "to divide and round up, write `(n + block - 1) // block`"
        raise KernelError(code.error(span, message, hint if isinstance(size, float) else ""))
    for axis, count, limit in zip("xyz", counts, limits, strict=True):
        if not 1 <= count <= limit:
            message = f"{what}Dim.{axis} is {count}, and must be from 1 to {limit:,}"
            raise KernelError(code.error(span, message, _hint(what, count)))
    return counts


def _hint(what: str, count: int) -> str:
    if what == "block":
        return _SMALLER_BLOCKS if count > 1 else ""
    if count == 0:
        return "to cover n elements, round up: `(n + block - 1) / block`, or with `//` in Python"
    return ""


def _is_sequence(size: object) -> bool:
    return isinstance(size, tuple | list) or getattr(size, "ndim", 0) == 1


def _integer(value: Any) -> int:
    if isinstance(value, bool):
        raise TypeError
    return operator.index(value)


def _block(kernel: ir.Function | None, size: object, span: Span) -> Dim3:
    block = _dimensions(size, "block", MAX_BLOCK, codes.INVALID_BLOCK, span)
    threads, limit, whose = math.prod(block), MAX_THREADS, "the device"
    if kernel and kernel.max_threads and kernel.max_threads < limit:
        limit, whose = kernel.max_threads, f"`__launch_bounds__` on `{kernel.name}`"
    if threads > limit:
        message = f"a block of {block} has {threads:,} threads, and {whose} allows {limit:,}"
        raise KernelError(codes.INVALID_BLOCK.error(span, message, _SMALLER_BLOCKS))
    return block


def _shared_bytes(kernel: ir.Function, size: object, span: Span) -> int:
    try:
        dynamic = _integer(size)
    except TypeError:
        dynamic = -1
    if dynamic < 0:
        message = f"dynamic shared memory must be a whole number of bytes, not {size!r:.60}"
        raise KernelError(codes.INVALID_SHARED_MEMORY.error(span, message))
    static = static_shared_bytes(kernel)
    if static + dynamic > MAX_SHARED_BYTES:
        message = (
            f"`{kernel.name}` needs {static:,} static and {dynamic:,} dynamic bytes of shared "
            f"memory, and a block has {MAX_SHARED_BYTES:,}"
        )
        raise KernelError(codes.INVALID_SHARED_MEMORY.error(span, message))
    return dynamic


@lru_cache(maxsize=64)
def static_shared_bytes(kernel: ir.Function) -> int:
    """Of the kernel and the functions it calls, but not of kernels that it launches."""
    named = set(mentions(each for function in call_graph(kernel) for each in function.body or ()))
    return sum(each.type.size for each in named if each.space is ir.Space.SHARED)
