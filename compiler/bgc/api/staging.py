"""Gives NumPy arrays a place in device memory for the length of a launch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bgc.api.session import Session
from bgc.diagnostics import NOWHERE, KernelError
from bgc.diagnostics.codes import runtime as codes
from bgc.ir.pointers import split_pointer
from bgc.plan.arguments import Pointer, Resident, Value


def bytes_of(array: NDArray[Any]) -> NDArray[np.uint8]:
    """A view of a contiguous array."""
    return array.reshape(-1).view(np.uint8)


@dataclass
class _Member:
    pointer: Pointer
    data: NDArray[np.uint8]
    start: int  # In the process's memory.
    address: int = 0  # In the device's.


def pointers_in(values: Sequence[Value]) -> Iterator[Pointer]:
    for value in values:
        for pointer in value.pointers:
            yield pointer
            if isinstance(pointer.target, Value):
                yield from pointers_in([pointer.target])


class Staging:
    """Fills in the pointers of `values`. Arrays that overlap share an allocation, so they alias."""

    def __init__(self, session: Session, values: Sequence[Value]) -> None:
        self._session = session
        self._allocations: list[int] = []
        pointers = list(pointers_in(values))
        self.residents = [p.target for p in pointers if isinstance(p.target, Resident)]
        self.shapes = {p.name: p.target.shape for p in pointers if hasattr(p.target, "shape")}
        self._regions = _regions(pointers)
        try:
            for region in self._regions:
                self._place(region)
            addresses = {m.pointer: m.address for region in self._regions for m in region}
            for value in values:
                self._resolve(value, addresses)
        except BaseException:
            self.free()
            raise

    @property
    def has_host_arrays(self) -> bool:
        return bool(self._regions)

    @property
    def numbers(self) -> list[int]:
        """Of the allocations that hold the host arrays."""
        return [split_pointer(region[0].address)[0] for region in self._regions]

    @property
    def pointers(self) -> list[int]:
        """To all the memory that the values point to, at any depth."""
        return [*self._allocations, *(resident.pointer for resident in self.residents)]

    def upload(self) -> None:
        for region in self._regions:
            for member in region:
                self._session.memory.write(member.address, member.data.data)

    def write_back(self) -> None:
        """Changes either all the arrays or none."""
        results = []
        for region in self._regions:
            writable = [member for member in region if member.data.flags.writeable]
            results += [(member.data, self._read(member)) for member in writable]
            for member in [] if writable else region:
                if not np.array_equal(member.data, self._read(member)):
                    message = f"the kernel wrote to `{member.pointer.name}`, a read-only array"
                    raise KernelError(codes.READ_ONLY_ARRAY.error(NOWHERE, message, "pass a copy"))
        for array, result in results:
            array[:] = result

    def free(self) -> None:
        while self._allocations:
            self._session.free(self._allocations.pop())

    def _read(self, member: _Member) -> NDArray[np.uint8]:
        return np.frombuffer(self._session.memory.read(member.address, member.data.size), np.uint8)

    def _allocate(self, size: int, name: str) -> int:
        self._allocations.append(self._session.allocate(size, name))
        return self._allocations[-1]

    def _place(self, region: list[_Member]) -> None:
        strictest = max(region, key=lambda member: member.pointer.align)
        origin = region[0].start - (region[0].start - strictest.start) % strictest.pointer.align
        for member in region:
            if (member.start - origin) % member.pointer.align:
                names = f"`{member.pointer.name}` and `{strictest.pointer.name}`"
                message = f"{names} overlap in such a way that they cannot both be aligned"
                raise KernelError(codes.ARRAY_LAYOUT.error(NOWHERE, message, "pass a copy of one"))
        end = max(member.start + member.data.size for member in region)
        base = self._allocate(end - origin, region[0].pointer.name)
        for member in region:
            member.address = base + member.start - origin

    def _resolve(self, value: Value, addresses: dict[Pointer, int]) -> None:
        for pointer in value.pointers:
            target = pointer.target
            if isinstance(target, Value):
                self._resolve(target, addresses)
                address = self._allocate(len(target.data), pointer.name)
                self._session.memory.write(address, bytes(target.data))
            else:
                address = target.pointer if isinstance(target, Resident) else addresses[pointer]
            value.data[pointer.offset : pointer.offset + 8] = address.to_bytes(8, "little")


def _regions(pointers: list[Pointer]) -> list[list[_Member]]:
    """The host arrays, in groups that overlap, each by rising address."""
    members = [
        _Member(pointer, bytes_of(pointer.target), pointer.target.ctypes.data)
        for pointer in pointers
        if isinstance(pointer.target, np.ndarray)
    ]
    regions: list[list[_Member]] = [[member] for member in members if not member.data.size]
    end = 0
    for member in sorted((m for m in members if m.data.size), key=lambda member: member.start):
        if member.start >= end:
            regions.append([])
        regions[-1].append(member)
        end = max(end, member.start + member.data.size)
    return regions
