"""The memory on one side of a copy."""

from __future__ import annotations

from typing import NamedTuple


class Rows(NamedTuple):
    """A flat copy is one row."""

    pointer: int
    pitch: int
    width: int
    height: int

    @property
    def extent(self) -> int:
        return self.pitch * (self.height - 1) + self.width

    def starts(self) -> range:
        return range(self.pointer, self.pointer + self.extent, self.pitch)

    def overlaps(self, pointer: int, size: int) -> bool:
        first = max(0, (pointer - self.pointer - self.width) // self.pitch + 1)
        return first < self.height and self.pointer + first * self.pitch < pointer + size
