from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from bgc.cli.terminal import FAILED, UsageError, exit_status
from bgc.cli.toolkit import CHECKERS, PROFILERS
from bgc.cli.toolkit.build import Build
from bgc.cli.toolkit.nvcc import nvcc
from bgc.version import VERSION

_NAME_AN_OUTPUT = ("-o", "--output", "--export", "--output-profile", "--log-file")
_ASK_ABOUT_THE_TOOL = {"--version", "-V", "--help", "-h"}


def _run_tool(tool: str, words: Sequence[str]) -> int:
    if tool == "nvcc":
        return nvcc(words)
    if tool == "nvidia-smi":
        # It fails, so that a script which looks for an NVIDIA card does not find one.
        print("nvidia-smi: there is no NVIDIA driver here, and CUDA runs on bgc instead.")
        print("`bgc doctor` says on what.")
        return FAILED
    return _run_program(tool, words)


def _run_program(tool: str, words: Sequence[str]) -> int:
    """The program is the first word that names one; the tool's own options are passed over."""
    for at, word in enumerate(words):
        if not (at and words[at - 1] in _NAME_AN_OUTPUT) and (build := Build.load(Path(word))):
            check = True if tool in CHECKERS else None
            return build.run(words[at:], check=check, profile=tool in PROFILERS)
    if _ASK_ABOUT_THE_TOOL.intersection(words):
        print(f"{tool}: this is bgc {VERSION}. Give it a program that bgc's nvcc built.")
        return 0
    raise UsageError(f"this {tool} is part of bgc, and needs a program that bgc's nvcc built")


sys.exit(exit_status(lambda: _run_tool(sys.argv[1], sys.argv[2:])))
