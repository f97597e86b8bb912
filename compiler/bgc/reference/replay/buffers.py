"""The names and types that the source gives to a launch's memory."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from bgc import ir
from bgc.ir.dtypes import DType, dtype_of
from bgc.ir.pointers import make_pointer, split_pointer
from bgc.reference.job import Job
from bgc.reference.snapshot import Saved
from bgc.wasm import Kind


class Buffer(NamedTuple):
    """Memory as a parameter or global sees it: from `pointer` to the end of the allocation."""

    name: str
    pointer: int
    size: int
    dtype: DType
    shape: tuple[int, ...]
    space: str = "global"  # Or "constant".

    @classmethod
    def of(cls, name: str, pointer: int, size: int, type_: ir.Type) -> Buffer:
        """For as many of `type_` as fit, or for one array."""
        dtype = dtype_of(type_)
        count = size // dtype.itemsize if dtype.itemsize else 0
        if not dtype.itemsize and isinstance(type_, ir.ArrayType):
            return cls.of(name, pointer, size, type_.element)
        shape = dtype.shape if dtype.shape and count == 1 else (count, *dtype.shape)
        return cls(name, pointer, math.prod(shape) * dtype.base.itemsize, dtype.base, shape)

    def find(self, pointer: int) -> int | None:
        inside = 0 <= pointer - self.pointer < self.size
        return (pointer - self.pointer) // self.dtype.itemsize if inside else None

    def name_element(self, pointer: int) -> str:
        """Such as `tile[3][16]`, even if the pointer has strayed."""
        index, inner = (pointer - self.pointer) // self.dtype.itemsize, ""
        for length in reversed(self.shape[1:]):
            index, inner = index // length, f"[{index % length}]{inner}"
        return f"{self.name}[{index}]{inner}"


def find_buffers(job: Job, saved: Sequence[Saved]) -> list[Buffer]:
    """One for each pointer among the arguments, then for each allocation that none points into."""
    live = {each.allocation.pointer: each.allocation for each in saved if each.data}
    buffers, unnamed = [], dict(live)
    for name, pointer, pointee in job.pointers():
        number, offset = split_pointer(pointer)
        if (allocation := live.get(make_pointer(number))) and 0 <= offset < allocation.size:
            buffers.append(Buffer.of(name, pointer, allocation.size - offset, pointee))
            unnamed.pop(allocation.pointer, None)
    for pointer, allocation in unnamed.items():
        type_ = allocation.variable.type if allocation.variable else ir.U8
        name = allocation.name or f"allocation {split_pointer(pointer)[0]}"
        if not allocation.variable or allocation.variable.space is not ir.Space.LITERAL:
            buffer = Buffer.of(name, pointer, allocation.size, type_)
            buffers.append(
                buffer._replace(space="constant") if allocation.kind is Kind.CONSTANT else buffer
            )
    return buffers


def locate(buffers: Sequence[Buffer], pointer: int) -> tuple[Buffer, int] | None:
    """Where several overlap, the one that starts nearest."""
    holders = [buffer for buffer in buffers if buffer.find(pointer) is not None]
    nearest = max(holders, key=lambda buffer: buffer.pointer, default=None)
    return nearest and (nearest, nearest.find(pointer) or 0)


def owner(buffers: Sequence[Buffer], pointer: int) -> Buffer | None:
    """As `locate`, but also for a pointer that has strayed from its allocation."""
    if found := locate(buffers, pointer):
        return found[0]
    number, _ = split_pointer(pointer)
    return next((each for each in buffers if split_pointer(each.pointer)[0] == number), None)
