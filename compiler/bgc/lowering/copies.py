"""Splits copies of structs and arrays, `memmove` and `memset` into accesses that WGSL has.

Those are scalars and vectors. A vector is written as an array of two or four 32-bit numbers.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from bgc import ir
from bgc.analysis.pointers import is_pointer
from bgc.diagnostics import CompileError
from bgc.lowering import build
from bgc.lowering.editing import expand
from bgc.lowering.features import Use, refusal, use
from bgc.passes.building import unsigned, zero

_MOST_UNROLLED = 16


def split_copies(function: ir.Function, uses: list[Use]) -> ir.Function:
    def split(statement: ir.Stmt) -> list[ir.Stmt]:
        match statement:
            case ir.Declare(span, variable, value) if value and ir.is_aggregate(value.type):
                store = ir.Store(span, build.var(variable, span), value)
                return [ir.Declare(span, variable), *_assign(store)]
            case ir.Store(value=value) if ir.is_aggregate(value.type):
                return _assign(statement)
            case ir.Perform(builtin=builtin) if builtin.name in ("memmove", "memset"):
                uses.append(use("memcpy and memset", statement.span))
                return (_memmove if builtin.name == "memmove" else _memset)(*statement.arguments)
            case ir.Perform(builtin=builtin) if builtin.effect is ir.Effect.MEMORY:
                reason = "the host's heap cannot be reached from a shader"
                raise CompileError(refusal(statement.span, reason))
        return [statement]

    return replace(function, body=expand(function.body or (), split))


def _scalars(type_: ir.Type) -> Iterator[ir.Type]:
    """The types of scalar inside a type."""
    if isinstance(type_, ir.ArrayType):
        yield from _scalars(type_.element)
    elif isinstance(type_, ir.StructType):
        for field in type_.fields:
            yield from _scalars(field.type)
    else:
        yield type_


def _piece(type_: ir.Type) -> ir.Type | None:
    """The type in which to copy a struct, if not member by member."""
    if not isinstance(type_, ir.StructType) or not type_.fields:
        return None
    scalars = set(_scalars(type_))
    if any(map(is_pointer, scalars)):
        return ir.VOID_POINTER if type_.overlapping else None
    sizes = {scalar.size for scalar in scalars}
    if type_.size == type_.align and type_.size in (8, 16) and 8 not in sizes:
        lane = scalars.pop() if len(scalars) == 1 and sizes == {4} else ir.U32
        return ir.ArrayType(lane, type_.size // 4)
    if type_.overlapping or min(sizes, default=4) < min(type_.align, 4):
        return unsigned(min(type_.align, 4))
    return None


def _pinned(place: ir.Place, out: list[ir.Stmt]) -> ir.Place:
    """The same place, with its address worked out once."""
    match place:
        case ir.Deref(pointer=pointer):
            return ir.Deref(place.type, place.span, build.hold("at", pointer, out))
        case ir.Element(base=base, index=index):
            base = _pinned(base, out)
            index = index if isinstance(index, ir.Const) else build.hold("index", index, out)
            return ir.Element(place.type, place.span, base, index)
        case ir.Member(base=base):
            return ir.Member(place.type, place.span, _pinned(base, out), place.field)
    return place


def _assign(store: ir.Store) -> list[ir.Stmt]:
    out: list[ir.Stmt] = []
    value = store.value
    source = _pinned(value.place, out) if isinstance(value, ir.Load) else None
    destination = _pinned(store.place, out)
    volatile_source = isinstance(value, ir.Load) and value.volatile

    def move(to: ir.Place, from_: ir.Place | None) -> list[ir.Stmt]:
        value = from_ and ir.Load(to.type, from_.span, from_, volatile_source)
        return [ir.Store(store.span, to, value or zero(to.type, store.span), store.volatile)]

    def copy(to: ir.Place, from_: ir.Place | None) -> list[ir.Stmt]:
        type_, span = to.type, to.span
        if (piece := _piece(type_)) is not None:
            return _each(
                build.u32(type_.size // piece.size, span),
                lambda index: move(
                    build.pointee(build.address(to), piece, index),
                    from_ and build.pointee(build.address(from_), piece, index),
                ),
            )
        if isinstance(type_, ir.ArrayType):
            return _each(
                build.u32(type_.count, span),
                lambda index: copy(
                    ir.Element(type_.element, span, to, index),
                    from_ and ir.Element(type_.element, from_.span, from_, index),
                ),
            )
        if isinstance(type_, ir.StructType):
            return [
                statement
                for field in type_.fields
                for statement in copy(
                    ir.Member(field.type, span, to, field),
                    from_ and ir.Member(field.type, from_.span, from_, field),
                )
            ]
        return move(to, from_)

    return out + copy(destination, source)


def _each(count: ir.Expr, body: Callable[[ir.Expr], list[ir.Stmt]]) -> list[ir.Stmt]:
    if isinstance(count, ir.Const) and count.value <= _MOST_UNROLLED:
        indices = (ir.Const(count.type, count.span, index) for index in range(int(count.value)))
        return [statement for index in indices for statement in body(index)]
    return build.repeat(count, body)


def _alignment(pointer: ir.Expr) -> int:
    """The alignment that a pointer's types promise, from before it became a `void *`."""
    assert isinstance(pointer.type, ir.PointerType)
    if isinstance(pointer, ir.Convert) and is_pointer(pointer.operand.type):
        return _alignment(pointer.operand)
    return pointer.type.pointee.align


def _divisor(size: ir.Expr) -> int:
    match size:
        case ir.Const(value=value):
            return math.gcd(int(value), 4)
        case ir.Convert(operand=operand) if isinstance(operand.type, ir.IntType):
            return _divisor(operand)
        case ir.Binary(op="*", left=left, right=right):
            return _divisor(left) * _divisor(right)
        case ir.Binary(op="<<", right=ir.Const(value=count)):
            return 1 << min(int(count), 2)
    return 1


def _pieces(size: ir.Expr, out: list[ir.Stmt], *pointers: ir.Expr) -> tuple[ir.IntType, ir.Expr]:
    """The widest piece that suits the size and the pointers, and how many there are."""
    piece = unsigned(min(4, _divisor(size), *map(_alignment, pointers)))
    if isinstance(size, ir.Const):
        return piece, build.u32(min(int(size.value) // piece.size, ir.U32.max), size.span)
    count = build.binary(size, ">>", piece.size.bit_length() - 1)
    return piece, build.hold("count", build.convert(count, ir.U32), out)


def _memmove(destination: ir.Expr, source: ir.Expr, size: ir.Expr) -> list[ir.Stmt]:
    out: list[ir.Stmt] = []
    span = destination.span
    piece, count = _pieces(size, out, destination, source)
    to, from_ = build.hold("to", destination, out), build.hold("source", source, out)
    if isinstance(count, ir.Const) and count.value <= _MOST_UNROLLED:
        indices = [build.u32(index, span) for index in range(int(count.value))]
        held = [build.hold("", build.load(build.pointee(from_, piece, k)), out) for k in indices]
        places = (build.pointee(to, piece, index) for index in indices)
        return out + [ir.Store(span, *pair) for pair in zip(places, held, strict=True)]
    backward = build.hold("backward", build.binary(to, ">", from_), out)

    def move(turn: ir.Expr) -> list[ir.Stmt]:
        from_end = build.binary(build.binary(count, "-", 1), "-", turn)
        index = ir.Select(ir.U32, span, backward, from_end, turn)
        value = build.load(build.pointee(from_, piece, index))
        return [ir.Store(span, build.pointee(to, piece, index), value)]

    return out + build.repeat(count, move)


def _memset(destination: ir.Expr, byte: ir.Expr, size: ir.Expr) -> list[ir.Stmt]:
    out: list[ir.Stmt] = []
    piece, count = _pieces(size, out, destination)
    to = build.hold("to", destination, out)
    repeated = build.binary(build.binary(build.convert(byte, ir.U32), "&", 0xFF), "*", 0x01010101)
    value = build.hold("fill", build.convert(repeated, piece), out)
    return out + _each(count, lambda k: [ir.Store(to.span, build.pointee(to, piece, k), value)])
