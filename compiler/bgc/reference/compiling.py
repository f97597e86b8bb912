"""Chooses how a kernel is compiled for a launch, and keeps the result."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, cast

from bgc import ir
from bgc.analysis.effects import call_graph, only_computes
from bgc.analysis.fingerprint import Move
from bgc.analysis.loops import has_loop
from bgc.diagnostics import CompileError
from bgc.passes.building import size_with_callees
from bgc.recursion import deep_recursion
from bgc.reference.fusing import rounding_for
from bgc.reference.job import Job
from bgc.reference.layout import Form, Mode
from bgc.reference.writer.resumable import ResumableWriter
from bgc.reference.writer.straight import StraightWriter
from bgc.reference.writer.sweeping import SweepingWriter
from bgc.reference.writer.unit import CompiledKernel, KernelUnit
from bgc.wasm.reuse import across_edits, moved_code
from bgc.wasm.writer.unit import UNITS

# Fewer do not repay optimising the kernel for their block's shape.
BLOCKWISE_THREADS = 1 << 16
_MATH_WORTH_A_KERNEL = 100  # Nodes of the library for which as many threads are needed again.
_EARLY_KERNELS, _EARLY_NODES = 4, 5000  # They bound what is lost on kernels that never run.


def compile_job(module: ir.Module, job: Job, mode: Mode) -> CompiledKernel:
    def for_blocks() -> CompiledKernel | None:
        from bgc.reference.blockwise import for_whole_block
        from bgc.reference.writer.blockwise import compile_blockwise

        whole = for_whole_block(rounding_for(module)(job.kernel), job.block, *known)
        return whole and compile_blockwise(module, whole, job.shared_bytes)

    compiled: CompiledKernel | None = None
    if mode is Mode.PLAIN and repays_blockwise(job):
        known = job.arrays_are_apart, job.any_order
        compiled = _kept(module, job.kernel, (job.block, job.shared_bytes, *known), for_blocks)
    return compiled or _for_threads(module, job.kernel, mode)


def compile_checked_early(module: ir.Module, kernels: Sequence[ir.Function]) -> None:
    """For kernels that are likely to be launched, so that Cranelift works while the host runs."""
    for kernel in kernels[:_EARLY_KERNELS]:
        with suppress(CompileError), deep_recursion():  # A launch will report it, if one comes.
            if size_with_callees(kernel) <= _EARLY_NODES:
                _for_threads(module, kernel, Mode.CHECK)


def _for_threads(module: ir.Module, kernel: ir.Function, mode: Mode) -> CompiledKernel:
    def build() -> CompiledKernel:
        return KernelUnit(module, _writer_for, kernel, mode).compile_threads()

    if mode & ~Mode.CHECK:  # Its sites must be the module's own statements.
        return cast(CompiledKernel, UNITS.get((kernel, mode), deep_recursion()(build)))
    return cast(CompiledKernel, _kept(module, kernel, mode, build))


def _kept(
    module: ir.Module,
    kernel: ir.Function,
    variant: Hashable,
    build: Callable[[], CompiledKernel | None],
) -> Any:
    def reused_or_built() -> CompiledKernel | None:
        with deep_recursion():
            return across_edits(kernel, (variant, module.entry is None), build, _moved)

    return UNITS.get((kernel, variant), reused_or_built)


def repays_blockwise(job: Job) -> bool:
    threads = job.block_count * job.block_size
    if job.is_long or job.is_repeat:
        return True
    if threads < BLOCKWISE_THREADS:
        return False
    return threads >= BLOCKWISE_THREADS * (_size_of_math(job.kernel) // _MATH_WORTH_A_KERNEL)


@lru_cache(maxsize=64)
def _size_of_math(kernel: ir.Function) -> int:
    """Optimising that takes longer than all the rest. 0 if there is a loop, which may repay it."""
    functions = call_graph(kernel)
    own = [each for each in functions if not each.span.file.library]
    if any(has_loop(each.body or ()) for each in own):
        return 0
    called = {callee for each in own for callee in functions[each] if callee.span.file.library}
    return size_with_callees(*filter(only_computes, called))


def _moved(kernel: CompiledKernel | None, move: Move) -> CompiledKernel | None:
    if kernel is None:
        return None
    shared = [
        replace(each, name=move.variable(each.name)) if isinstance(each.name, ir.Variable) else each
        for each in kernel.shared
    ]
    written = {each and move.variable(each) for each in kernel.written}
    return replace(kernel, code=moved_code(kernel.code, move), shared=shared, written=written)


def _writer_for(unit: KernelUnit, function: ir.Function) -> ResumableWriter:
    if unit.form is Form.SWEEPING:
        return SweepingWriter(unit, function)
    is_straight = unit.form is Form.STRAIGHT and function is unit.kernel
    return (StraightWriter if is_straight else ResumableWriter)(unit, function)
