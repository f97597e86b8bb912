"""A machine: one linear memory, and the table of allocations behind its pointers."""

from __future__ import annotations

import ctypes
import re
import threading
import weakref
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from bgc import ir
from bgc.diagnostics import NOWHERE, Diagnostic, Span
from bgc.ir.pointers import make_pointer, split_pointer
from bgc.wasm.allocation import Allocation, Fault, Site
from bgc.wasm.explain import Attempt, explain_access, explain_free
from bgc.wasm.findings import Findings
from bgc.wasm.layout import (
    AWAY,
    FIRST_DEVICE_SITE,
    FIRST_HEAP_ID,
    FIRST_PYTHON_ID,
    FIRST_STACK_ID,
    FIRST_THREAD_ID,
    FREED,
    ID_COUNT,
    TABLE,
    UNWATCHED,
    Entry,
    Kind,
)
from bgc.wasm.loader import Loaded
from bgc.wasm.pages import Pages, wipe
from bgc.wasm.processor import Processor

_QUARANTINE = 1024
_ZERO = re.compile(b"\0")


class Machine:
    """`memory_limit` caps the bytes of all live allocations."""

    def __init__(self, memory_limit: int | None = None) -> None:
        self.memory_limit = memory_limit
        self.used = 0
        self.processor = Processor()
        self.pages = Pages(self.processor.origin, self.processor.grow)
        self.findings = Findings(self.processor.words)
        self.host_sites: Sequence[Site] = ()
        self.device_sites: Sequence[Site] = ()
        self.next_thread_id = FIRST_THREAD_ID  # Above those of the grids that are running.
        self.lock = threading.RLock()  # Held while a kernel runs.
        self.on_recall: Callable[[int], None] | None = None  # Updates an allocation that is away.
        self.on_trace: Callable[[Diagnostic], Diagnostic] | None = None  # Set while a program runs.
        self._guarded: set[int] = set()
        self._owned: dict[int, Allocation] = {}
        self._freed: deque[int] = deque()
        self._next_number = FIRST_PYTHON_ID
        self._stop = weakref.finalize(self, self.processor.close)

    def __enter__(self) -> Machine:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Gives the memory back. Views that remain read as zeros."""
        if self._stop.alive:
            self._stop()
            self.on_recall = None
            with self.lock:
                wipe(self.processor.origin, self.processor.size)
                self._owned.clear()
                self.used = 0

    def load(self, module: ir.Module, placed: Mapping[ir.Variable, int] | None = None) -> Loaded:
        """`placed` gives pointers for globals that already exist, and that stay the caller's."""
        return Loaded(self, module, placed or {})

    def site(self, number: int) -> Site:
        on_device, index = divmod(number, FIRST_DEVICE_SITE)
        sites = self.device_sites if on_device else self.host_sites
        return sites[index] if index < len(sites) else Site()

    @property
    def caller(self) -> Span:
        """Inside a supplied function, the user's call that led to it."""
        return self.site(self.processor.state.caller).span

    def traced(self, finding: Diagnostic) -> Diagnostic:
        """Adds, to a finding at `caller`, the calls that led there."""
        return self.on_trace(finding) if self.on_trace else finding

    # Allocations

    def entry(self, number: int) -> Entry:
        return Entry(TABLE + number * Entry.SIZE, self.processor.words)

    def reserve(self, size: int) -> int:
        """The address of zeroed memory that counts against the limit."""
        if size < 0 or (self.memory_limit is not None and self.used + size > self.memory_limit):
            raise MemoryError(f"{size % 2**64:,} more bytes would pass the memory limit")
        address = self.pages.take_dense(size)
        self.used += size
        return address

    def allocate(
        self,
        size: int,
        kind: Kind,
        name: str = "",
        span: Span = NOWHERE,
        *,
        initialized: bool = True,
        variable: ir.Variable | None = None,
    ) -> int:
        """A pointer to `size` zero bytes. Unless `initialized`, a kernel must not read them yet."""
        recycle = len(self._freed) > _QUARANTINE
        number = self._freed[0] if recycle else self._next_number
        if number >= FIRST_STACK_ID:
            raise MemoryError(f"a program may hold {FIRST_STACK_ID:,} such allocations at once")
        self.adopt(Allocation(make_pointer(number), size, kind, name, span, variable), initialized)
        if recycle:
            self._freed.popleft()
        return make_pointer(number)

    def adopt(self, allocation: Allocation, initialized: bool = True) -> None:
        """Makes an allocation at a given pointer, such as one that another machine has."""
        number, _ = split_pointer(allocation.pointer)
        entry, size, kind = self.entry(number), allocation.size, allocation.kind
        if allocation.freed:
            entry.size, entry.kind = size, kind + FREED
        else:
            entry.base = self.reserve(size)
            entry.host_limit = size if kind.on_host else 0
            entry.device_limit = size if kind.on_device else 0
            entry.size, entry.kind = size, kind
            entry.extra = UNWATCHED if kind in (Kind.LITERAL, Kind.CONSTANT) else 0
            # The host's writes are not watched, so only memory that it cannot reach is followed.
            entry.set_map = 0 if initialized or kind.on_host else self.pages.take_dense(size)
        self._owned[number] = allocation
        if number < FIRST_STACK_ID:
            self._next_number = max(self._next_number, number + 1)
        elif number >= FIRST_HEAP_ID:
            self.processor.state.next_heap_id = max(self.processor.state.next_heap_id, number + 1)

    def skip_numbers_of(self, other: Machine) -> None:
        """So that none of its pointers names an allocation that is made here."""
        self._next_number = max(self._next_number, other._next_number)

    def free(self, pointer: int, span: Span = NOWHERE) -> None:
        """Frees what `allocate` gave."""
        if not self._stop.alive:
            return
        number, offset = split_pointer(pointer)
        allocation = self._owned.get(number)
        if not allocation or offset or allocation.freed or allocation.variable:
            raise Fault(explain_free(pointer, self.allocation(pointer), span))
        self.release(pointer, span)

    def release(self, pointer: int, span: Span = NOWHERE) -> None:
        """As `free`, but also for a variable."""
        number, _ = split_pointer(pointer)
        if not (allocation := self._owned.get(number)):
            return
        self.mark_written(pointer)
        entry = self.entry(number)
        self.pages.release(entry.base)
        entry.host_limit = entry.device_limit = entry.site = 0
        entry.kind += FREED
        self.used -= allocation.size
        self._owned[number] = allocation._replace(freed=True, freed_at=span)
        self._freed.append(number)

    def allocation(self, pointer: int) -> Allocation | None:
        """The allocation that a pointer came from, even if it has strayed or that is freed."""
        number, _ = split_pointer(pointer)
        if number < FIRST_STACK_ID or number >= ID_COUNT or number in self._owned:
            return self._owned.get(number)
        entry = self.entry(number)
        if not entry.kind:
            return None
        span, subject = self.site(entry.site)
        variable = subject if isinstance(subject, ir.Variable) else None
        name = variable.name if variable else ""
        kind = Kind(entry.kind % FREED)
        freed = entry.kind >= FREED
        freed_at = self.site(entry.extra).span if freed and not variable else NOWHERE
        start = make_pointer(number)
        return Allocation(start, entry.size, kind, name, span, variable, freed, freed_at)

    def guard(self, pointer: int, guarded: bool) -> None:
        """While managed or pinned memory is guarded, host code tells of each access to it."""
        number, _ = split_pointer(pointer)
        (self._guarded.add if guarded else self._guarded.discard)(number)
        self._set_host_limit(number)

    def send_away(self, number: int) -> None:
        """Host code will `recall` this managed or pinned allocation before it next uses it."""
        self.entry(number).site = AWAY
        self._set_host_limit(number)

    def recall(self, number: int) -> None:
        if self.on_recall:
            self.processor.call_back(partial(self.on_recall, number))
        self.entry(number).site = 0
        self._set_host_limit(number)

    def _set_host_limit(self, number: int) -> None:
        entry = self.entry(number)
        is_closed = number in self._guarded or entry.site == AWAY
        entry.host_limit = 0 if is_closed else entry.device_limit

    def allocations(self) -> list[Allocation]:
        """The live ones among those that `allocate` gave."""
        return [allocation for allocation in self._owned.values() if not allocation.freed]

    # Bytes

    def _locate(self, pointer: int, size: int, writes: bool = False) -> tuple[Entry, int]:
        number, offset = split_pointer(pointer)
        entry = self.entry(number if number < ID_COUNT else 0)
        if not 0 < entry.kind < FREED or not 0 <= offset <= offset + size <= entry.size:
            attempt = Attempt(Site(self.caller), pointer, size, writes)
            raise Fault(explain_access(attempt, self.allocation(pointer)))
        return entry, offset

    def view(self, pointer: int, size: int) -> memoryview:
        """The bytes themselves, which never move. After writing, call `mark_written`."""
        if not size:
            return self.processor.bytes[:0]
        entry, offset = self._locate(pointer, size)
        return self.processor.bytes[entry.base + offset : entry.base + offset + size]

    def set_map(self, pointer: int) -> memoryview:
        """Which bytes of the pointer's allocation are set. It is empty if they are not followed."""
        entry = self.entry(split_pointer(pointer)[0])
        start = entry.set_map
        return self.processor.bytes[start : start and start + entry.size]

    def read(self, pointer: int, size: int) -> bytes:
        return bytes(self.view(pointer, size))

    def string(self, pointer: int, most: int = -1) -> bytes:
        """The bytes before the first NUL, or the `most` if given. They must be there."""
        entry, offset = self._locate(pointer, 0)
        room = entry.size - offset
        wanted = most if 0 <= most <= room else room + 1
        end = _ZERO.search(self.view(pointer, min(wanted, room)))
        return self.read(pointer, end.start() if end else wanted)

    def write(self, pointer: int, data: bytes | bytearray | memoryview) -> None:
        if source := memoryview(data).cast("B") if len(data) else None:
            self.mark_written(pointer, len(source))
            self.view(pointer, len(source))[:] = source

    def fill(self, pointer: int, byte: int, size: int) -> None:
        if size:
            self.mark_written(pointer, size)
            entry, offset = self._locate(pointer, size)
            self._fill(entry.base + offset, byte & 0xFF, size)

    def copy(self, destination: int, source: int, size: int) -> None:
        """The ranges may overlap. Bytes that were not set stay so."""
        if not size:
            return
        origin, start = self._locate(source, size)
        target, offset = self._locate(destination, size, writes=True)
        self._move(target.base + offset, origin.base + start, size)
        if target.set_map and origin.set_map:
            self._move(target.set_map + offset, origin.set_map + start, size)
        else:
            self.mark_written(destination, size)

    def mark_written(self, pointer: int, size: int | None = None) -> None:
        """Notes that bytes are set; with no `size`, all of the pointer's allocation."""
        if size is None:
            entry, offset = self.entry(split_pointer(pointer)[0]), 0
        else:
            entry, offset = self._locate(pointer, size, writes=True)
        if not entry.set_map:
            return
        if size is None or size == entry.size:
            self.pages.release(entry.set_map)
            entry.set_map = 0
        else:
            self._fill(entry.set_map + offset, 1, size)

    def _fill(self, address: int, byte: int, size: int) -> None:
        if byte:
            ctypes.memset(self.processor.origin + address, byte, size)
        else:
            self.pages.clear(address, size)

    def _move(self, destination: int, source: int, size: int) -> None:
        ctypes.memmove(self.processor.origin + destination, self.processor.origin + source, size)
