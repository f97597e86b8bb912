"""Compile a CUDA program and run it."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, get_args

from bgc import reference
from bgc.cli.sources import add_source_arguments, compile_sources
from bgc.cli.terminal import UsageError, positive_integer, show, writing
from bgc.diagnostics import NOWHERE, CompileError, KernelError
from bgc.diagnostics.codes.notebook import NO_MAIN
from bgc.diagnostics.internal import internal_error
from bgc.program import ProgramResult, Streams, compile_error_report, run_program
from bgc.runtime import Options, start_early
from bgc.runtime.options import Backend

if TYPE_CHECKING:
    from bgc import Module


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(command=_run)
    parser.epilog = "Arguments after -- go to the program."
    add_source_arguments(parser)
    parser.add_argument(
        "--backend", choices=get_args(Backend), default="auto", help="where kernels run"
    )
    parser.add_argument(
        "--check",
        action=argparse.BooleanOptionalAction,
        help="check every launch and exit 3 on an error, or check none (default: check small ones)",
    )
    parser.add_argument("--profile", action="store_true", help="print what each kernel did")
    parser.add_argument(
        "--max-steps",
        type=positive_integer,
        metavar="N",
        help="stop a launch on the CPU after N steps",
    )
    parser.add_argument(
        "--report", type=Path, metavar="OUT.json", help="write the findings and launches as JSON"
    )


def _run(arguments: argparse.Namespace) -> int:
    if arguments.report and arguments.report.resolve() in map(Path.resolve, arguments.files):
        raise UsageError(f"the report would overwrite the source {arguments.report}")
    with _report_file(arguments.report) as write_report:
        options = Options(
            backend=arguments.backend,
            limits=arguments.limits,
            check=arguments.check,
            profile=arguments.profile,
            f64=arguments.f64,
            max_steps=arguments.max_steps,
        )
        start_early(options)
        reference.prepare(check=options.check is not False)
        module = compile_sources(arguments)
        show(module.warnings)
        require_main(module)
        argv = [arguments.files[0].stem, *arguments.program_arguments]
        result = run_in_terminal(module, options, argv)
        write_report(replace(result, findings=[*module.warnings, *result.findings]).report())
    return result.status


def require_main(module: Module) -> None:
    if not module.has_main:
        hint = "kernels alone can be launched from Python, or shown with `bgc compile`"
        raise CompileError(NO_MAIN.error(NOWHERE, "there is no main() to run", hint))


def run_in_terminal(
    module: Module, options: Options, argv: Sequence[str], output_limit: int | None = None
) -> ProgramResult:
    """Leaves stdout to the program."""
    streams = Streams(_writer(sys.stdout), _writer(sys.stderr), _read_line, output_limit)
    result = run_program(module.ir, options, argv=argv, streams=streams)
    show(result.findings)
    if options.profile:
        from bgc.cli.profile import format_profile

        print(format_profile(result.launches), file=sys.stderr)
    return result


def _writer(stream: TextIO) -> Callable[[bytes], None]:
    def write(data: bytes) -> None:
        stream.buffer.write(data)
        stream.buffer.flush()

    return write


def _read_line() -> bytes:
    return sys.stdin.buffer.readline()


@contextmanager
def _report_file(path: Path | None) -> Iterator[Callable[[Mapping[str, object]], None]]:
    """Writes a report however the run ends. Opens it first, so that a bad path costs no run."""
    if path is None:
        yield lambda report: None
        return
    import json

    with writing(path):
        file = path.open("w", encoding="utf-8")
    report: dict[str, object] = {**compile_error_report([]), "outcome": "failed"}
    try:
        yield report.update
    except CompileError as error:
        report.update(compile_error_report(error.diagnostics))
        raise
    except Exception as error:
        causes = error.diagnostics if isinstance(error, KernelError) else [internal_error(error)]
        report.update(compile_error_report(causes), outcome="failed")
        raise
    finally:
        with file:
            json.dump(report, file, indent=1)
