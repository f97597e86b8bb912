"""The memory that a grid needs only while it runs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

from bgc.diagnostics.codes import execution as codes
from bgc.ir.limits import WARP_SIZE
from bgc.reference.job import Job
from bgc.reference.layout import RACE_FREE, Block, Thread, Warp
from bgc.reference.writer.unit import CompiledKernel
from bgc.wasm import Fault, Kind, Machine
from bgc.wasm.layout import FIRST_HEAP_ID, TABLE, Entry, align_up
from bgc.wasm.pages import wipe

# More than the device that programs see can hold, so that any valid cooperative launch fits.
MAX_RESIDENT_THREADS = 1 << 19


@lru_cache(maxsize=64)
def _block_layout(
    threads: int, stack_size: int, shared_size: int, check: bool
) -> tuple[dict[str, int], int]:
    """Where each part starts, and the size of all."""
    parts = {
        "threads": threads * Thread.SIZE,
        "warps": -(-threads // WARP_SIZE) * Warp.SIZE,
        "meetings": threads * 4 * WARP_SIZE,
        "stacks": threads * stack_size,
        "shared": shared_size,
        "set_map": shared_size * check,
    }
    *starts, total = accumulate(align_up(part, 64) for part in (Block.SIZE, *parts.values()))
    return dict(zip(parts, starts, strict=True)), total


class Storage:
    def __init__(self, machine: Machine, max_memory: int | None) -> None:
        """`max_memory` caps the threads' stacks and shared memory."""
        self._machine = machine
        self._max_memory = max_memory
        self._block_bytes = 0
        self._blocks: list[Block] = []
        self._words = machine.processor.words
        self._taken: list[int] = []
        self._shadows: list[tuple[Entry, int]] = []
        self._spared: list[Entry] = []
        self._shadow_bytes = 0
        self._first_id = machine.next_thread_id
        self._resident_threads = 0

    def take(self, size: int) -> int:
        self._taken.append(self._machine.pages.take(size))
        return self._taken[-1]

    def shadow(self, entry: int, size: int) -> int:
        """0 if it could pass the memory limit. Few kernels touch more than half of a shadow."""
        self._shadow_bytes += size // 2
        limit = self._machine.memory_limit
        if limit is not None and self._machine.used + self._shadow_bytes > limit:
            return 0
        self._shadows.append((Entry(entry, self._words), self._machine.pages.take(size)))
        return self._shadows[-1][1]

    def spare(self, numbers: Iterable[int], why: int) -> None:
        """Marks allocations as needing no shadow."""
        for entry in map(self._machine.entry, numbers):
            entry.extra = why
            self._spared.append(entry)

    def drop_shadows(self) -> None:
        for entry in self._spared:
            entry.extra = 0
        self._spared = []
        for entry, address in self._shadows:
            entry.extra = 0
            self._machine.pages.release(address)
        self._shadows.clear()
        self._shadow_bytes = 0

    def block(self, kernel: CompiledKernel, job: Job, check: bool) -> int:
        """0 if no more blocks can be resident."""
        size = job.block_size
        dynamic_shared = job.shared_bytes * any(each.offset is None for each in kernel.shared)
        threads = size if kernel.resumable else 1
        ids = len(kernel.shared) + threads * kernel.ids_per_thread
        if (
            self._resident_threads >= MAX_RESIDENT_THREADS
            or self._machine.next_thread_id + ids > FIRST_HEAP_ID
        ):
            if not self._resident_threads:
                raise MemoryError("a block's threads have too many locals whose address is taken")
            return 0
        shared_size = kernel.static_shared_size + dynamic_shared
        offsets, total = _block_layout(threads, kernel.stack_size, shared_size, check)
        if not self._has_room(total, job):
            return 0
        block = Block(self.take(total), self._words)
        for name, offset in offsets.items():
            setattr(block, name, block.address + offset)
        self._blocks.append(block)
        block.shared_size, block.set_map_size = shared_size, shared_size * check
        block.shared_ids, block.ids = (
            self._machine.next_thread_id,
            self._machine.next_thread_id + len(kernel.shared),
        )
        self._machine.next_thread_id += ids
        self._resident_threads += size
        for array in kernel.shared:
            is_dynamic = array.offset is None
            offset = kernel.static_shared_size if array.offset is None else array.offset
            entry = self._machine.entry(block.shared_ids + array.number)
            entry.base, entry.kind, entry.site = block.shared + offset, Kind.SHARED, array.site
            entry.size = entry.device_limit = dynamic_shared if is_dynamic else array.size
            entry.set_map = block.set_map + offset if check else 0
            entry.extra = RACE_FREE if array.name in job.race_free else 0
        return block.address

    def thread_state(self) -> Iterator[memoryview]:
        """The stacks and shared memory of every block."""
        return (self._machine.processor.bytes[each.stacks : each.set_map] for each in self._blocks)

    def _has_room(self, size: int, job: Job) -> bool:
        """For one more block. If there is none for the first, the launch stops."""
        machine, limit = self._machine, self._max_memory
        if machine.memory_limit is not None:
            free = max(machine.memory_limit - machine.used, 0)
            limit = free if limit is None else min(limit, free)
        if limit is None or self._block_bytes + size <= limit:
            self._block_bytes += size
            return True
        if self._block_bytes:
            return False
        message = (
            f"the locals and shared memory of one block take {size:,} bytes, "
            f"and only {limit:,} may be used"
        )
        hint = "make local arrays smaller, or keep large ones in memory from cudaMalloc"
        raise Fault(codes.MEMORY_LIMIT.error(job.kernel.span, message, hint))

    def release(self) -> None:
        self.drop_shadows()
        for address in self._taken:
            self._machine.pages.release(address)
        rows = self._machine.processor.origin + TABLE + self._first_id * Entry.SIZE
        wipe(rows, (self._machine.next_thread_id - self._first_id) * Entry.SIZE)
        self._machine.next_thread_id = self._first_id
