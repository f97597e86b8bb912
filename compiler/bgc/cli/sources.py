"""The arguments that say what to compile."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import bgc
from bgc.frontend.preprocess import read_source
from bgc.runtime.options import F64, Limits

if TYPE_CHECKING:
    from bgc import Module


def add_source_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.cu")
    add_compile_arguments(parser)


def add_compile_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-D", dest="defines", action="append", default=[], metavar="NAME[=V]", help="define a macro"
    )
    parser.add_argument(
        "-I",
        dest="include_dirs",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="look for headers in DIR",
    )
    parser.add_argument(
        "--limits",
        choices=get_args(Limits),
        default="adapter",
        help="hold shaders to the adapter's limits, WebGPU's defaults, or its compatibility mode",
    )
    parser.add_argument(
        "--f64", choices=get_args(F64), default="exact", help="f32 computes doubles as floats"
    )


def compile_sources(arguments: argparse.Namespace) -> Module:
    return bgc.compile(
        [read_source(path) for path in arguments.files],
        defines=parse_defines(arguments.defines),
        include_dirs=arguments.include_dirs,
        limits=arguments.limits,
        f64=arguments.f64,
    )


def parse_defines(definitions: Iterable[str]) -> dict[str, str]:
    parts = (definition.partition("=") for definition in definitions)
    return {name: value if equals else "1" for name, equals, value in parts}
