"""Which variable a place is in, and where."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from bgc import ir
from bgc.diagnostics import Span

Step = int | ir.StructField
# Each block has its own, and only the kernel's statements put anything in them.
PRIVATE_SPACES = (ir.Space.LOCAL, ir.Space.SHARED, ir.Space.DYNAMIC_SHARED)


class Location(NamedTuple):
    """`reinterpreted` is set if the way there goes through a pointer."""

    variable: ir.Variable
    offset: int
    reinterpreted: bool = False


class Leaf(NamedTuple):
    """A scalar inside a type, and the indices and fields that lead to it."""

    type: ir.Type
    offset: int
    path: tuple[Step, ...]


def root_variable(place: ir.Place) -> ir.Variable | None:
    """The variable that a place is part of, unless it is reached through a pointer."""
    root = root_of(place)
    return root.variable if isinstance(root, ir.Var) else None


def locate(node: ir.Place | ir.Expr) -> Location | None:
    """Where a place is, or a pointer points, if that is at a constant offset in a variable."""
    offset, reinterpreted = 0, False
    while not isinstance(node, ir.Var):
        match node:
            case ir.Member():
                offset, node = offset + node.field.offset, node.base
            case ir.Element(index=ir.Const(value=index)):
                offset, node = offset + int(index) * node.type.size, node.base
            case ir.Offset(type=ir.PointerType(pointee), index=ir.Const(value=index)):
                offset, node = offset + int(index) * pointee.size, node.pointer
            case ir.Deref():
                reinterpreted, node = True, node.pointer
            case ir.Convert(type=ir.PointerType()):
                node = node.operand
            case ir.Address():
                node = node.place
            case _:
                return None
    return Location(node.variable, offset, reinterpreted)


def leaves(type_: ir.Type, offset: int = 0, path: tuple[Step, ...] = ()) -> Iterator[Leaf]:
    """The scalars of a type. Those of a union overlap."""
    if isinstance(type_, ir.ArrayType):
        for index in range(type_.count):
            yield from leaves(type_.element, offset + index * type_.element.size, (*path, index))
    elif isinstance(type_, ir.StructType):
        for field in type_.fields:
            yield from leaves(field.type, offset + field.offset, (*path, field))
    else:
        yield Leaf(type_, offset, path)


def follow(place: ir.Place, path: tuple[Step, ...], span: Span) -> ir.Place:
    """The part of `place` that a leaf's path leads to."""
    for step in path:
        if isinstance(step, ir.StructField):
            place = ir.Member(step.type, span, place, step)
        else:
            assert isinstance(place.type, ir.ArrayType)
            place = ir.Element(place.type.element, span, place, ir.Const(ir.I32, span, step))
    return place


def root_of(place: ir.Place) -> ir.Var | ir.Deref:
    while isinstance(place, ir.Element | ir.Member):
        place = place.base
    return place


def has_inner_index(place: ir.Element) -> bool:
    """Whether it could leave its row or member, and yet stay in the whole variable.

    An array of one element at the end of a struct usually stands for a longer one.
    """
    array, index = place.base.type, place.index
    if not isinstance(array, ir.ArrayType) or array.count < 2 or place.span.file.library:
        return False
    is_inside = isinstance(index, ir.Const) and 0 <= index.value < array.count
    return not is_inside and isinstance(place.base, ir.Element | ir.Member)


def inner_elements(place: ir.Place) -> list[ir.Element]:
    """Those on the way to a place that have an inner index, the last first."""
    found = []
    while isinstance(place, ir.Element | ir.Member):
        if isinstance(place, ir.Element) and has_inner_index(place):
            found.append(place)
        place = place.base
    return found
