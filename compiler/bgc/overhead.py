"""Counts the time spent on what real CUDA does not do in a launch, such as compiling and checking.

CUDA events leave it out, so that a program which times two kernels gets a true ratio.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class _Account(threading.local):
    seconds = 0.0


_account = _Account()


def overhead_seconds() -> float:
    """In this thread, so far."""
    return _account.seconds


@contextmanager
def as_overhead() -> Iterator[None]:
    before, start = _account.seconds, time.perf_counter()
    try:
        yield
    finally:
        _account.seconds = before + time.perf_counter() - start  # So nested ones count once.
