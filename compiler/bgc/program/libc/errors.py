"""From Python's OSError to C's errno."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

from bgc.program.process import Process


def set_errno(process: Process, number: int) -> None:
    process.memory.store("i", process.errno, number)


def errno_text(process: Process) -> bytes:
    return os.strerror(*process.memory.load("i", process.errno)).encode()


@contextmanager
def setting_errno(process: Process) -> Iterator[None]:
    """After an error, goes on below the `with`, where the caller returns its failure value."""
    try:
        yield
    except OSError as error:
        set_errno(process, error.errno or errno.EBADF)
    except (ValueError, OverflowError):
        set_errno(process, errno.EINVAL)
