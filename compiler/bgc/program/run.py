"""From a compiled module to an exit status."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from signal import SIGABRT, SIGFPE, SIGSEGV

from bgc import ir, wasm
from bgc.diagnostics import Diagnostic
from bgc.program import cuda, libc  # noqa: F401  (importing them registers their functions)
from bgc.program.console import Streams
from bgc.program.memory_limit import default_memory_limit
from bgc.program.process import Exit, Process
from bgc.program.result import ProgramResult
from bgc.runtime import Options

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
    with (
        wasm.Machine(memory_limit or default_memory_limit()) as machine,
        closing(Process(machine.load(module), options, streams)) as process,
    ):
        status, stopped = _run_to_the_end(process, argv)
    findings, launches = process.findings.all, process.gpu.device.launches
    if stopped and stopped.family in _OUR_FAMILIES:
        return ProgramResult(1, "failed", findings, launches, stopped)
    if options.check and any(map(_is_bug, findings)):
        return ProgramResult(FINDING_STATUS, "finding", findings, launches, stopped)
    return ProgramResult(status, "failed" if status else "ok", findings, launches, stopped)


def _run_to_the_end(process: Process, argv: Sequence[str]) -> tuple[int, Diagnostic | None]:
    try:
        status = _run_main(process, argv)
        process.gpu.finish()
    except wasm.Fault as fault:
        process.findings.add(fault.diagnostic)
        return _SIGNALLED + _SIGNALS.get(fault.diagnostic.code, SIGSEGV), fault.diagnostic
    return status & 0xFF, None


def _run_main(process: Process, argv: Sequence[str]) -> int:
    try:
        return wasm.run(
            process.loaded,
            argv,
            process.supplied_functions(),
            on_launch=process.gpu.on_launch,
            on_idle=process.console.flush,
        )
    except Exit as exit:
        return exit.status


def _is_bug(finding: Diagnostic) -> bool:
    """A program may choose to abort, which is a failure but no finding of the checker's."""
    return finding.severity == "error" and finding.code != "abort"
