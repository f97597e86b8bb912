"""Warns of host code that touches memory which a kernel or a copy is using, without waiting.

Here that work has ended by then, so the bug would not show. Its managed or pinned allocations are
guarded until the next wait, and an access counts only if the work used those very bytes.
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
from bgc.program.handles import BUILT_IN_STREAMS
from bgc.reference import Job
from bgc.reference.reach import reachable
from bgc.runtime.libraries import library_of, name_launch
from bgc.runtime.rows import Rows
from bgc.wasm import Allocation, Kind, LaunchRequest, Loaded
from bgc.wasm.explain import Attempt, name_element, quote

# These keep the cost small, whatever the data's size and the number of launches.
_WATCHED_BYTES = 4 << 20  # At the start of each allocation.
_WATCHED_CALLS = 2  # From each place in the source.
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

    def explain(self, attempt: Attempt) -> Diagnostic:
        work, start = ("work", "call") if library_of(self.launch.kernel) else ("kernel", "launch")
        message = (
            f"{_name_access(attempt, self.allocation)}, which "
            f"{name_launch(self.launch)} writes, and nothing has waited for that {work}"
        )
        hint = (
            f"the {start} returns at once, so on a GPU this {_risk_to_result(attempt)}: "
            f"call `cudaDeviceSynchronize()` after the {start}"
        )
        labels = [Label(self.launch.span, f"{start}ed here")]
        return codes.UNSYNCHRONIZED_ACCESS.warning(attempt.site.span, message, hint, labels)


class _Transfer(NamedTuple):
    """The pinned side of a copy."""

    allocation: Allocation
    rows: Rows
    is_destination: bool
    span: Span

    def is_hit(self, attempt: Attempt) -> bool:
        conflicts = self.is_destination or attempt.writes
        return conflicts and self.rows.overlaps(attempt.pointer, attempt.size)

    def explain(self, attempt: Attempt) -> Diagnostic:
        use, risk = "reads", "may change what is sent"
        if self.is_destination:
            use, risk = "writes", _risk_to_result(attempt)
        message = (
            f"{_name_access(attempt, self.allocation)}, which an asynchronous "
            f"copy {use}, and nothing has waited for that copy"
        )
        hint = (
            f"with pinned memory the call returns at once, so on a GPU this {risk}: "
            "call `cudaStreamSynchronize` on its stream first"
        )
        labels = [Label(self.span, "the copy starts here")]
        return codes.UNSYNCHRONIZED_ACCESS.warning(attempt.site.span, message, hint, labels)


def _name_access(attempt: Attempt, allocation: Allocation) -> str:
    """The code is quoted only if it does not spell out its element."""
    element = name_element(attempt, allocation)
    action = f"the host {attempt.verb}" if element == quote(attempt.site.span) else attempt.action
    return f"{action} {element}"


def _risk_to_result(attempt: Attempt) -> str:
    return "may be overwritten" if attempt.writes else "usually gets the old value"


class UnawaitedWork:
    """`peek` gives a range of memory as the work so far leaves it."""

    def __init__(
        self,
        loaded: Loaded,
        peek: Callable[[int, int], memoryview],
        report: Callable[[Diagnostic], object],
    ) -> None:
        self._loaded, self._machine, self._peek, self._report = loaded, loaded.machine, peek, report
        self.possible = _shares_memory(loaded.module)
        self._calls: Counter[Span] = Counter()
        # Each with the one stream in which a wait ends it, or None if a wait in any may.
        self._changes: list[tuple[_Change | _Transfer, int | None]] = []
        self._awaited: int | None = None
        self._copies: list[int] = []  # In the machine, whose large pages are quick to fill.
        self._accesses = 0

    @contextmanager
    def watching(self, launch: LaunchRequest) -> Iterator[None]:
        """Around a launch that the host does not wait for."""
        self.note_work(launch.stream)
        with as_overhead():
            allocations = self._worth_watching(launch)
        watched = [(each, self._copy(self._start_of(each))) for each in allocations]
        yield
        for allocation, before in watched:
            if _differ(before, now := self._start_of(allocation)):
                self._guard(_Change(allocation, before, self._copy(now), launch), launch.stream)

    def watch_copy(self, to: Rows, source: Rows, stream: int, span: Span) -> None:
        """After a copy that the host does not wait for."""
        self.note_work(stream)
        for rows in (to, source):
            allocation = self._machine.allocation(rows.pointer)
            if allocation and allocation.kind is Kind.PINNED and self._is_among_first(span):
                self._guard(_Transfer(allocation, rows, rows is to, span), stream)

    def note_work(self, stream: int) -> None:
        """Work in a built-in stream may come between that of any two others."""
        if self._changes and stream in BUILT_IN_STREAMS:
            self.join_streams()

    def join_streams(self) -> None:
        """From now on, a wait in any stream may also be one for the work so far."""
        self._changes = [(change, None) for change, _ in self._changes]

    @contextmanager
    def waiting_for(self, stream: int) -> Iterator[None]:
        """Around a wait that lets the work of other streams go on."""
        self._awaited = _own(stream)
        try:
            yield
        finally:
            self._awaited = None

    def forget(self) -> None:
        """For anything that may wait."""
        changes, self._changes, self._accesses = self._changes, [], 0
        for change, _ in changes:
            self._machine.guard(change.allocation.pointer, False)
        for change, stream in changes:
            if self._awaited and stream and stream != self._awaited:
                self._guard(change, stream)
        while self._copies and not self._changes:
            self._machine.pages.release(self._copies.pop())

    def on_access(self, attempt: Attempt) -> None:
        """A volatile read may be how the program waits."""
        self._accesses += 1
        change = next((each for each, _ in reversed(self._changes) if each.is_hit(attempt)), None)
        if change and not attempt.volatile:
            self._report(change.explain(attempt))
        if change or attempt.volatile or self._accesses > _MOST_ACCESSES:
            self.forget()

    def _guard(self, change: _Change | _Transfer, stream: int) -> None:
        self._changes.append((change, _own(stream)))
        self._machine.guard(change.allocation.pointer, True)

    def _is_among_first(self, call: Span) -> bool:
        self._calls[call] += 1
        return self._calls[call] <= _WATCHED_CALLS

    def _worth_watching(self, launch: LaunchRequest) -> list[Allocation]:
        library = library_of(launch.kernel)
        if library and library.waits:
            self.forget()
            return []
        if not self._is_among_first(launch.span):
            return []
        job = Job(launch.kernel, launch.grid, launch.block, launch.shared_bytes, launch.arguments)
        used = reachable(self._loaded, job)
        return [each for each in used if each.kind in _SHARED_KINDS and not each.freed]

    def _start_of(self, allocation: Allocation) -> memoryview:
        return self._peek(allocation.pointer, min(allocation.size, _WATCHED_BYTES))

    @as_overhead()
    def _copy(self, data: memoryview) -> memoryview:
        self._copies.append(start := self._machine.pages.take_dense(len(data)))
        copy = self._machine.processor.bytes[start : start + len(data)]
        copy[:] = data
        return copy


def _own(stream: int) -> int | None:
    """A stream that the program made. The others may wait for, or hold up, every stream."""
    return None if stream in BUILT_IN_STREAMS else stream


@as_overhead()
def _differ(one: memoryview, other: memoryview) -> bool:
    """Views are compared item by item, so the items are made wide."""
    whole = len(one) & -8
    return one[:whole].cast("Q") != other[:whole].cast("Q") or one[whole:] != other[whole:]
