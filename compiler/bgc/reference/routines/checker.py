"""Watches each access for unset bytes and for races.

An allocation's shadow has a cell for each run of bytes that the kernel has only used whole, and is
split when a narrower access comes. A cell keeps three stamps (who, and when by the launch's clock):
the last plain write, the last read or atomic, and an earlier one that is not ordered before it and
whose thread is furthest away. Each kind of stamp has an array of its own, so that those a kernel
never needs take no memory. When plain reads give way to atomics, or atomics to plain reads, the
last of the old kind takes the write's place.
"""

from __future__ import annotations

from bgc.ir.limits import WARP_SIZE
from bgc.ir.pointers import OFFSET_BITS
from bgc.reference.layout import (
    FENCE_ROW,
    FENCED_BLOCKS,
    FOR_DEVICE,
    LANE_BITS,
    PUBLISHED,
    RACE_FREE,
    STAGED,
    STAGED_SIZE,
    THREAD_BITS,
    Block,
    Thread,
    grid,
)
from bgc.wasm.layout import (
    ALIGN_SHIFT,
    ID_MASK,
    OFFSET_MASK,
    SINK,
    SITE_MASK,
    SITE_SHIFT,
    SIZE_SHIFT,
    TABLE,
    UNWATCHED,
    ZEROS,
    Access,
    Entry,
    Kind,
    Request,
)
from bgc.wasm.routines.core import ask, entry_of, report_access, settle, tally
from bgc.wasm.routines.primitives import (
    copy_bytes,
    fill_bytes,
    inlined,
    load8,
    load32,
    load64,
    store8,
    store32,
    store64,
    trailing_zeros,
)

# A stamp is a word for the thread's number above the access's site and flags, then a 32-bit time.
# A far stamp adds the time at which its cell had two plain readers, after which a third is no news.
_WHEN, SETTLED = 8, 12
_STAMP, FAR_STAMP = 12, 16
_CELL = 2 * _STAMP + FAR_STAMP
_WHAT = (1 << ALIGN_SHIFT) - 1
_WIDEST_CELL = 4  # As a power of two. It is kept in the low bits of the shadow's address.
SHIFT_MASK = 7
SPECIAL = Access.WRITE | Access.ATOMIC | Access.VOLATILE
_SIGNALS = Access.ATOMIC | Access.VOLATILE
_WORD_IS_SET = 0x01010101
_BLOCK_MASK = FENCED_BLOCKS - 1
_THREAD_MASK = (FENCED_BLOCKS << THREAD_BITS) - 1


def check(pointer: int, access: int) -> int:
    """Gives the address to use. The commonest cases end here, before the costly part."""
    entry = Entry(TABLE + (pointer >> OFFSET_BITS & ID_MASK) * Entry.SIZE)
    offset = pointer & OFFSET_MASK
    size = access >> SIZE_SHIFT
    if offset + size > entry.device_limit or offset & (1 << (access >> ALIGN_SHIFT & 15)) - 1:
        return _stray(pointer, access)
    if entry.extra | 1 == UNWATCHED and not entry.set_map and not access & Access.ATOMIC:
        return entry.base + offset
    shift = entry.extra & SHIFT_MASK
    if (
        entry.extra > UNWATCHED
        and not access & SPECIAL
        and (offset & (1 << shift) - 1) + size <= 1 << shift
    ):
        far = entry.extra - shift + (offset >> shift) * FAR_STAMP
        if load32(far + SETTLED) == grid.clock:
            return entry.base + offset
    if size == 1 << shift and entry.extra > UNWATCHED and _stamp_own(entry, offset, access):
        return entry.base + offset
    return _check_fully(entry, pointer, access)


def _stray(pointer: int, access: int) -> int:
    settle()
    report_access(pointer, access, 0)
    grid.overrun_stride = 0
    store64(SINK, 0)  # For an atomic to read.
    return SINK if access & Access.WRITE else ZEROS


@inlined
def _stamp_own(entry: Entry, offset: int, access: int) -> int:
    """Sees to a plain access to a whole cell that no other thread has used, or else gives 0."""
    shift = entry.extra & SHIFT_MASK
    if access & (_SIGNALS | Access.ACQUIRE) or offset & (1 << shift) - 1:
        return 0
    cells = (entry.size >> shift) + 1
    near = entry.extra - shift + cells * FAR_STAMP + (offset >> shift) * _STAMP
    write = near + cells * _STAMP
    number = Thread(grid.thread).number << ALIGN_SHIFT
    floor = Block(grid.block).barrier if entry.kind == Kind.SHARED else grid.floor
    if load32(write + _WHEN) >= floor and (load64(write) ^ number) >> ALIGN_SHIFT:
        return 0
    if load32(near + _WHEN) >= floor and (
        (load64(near) ^ number) & ~_WHAT
        or load64(near) & Access.WRITE
        or load32(entry.extra - shift + (offset >> shift) * FAR_STAMP + _WHEN) >= floor
    ):
        return 0
    if entry.set_map:
        if shift != 2 or (access & Access.COPY and access & Access.WRITE):
            return 0
        if not access & Access.WRITE and load32(entry.set_map + offset) != _WORD_IS_SET:
            return 0
        store32(entry.set_map + offset, _WORD_IS_SET)
    stamp = write if access & Access.WRITE else near
    store64(stamp, number | access & _WHAT)
    store32(stamp + _WHEN, grid.clock)
    return 1


def _check_fully(entry: Entry, pointer: int, access: int) -> int:
    if entry.set_map:
        _follow_set_bytes(entry, pointer, access)
    _watch(entry, pointer, access)
    return entry.base + (pointer & OFFSET_MASK)


def check_range(pointer: int, size: int, access: int) -> None:
    """For `memmove` and `memset`, which see to bounds and to unset bytes themselves."""
    entry = entry_of(pointer)
    if size > 0 and size <= entry.device_limit - (pointer & OFFSET_MASK):
        _watch(entry, pointer, size << SIZE_SHIFT | access)


def report_unset(pointer: int, access: int) -> None:
    """The pointer is null for a local that has no address."""
    if grid.checking:
        first = tally((access & _WHAT) << 8 | Request.UNSET)
        if first:
            ask(Request.UNSET, pointer, access, first, 0)


def overrun(pointer: int, access: int, index: int, stride: int) -> None:
    """For an index outside an inner array. `check` reports it if it also leaves the allocation."""
    settle()
    grid.overrun_index = index
    grid.overrun_stride = stride
    if (pointer & OFFSET_MASK) + (access >> SIZE_SHIFT) <= entry_of(pointer).device_limit:
        first = tally((access & _WHAT) << 8 | Request.OVERRUN) if grid.checking else 0
        if first:
            ask(Request.OVERRUN, pointer, access, first, 0)
        grid.overrun_stride = 0


def report_argument(request: int, value: int, site: int) -> None:
    """For a call of the library that is given a value that it should not be."""
    first = tally(site << 8 | request) if grid.checking else 0
    if first:
        ask(request, value, site, first, 0)


def fence(for_device: int) -> None:
    """Covers what this thread has done, and what it has been ordered after."""
    thread = Thread(grid.thread)
    block = Block(grid.block)
    grid.clock += 1
    block.fenced_warps |= 1 << (thread.number >> LANE_BITS & WARP_SIZE - 1)
    row = _fence_row(thread.number)
    for times in range(row, row + FOR_DEVICE * for_device + 1, FOR_DEVICE):
        for at in range(0, 4 * WARP_SIZE, 4):
            known = max(thread.synced, load32(thread.meetings + at))
            store32(times + at, max(known, load32(times + at)))
        store32(times + 4 * (thread.number & WARP_SIZE - 1), grid.clock)
    if for_device:
        store32(grid.block_fences + 8 * (block.number & _BLOCK_MASK), block.barrier)


@inlined
def _fence_row(number: int) -> int:
    return grid.fences + ((number & _THREAD_MASK) >> LANE_BITS) * FENCE_ROW


def _publish(block: Block) -> None:
    """A fence orders nothing until an atomic or a volatile store follows it."""
    while block.fenced_warps:
        warp = trailing_zeros(block.fenced_warps)
        row = _fence_row(block.number << THREAD_BITS | warp << LANE_BITS)
        copy_bytes(row + PUBLISHED, row, PUBLISHED)
        block.fenced_warps ^= 1 << warp
    times = grid.block_fences + 8 * (block.number & _BLOCK_MASK)
    store32(times + 4, load32(times))


@inlined
def _follow_set_bytes(entry: Entry, pointer: int, access: int) -> None:
    start = entry.set_map + (pointer & OFFSET_MASK)
    size = access >> SIZE_SHIFT
    if access & (Access.WRITE | Access.COPY) == Access.WRITE | Access.COPY:
        inherit(start, size)
        return
    if size == 4 and load32(start) == _WORD_IS_SET:
        return
    if size == 4 and access & (Access.WRITE | Access.ATOMIC) == Access.WRITE:
        store32(start, _WORD_IS_SET)
        return
    set_count = 0
    for at in range(start, start + size):
        set_count += load8(at)
        if access & Access.WRITE:
            store8(at, 1)
    if set_count == size or access & (Access.WRITE | Access.ATOMIC) == Access.WRITE:
        return
    if entry.extra == RACE_FREE:  # A shadow has a say in how often unset reads are counted.
        entry.extra = 0
    if size == 1:  # It may be padding if a member lies near.
        set_count = load64(start & -16) | load64((start & -16) + 8)
    if access & Access.COPY and (set_count or entry.kind == Kind.LOCAL):
        grid.copied_map = start
    elif not access & Access.UNUSED:
        report_unset(pointer, access & ~Access.WRITE)


def inherit(set_map: int, size: int) -> None:
    """Gives a copy of a struct the unset bytes of the one that has just been loaded."""
    if grid.copied_map:
        copy_bytes(set_map, grid.copied_map, size)
    else:
        fill_bytes(set_map, 1, size)


@inlined
def _watch(entry: Entry, pointer: int, access: int) -> None:
    kind = entry.kind
    if kind == Kind.LOCAL or kind == Kind.CONSTANT or kind == Kind.LITERAL or not grid.checking:
        return
    if entry.extra | 1 == UNWATCHED:
        if access & Access.WRITE and access & Access.ACQUIRE:
            _acquire()
        return
    offset = pointer & OFFSET_MASK
    size = access >> SIZE_SHIFT
    shift = min(trailing_zeros(offset | size), _WIDEST_CELL)
    if (not entry.extra or shift < entry.extra & SHIFT_MASK) and not _reshape(entry, shift):
        return
    shift = entry.extra & SHIFT_MASK
    cells = (entry.size >> shift) + 1
    fars = entry.extra - shift
    thread = Thread(grid.thread)
    who = thread.number << ALIGN_SHIFT | access & _WHAT
    floor = Block(grid.block).barrier if kind == Kind.SHARED else grid.floor
    for cell in range(offset >> shift, offset + size >> shift):
        far = fars + cell * FAR_STAMP
        near = fars + cells * FAR_STAMP + cell * _STAMP
        write = near + cells * _STAMP
        if access & (Access.WRITE | Access.ATOMIC) == Access.WRITE:
            other = _conflict(near, who, floor)
            other = other if other else _conflict(far, who, floor)
            writer = _conflict(write, who, floor)
            if writer and _passes_on(write, near, who):
                writer = 0
            if writer and (not other or _repeats(entry, pointer, access, writer, other)):
                other = writer
            if other:
                _report_race(entry, pointer, access, other)
            store64(write, who)
            store32(write + _WHEN, grid.clock)
            continue
        other = _conflict(write, who, floor)
        if not other and (access | load64(near) | load64(far)) & Access.WRITE:
            other = _conflict(near, who, floor)
            other = other if other else _conflict(far, who, floor)
        if other:
            _report_race(entry, pointer, access, other)
        if _changes_kind(load64(near), who) and _is_later(near, write, floor):
            copy_bytes(write, near, _STAMP)
        _remember_reader(near, far, who, floor)
    if access & Access.WRITE and access & _SIGNALS and Block(grid.block).fenced_warps:
        _publish(Block(grid.block))
    if access & Access.ACQUIRE:
        _acquire()


@inlined
def _acquire() -> None:
    Thread(grid.thread).acquired = grid.clock
    Block(grid.block).acquiring = grid.clock


@inlined
def _changes_kind(last: int, who: int) -> int:
    """Whether one is a plain read and the other an atomic, so neither can stand for the other."""
    return (last ^ who) & Access.WRITE and not (last & SPECIAL and who & SPECIAL)


@inlined
def _is_later(stamp: int, other: int, floor: int) -> int:
    return load32(stamp + _WHEN) >= max(floor, load32(other + _WHEN))


@inlined
def _remember_reader(near: int, far: int, who: int, floor: int) -> None:
    last = load64(near)
    if load32(near + _WHEN) >= floor and not _ordered(near):
        if (
            load32(far + _WHEN) < floor
            or _ordered(far)
            or _distance(last, who) >= _distance(load64(far), who)
        ):
            store64(far, last)
            store32(far + _WHEN, load32(near + _WHEN))
        if not (who | last | load64(far)) & SPECIAL:
            store32(far + SETTLED, grid.clock)
    store64(near, who)
    store32(near + _WHEN, grid.clock)


@inlined
def _distance(one: int, other: int) -> int:
    """0 within a warp, 1 within a block, else 2."""
    apart = (one ^ other) >> ALIGN_SHIFT
    return (apart >> LANE_BITS != 0) + (apart >> THREAD_BITS != 0)


@inlined
def _conflict(stamp: int, who: int, floor: int) -> int:
    """Gives `stamp` if its access races with the one in hand, else 0."""
    if load32(stamp + _WHEN) < floor:
        return 0
    other = load64(stamp)
    if not (who | other) & Access.WRITE or not (who ^ other) >> ALIGN_SHIFT:
        return 0
    if (who | other) & Access.ATOMIC and who & _SIGNALS and other & _SIGNALS:
        return 0
    return 0 if _ordered(stamp) or _counted(stamp, who) else stamp


def _counted(stamp: int, who: int) -> int:
    """Whether a stamp is of an atomic that the running thread has since seen, as with a ticket."""
    other = load64(stamp)
    if not other & Access.ATOMIC or not (
        grid.fences or (who & Access.WRITE and other & Access.ACQUIRE)
    ):
        return 0
    return _may_have_seen(stamp)


def _passes_on(write: int, read: int, who: int) -> int:
    """Whether a volatile store follows one that its thread waited for, as in a ticket lock."""
    is_polled = load64(read) & Access.ATOMIC
    return who & load64(write) & Access.VOLATILE and is_polled and _may_have_seen(write)


@inlined
def _may_have_seen(stamp: int) -> int:
    return load32(stamp + _WHEN) <= max(Thread(grid.thread).acquired, Block(grid.block).acquired)


def _ordered(stamp: int) -> int:
    """Whether a stamp's access happens before whatever the running thread does now."""
    thread = Thread(grid.thread)
    block = Block(grid.block)
    number = load64(stamp) >> ALIGN_SHIFT
    when = load32(stamp + _WHEN)
    apart = (number ^ thread.number) << ALIGN_SHIFT >> ALIGN_SHIFT
    if not apart or (not apart >> THREAD_BITS and when < block.barrier):
        return 1
    if not apart >> LANE_BITS:
        met = load32(thread.meetings + 4 * (number & WARP_SIZE - 1))
        if when < max(met, thread.synced):
            return 1
    if not grid.fences or when >= max(thread.acquired, block.acquired):
        return 0
    times = _fence_row(number) + PUBLISHED + (FOR_DEVICE if apart >> THREAD_BITS else 0)
    by_thread = load32(times + 4 * (number & WARP_SIZE - 1))
    by_block = load32(grid.block_fences + 8 * (number >> THREAD_BITS & _BLOCK_MASK) + 4)
    return when < max(by_thread, by_block)


def _stores_same(entry: Entry, pointer: int, access: int, other: int) -> int:
    """Whether the access in hand and another are plain stores, and this one changes nothing."""
    size = access >> SIZE_SHIFT
    if not access & other & Access.WRITE or (access | other) & Access.ATOMIC:
        return 0
    if size > STAGED_SIZE or access & Access.UNUSED:
        return 0
    address = entry.base + (pointer & OFFSET_MASK)
    for at in range(size):
        if load8(address + at) != load8(STAGED + at):
            return 0
    return 1


def _repeats(entry: Entry, pointer: int, access: int, write: int, read: int) -> int:
    """Whether a store repeats another thread's, so that a read after that one cannot tell."""
    other = load64(write)
    if (access ^ other) & _WHAT or load64(read) & Access.WRITE:
        return 0
    return _stores_same(entry, pointer, access, other)


def _report_race(entry: Entry, pointer: int, access: int, stamp: int) -> None:
    other = load64(stamp)
    same = _stores_same(entry, pointer, access, other)
    distance = _distance(other, Thread(grid.thread).number << ALIGN_SHIFT)
    sites = (access >> SITE_SHIFT & SITE_MASK) << 24 | other >> SITE_SHIFT & SITE_MASK
    first = tally(((sites << 1 | same) << 1 | (distance > 0)) << 8 | Request.RACE)
    if first:
        ask(Request.RACE, pointer, access, other, first | same)


def _reshape(entry: Entry, shift: int) -> int:
    """Gives an allocation a shadow with cells of a new size, or gives 0 if memory is short."""
    cells = (entry.size >> shift) + 1
    shadow = ask(Request.SHADOW, entry.address, cells * _CELL, 0, 0)
    if not shadow:
        return 0
    if entry.extra:
        old_shift = entry.extra & SHIFT_MASK
        old_cells = (entry.size >> old_shift) + 1
        old = entry.extra - old_shift
        _spread(shadow, old, cells, old_shift - shift, FAR_STAMP)
        for start in range(FAR_STAMP, _CELL, _STAMP):
            new_stamps = shadow + start * cells
            _spread(new_stamps, old + start * old_cells, cells, old_shift - shift, _STAMP)
    entry.extra = shadow + shift
    return 1


def _spread(new: int, old: int, cells: int, split: int, size: int) -> None:
    for cell in range(cells):
        stamp = old + (cell >> split) * size
        if load32(stamp + _WHEN):
            copy_bytes(new + cell * size, stamp, size)
