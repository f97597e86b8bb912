from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from bgc.cli.terminal import UsageError, exit_status
from bgc.cli.toolkit import CHECKERS, PROFILERS
from bgc.cli.toolkit.build import Build
from bgc.cli.toolkit.nvcc import nvcc


def _run_tool(tool: str, words: Sequence[str]) -> int:
    """The program is the first word that names one; the tool's own options are passed over."""
    if tool == "nvcc":
        return nvcc(words)
    for at, word in enumerate(words):
        if build := Build.load(Path(word)):
            check = True if tool in CHECKERS else None
            return build.run(words[at:], check=check, profile=tool in PROFILERS)
    raise UsageError(f"this {tool} is part of bgc, and needs a program that bgc's nvcc built")


sys.exit(exit_status(lambda: _run_tool(sys.argv[1], sys.argv[2:])))
