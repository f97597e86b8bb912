"""The NumPy dtype of each type."""

from __future__ import annotations

from typing import Any

import numpy as np

from bgc import ir

DType = np.dtype[Any]

HALF, BFLOAT16 = "__half", "__nv_bfloat16"


def dtype_of(type_: ir.Type) -> DType:
    """A pointer is its 64 bits, and a bfloat16, which NumPy lacks, its 16."""
    match type_:
        case ir.BoolType():
            return np.dtype(np.bool_)
        case ir.IntType():
            return np.dtype(f"{'i' if type_.signed else 'u'}{type_.size}")
        case ir.FloatType():
            return np.dtype(f"f{type_.size}")
        case ir.PointerType():
            return np.dtype(np.uint64)
        case ir.VoidType():
            return np.dtype(np.uint8)
        case ir.ArrayType():
            inner = dtype_of(type_.element)
            return np.dtype((inner.base, (type_.count, *inner.shape)))
    if type_.name in (HALF, BFLOAT16):
        return np.dtype(np.float16 if type_.name == HALF else np.uint16)
    layout: Any = {
        "names": _field_names(type_),
        "formats": [dtype_of(field.type) for field in type_.fields],
        "offsets": [field.offset for field in type_.fields],
        "itemsize": type_.size,
    }
    dtype: DType = np.dtype(layout)
    return dtype


def _field_names(struct: ir.StructType) -> list[str]:
    names: list[str] = []
    for index, field in enumerate(struct.fields):
        names.append(field.name if field.name not in ("", *names) else f"f{index}")
    return names
