"""What each pass made of a kernel, for those who ask to see it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from bgc import ir
from bgc.ir.text import Line, function_lines


class Snapshot(NamedTuple):
    """`function` is a name: the kernel's, or that of a function which is optimised apart."""

    title: str
    function: str
    lines: list[Line]


_snapshots: ContextVar[list[Snapshot] | None] = ContextVar("snapshots", default=None)


def note(title: str, function: ir.Function) -> ir.Function:
    """Gives `function` back. It costs nothing outside `recording`."""
    snapshots = _snapshots.get()
    if snapshots is not None:
        snapshots.append(Snapshot(title, function.name, function_lines(function)))
    return function


def is_recording() -> bool:
    return _snapshots.get() is not None


@contextmanager
def recording() -> Iterator[list[Snapshot]]:
    snapshots: list[Snapshot] = []
    token = _snapshots.set(snapshots)
    try:
        yield snapshots
    finally:
        _snapshots.reset(token)
