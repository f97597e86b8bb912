"""Room for the compiler's recursion over deeply nested source."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from bgc.diagnostics import NOWHERE, CompileError
from bgc.diagnostics.codes.sema import ANALYSIS_LIMIT

_FRAMES = 12_000
# A compile makes many objects that live to its end, and searching them for garbage is wasted.
OBJECTS_BETWEEN_COLLECTIONS = 500_000


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Suits Python to compiling for a while, and turns too deep a recursion into a diagnostic."""
    before, thresholds = sys.getrecursionlimit(), gc.get_threshold()
    gc.set_threshold(thresholds[0] and OBJECTS_BETWEEN_COLLECTIONS)
    sys.setrecursionlimit(max(before, _FRAMES))
    try:
        yield
    except RecursionError:
        message = "the source nests too deeply to compile"
        hint = "split the longest expression or `else if` chain"
        raise CompileError(ANALYSIS_LIMIT.error(NOWHERE, message, hint)) from None
    finally:
        sys.setrecursionlimit(before)
        gc.set_threshold(*thresholds)
