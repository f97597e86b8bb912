"""Gives a kernel scalar parameters only: a struct passed by value is rebuilt from its members."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from bgc import ir
from bgc.lowering import build
from bgc.lowering.arguments import round_up

# A larger struct is copied by a loop over its words, and only its pointers become parameters.
_MOST_MEMBER_BYTES = 256


class Parameter(NamedTuple):
    variable: ir.Variable
    offset: int  # In the launch's argument bytes.


def split_parameters(kernel: ir.Function) -> tuple[ir.Function, list[Parameter], int]:
    """Gives the new kernel, its parameters, and the size of the arguments."""
    parameters: list[Parameter] = []
    prologue: list[ir.Stmt] = []
    offset = 0
    for variable in kernel.parameters:
        offset = round_up(offset, variable.type.align)
        if ir.is_aggregate(variable.type):
            parameters += _rebuild(variable, offset, prologue)
        else:
            parameters.append(Parameter(variable, offset))
        offset += variable.type.size
    scalars = tuple(parameter.variable for parameter in parameters)
    body = (*prologue, *(kernel.body or ()))
    return replace(kernel, parameters=scalars, body=body), parameters, offset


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
        prologue.append(ir.Store(span, place, build.read(scalar, span)))
    return parameters


def _members(place: ir.Place, name: str, offset: int) -> Iterator[tuple[ir.Place, str, int]]:
    """The scalars and unions in a place, each with a name and its offset."""
    type_, span = place.type, place.span
    if isinstance(type_, ir.ArrayType):
        for index in range(type_.count):
            element = ir.Element(type_.element, span, place, build.u32(index, span))
            yield from _members(element, f"{name}_{index}", offset + index * type_.element.size)
    elif isinstance(type_, ir.StructType) and not type_.overlapping:
        for field in type_.fields:
            member = ir.Member(field.type, span, place, field)
            yield from _members(member, f"{name}_{field.name}", offset + field.offset)
    else:
        yield place, name, offset


def _copy_words(whole: ir.Place, offset: int) -> list[ir.Stmt]:
    span = whole.span
    piece = ir.IntType(8 * min(whole.type.align, 4), False)

    def copy(index: ir.Expr) -> list[ir.Stmt]:
        at = build.binary("+", build.binary("*", index, piece.size), offset)
        word = build.intrinsic("argument_word", span, build.binary(">>", at, 2))
        shift = build.binary("*", build.binary("&", at, 3), 8)
        value = word if piece.size == 4 else build.convert(build.binary(">>", word, shift), piece)
        return [ir.Store(span, build.element(build.address(whole), piece, index), value)]

    return build.repeat(build.u32(whole.type.size // piece.size, span), copy)
