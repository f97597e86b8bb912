"""Warns of host code that uses what a kernel wrote to managed or pinned memory, without waiting.

Here the kernel has ended by then, so the bug would not show. An allocation that a launch changed is
guarded until the next wait, and an access counts only if the launch changed those very bytes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from bgc import ir
from bgc.diagnostics import Diagnostic, Label, Span
from bgc.diagnostics.codes import program as codes
from bgc.overhead import as_overhead
from bgc.reference import Job
from bgc.reference.reach import reachable
from bgc.wasm import Allocation, Kind, LaunchRequest, Loaded
from bgc.wasm.explain import Attempt, name_element

# These keep the cost small, whatever the data's size and the number of launches.
_WATCHED_BYTES = 4 << 20  # At the start of each allocation.
_WATCHED_LAUNCHES = 2  # From each place in the source.
_MOST_ACCESSES = 1000  # Between two waits.
_SHARED_KINDS = (Kind.MANAGED, Kind.PINNED)


def _shares_memory(module: ir.Module) -> bool:
    """Whether the program can have memory that both the host and kernels use."""
    allocators = (each.name in ("cudaMallocManaged", "cudaMallocHost") for each in module.functions)
    return any(allocators) or any(each.space is ir.Space.MANAGED for each in module.globals)


class _Change(NamedTuple):
    allocation: Allocation
    before: memoryview
    after: memoryview
    launch: LaunchRequest

    def is_hit(self, attempt: Attempt) -> bool:
        start = attempt.pointer - self.allocation.pointer
        used = slice(start, start + attempt.size)
        return 0 <= start < len(self.before) and self.before[used] != self.after[used]


class UnawaitedWrites:
    def __init__(self, loaded: Loaded, report: Callable[[Diagnostic], object]) -> None:
        self._loaded, self._machine, self._report = loaded, loaded.machine, report
        self.possible = _shares_memory(loaded.module)
        self._launches: Counter[Span] = Counter()
        self._changes: list[_Change] = []
        self._copies: list[int] = []  # In the machine, whose large pages are quick to fill.
        self._accesses = 0

    @contextmanager
    def watching(self, launch: LaunchRequest) -> Iterator[None]:
        """Around a launch that the host does not wait for."""
        with as_overhead():
            watched = [
                (each, self._copy(self._start_of(each))) for each in self._worth_watching(launch)
            ]
        yield
        with as_overhead():
            for allocation, before in watched:
                if _differ(before, now := self._start_of(allocation)):
                    self._changes.append(_Change(allocation, before, self._copy(now), launch))
                    self._machine.guard(allocation.pointer, True)

    def forget(self) -> None:
        """For anything that may wait for the kernels."""
        for change in self._changes:
            self._machine.guard(change.allocation.pointer, False)
        for address in self._copies:
            self._machine.pages.release(address)
        self._changes, self._copies, self._accesses = [], [], 0

    def on_access(self, attempt: Attempt) -> None:
        """A volatile read may be how the program waits."""
        self._accesses += 1
        change = next((each for each in reversed(self._changes) if each.is_hit(attempt)), None)
        if change and not attempt.volatile:
            self._report(_explain(attempt, change))
        if change or attempt.volatile or self._accesses > _MOST_ACCESSES:
            self.forget()

    def _worth_watching(self, launch: LaunchRequest) -> list[Allocation]:
        if launch.kernel.span.file.library:  # Thrust's algorithms wait.
            self.forget()
            return []
        self._launches[launch.span] += 1
        if self._launches[launch.span] > _WATCHED_LAUNCHES:
            return []
        job = Job(launch.kernel, launch.grid, launch.block, launch.shared_bytes, launch.arguments)
        used = reachable(self._loaded, job)
        return [each for each in used if each.kind in _SHARED_KINDS and not each.freed]

    def _start_of(self, allocation: Allocation) -> memoryview:
        return self._machine.view(allocation.pointer, min(allocation.size, _WATCHED_BYTES))

    def _copy(self, data: memoryview) -> memoryview:
        self._copies.append(start := self._machine.pages.take_dense(len(data)))
        copy = self._machine.processor.bytes[start : start + len(data)]
        copy[:] = data
        return copy


def _differ(one: memoryview, other: memoryview) -> bool:
    """Views are compared item by item, so the items are made wide."""
    whole = len(one) & -8
    return one[:whole].cast("Q") != other[:whole].cast("Q") or one[whole:] != other[whole:]


def _explain(attempt: Attempt, change: _Change) -> Diagnostic:
    launch = change.launch
    message = (
        f"{attempt.action} {name_element(attempt, change.allocation)}, which "
        f"`{launch.kernel.name}` writes, and nothing has waited for that kernel"
    )
    risk = "may be overwritten" if attempt.writes else "usually gets the old value"
    hint = (
        f"a launch returns at once, so on a GPU this {risk}: "
        "call `cudaDeviceSynchronize()` after the launch"
    )
    labels = [Label(launch.span, "launched here")]
    return codes.UNSYNCHRONIZED_ACCESS.warning(attempt.site.span, message, hint, labels)
