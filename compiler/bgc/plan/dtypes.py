"""How CUDA's types look from NumPy."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from bgc import ir
from bgc.ir.dtypes import BFLOAT16, HALF, DType, dtype_of

__all__ = ["BFLOAT16", "HALF", "POOL", "DType", "dtype_of", "holds"]

POOL = "DevicePool"


def holds(array: DType, nbytes: int, pointee: ir.Type) -> bool:
    """Whether a pointer to `pointee` may point to `nbytes` of this dtype."""
    if array.hasobject:
        return False
    if isinstance(pointee, ir.VoidType):
        return True
    return nbytes % max(pointee.size, 1) == 0 and _same_values(array, dtype_of(pointee).base)


@lru_cache(maxsize=256)
def _same_values(given: DType, wanted: DType) -> bool:
    if given.names is None:
        # A plain array serves a struct of one type of number, such as float4.
        scalars = list(_scalars(wanted))
        packed = sum(dtype.itemsize * count for _, dtype, count in scalars) == wanted.itemsize
        return packed and all(dtype == _as_scalar(given) for _, dtype, _ in scalars)
    return (
        given.itemsize == wanted.itemsize
        and list(_scalars(given)) == list(_scalars(wanted))
        and not _reordered(given, wanted)
    )


def _as_scalar(dtype: DType) -> DType:
    if dtype.kind == "c":
        return np.dtype(f"f{dtype.itemsize // 2}")
    if dtype.kind == "S":
        return np.dtype(np.int8)
    return np.dtype(np.uint16) if dtype.name == "bfloat16" else dtype


def _scalars(dtype: DType, start: int = 0) -> Iterator[tuple[int, DType, int]]:
    """The offset, type and count of each run of numbers in a record."""
    count = dtype.itemsize // max(dtype.base.itemsize, 1)
    if dtype.base.fields is None:
        scalar = _as_scalar(dtype.base)
        yield start, scalar, dtype.itemsize // max(scalar.itemsize, 1)
        return
    for index in range(count):
        for field, offset, *_ in dtype.base.fields.values():
            yield from _scalars(field, start + index * dtype.base.itemsize + offset)


def _reordered(given: DType, wanted: DType) -> bool:
    """Whether a field's name is the struct's name for another place."""
    ours, theirs = dict(given.fields or {}), dict(wanted.fields or {})
    return any(ours[name][1] != theirs[name][1] for name in ours.keys() & theirs.keys())
