"""Where a class's bases and fields lie, by the Itanium C++ ABI."""

from __future__ import annotations

import itertools

from bgc import ir
from bgc.frontend.sema import cpp
from bgc.frontend.sema.entities import Bits, ClassInfo, Field, Special

# A field, its width if it is a bit-field, and any alignment that it asks for.
Slot = tuple[Field, int | None, int]

VIRTUAL_TABLE = ir.StructField("virtual_table", ir.PointerType(ir.VOID_POINTER), 0)


def _round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def lay_out(info: ClassInfo, slots: list[Slot], align: int = 0, packing: int | None = None) -> None:
    fields: list[ir.StructField] = []
    align, end = max(align, 1), 0  # `end` counts bits.
    if info.virtuals and not any(base.info.virtuals for base in info.bases):
        fields.append(VIRTUAL_TABLE)
        align, end = max(align, 8), 64
    for base in sorted(info.bases, key=lambda base: not base.info.virtuals):
        struct = base.info.struct
        align = max(align, struct.align)
        if base.info.data_size:
            offset = _round_up(end // 8, struct.align)
            base.field = ir.StructField(base.info.identifier or "base", struct, offset)
            fields.append(base.field)
            end = (offset + base.info.data_size) * 8
    extent = end
    for member, width, wanted in slots:
        start = 0 if info.is_union else end
        type_ = cpp.lower(member.type)
        own = max(min(type_.align, packing or type_.align), wanted)
        member.packed = own < type_.align
        if width is None:
            offset = _round_up(_round_up(start, 8) // 8, own)
            end = (offset + type_.size) * 8
        else:
            unit = type_.size * 8
            if width == 0 or start // unit != (start + width - 1) // unit:
                start = _round_up(start, unit)
            type_, offset, end = ir.IntType(unit, False), start // unit * type_.size, start + width
            member.bits = Bits(start % unit, width)
        extent = max(extent, end)
        if member.name or width is None:
            align = max(align, own)
            member.path = (ir.StructField(member.name or f"anonymous{len(fields)}", type_, offset),)
            fields.append(member.path[0])
    used = _round_up(extent, 8) // 8
    struct = info.struct
    struct.fields, struct.align, struct.size = tuple(fields), align, _round_up(max(used, 1), align)
    struct.overlapping = any(
        first.offset + first.type.size > second.offset
        for first, second in itertools.pairwise(fields)
    )
    # A derived class may use the tail padding of one that is not plain data.
    plain = info.aggregate and not info.bases and not info.nontrivial
    info.data_size = struct.size if plain and used else used
    if 0 < info.data_size < struct.size and not struct.overlapping:
        info.nontrivial |= {Special.COPY_ASSIGN, Special.MOVE_ASSIGN}
