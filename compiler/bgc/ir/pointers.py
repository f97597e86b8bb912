"""The bits of a pointer, which are the same on every backend: an allocation and an offset.

Arithmetic and comparison are those of 64-bit integers. The offset is read as signed, so a pointer
that has strayed to either side of its allocation still names it.
"""

OFFSET_BITS = 40
NULL_ALLOCATION = 0
# The address of `module.functions[i]` is offset `i` in this allocation, which has no bytes.
FUNCTION_ALLOCATION = 1


def make_pointer(allocation: int, offset: int = 0) -> int:
    return ((allocation << OFFSET_BITS) + offset) % 2**64


def split_pointer(pointer: int) -> tuple[int, int]:
    """The allocation and the signed offset."""
    allocation = (pointer + (1 << OFFSET_BITS - 1)) >> OFFSET_BITS
    return allocation % (1 << 64 - OFFSET_BITS), pointer - (allocation << OFFSET_BITS)
