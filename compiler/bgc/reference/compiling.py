"""Chooses how a kernel is compiled for a launch, and keeps the result."""

from __future__ import annotations

from bgc import ir
from bgc.recursion import deep_recursion
from bgc.reference.fusing import rounding_for
from bgc.reference.job import Job
from bgc.reference.layout import Form, Mode
from bgc.reference.writer.resumable import ResumableWriter
from bgc.reference.writer.straight import StraightWriter
from bgc.reference.writer.sweeping import SweepingWriter
from bgc.reference.writer.unit import CompiledKernel, KernelUnit
from bgc.wasm.writer.unit import UNITS

# Fewer do not repay optimising the kernel for their block's shape.
BLOCKWISE_THREADS = 1 << 16


def compile_job(module: ir.Module, job: Job, mode: Mode) -> CompiledKernel:
    def for_blocks() -> CompiledKernel | None:
        from bgc.reference.blockwise import for_whole_block
        from bgc.reference.writer.blockwise import compile_blockwise

        with deep_recursion():
            whole = for_whole_block(rounding_for(module)(job.kernel), job.block)
            return whole and compile_blockwise(module, whole, job.shared_bytes)

    def for_threads() -> CompiledKernel:
        with deep_recursion():
            return KernelUnit(module, _writer_for, job.kernel, mode).compile_threads()

    compiled: CompiledKernel | None = None
    if mode is Mode.PLAIN and job.block_count * job.block_size >= BLOCKWISE_THREADS:
        compiled = UNITS.get((job.kernel, job.block, job.shared_bytes), for_blocks)
    return compiled or UNITS.get((job.kernel, mode), for_threads)


def _writer_for(unit: KernelUnit, function: ir.Function) -> ResumableWriter:
    if unit.form is Form.SWEEPING:
        return SweepingWriter(unit, function)
    is_straight = unit.form is Form.STRAIGHT and function is unit.kernel
    return (StraightWriter if is_straight else ResumableWriter)(unit, function)
