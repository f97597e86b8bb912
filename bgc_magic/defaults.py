"""nvcc4jupyter's Python interface."""

from __future__ import annotations

import sys
from enum import Enum
from importlib.util import find_spec

_compiler_args: str | None = None


class Profiler(Enum):
    """Both stand for bgc's own profile."""

    NCU = "ncu"
    NSYS = "nsys"


def set_defaults(
    profiler: Profiler | None = None,
    compiler_args: str | None = None,
    profiler_args: str | None = None,
) -> None:
    """Set the `--compiler-args` of cells that give none. The profiler's settings change nothing."""
    global _compiler_args
    if compiler_args is not None:
        _compiler_args = compiler_args


def default_compiler_args() -> str:
    """A notebook that still installs nvcc4jupyter calls that package's `set_defaults`."""
    if _compiler_args is not None:
        return _compiler_args
    return getattr(sys.modules.get("nvcc4jupyter.parsers"), "_default_compiler_args", "")


def answer_for_nvcc4jupyter() -> None:
    """Lets `from nvcc4jupyter import set_defaults` work where that package is not installed."""
    if "nvcc4jupyter" not in sys.modules and find_spec("nvcc4jupyter") is None:
        sys.modules["nvcc4jupyter"] = sys.modules[__name__]
