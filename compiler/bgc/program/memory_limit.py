"""How much a program may allocate before the notebook itself would be killed."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

# A container's limit, under either version of control groups.
CONTAINER_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)
_WINDOWS_ASSUMED_BYTES = 8 << 30


@cache
def default_memory_limit() -> int:
    """Half of what there is: the checks, a software GPU and Python need the rest."""
    if sys.platform == "win32":
        available = _WINDOWS_ASSUMED_BYTES
    else:
        available = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # No such file, or "max".
            available = min(available, int(path.read_text()))
    return available // 2
