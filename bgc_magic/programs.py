"""Cells that have a `main()`."""

from __future__ import annotations

import codecs
import sys
import timeit
from collections.abc import Callable, Iterable
from dataclasses import replace

from IPython.core.error import StdinNotImplementedError
from IPython.core.magics.execution import TimeitResult

import bgc
from bgc.diagnostics import NOWHERE, Diagnostic, render
from bgc.diagnostics.codes.notebook import EXIT_STATUS
from bgc.program import ProgramResult, Streams, run_program
from bgc_magic.errors import ProgramError

_ARGV = ["./a.out"]
_TIMED_RUNS = 7


def show(diagnostics: Iterable[Diagnostic]) -> None:
    """On stdout, since nbgrader fails a cell that writes to stderr."""
    for diagnostic in diagnostics:
        print(render(diagnostic, color=True))


def run_in_cell(module: bgc.Module, output_limit: int) -> None:
    output = _Output()
    streams = Streams(output.writer(), output.writer(), _ask_for_line, output_limit)
    result = run_program(module.ir, module.options, _ARGV, streams)
    output.end_line()
    _conclude(result)


def time_in_cell(module: bgc.Module) -> None:
    options, discard = replace(module.options, profile=False), Streams(len, len)

    def run() -> ProgramResult:
        return run_program(module.ir, options, _ARGV, discard)

    _conclude(run())
    timer = timeit.Timer(run)
    loops, _ = timer.autorange()
    totals = timer.repeat(_TIMED_RUNS, loops)
    best, worst = min(totals) / loops, max(totals) / loops
    print(TimeitResult(loops, _TIMED_RUNS, best, worst, totals, compile_time=0, precision=3))


def _conclude(result: ProgramResult) -> None:
    if result.status == 0:
        show(result.findings)
        return
    causes = list(result.findings)
    if result.outcome == "failed" and not result.stopped:
        causes.append(EXIT_STATUS.error(NOWHERE, f"the program exited with status {result.status}"))
    raise ProgramError(*causes, status=result.status)


class _Output:
    """A program's stdout and stderr, both on the cell's stdout so that they stay in order."""

    def __init__(self) -> None:
        self._last = "\n"

    def writer(self) -> Callable[[bytes], None]:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")

        def write(data: bytes) -> None:
            if text := decoder.decode(data):
                sys.stdout.write(text)
                self._last = text[-1]

        return write

    def end_line(self) -> None:
        if self._last != "\n":
            print()


def _ask_for_line() -> bytes:
    try:
        return f"{input()}\n".encode()
    except (EOFError, StdinNotImplementedError):
        return b""
