"""The memory on one side of a copy."""

from __future__ import annotations

from typing import NamedTuple

_CLOSE_PITCH = 1 << 17  # So many bytes reach a GPU in less time than a call for one row takes.
_NARROW = 32


class Rows(NamedTuple):
    """A flat copy is one row."""

    pointer: int
    pitch: int
    width: int
    height: int

    @property
    def extent(self) -> int:
        return self.pitch * (self.height - 1) + self.width

    @property
    def are_close(self) -> bool:
        """Whether there are several, which had better move along with what lies between them."""
        return self.height > 1 and self.pitch <= _CLOSE_PITCH

    def starts(self) -> range:
        return range(self.pointer, self.pointer + self.extent, self.pitch)

    def assign(self, to: memoryview, source: memoryview | bytes, source_pitch: int) -> None:
        """`to` starts at the first of these rows. Narrow ones are copied a column at a time."""
        pitch, width, height = self.pitch, self.width, self.height
        if width < min(height, _NARROW):
            for x in range(width):
                column = source[x : x + source_pitch * height : source_pitch]
                to[x : x + pitch * height : pitch] = column
        else:
            for y in range(height):
                start = y * source_pitch
                to[y * pitch : y * pitch + width] = source[start : start + width]

    def overlaps(self, pointer: int, size: int) -> bool:
        first = max(0, (pointer - self.pointer - self.width) // self.pitch + 1)
        return first < self.height and self.pointer + first * self.pitch < pointer + size
