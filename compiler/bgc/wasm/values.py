"""How values of the IR's types are held in WebAssembly, and passed to Python."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from typing import Any

from bgc import ir
from bgc.ir.evaluate import fit
from bgc.wasm.layout import align_up


def value_type(type_: ir.Type) -> str:
    """Narrow integers are kept extended. An array or struct is the address of its bytes."""
    if isinstance(type_, ir.FloatType):
        return f"f{type_.bits}"
    return "i64" if type_.size == 8 or ir.is_aggregate(type_) else "i32"


def sign(type_: ir.Type) -> str:
    return "s" if ir.is_signed(type_) else "u"


def load(type_: ir.Type, offset: int = 0) -> str:
    narrow = f"{type_.size * 8}_{sign(type_)}" if type_.size < 4 else ""
    return f"{value_type(type_)}.load{narrow} offset={offset}"


def store(type_: ir.Type, offset: int = 0) -> str:
    narrow = type_.size * 8 if type_.size < 4 else ""
    return f"{value_type(type_)}.store{narrow} offset={offset}"


def constant(type_: ir.Type, value: int | float) -> str:
    if not isinstance(type_, ir.FloatType):
        return f"{value_type(type_)}.const {int(value)}"
    bits = int.from_bytes(encode(type_, value), "little")
    return f"i{type_.bits}.const {bits} {type_}.reinterpret_i{type_.bits}"


def slot_offsets(types: Iterable[ir.Type]) -> list[int]:
    """Where each of a list of arguments starts, and then where they end."""
    offsets = [0]
    for type_ in types:
        offsets.append(offsets[-1] + align_up(type_.size, 8))
    return offsets


def struct_code(type_: ir.Type) -> str:
    """The type's format character in the `struct` module."""
    if ir.is_aggregate(type_):
        return f"{type_.size}s"
    if isinstance(type_, ir.FloatType):
        return "f" if type_.bits == 32 else "d"
    code = "bhiq"[type_.size.bit_length() - 1]
    return code if ir.is_signed(type_) else code.upper()


def slot_format(types: Iterable[ir.Type]) -> struct.Struct:
    return struct.Struct("<" + "".join(f"{struct_code(t)}{-t.size % 8}x" for t in types))


def encode(type_: ir.Type, value: Any) -> bytes:
    return struct.pack(
        f"<{struct_code(type_)}", value if ir.is_aggregate(type_) else fit(value, type_)
    )
