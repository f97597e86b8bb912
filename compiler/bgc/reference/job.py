"""One grid to run, and the numbers of its threads."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from bgc import ir
from bgc.diagnostics import NOWHERE, Span
from bgc.ir import Dim3
from bgc.ir.pointers import split_pointer
from bgc.reference.layout import THREAD_BITS
from bgc.wasm.findings import Who


class Job(NamedTuple):
    kernel: ir.Function
    grid: Dim3
    block: Dim3
    shared_bytes: int
    arguments: Sequence[bytes]
    span: Span = NOWHERE
    # What is proved to need no watching for races: allocations by number, and shared arrays.
    race_free: frozenset[int | ir.Variable | ir.Space] = frozenset()
    is_long: bool = False  # Its first blocks or earlier runs show that it will take many steps.
    is_repeat: bool = False  # It is made often, and is known to set no bytes that are not set.
    any_order: bool = False  # It is proved to have no race, and may gain from another order.

    @property
    def block_count(self) -> int:
        return math.prod(self.grid)

    @property
    def block_size(self) -> int:
        return math.prod(self.block)

    @property
    def arrays_are_apart(self) -> bool:
        """Whether no two of the arguments' words could point into one allocation."""
        return _are_apart(*self.arguments)

    def pointers(self) -> Iterator[tuple[str, int, ir.Type]]:
        """The name, value and pointee of each pointer among the arguments, or in their members."""
        for parameter, data in zip(self.kernel.parameters, self.arguments, strict=True):
            yield from _pointers(parameter.name, parameter.type, data)

    def who(self, number: int) -> Who:
        block_number, index = divmod(number, 1 << THREAD_BITS)
        block, thread = coordinates(block_number, self.grid), coordinates(index, self.block)
        name = f"block {_spell(block, self.grid)}, thread {_spell(thread, self.block)}"
        return Who(block, thread, name)


class Queued(NamedTuple):
    """A child launch, copy or fill that a thread has asked for."""

    work: Job | Callable[[], None]
    stream: int
    span: Span


@lru_cache(maxsize=64)
def _are_apart(*arguments: bytes) -> bool:
    numbers = [split_pointer(word)[0] for each in arguments for word in words(each)]
    return len(set(filter(None, numbers))) == sum(map(bool, numbers))


@lru_cache(maxsize=256)
def words(argument: bytes) -> tuple[int, ...]:
    """Any of which may be a pointer."""
    return struct.unpack_from(f"<{len(argument) // 8}Q", argument)


def coordinates(index: int, sizes: Dim3) -> Dim3:
    return index % sizes[0], index // sizes[0] % sizes[1], index // (sizes[0] * sizes[1])


def linear_index(position: Dim3, sizes: Dim3) -> int:
    return position[0] + sizes[0] * (position[1] + sizes[1] * position[2])


def _spell(position: Dim3, sizes: Dim3) -> str:
    """With only as many axes as the launch uses."""
    if sizes[2] > 1:
        return str(position)
    return str(position[:2]) if sizes[1] > 1 else str(position[0])


def _pointers(name: str, type_: ir.Type, data: bytes) -> Iterator[tuple[str, int, ir.Type]]:
    if isinstance(type_, ir.PointerType):
        yield name, int.from_bytes(data[:8], "little"), type_.pointee
    elif isinstance(type_, ir.StructType):
        for field in type_.fields:
            yield from _pointers(f"{name}.{field.name}", field.type, data[field.offset :])
