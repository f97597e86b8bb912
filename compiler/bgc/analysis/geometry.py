"""The shapes that a kernel may be launched with, from the host or from another kernel."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache

from bgc import ir
from bgc.analysis.effects import call_graph, mentions
from bgc.diagnostics import Code, Diagnostic, Span
from bgc.diagnostics.codes import runtime as codes
from bgc.diagnostics.codes.execution import LAUNCH_LIMIT
from bgc.ir import Dim3
from bgc.ir.limits import MAX_BLOCK, MAX_GRID, MAX_SHARED_BYTES, MAX_THREADS

_SMALLER_BLOCKS = "use smaller blocks, such as 256 threads, and more of them"


def most_threads(kernel: ir.Function) -> int:
    return min(kernel.max_threads or MAX_THREADS, MAX_THREADS)


@lru_cache(maxsize=64)
def static_shared_bytes(kernel: ir.Function) -> int:
    """Of the kernel and the functions it calls, but not of kernels that it launches."""
    named = set(mentions(each for function in call_graph(kernel) for each in function.body or ()))
    return sum(each.type.size for each in named if each.space is ir.Space.SHARED)


def room_for_dynamic_shared(kernel: ir.Function) -> int:
    """Negative if its static arrays alone are too large."""
    return MAX_SHARED_BYTES - static_shared_bytes(kernel)


def refusals(
    kernel: ir.Function | None, grid: Dim3, block: Dim3, shared_bytes: int, span: Span
) -> Iterator[Diagnostic]:
    """Each reason that the launch is invalid. With no kernel, those that hold for any."""
    yield from _outside_limits(grid, "grid", MAX_GRID, codes.INVALID_GRID, span)
    yield from _outside_limits(block, "block", MAX_BLOCK, codes.INVALID_BLOCK, span)
    threads, limit, whose = math.prod(block), MAX_THREADS, "the device"
    if kernel and most_threads(kernel) < limit:
        limit, whose = most_threads(kernel), f"`__launch_bounds__` on `{kernel.name}`"
    if threads > limit:
        message = f"a block of {block} has {threads:,} threads, and {whose} allows {limit:,}"
        yield codes.INVALID_BLOCK.error(span, message, _SMALLER_BLOCKS)
    if kernel and shared_bytes > room_for_dynamic_shared(kernel):
        message = (
            f"`{kernel.name}` needs {static_shared_bytes(kernel):,} static and {shared_bytes:,} "
            f"dynamic bytes of shared memory, and a block has {MAX_SHARED_BYTES:,}"
        )
        yield codes.INVALID_SHARED_MEMORY.error(span, message)


def child_refusal(
    kernel: ir.Function, grid: Dim3, block: Dim3, shared_bytes: int, span: Span
) -> Diagnostic | None:
    """The warning for an invalid launch in device code, whose thread carries on."""
    if refusal := next(refusals(kernel, grid, block, shared_bytes, span), None):
        return LAUNCH_LIMIT.warning(span, f"`{kernel.name}` did not run: {refusal.message}")
    return None


def _outside_limits(
    counts: Dim3, what: str, limits: Dim3, code: Code, span: Span
) -> Iterator[Diagnostic]:
    for axis, count, limit in zip("xyz", counts, limits, strict=True):
        if not 1 <= count <= limit:
            message = f"{what}Dim.{axis} is {count}, and must be from 1 to {limit:,}"
            yield code.error(span, message, _hint(what, count))


def _hint(what: str, count: int) -> str:
    if what == "block":
        return _SMALLER_BLOCKS if count > 1 else ""
    if count == 0:
        return "to cover n elements, round up: `(n + block - 1) / block`, or with `//` in Python"
    return ""
