"""How much a program may allocate before the notebook itself would be killed."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

_WINDOWS_ASSUMED_BYTES = 8 << 30


@cache
def default_memory_limit() -> int:
    """Half of what there is: the checks, a software GPU and Python need the rest."""
    if sys.platform == "win32":
        return _WINDOWS_ASSUMED_BYTES // 2
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    with suppress(OSError):
        limits += container_limits(Path("/sys/fs/cgroup"), Path("/proc/self/cgroup").read_text())
    return min(limits) // 2


def container_limits(root: Path, memberships: str) -> Iterator[int]:
    """Those of this process's control groups and of all around them, under either version."""
    for line in memberships.splitlines():
        _, controllers, path = line.split(":", 2)
        group = PurePosixPath(path.lstrip("/"))
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):  # No such file, or "max".
                yield int((root / controllers / folder / name).read_text())
