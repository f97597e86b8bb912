"""One valid launch, as plain values. It keeps no memory alive."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from bgc import ir
from bgc.diagnostics import NOWHERE, Span
from bgc.plan.geometry import Geometry


@dataclass(frozen=True, eq=False)
class Call:
    """`arguments` has the bytes of each parameter, and `addresses` the pointer to each global.

    `sizes` has the bytes in each allocation that the kernel could reach, by its number.
    """

    module: ir.Module
    kernel: ir.Function
    geometry: Geometry
    arguments: tuple[bytes, ...]
    addresses: Mapping[ir.Variable, int]
    sizes: Mapping[int, int]
    span: Span = NOWHERE

    @property
    def pointers(self) -> tuple[int, ...]:
        """The arguments that are pointers."""
        return tuple(
            int.from_bytes(data, "little")
            for parameter, data in zip(self.kernel.parameters, self.arguments, strict=True)
            if isinstance(parameter.type, ir.PointerType)
        )

    def packed(self) -> bytes:
        """The arguments as one C struct."""
        packed = bytearray()
        for parameter, data in zip(self.kernel.parameters, self.arguments, strict=True):
            packed += bytes(-len(packed) % parameter.type.align) + data
        return bytes(packed)
