"""What a launch gives a kernel, and the part of that which a shader is specialised on."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bgc import ir
from bgc.ir import Dim3
from bgc.ir.pointers import split_pointer

# Buffers are padded to the widest access, a vec4.
BUFFER_ALIGNMENT = 16


def round_up(size: int, multiple: int = BUFFER_ALIGNMENT) -> int:
    return -(-size // multiple) * multiple


@dataclass(frozen=True)
class Arguments:
    """`data` is the parameters as one C struct, and `globals` each variable's address.

    `sizes` has the size of every live allocation that the device may reach, by its number.
    """

    grid: Dim3
    block: Dim3
    shared_bytes: int
    data: bytes
    globals: Mapping[ir.Variable, int]
    sizes: Mapping[int, int]

    def integer(self, offset: int, type_: ir.IntType) -> int:
        data = self.data[offset : offset + type_.size]
        return int.from_bytes(data, "little", signed=type_.signed)

    def number(self, offset: int, type_: ir.FloatType) -> float:
        return float(struct.unpack_from("<f" if type_.bits == 32 else "<d", self.data, offset)[0])


class Root(NamedTuple):
    """Where a pointer argument or a global variable points.

    `buffer` numbers the launch's allocations in order of first use, so that aliases share a number.
    It is None for a pointer to no live allocation. `alignment` is that of the offset, up to
    `BUFFER_ALIGNMENT`, or 0 if there is no offset.
    """

    buffer: int | None
    alignment: int = 0
    null: bool = False


class Facts(NamedTuple):
    """Values that a shader may assume, to do without guards. None is for one that it may not."""

    grid: Dim3
    integers: tuple[int | None, ...]  # For each integer parameter.
    offsets: tuple[int | None, ...]  # For each root.
    sizes: tuple[int, ...]  # For each buffer.

    def shared_with(self, other: Facts) -> Facts:
        """Of two launches with the same grid and sizes."""
        integers, offsets = (
            tuple(own if own == theirs else None for own, theirs in zip(*pair, strict=True))
            for pair in [(self.integers, other.integers), (self.offsets, other.offsets)]
        )
        return self._replace(integers=integers, offsets=offsets)


@dataclass(frozen=True)
class Shape:
    """Launches of one shape share a shader. With no `roots`, each pointer has a buffer of its own.

    `pages` counts the bindings that each buffer needs. `own_pages` and `all_pages` count those of
    an arena that holds the launch's buffers, or every live allocation. A `tiny_argument` is a float
    that is subnormal or the least normal one. A `draft` has no facts and keeps its loops rolled,
    so that it is quick to build.
    """

    block: Dim3
    shared_bytes: int = 0
    roots: tuple[Root, ...] | None = None
    pages: tuple[int, ...] = ()
    own_pages: int = 1
    all_pages: int = 1
    large_grid: bool = False
    facts: Facts | None = None
    tiny_argument: bool = False
    draft: bool = False


class Buffers:
    """The allocations that a launch's root pointers reach."""

    def __init__(self, pointers: Sequence[int], sizes: Mapping[int, int]) -> None:
        self.pointers = pointers
        places = [split_pointer(pointer) for pointer in pointers]
        self.offsets = tuple(offset for _, offset in places)
        self.allocations = tuple(dict.fromkeys(number for number, _ in places if number in sizes))
        self.sizes = tuple(sizes[number] for number in self.allocations)

    def roots(self) -> tuple[Root, ...]:
        buffers = {number: index for index, number in enumerate(self.allocations)}
        return tuple(
            Root(
                buffers.get(split_pointer(pointer)[0]),
                min(offset & -offset, BUFFER_ALIGNMENT),
                pointer == 0,
            )
            for pointer, offset in zip(self.pointers, self.offsets, strict=True)
        )


def count_pages(size: int, page_size: int) -> int:
    return max(1, -(-size // page_size))


def padded_total(sizes: Iterable[int]) -> int:
    return sum(map(round_up, sizes))


def workgroups(grid: Dim3, blocks_in_workgroup: int) -> Dim3:
    return -(-grid[0] // blocks_in_workgroup), grid[1], grid[2]
