"""Room for the compiler's recursion over deeply nested source."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from bgc.diagnostics import NOWHERE, CompileError
from bgc.diagnostics.codes.sema import ANALYSIS_LIMIT

_FRAMES = 12_000


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Raises Python's recursion limit for a while, and turns passing it into a diagnostic."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _FRAMES))
    try:
        yield
    except RecursionError:
        message = "the source nests too deeply to compile"
        hint = "split the longest expression or `else if` chain"
        raise CompileError(ANALYSIS_LIMIT.error(NOWHERE, message, hint)) from None
    finally:
        sys.setrecursionlimit(before)
