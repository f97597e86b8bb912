"""Logs what one block does, and notes who writes the elements of one range."""

from __future__ import annotations

from bgc.reference.layout import (
    EVENT_SIZE,
    LANE_BITS,
    THREAD_BITS,
    Logged,
    Thread,
    Writer,
    grid,
)
from bgc.wasm.layout import OFFSET_MASK, SITE_MASK, SITE_SHIFT, SIZE_SHIFT, Access, Kind, Request
from bgc.wasm.routines.core import ask, entry_of
from bgc.wasm.routines.primitives import copy_bytes, store32, store64

_INDEX_MASK = (1 << THREAD_BITS) - 1


def log_value(value: int, kind: int, site: int) -> int:
    """Gives the value back. The event's pointer is the lane that the last shuffle read."""
    if _is_traced(0):
        event = _append(kind, site, 0)
        store64(event + 16, Thread(grid.thread).source)
        store64(event + 24, value)
    return value


def log_access(pointer: int, access: int) -> int:
    """Gives the pointer back. A store is logged by `log_store`, once its value is there."""
    if access & (Access.WRITE | Access.ATOMIC) != Access.WRITE:
        log_range(pointer, access >> SIZE_SHIFT, Logged.READ, access >> SITE_SHIFT & SITE_MASK)
    if access & Access.WRITE:
        grid.stored_pointer = pointer
        grid.stored_access = access
    return pointer


def log_store() -> None:
    access = grid.stored_access
    grid.stored_access = 0
    site = access >> SITE_SHIFT & SITE_MASK
    log_range(grid.stored_pointer, access >> SIZE_SHIFT, Logged.WRITE, site)


def log_range(pointer: int, size: int, kind: int, site: int) -> None:
    """Bytes outside the allocation are logged as zeros."""
    entry = entry_of(pointer)
    if not _is_traced(kind == Logged.WRITE and entry.kind == Kind.SHARED):
        return
    for start in range(0, size, 8):
        piece = min(size - start, 8)
        event = _append(kind, site, piece)
        store32(event + 12, entry.site)
        store64(event + 16, pointer + start)
        store64(event + 24, 0)
        offset = pointer + start & OFFSET_MASK
        if offset + piece > entry.device_limit:
            return
        copy_bytes(event + 24, entry.base + offset, piece)


def _is_traced(in_any_warp: int) -> int:
    number = Thread(grid.thread).number
    if number >> THREAD_BITS != grid.traced_block:
        return 0
    grid.closing = 1
    return in_any_warp | grid.traced_warps >> ((number & _INDEX_MASK) >> LANE_BITS) & 1


def _append(kind: int, site: int, size: int) -> int:
    if grid.log_next == grid.log_end:
        ask(Request.LOG_FULL, 0, 0, 0, 0)
    event = grid.log_next
    grid.log_next += EVENT_SIZE
    store64(
        event, site | (Thread(grid.thread).number & _INDEX_MASK) << 32 | kind << 48 | size << 56
    )
    store64(event + 8, grid.turn & 0xFFFFFFFF)
    return event


def note_writer(pointer: int, size: int, site: int) -> int:
    """Gives the pointer back."""
    start = pointer - grid.watched
    if start + size <= 0 or start >= grid.watched_size or size <= 0:
        return pointer
    last = (min(start + size, grid.watched_size) - 1) // grid.watched_stride
    for element in range(max(start, 0) // grid.watched_stride, last + 1):
        writer = Writer(grid.writers + element * Writer.SIZE)
        writer.thread = Thread(grid.thread).number
        writer.site = site
        writer.count += 1
    return pointer
