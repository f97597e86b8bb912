"""Show what the kernels of a file compile to."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from bgc import ir
from bgc.cli.sources import add_source_arguments, compile_sources
from bgc.cli.tables import format_table
from bgc.cli.terminal import NOT_COMPILED, UsageError, show
from bgc.diagnostics import CompileError, KernelError
from bgc.ir.text import function_lines
from bgc.ir.walk import reachable_functions
from bgc.recursion import deep_recursion

if TYPE_CHECKING:
    from bgc import Kernel, Module
    from bgc.runtime.inspection import Inspection

FEATURES = ("shader-f16", "shader-f64", "shader-float32-atomic", "shader-int64", "subgroups")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(command=_emit)
    add_source_arguments(parser)
    parser.add_argument("--emit", choices=["ir", *_FORMS], required=True, help="what to print")
    parser.add_argument(
        "--kernel", metavar="NAME", help="only this one, such as saxpy or 'sum<float, 256>'"
    )
    parser.add_argument(
        "--block", type=_block, metavar="X,Y,Z", help="the threads of a block (default: 256)"
    )
    parser.add_argument(
        "--features",
        type=_features,
        metavar="A,B",
        help=f"the target's optional features, from: {', '.join(FEATURES)}",
    )


def _block(text: str) -> tuple[int, ...]:
    try:
        return tuple(map(int, text.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not a size such as 256 or 16,16") from None


def _features(text: str) -> list[str]:
    names = text.replace(",", " ").split()
    for name in names:
        if name not in FEATURES:
            raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(FEATURES)}")
    return names


def _emit(arguments: argparse.Namespace) -> int:
    module = compile_sources(arguments)
    show(module.warnings)
    kernels = _kernels(module, arguments.kernel)
    status = 0
    for index, kernel in enumerate(kernels):
        if len(kernels) > 1:
            print("\n" * (index > 0) + f"// kernel {kernel.name}")
        if arguments.emit == "ir":
            print(_ir(kernel.function))
            continue
        try:
            inspection = kernel.inspect(arguments.block, features=arguments.features)
        except KernelError as error:
            raise CompileError(*error.diagnostics) from None
        show([*inspection.warnings, *inspection.blockers])
        if inspection.blockers:
            status = NOT_COMPILED
        else:
            print(_FORMS[arguments.emit](inspection))
    return status


def _kernels(module: Module, name: str | None) -> list[Kernel]:
    if name:
        try:
            return [module[name]]
        except KeyError as error:
            raise UsageError(*error.args) from None
    if not module.kernels:
        raise UsageError("there is no kernel; name an instance of a template with --kernel")
    return list(module.kernels.values())


@deep_recursion()
def _ir(kernel: ir.Function) -> str:
    return "\n".join(line.text for line in function_lines(*reachable_functions(kernel)))


def _wgsl(inspection: Inspection) -> str:
    return inspection.wgsl.text.rstrip()


def _bindings(inspection: Inspection) -> str:
    return _table(inspection.bindings, "binding", "name", "kind", "access", "type", "holds")


def _plan(inspection: Inspection) -> str:
    uses = sorted(inspection.lowering, key=lambda use: (use["family"], use["line"] or 0))
    facts = [
        ("target", inspection.target),
        ("block", inspection.block),
        ("workgroup", inspection.workgroup_size),
        ("workgroup memory", f"{inspection.workgroup_bytes:,} bytes"),
        ("barriers", inspection.barriers),
    ]
    table = _table(uses, "family", "feature", "support", "line", "how", "cost")
    return f"{format_table(facts)}\n\n{table}"


def _table(rows: Iterable[Mapping[str, object]], *columns: str) -> str:
    return format_table([columns, *([row[column] for column in columns] for row in rows)])


_FORMS: dict[str, Callable[[Inspection], str]] = {
    "wgsl": _wgsl,
    "bindings": _bindings,
    "plan": _plan,
}
