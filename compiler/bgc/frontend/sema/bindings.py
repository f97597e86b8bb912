"""Structured bindings: `auto [a, b] = whole`."""

from __future__ import annotations

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    calls,
    classes,
    cpp,
    expressions,
    lookup,
    special_members,
    templates,
    typenames,
    values,
    variables,
)
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.entities import Object, TypeName
from bgc.frontend.sema.values import Argument, FunctionSet, Value
from bgc.frontend.syntax import tree


def copy_of_array(cx: Context, source: Argument) -> tuple[cpp.Type, list[Argument]]:
    """`auto [a, b] = array` copies it, where any other `auto` would make it a pointer."""
    array = expressions.evaluated(cx, source)
    if not isinstance(array.type, cpp.Array):
        return array.type, [Argument(array)]
    type_ = cpp.unqualified(array.type)
    copy = values.lvalue(type_, cx.builder.declare(cpp.lower(type_), array.span))
    special_members.copy_into(cx, copy, array, assign=False)
    return cpp.Reference(type_), [Argument(copy)]


def declare(cx: Context, entity: Object, names: list[str], span: Span) -> None:
    whole = values.lvalue(cpp.without_reference(entity.type), entity.place)
    typenames.require_complete(whole.type, span)
    parts = _parts(cx, whole, span)
    if len(parts) != len(names):
        message = (
            f"{cpp.quote(whole.type)} has {len(parts)} parts, but {len(names)} names are given"
        )
        raise error(codes.INVALID_DECLARATION, span, message)
    references = _references(whole.type)
    for index, (name, part) in enumerate(zip(names, parts, strict=True)):
        type_ = part.type if part.bits else cpp.Reference(part.type)
        binding = variables.local_from(cx, name, type_, [Argument(part)], span)
        binding.declared = references.get(index, part.type)


def _references(type_: cpp.Type) -> dict[int, cpp.Type]:
    """The parts that are references themselves, by their positions."""
    if not isinstance(type_, cpp.Class):
        return {}
    if not type_.info.fields:  # Only one base may have the parts.
        found = (_references(cpp.Class(base.info)) for base in type_.info.bases)
        return next(filter(None, found), {})
    types = [field.type for field in type_.info.fields]
    if type_.info.name.startswith("std::tuple<"):
        arguments = templates.flattened(type_.info.arguments)
        types = [each.type for each in arguments if isinstance(each, TypeName)]
    return {index: each for index, each in enumerate(types) if isinstance(each, cpp.Reference)}


def _parts(cx: Context, whole: Value, span: Span) -> list[Value]:
    type_ = whole.type
    if isinstance(type_, cpp.Array) and isinstance(type_.count, int):
        indices = (values.const(ir.I32, index, span) for index in range(type_.count))
        return [
            values.lvalue(type_.element, values.element(whole.location, i, span)) for i in indices
        ]
    if not isinstance(type_, cpp.Class):
        return []
    if type_.info.name.startswith("std::tuple<"):
        count = len(templates.flattened(type_.info.arguments))
        return [_get(cx, whole, index, span) for index in range(count)]
    if not type_.info.fields:
        bases = (classes.as_base(whole, cpp.Class(base.info)) for base in type_.info.bases)
        return [part for base in bases for part in _parts(cx, base, span)]
    parts = [expressions.field_of(cx, whole, field, span) for field in type_.info.fields]
    return _parts(cx, parts[0], span) if type_.info.name.startswith("std::array<") else parts


def _get(cx: Context, whole: Value, index: int, span: Span) -> Value:
    overloads = lookup.by_arguments(cx.unit, "get", [whole.type])
    callee = FunctionSet(span, "get", overloads, [tree.NumberLiteral(span, str(index))])
    return calls.by_name(cx, callee, [Argument(whole)], span)
