"""The memory that a grid needs only while it runs."""

from __future__ import annotations

from bgc.reference.layout import WARP_SIZE, Block, Thread, Warp
from bgc.reference.writer.unit import CompiledKernel
from bgc.wasm import Kind, Machine
from bgc.wasm.layout import FIRST_HEAP_ID, FIRST_THREAD_ID, TABLE, Entry, align_up
from bgc.wasm.pages import wipe

# More than the device that programs see can hold, so that any valid cooperative launch fits.
MAX_RESIDENT_THREADS = 1 << 19


class Storage:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._words = machine.processor.words
        self._taken: list[int] = []
        self._shadowed: list[Entry] = []
        self._shadow_bytes = 0
        self._next_id = FIRST_THREAD_ID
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
        self._shadowed.append(Entry(entry, self._words))
        return self.take(size)

    def block(self, kernel: CompiledKernel, size: int, dynamic_shared: int, check: bool) -> int:
        """0 if no more blocks can be resident."""
        threads = size if kernel.resumable else 1
        ids = len(kernel.shared) + threads * kernel.ids_per_thread
        if self._resident_threads >= MAX_RESIDENT_THREADS or self._next_id + ids > FIRST_HEAP_ID:
            if not self._resident_threads:
                raise MemoryError("a block's threads have too many locals whose address is taken")
            return 0
        shared_size = kernel.static_shared_size + dynamic_shared
        parts = {
            "threads": threads * Thread.SIZE,
            "warps": -(-threads // WARP_SIZE) * Warp.SIZE,
            "stacks": threads * (kernel.stack_size + 4 * WARP_SIZE),
            "shared": shared_size,
            "set_map": shared_size * check,
        }
        sizes = [align_up(part, 64) for part in (Block.SIZE, *parts.values())]
        block = Block(self.take(sum(sizes)), self._words)
        for index, name in enumerate(parts, 1):
            setattr(block, name, block.address + sum(sizes[:index]))
        block.set_map_size = shared_size * check
        block.shared_ids, block.ids = self._next_id, self._next_id + len(kernel.shared)
        self._next_id += ids
        self._resident_threads += size
        for array in kernel.shared:
            is_dynamic = array.offset is None
            offset = kernel.static_shared_size if array.offset is None else array.offset
            entry = self._machine.entry(block.shared_ids + array.number)
            entry.base, entry.kind, entry.site = block.shared + offset, Kind.SHARED, array.site
            entry.size = entry.device_limit = dynamic_shared if is_dynamic else array.size
            entry.set_map = block.set_map + offset if check else 0
        return block.address

    def release(self) -> None:
        for entry in self._shadowed:
            entry.extra = 0
        for address in self._taken:
            self._machine.pages.release(address)
        rows = self._machine.processor.origin + TABLE + FIRST_THREAD_ID * Entry.SIZE
        wipe(rows, (self._next_id - FIRST_THREAD_ID) * Entry.SIZE)
