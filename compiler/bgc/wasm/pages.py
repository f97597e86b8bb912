"""Hands out zeroed ranges of linear memory."""

from __future__ import annotations

import ctypes
import functools
import mmap
import sys
from bisect import bisect
from collections.abc import Callable

from bgc.wasm.layout import ADDRESS_SPACE, FIXED_END, KIB, MIB, align_up

ALIGNMENT = 256  # As cudaMalloc's.
_WORTH_RETURNING = 64 * KIB
# Faults on small pages cost more than filling them. Huge ones are kept to the part of memory past
# what small programs use, and to so much of it that sparse use cannot waste a great deal.
_HUGE_START, _HUGE_SIZE = FIXED_END + MIB, 128 * MIB
_HUGE_PAGE = 2 * MIB


@functools.cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None)


def _advise(address: int, size: int, advice: int) -> bool:
    return not _c_library().madvise(ctypes.c_void_p(address), ctypes.c_size_t(size), advice)


def wipe(address: int, size: int, page: int = mmap.PAGESIZE) -> None:
    """Zeroes memory of this process. On Linux, each whole `page` goes back to the system."""
    start, end = align_up(address, page), (address + size) & -page
    if (
        sys.platform == "linux"
        and end - start >= _WORTH_RETURNING
        and _advise(start, end - start, mmap.MADV_DONTNEED)
    ):
        ctypes.memset(address, 0, start - address)
        ctypes.memset(end, 0, address + size - end)
    elif size:
        ctypes.memset(address, 0, size)


class Pages:
    """First fit. `origin` is where the memory lies in this process, and `grow` extends it."""

    def __init__(self, origin: int, grow: Callable[[int], None]) -> None:
        self._origin = origin
        self._grow = grow
        self._top = FIXED_END
        self._gaps: list[tuple[int, int]] = []  # Starts and ends, in order.
        self._sizes: dict[int, int] = {}
        if sys.platform == "linux":
            _advise(origin + _HUGE_START, _HUGE_SIZE, mmap.MADV_HUGEPAGE)

    def take(self, size: int) -> int:
        size = align_up(max(size, 1), ALIGNMENT)
        for index, (start, end) in enumerate(self._gaps):
            if end - start >= size:
                self._gaps[index : index + 1] = [(start + size, end)] if end - start > size else []
                break
        else:
            start = self._top
            if start + size > ADDRESS_SPACE:
                raise MemoryError(f"there is no room for {size:,} more bytes")
            self._grow(start + size)
            self._top += size
        self._sizes[start] = size
        return start

    def take_dense(self, size: int) -> int:
        """For a range that is likely to be used from end to end."""
        start = self.take(size)
        if sys.platform == "linux" and size >= _HUGE_PAGE:
            _advise((self._origin + start) & -mmap.PAGESIZE, size, mmap.MADV_HUGEPAGE)
        return start

    def clear(self, start: int, size: int) -> None:
        """Low memory is soon used again, so there only whole huge pages go back."""
        is_low = start < _HUGE_START + _HUGE_SIZE
        wipe(self._origin + start, size, _HUGE_PAGE if is_low else mmap.PAGESIZE)

    def release(self, start: int) -> None:
        end = start + self._sizes.pop(start)
        self.clear(start, end - start)
        index = bisect(self._gaps, (start, end))
        if index < len(self._gaps) and self._gaps[index][0] == end:
            end = self._gaps.pop(index)[1]
        if index and self._gaps[index - 1][1] == start:
            index -= 1
            start = self._gaps.pop(index)[0]
        if end == self._top:
            self._top = start
        else:
            self._gaps.insert(index, (start, end))
