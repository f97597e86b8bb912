"""Routines that all compiled code needs: requests, the step count, stray accesses and the heap."""

from __future__ import annotations

from bgc.ir.pointers import OFFSET_BITS
from bgc.wasm.layout import (
    ALIGN_SHIFT,
    AWAY,
    FIRST_HEAP_ID,
    FREE_LISTS,
    FREED,
    HEAP_CHUNK_SIZE,
    ID_COUNT,
    ID_MASK,
    LARGEST_HEAP_BLOCK,
    MAX_ACCESS_SIZE,
    NEAR,
    OFFSET_MASK,
    QUARANTINE,
    SITE_SHIFT,
    SIZE_SHIFT,
    SLICE,
    STRAY_COUNT,
    STRAYS,
    TABLE,
    TALLIES,
    TALLY_COUNT,
    Access,
    Entry,
    Kind,
    Request,
    Tally,
    state,
)
from bgc.wasm.routines.primitives import (
    call_python,
    copy_bytes,
    fill_bytes,
    leading_zeros,
    load64,
    signed32,
    store64,
)

_GOLDEN_RATIO = 0x9E3779B97F4A7C15


def _request(request: int, first: int, second: int, third: int, fourth: int) -> int:
    state.request = request
    state.first = first
    state.second = second
    state.third = third
    state.fourth = fourth
    call_python()
    return state.first


def ask(request: int, first: int, second: int, third: int, fourth: int) -> int:
    """Has Python handle a request, once it has heard of everything that happened before."""
    settle()
    return _request(request, first, second, third, fourth)


def leave() -> None:
    """Calls Python with no request, and so changes nothing."""
    call_python()


def tally(key: int) -> int:
    """Counts a finding. Gives its tally the first time; 0 for a repeat or if there are many."""
    index = key * _GOLDEN_RATIO >> 40
    while True:
        slot = Tally(TALLIES + (index & TALLY_COUNT - 1) * Tally.SIZE)
        if slot.key == key:
            slot.count += 1
            return 0
        if not slot.key:
            break
        index += 1
    if state.tally_count >= TALLY_COUNT // 2:
        return 0
    state.tally_count += 1
    slot.key = key
    slot.count = 1
    return slot.address


def attend(site: int) -> None:
    """Runs when the fuel is spent: hears of interrupts, and holds code to its step limit."""
    settle()
    state.steps += state.slice - state.fuel
    state.slice = 0
    state.fuel = 0
    if state.interrupted:
        _request(Request.INTERRUPTED, 0, 0, 0, 0)
    if state.steps > state.step_limit:
        _request(Request.OUT_OF_STEPS, site, 0, 0, 0)
    state.slice = min(SLICE, state.step_limit - state.steps)
    state.fuel = state.slice


def settle() -> None:
    """Reports the stray accesses that compiled code has noted, to keep calls out of its loops."""
    if state.fuel >= 0:
        return
    state.fuel = signed32(state.fuel)
    for note in range(STRAYS, STRAYS + 16 * STRAY_COUNT, 16):
        access = load64(note + 8)
        if access:
            store64(note + 8, 0)
            report_access(load64(note), access, 1)


def _is_shared_with_kernels(entry: Entry) -> int:
    return not state.on_device and (entry.kind == Kind.MANAGED or entry.kind == Kind.PINNED)


def recall(row: int) -> None:
    """For an allocation that is away. `row` is its offset in the table.

    Earlier notes are settled first, since that of the access in hand may replace one.
    """
    ask(Request.RECALL, row // Entry.SIZE, 0, 0, 0)


def _limit(entry: Entry) -> int:
    """For the side that is running, whatever guard there is."""
    if state.on_device or _is_shared_with_kernels(entry):
        return entry.device_limit
    return entry.host_limit


def report_access(pointer: int, access: int, is_past: int) -> None:
    """One that would stop real hardware goes to Python with no tally, and does not return.

    It `is_past` if the code has gone on since.
    """
    number = pointer + (1 << OFFSET_BITS - 1) >> OFFSET_BITS
    entry = Entry(TABLE + (number & ID_MASK) * Entry.SIZE)
    offset = pointer - (number << OFFSET_BITS)
    limit = _limit(entry)
    end = offset + (access >> SIZE_SHIFT)
    if _is_shared_with_kernels(entry) and entry.site != AWAY and offset >= 0 and end <= limit:
        if not entry.host_limit:
            _request(Request.GUARDED_ACCESS, pointer, access, 0, 0)
        return
    usable = limit == entry.size and entry.kind != 0 and entry.kind < FREED
    misaligned = offset & (1 << (access >> ALIGN_SHIFT & 15)) - 1
    if not usable or misaligned or offset < -NEAR or end > limit + NEAR:
        _request(Request.BAD_ACCESS, pointer, access, 0, is_past)
    first = tally((access & (1 << ALIGN_SHIFT) - 1) << 8 | Request.BAD_ACCESS)
    if first:
        _request(Request.BAD_ACCESS, pointer, access, first, is_past)


def _room(pointer: int, size: int, access: int) -> int:
    """How many of `size` bytes lie within the allocation. Reports it if that is not all."""
    entry = entry_of(pointer)
    limit = entry.device_limit if state.on_device else entry.host_limit
    if size >= 0 and size <= max(limit - (pointer & OFFSET_MASK), 0):
        return size
    settle()
    if entry.site == AWAY and not state.on_device:
        recall(entry.address - TABLE)
    shown = MAX_ACCESS_SIZE if size < 0 else min(size, MAX_ACCESS_SIZE)
    report_access(pointer, shown << SIZE_SHIFT | access | Access.COPY, 0)
    room = max(_limit(entry) - (pointer & OFFSET_MASK), 0)
    return room if size < 0 else min(size, room)


def entry_of(pointer: int) -> Entry:
    return Entry(TABLE + (pointer >> OFFSET_BITS & ID_MASK) * Entry.SIZE)


def _charge(size: int, site: int) -> None:
    state.fuel -= min(size >> 4, SLICE)
    if state.fuel < 0:
        attend(site)


def resolve(pointer: int, size: int, access: int) -> int:
    """The address of a range too large for the scratch areas. Out of bounds, it stops the code."""
    if _room(pointer, size, access) < size:
        _request(Request.BAD_ACCESS, pointer, size << SIZE_SHIFT | access, 0, 0)
    return entry_of(pointer).base + (pointer & OFFSET_MASK)


def memmove(destination: int, source: int, size: int, site: int) -> None:
    readable = _room(source, size, site << SITE_SHIFT)
    size = min(readable, _room(destination, size, site << SITE_SHIFT | Access.WRITE))
    if not size:
        return
    target = entry_of(destination)
    origin = entry_of(source)
    destination &= OFFSET_MASK
    source &= OFFSET_MASK
    copy_bytes(target.base + destination, origin.base + source, size)
    if target.set_map and origin.set_map:
        copy_bytes(target.set_map + destination, origin.set_map + source, size)
    elif target.set_map:
        fill_bytes(target.set_map + destination, 1, size)
    _charge(size, site)


def memset(pointer: int, byte: int, size: int, site: int) -> None:
    size = _room(pointer, size, site << SITE_SHIFT | Access.WRITE)
    if not size:
        return
    entry = entry_of(pointer)
    fill_bytes(entry.base + (pointer & OFFSET_MASK), byte, size)
    if entry.set_map:
        fill_bytes(entry.set_map + (pointer & OFFSET_MASK), 1, size)
    _charge(size, site)


def _size_class(size: int) -> int:
    """A block is a power of two, with room for the link of a free list."""
    return 64 - leading_zeros(max(size, 16) - 1)


def _take_block(size: int) -> int:
    size_class = _size_class(size)
    block = load64(FREE_LISTS + 8 * size_class)
    if block:
        store64(FREE_LISTS + 8 * size_class, load64(block))
        return block
    if state.heap_next + (1 << size_class) > state.heap_end:
        chunk = ask(Request.HEAP_CHUNK, 0, 0, 0, 0)
        if not chunk:
            return 0
        state.heap_next = chunk
        state.heap_end = chunk + HEAP_CHUNK_SIZE
    block = state.heap_next
    state.heap_next += 1 << size_class
    return block


def _take_id() -> int:
    """Freed rows queue up, linked through their `base`."""
    if state.freed_count <= QUARANTINE:
        state.next_heap_id += 1
        return state.next_heap_id - 1
    number = state.oldest_freed
    state.oldest_freed = Entry(TABLE + number * Entry.SIZE).base
    state.freed_count -= 1
    return number


def malloc(size: int, site: int) -> int:
    """For host code. Kernels have a heap of their own, in `include/bgc/heap.h`."""
    if size < 0 or size > LARGEST_HEAP_BLOCK:
        return ask(Request.ALLOCATE, size, site, 0, 0)
    if state.next_heap_id == ID_COUNT and state.freed_count <= QUARANTINE:
        return 0
    block = _take_block(size)
    if not block:
        return 0
    pointer = _take_id() << OFFSET_BITS
    entry = entry_of(pointer)
    entry.base = block
    entry.host_limit = size
    entry.size = size
    entry.kind = Kind.HOST
    entry.site = site
    entry.extra = 0
    return pointer


def free(pointer: int, site: int) -> None:
    if not pointer:
        return
    settle()
    number = pointer >> OFFSET_BITS
    entry = entry_of(pointer)
    is_small = number >= FIRST_HEAP_ID and number <= ID_MASK and entry.kind == Kind.HOST
    if not is_small or pointer & OFFSET_MASK:
        _request(Request.FREE, pointer, site, 0, 0)
        return
    free_list = FREE_LISTS + 8 * _size_class(entry.size)
    store64(entry.base, load64(free_list))
    store64(free_list, entry.base)
    entry.host_limit = 0
    entry.kind += FREED
    entry.extra = site
    if state.freed_count:
        Entry(TABLE + state.newest_freed * Entry.SIZE).base = number
    else:
        state.oldest_freed = number
    state.newest_freed = number
    state.freed_count += 1
