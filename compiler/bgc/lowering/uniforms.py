"""The one uniform block: a kernel's arguments, and what its shader needs to know of a launch."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple

from bgc.lowering.arena import Arena
from bgc.lowering.arguments import Arguments, Buffers, round_up


class LaunchValues(NamedTuple):
    arguments: Arguments
    buffers: Buffers
    arena: Arena | None
    is_survey: bool = False


# Gives an integer, which wraps to the member's size, or the member's bytes.
Source = Callable[[LaunchValues], int | bytes]


class Member(NamedTuple):
    name: str
    type: str
    offset: int
    size: int
    source: Source


class Uniforms:
    """Members are added as the shader comes to need them, and laid out by WGSL's rules."""

    def __init__(self) -> None:
        self.members: dict[Hashable, Member] = {}
        self._end = 0

    def add(self, key: Hashable, name: str, type_: str, size: int, source: Source) -> None:
        offset = round_up(self._end, size if size <= 8 else 16)
        self.members[key] = Member(name, type_, offset, size, source)
        self._end = offset + size

    def pack(self, launch: LaunchValues) -> bytes:
        data = bytearray(round_up(max(self._end, 1)))
        for _, _, offset, size, source in self.members.values():
            value = source(launch)
            if isinstance(value, int):
                value = (value % (1 << 8 * size)).to_bytes(size, "little")
            data[offset : offset + len(value)] = value
        return bytes(data)
