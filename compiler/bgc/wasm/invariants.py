"""Loads once, before a loop, the pointers and sizes that it finds in objects and does not change.

A vector's `items[i]` then costs what a plain pointer's does. As in C++, a store of one type is
taken not to change a value of another, unless it is of bytes or into a union. Even those
leave a vector's own members alone.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any

from bgc import ir
from bgc.analysis.effects import addressed_variables, is_register, written_variable
from bgc.analysis.loops import has_loop
from bgc.ir import walk
from bgc.passes.building import read, variable_read

# Whether the host can load a value of the pointer's type through it.
IS_READABLE = ir.Builtin("is_readable", ("*T",), "bool", ir.Effect.PURE)

_OPAQUE = ir.Call | ir.CallIndirect | ir.Perform | ir.Launch | ir.Loop
# C++ lets no program write these objects as bytes.
_NEVER_BYTES = "std::vector<"


def hoist_members(body: ir.Body) -> ir.Body:
    """For host code, whose memory nothing else changes."""
    if not has_loop(body):
        return body
    addressed = addressed_variables(body)

    def visit(body: ir.Body) -> ir.Body:
        inner = (walk.map_bodies(each, visit) for each in body)
        return tuple(_hoisted(s, addressed) if isinstance(s, ir.Loop) else s for s in inner)

    return visit(body)


def _hoisted(loop: ir.Loop, addressed: set[ir.Variable]) -> ir.Stmt:
    """If an early load would fail, the loop runs as it is written."""
    statements = list(walk.statements(loop.body + loop.step))
    if any(isinstance(each, _OPAQUE) for each in statements):
        return loop
    changed = set(map(written_variable, statements))
    stores = (each.place for each in statements if isinstance(each, ir.Store))
    in_memory = (
        p for p in stores if not (type(p) is ir.Var and is_register(p.variable, addressed))
    )
    widths = {width for place in in_memory for width in _stored_widths(place)}
    span, fast, done = loop.span, ir.Label(), ir.Label()
    loaded: dict[Hashable, ir.Variable] = {}
    before: list[ir.Stmt] = []

    def substitute(node: Any) -> Any:
        if not _is_member_load(node) or node.type.size in widths:
            return node
        if 1 in widths and not str(node.place.base.type).startswith(_NEVER_BYTES):
            return node
        root, offset = _root(node.place)
        holder = root.variable if isinstance(root, ir.Var) else _pointer(root, addressed)
        if holder is None or holder in changed:
            return node
        if (key := (holder, offset, node.type)) not in loaded:
            if not isinstance(root, ir.Var) or holder.space is not ir.Space.LOCAL:
                address = ir.Address(ir.PointerType(node.type), node.span, node.place)
                test = ir.Intrinsic(ir.BOOL, span, IS_READABLE, (address,))
                before.append(ir.If(span, test, (), (ir.Break(span, fast),)))
            loaded[key] = ir.Variable("", node.type)
            before.append(ir.Declare(node.span, loaded[key], node))
        return read(loaded[key], node.span)

    rewritten = walk.rewrite(loop, substitute)
    if not any(isinstance(each, ir.If) for each in before):
        return ir.Block(span, done, (*before, rewritten)) if before else loop
    attempt = ir.Block(span, fast, (*before, rewritten, ir.Break(span, done)))
    return ir.Block(span, done, (attempt, loop))


def _is_member_load(node: ir.Node) -> bool:
    match node:
        case ir.Load(ir.PointerType() | ir.IntType() as type_, _, ir.Member(), False):
            return type_.size > 1
    return False


def _root(place: ir.Place) -> tuple[ir.Place, int]:
    offset = 0
    while isinstance(place, ir.Member):
        offset += place.field.offset
        place = place.base
    return place, offset


def _pointer(root: ir.Place, addressed: set[ir.Variable]) -> ir.Variable | None:
    variable = variable_read(root.pointer) if isinstance(root, ir.Deref) else None
    return variable if variable and is_register(variable, addressed) else None


def _stored_widths(place: ir.Place) -> Iterator[int]:
    """Of the integers and pointers that a store may change. 1 stands for all."""
    yield from _widths(place.type)
    while isinstance(place, ir.Member | ir.Element):
        place = place.base
        if isinstance(place.type, ir.StructType) and place.type.overlapping:
            yield 1


def _widths(type_: ir.Type) -> Iterator[int]:
    if isinstance(type_, ir.ArrayType):
        yield from _widths(type_.element)
    elif isinstance(type_, ir.StructType):
        for field in type_.fields:
            yield from _widths(field.type)
    elif not isinstance(type_, ir.FloatType):
        yield type_.size
