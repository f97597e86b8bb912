"""The stand-in for nvcc."""

from __future__ import annotations

from collections.abc import Sequence
from os.path import abspath
from pathlib import Path

from bgc.cli.run import require_main
from bgc.cli.terminal import UsageError, show
from bgc.cli.toolkit.build import Build
from bgc.cli.toolkit.flags import Flags, parse_flags
from bgc.diagnostics import CompileError
from bgc.diagnostics.codes.sema import UNDEFINED_REFERENCE
from bgc.frontend.preprocess import read_source
from bgc.version import VERSION

_OBJECT_SUFFIXES = (".o", ".obj")


def nvcc(words: Sequence[str]) -> int:
    flags = parse_flags(words)
    if flags.switches & {"V", "h"}:
        print(f"nvcc: this is bgc {VERSION}, which runs CUDA without NVIDIA's toolkit or card")
        print("It reads CUDA as of release 13.0, for compute capability 9.0")
        return 0
    if not flags.inputs:
        raise UsageError("nvcc was given no input file")
    if flags.output and flags.output.resolve() in map(Path.resolve, flags.inputs):
        raise UsageError(f"the output would overwrite the input {flags.output}")
    if "c" in flags.switches:
        _write_objects(flags)
        return 0
    program = _link([_read_input(path, flags) for path in flags.inputs])
    module = program.compile()
    show(module.warnings)
    require_main(module)
    output = flags.output or Path("a.out")
    program.save(output)
    return program.run([str(output), *flags.run_arguments]) if "run" in flags.switches else 0


def _write_objects(flags: Flags) -> None:
    if flags.output and len(flags.inputs) > 1:
        raise UsageError("with -c, -o can name the object of only one input")
    for path in flags.inputs:
        unit = _read_input(path, flags)
        try:
            unit.compile()
        except CompileError as error:
            # The link may yet define what is missing.
            causes = [each for each in error.diagnostics if each.code != UNDEFINED_REFERENCE.name]
            if any(each.severity == "error" for each in causes):
                raise CompileError(*causes) from None
        unit.save(flags.output or Path(f"{path.stem}.o"))


def _read_input(path: Path, flags: Flags) -> Build:
    if path.suffix not in _OBJECT_SUFFIXES:
        sources = {abspath(path): read_source(path).text}
        folders = [abspath(folder) for folder in flags.include_dirs]
        return Build(sources, flags.defines, folders, headers={}).with_headers()
    if build := Build.load(path):
        return build
    raise UsageError(f"{path} is not an object file that bgc's nvcc built")


def _link(units: Sequence[Build]) -> Build:
    if any(unit.defines != units[0].defines for unit in units):
        raise UsageError("bgc needs all the files of a program compiled with the same -D and -std")
    return Build(
        sources={path: text for unit in units for path, text in unit.sources.items()},
        defines=units[0].defines,
        include_dirs=[folder for unit in units for folder in unit.include_dirs],
        headers={path: text for unit in units for path, text in unit.headers.items()},
    )
