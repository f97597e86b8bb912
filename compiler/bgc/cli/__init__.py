"""The `bgc` command."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

from bgc.cli import doctor, emit, run
from bgc.cli.terminal import exit_status
from bgc.version import VERSION


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    ours = words.index("--") if "--" in words else len(words)
    parser = _parser()
    arguments = parser.parse_args(words[:ours])
    arguments.program_arguments = words[ours + 1 :]
    return exit_status(lambda: arguments.command(arguments))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bgc", description="Run CUDA without an NVIDIA card.")
    parser.add_argument("--version", action="version", version=f"bgc {VERSION}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, module in {"run": run, "compile": emit, "doctor": doctor}.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
    return parser
