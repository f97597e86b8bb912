"""Stand-ins for the CUDA toolkit's commands, for notebooks that call them from the shell."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path

CHECKERS = ("compute-sanitizer", "cuda-memcheck")
PROFILERS = ("nvprof", "ncu", "nsys")


def write_tools(folder: Path) -> None:
    for tool in ("nvcc", "nvidia-smi", *CHECKERS, *PROFILERS):
        write_executable(folder / tool, script(tool))


def script(words: str) -> str:
    """A shell script that hands `words` and its own arguments to this package."""
    return f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m {__name__} {words} "$@"\n'


def write_executable(path: Path, text: str) -> None:
    path.write_text(text, "utf-8")
    path.chmod(0o755)
