"""Carries what one core has changed over to another's memory."""

from __future__ import annotations

from bgc.wasm.routines.primitives import load32, load64, store32, store64


def add_multiple(target: int, source: int, factor: int, size: int, width: int) -> int:
    """For integers of `width` bytes, which fill `size`. Gives 0 if all the sums are."""
    found = 0
    if width == 4:
        for at in range(0, size, 4):
            store32(target + at, load32(target + at) + factor * load32(source + at))
            found |= load32(target + at)
    else:
        for at in range(0, size, 8):
            total = load64(target + at) + factor * load64(source + at)
            store64(target + at, total)
            found |= total
    return found
