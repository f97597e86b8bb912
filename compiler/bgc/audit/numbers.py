"""The numbers inside an array of any CUDA type."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bgc import ir
from bgc.plan import dtypes

Array = NDArray[Any]


class Column(NamedTuple):
    """A view of all the numbers that lie at one place in an element, such as every `.x`."""

    path: str
    view: Array
    type: ir.Type

    @property
    def is_bfloat16(self) -> bool:
        return isinstance(self.type, ir.StructType) and self.type.name == dtypes.BFLOAT16

    @property
    def is_float(self) -> bool:
        return self.view.dtype.kind == "f" or self.is_bfloat16

    def read(self) -> Array:
        """Flat, with floats as doubles."""
        values = self.view.reshape(-1)
        if self.is_bfloat16:
            values = (values.astype(np.uint32) << 16).view(np.float32)
        with np.errstate(invalid="ignore"):
            return values.astype(np.float64) if self.is_float else values

    def write(self, values: Array) -> None:
        if self.is_bfloat16:
            bits = values.astype(np.float32).view(np.uint32)
            values = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
        self.view[...] = values.reshape(self.view.shape)


class Buffer(NamedTuple):
    array: Array
    element: ir.Type

    @classmethod
    def zeros(cls, element: ir.Type, count: int) -> Buffer:
        return cls(np.zeros(count, dtypes.dtype_of(element)), element)

    def columns(self) -> list[Column]:
        return list(_columns("", self.array, self.element))


def _columns(path: str, view: Array, type_: ir.Type) -> Iterator[Column]:
    """Of a union, only the first member."""
    while isinstance(type_, ir.ArrayType):
        type_ = type_.element
    if isinstance(type_, ir.StructType) and view.dtype.names is not None:
        members = list(zip(view.dtype.names, type_.fields, strict=True))
        for name, field in members[:1] if type_.overlapping else members:
            yield from _columns(f"{path}.{name}", view[name], field.type)
    else:
        yield Column(path, view, type_)


def has_pointers(type_: ir.Type) -> bool:
    match type_:
        case ir.ArrayType():
            return has_pointers(type_.element)
        case ir.StructType():
            return any(has_pointers(field.type) for field in type_.fields)
    return isinstance(type_, ir.PointerType)
