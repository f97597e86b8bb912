"""From a compiled module to an exit status."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from signal import SIGABRT, SIGFPE, SIGSEGV

from bgc import ir, wasm
from bgc.diagnostics import Diagnostic
from bgc.diagnostics.codes import execution as codes
from bgc.program import cuda, libc  # noqa: F401  (importing them registers their functions)
from bgc.program.console import Streams
from bgc.program.library_faults import reword_host_fault
from bgc.program.memory_limit import default_memory_limit
from bgc.program.process import Exit, Process
from bgc.program.result import ProgramResult
from bgc.runtime import Options, drafts

FINDING_STATUS = 3
# What a shell reports for a process that a signal has killed.
_SIGNALLED = 128
_SIGNALS = {"abort": SIGABRT, "assert": SIGABRT, "trap": SIGABRT, "division-by-zero": SIGFPE}
_OUR_FAMILIES = {"backend", "lowering", "unsupported"}


def run_program(
    module: ir.Module,
    options: Options,
    argv: Sequence[str],
    streams: Streams,
    memory_limit: int | None = None,
) -> ProgramResult:
    """Runs `main` in a fresh process, and frees all that it held.

    The program's own faults come back as findings. A missing backend raises KernelError.
    """
    limit = memory_limit or default_memory_limit()
    with wasm.Machine(limit) as machine:
        try:
            loaded = machine.load(module)
        except MemoryError:
            too_large = _too_large(module, limit)
            return ProgramResult(1, "failed", [too_large], [], too_large)
        with closing(Process(loaded, options, streams)) as process:
            if not process.gpu.reads_clock:
                drafts.begin(module, options)
            status, stopped = _run_to_the_end(process, argv)
    findings, launches = process.findings.all, process.gpu.device.launches
    drafts.remember(module, options, launches)
    if stopped and stopped.family in _OUR_FAMILIES:
        return ProgramResult(1, "failed", findings, launches, stopped)
    if options.check and any(map(_is_bug, findings)):
        return ProgramResult(FINDING_STATUS, "finding", findings, launches, stopped)
    return ProgramResult(status, "failed" if status else "ok", findings, launches, stopped)


def _too_large(module: ir.Module, limit: int) -> Diagnostic:
    largest = max(module.globals, key=lambda variable: variable.type.size)
    total = sum(variable.type.size for variable in module.globals)
    message = f"the program's variables take {total:,} bytes, and it may use {limit:,} here"
    return codes.MEMORY_LIMIT.error(largest.span, message, f"`{largest.name}` is the largest")


def _run_to_the_end(process: Process, argv: Sequence[str]) -> tuple[int, Diagnostic | None]:
    try:
        status = _run_main(process, argv)
        process.gpu.finish()
    except wasm.Fault as fault:
        process.findings.add(stop := reword_host_fault(fault.diagnostic, process))
        return _SIGNALLED + _SIGNALS.get(stop.code, SIGSEGV), stop
    return status & 0xFF, None


def _run_main(process: Process, argv: Sequence[str]) -> int:
    unawaited = process.gpu.unawaited
    try:
        return wasm.run(
            process.loaded,
            argv,
            process.supplied_functions(),
            on_launch=wasm.quick(partial(process.gpu.on_launch)),
            on_idle=process.console.flush,
            on_guarded=unawaited.on_access if unawaited.possible else None,
            on_kernels=partial(process.gpu.device.expect, process.loaded),
        )
    except Exit as exit:
        return exit.status


def _is_bug(finding: Diagnostic) -> bool:
    """A program may choose to abort, which is a failure but no finding of the checker's."""
    return finding.severity == "error" and finding.code != "abort"
