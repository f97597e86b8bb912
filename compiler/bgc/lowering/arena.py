"""The arena: allocations packed into one array of words, behind a table that finds each.

The table is hashed, with linear probing, and at most half full. Its first entry holds the mask of
the hash. Each other entry holds an allocation's number, its first word, and its size in bytes.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping
from dataclasses import dataclass

from bgc.lowering.arguments import padded_total, round_up

_ENTRY = struct.Struct("<III4x")


@dataclass(frozen=True)
class Arena:
    """`table` goes at offset 0, and each allocation at its offset in `places`."""

    size: int
    table: bytes
    places: Mapping[int, int]


def _slots(count: int) -> int:
    return 1 << (2 * count).bit_length()


def arena_size(sizes: Mapping[int, int]) -> int:
    return (1 + _slots(len(sizes))) * _ENTRY.size + padded_total(sizes.values())


def pack_arena(sizes: Mapping[int, int], least_size: int) -> Arena:
    slots = _slots(len(sizes))
    entries: list[tuple[int, int, int] | None] = [None] * slots
    places = {}
    end = (1 + slots) * _ENTRY.size
    for number, size in sizes.items():
        slot = number % slots
        while entries[slot] is not None:
            slot = (slot + 1) % slots
        entries[slot] = (number, end // 4, size)
        places[number] = end
        end += round_up(size)
    rows = [(slots - 1, 0, 0), *(entry or (0, 0, 0) for entry in entries)]
    return Arena(max(end, least_size), b"".join(_ENTRY.pack(*row) for row in rows), places)
