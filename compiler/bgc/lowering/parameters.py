"""Gives a kernel scalar parameters only: a struct passed by value is rebuilt from its members."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from bgc import ir
from bgc.analysis.places import leaves
from bgc.analysis.pointers import PointerTargets, is_pointer
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.arguments import round_up
from bgc.lowering.editing import rename
from bgc.passes import inline_calls
from bgc.passes.building import read, unsigned

# A larger struct is read in place, or else copied by a loop with only its pointers as parameters.
_MOST_MEMBER_BYTES = 256


class Parameter(NamedTuple):
    variable: ir.Variable
    offset: int  # In the launch's argument bytes.


class Split(NamedTuple):
    """`in_place` has the offset of each struct that is read where it lies, among the arguments."""

    kernel: ir.Function
    parameters: list[Parameter]
    in_place: dict[ir.Variable, int]
    size: int


def split_parameters(kernel: ir.Function) -> Split:
    parameters: list[Parameter] = []
    in_place: dict[ir.Variable, int] = {}
    prologue: list[ir.Stmt] = []
    body, offset = kernel.body or (), 0
    for variable in kernel.parameters:
        offset = round_up(offset, variable.type.align)
        if not ir.is_aggregate(variable.type):
            parameters.append(Parameter(variable, offset))
        elif offset % 4 == 0 and _is_large_table(variable, kernel):
            constant = replace(variable, space=ir.Space.CONSTANT)
            body, in_place[constant] = rename(body, {variable: constant}), offset
        else:
            parameters += _rebuild(variable, offset, prologue)
        offset += variable.type.size
    scalars = tuple(parameter.variable for parameter in parameters)
    split = replace(kernel, parameters=scalars, body=(*prologue, *body))
    return Split(split, parameters, in_place, offset)


def _is_large_table(variable: ir.Variable, kernel: ir.Function) -> bool:
    """Whether it is large, holds no pointer, and is sure never to be written."""
    if variable.type.size <= _MOST_MEMBER_BYTES:
        return False
    if any(is_pointer(leaf.type) for leaf in leaves(variable.type)):
        return False
    inlined = inline_calls(kernel, lambda callee: True)
    targets = PointerTargets([inlined])
    for statement in walk.statements(inlined.body or ()):
        match statement:
            case ir.Store(place=place):
                reached = targets.of_place(place)
            case ir.Call() | ir.CallIndirect() | ir.Perform():
                reached = frozenset().union(*map(targets.of, statement.arguments))
            case _:
                continue
        if variable in reached:
            return False
    return variable not in targets.escaped


def _rebuild(variable: ir.Variable, offset: int, prologue: list[ir.Stmt]) -> list[Parameter]:
    span = variable.span
    prologue.append(ir.Declare(span, variable))
    whole = build.var(variable, span)
    members = list(_members(whole, variable.name, offset))
    if variable.type.size > _MOST_MEMBER_BYTES or any(ir.is_aggregate(m[0].type) for m in members):
        prologue += _copy_words(whole, offset)
        members = [member for member in members if isinstance(member[0].type, ir.PointerType)]
    parameters = []
    for place, name, at in members:
        scalar = ir.Variable(name, place.type, span)
        parameters.append(Parameter(scalar, at))
        prologue.append(ir.Store(span, place, read(scalar, span)))
    return parameters


def _members(place: ir.Place, name: str, offset: int) -> Iterator[tuple[ir.Place, str, int]]:
    """The scalars and unions in a place, each with its name in the source and its offset."""
    type_, span = place.type, place.span
    if isinstance(type_, ir.ArrayType):
        for index in range(type_.count):
            element = ir.Element(type_.element, span, place, build.u32(index, span))
            yield from _members(element, f"{name}[{index}]", offset + index * type_.element.size)
    elif isinstance(type_, ir.StructType) and not type_.overlapping:
        for field in type_.fields:
            member = ir.Member(field.type, span, place, field)
            yield from _members(member, f"{name}.{field.name}", offset + field.offset)
    else:
        yield place, name, offset


def _copy_words(whole: ir.Place, offset: int) -> list[ir.Stmt]:
    span = whole.span
    piece = unsigned(min(whole.type.align, 4))

    def copy(index: ir.Expr) -> list[ir.Stmt]:
        at = build.binary(build.binary(index, "*", piece.size), "+", offset)
        word = build.intrinsic("argument_word", span, build.binary(at, ">>", 2))
        shift = build.binary(build.binary(at, "&", 3), "*", 8)
        value = word if piece.size == 4 else build.convert(build.binary(word, ">>", shift), piece)
        return [ir.Store(span, build.pointee(build.address(whole), piece, index), value)]

    return build.repeat(build.u32(whole.type.size // piece.size, span), copy)
