"""The `bgc` command."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

from bgc.cli import doctor, emit, run
from bgc.cli.terminal import exit_status


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    ours = words.index("--") if "--" in words else len(words)
    parser = _parser()
    arguments = parser.parse_args(words[:ours])
    arguments.program_arguments = words[ours + 1 :]
    return exit_status(lambda: arguments.command(arguments))


class _Version(argparse.Action):
    """Looks the version up only when asked, since that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(doctor.version())
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bgc", description="Run CUDA without an NVIDIA card.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show bgc's version and exit")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, module in {"run": run, "compile": emit, "doctor": doctor}.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
    return parser
