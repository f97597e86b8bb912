"""Initialising arrays and plain structs from lists in braces, which may leave inner braces out."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    assignment,
    classes,
    cpp,
    initialization,
    lifetimes,
    literals,
    mismatches,
    ranking,
    special_members,
    unknown_names,
    values,
)
from bgc.frontend.sema.context import Context, Rejected, error
from bgc.frontend.sema.entities import Field, Special
from bgc.frontend.sema.values import Argument, Arguments, BracedList, Value


@dataclass(slots=True)
class _Part:
    """A subobject, and the item that initialises it.

    With no item, `first` is where the untouched rest of an array starts.
    """

    target: Value
    item: Argument | None
    first: int = 0
    field: Field | None = None
    whole: Value | None = None


def is_aggregate(type_: cpp.Type) -> bool:
    if isinstance(type_, cpp.Class):
        classes.define(type_.info)
        return type_.info.complete and type_.info.aggregate
    return isinstance(type_, cpp.Array)


def _text_for(type_: cpp.Type, item: Argument) -> bytes | None:
    """The string literal that initialises an array of characters."""
    if not isinstance(type_, cpp.Array) or not isinstance(type_.element, cpp.Arithmetic):
        return None
    operand = item.operand
    if isinstance(operand, BracedList) and len(operand.items) == 1:
        operand = operand.items[0].operand
    return literals.string_bytes(operand) if type_.element.name.endswith("char") else None


def _parts(cx: Context, whole: Value, items: deque[Argument]) -> Iterator[_Part]:
    """Takes from `items` as many as this aggregate has room for."""
    type_, place, span = whole.type, whole.location, whole.span
    if isinstance(type_, cpp.Array):
        index = 0
        while items and index != type_.count:
            element = values.element(place, values.const(ir.I32, index, span), span)
            yield from _part(cx, values.lvalue(type_.element, element), items)
            index += 1
        if index != type_.count:
            yield _Part(whole, None, index)
        return
    assert isinstance(type_, cpp.Class)
    for base in type_.info.bases:
        yield from _part(cx, classes.as_base(whole, cpp.Class(base.info)), items)
    fields = type_.info.fields
    if type_.info.is_union:
        fields = [each for each in fields if each.initializer and not items] or fields[:1]
    for field in fields:
        target = special_members.storage(whole, field)
        yield from _part(cx, target, items) if items else [_Part(target, None, 0, field, whole)]


def _part(cx: Context, target: Value, items: deque[Argument]) -> Iterator[_Part]:
    item = items[0] if items else None
    if (
        item is None
        or not is_aggregate(target.type)
        or isinstance(item.operand, BracedList)
        or _text_for(target.type, item) is not None
        or (isinstance(target.type, cpp.Class) and ranking.rank(cx, item.operand, target.type))
    ):
        yield _Part(target, items.popleft() if items else None)
        return
    before = len(items)
    yield from _parts(cx, target, items)
    if len(items) == before:
        raise mismatches.mismatch(item.operand, target.type)


def _designated(cx: Context, whole: Value, source: BracedList) -> Iterator[_Part]:
    if not isinstance(whole.type, cpp.Class):
        raise mismatches.mismatch(source, whole.type)
    info = whole.type.info
    names = [field.name for field in info.fields]
    given: dict[int, Argument] = {}
    index = -1
    for name, item in zip(source.designators or (), source.items, strict=True):
        if (name and name not in names) or (not name and index + 1 == len(names)):
            raise unknown_names.not_found(cx, info.scope, name, item.span)
        index = names.index(name) if name else index + 1
        given[index] = item
    for index, field in enumerate(info.fields):
        if index in given or not info.is_union:
            yield _Part(special_members.storage(whole, field), given.get(index), 0, field, whole)


def _all_parts(cx: Context, whole: Value, source: BracedList) -> list[_Part]:
    if source.designators:
        return list(_designated(cx, whole, source))
    items = deque(source.items)
    parts = list(_parts(cx, whole, items))
    if items:
        message = f"too many values to initialise {cpp.quote(whole.type)}"
        raise error(codes.TYPE_MISMATCH, items[0].span, message, "remove these, or make it larger")
    return parts


def worst_level(cx: Context, source: BracedList, type_: cpp.Type) -> ranking.Level | None:
    """Of the conversions that the items need, or None if the list does not fit."""
    try:
        parts = _all_parts(cx, ranking.stand_in(type_, source), source)
    except Rejected as rejection:
        rejection.raise_if_unknown()
        return None
    worst = ranking.Level.EXACT
    for part in parts:
        if part.item is not None and _text_for(part.target.type, part.item) is None:
            if (found := ranking.rank(cx, part.item.operand, part.target.type)) is None:
                return None
            worst = max(worst, found.level)
    return worst


def sized(cx: Context, type_: cpp.Type, arguments: Arguments) -> cpp.Type:
    """An array of unknown length, with the length that its initialiser gives it."""
    if not isinstance(type_, cpp.Array) or type_.count is not None or not arguments:
        return type_
    if (text := _text_for(type_, arguments[0])) is not None:
        return cpp.Array(type_.element, len(text) + 1)
    source = arguments[0].operand
    if not isinstance(source, BracedList):
        raise _needs_braces(type_, source.span)
    return cpp.Array(
        type_.element, _all_parts(cx, ranking.stand_in(type_, source), source)[-1].first
    )


def _needs_braces(type_: cpp.Type, span: Span) -> Rejected:
    message = f"the array {cpp.quote(type_)} must be initialised with a list in braces"
    return error(codes.TYPE_MISMATCH, span, message, "write `= {1, 2, 3}`, or `= {0}` for zeros")


def initialize(cx: Context, place: ir.Place, type_: cpp.Type, source: BracedList) -> None:
    span = source.span
    parts = _all_parts(cx, values.lvalue(type_, cx.builder.pin(place)), source)
    if any(part.item is None or part.target.bits for part in parts) or classes.has_union(type_):
        initialization.zero(cx, place, span)
    for part in parts:
        target = part.target
        if part.item is not None:
            set_subobject(cx, target, [part.item], part.item.span, explicit=False)
        elif part.field and part.whole and part.field.initializer:
            special_members.default_member(cx, part.whole, part.field, span)
        elif isinstance(target.type, cpp.Array):
            _construct_elements(cx, target.location, target.type, part.first, span)
        elif not classes.is_trivial(target.type, Special.DEFAULT):
            initialization.initialize(cx, target.location, target.type, None, span)


def set_subobject(
    cx: Context, target: Value, arguments: Arguments, span: Span, explicit: bool
) -> None:
    if target.bits is None:
        initialization.initialize(cx, target.location, target.type, arguments, span, explicit)
    elif arguments is not None:
        assignment.store(
            cx, target, initialization.scalar(cx, target.type, arguments, span, explicit), span
        )


def initialize_array(
    cx: Context, place: ir.Place, type_: cpp.Array, arguments: Arguments, span: Span
) -> None:
    if not arguments:
        if arguments is not None:
            initialization.zero(cx, place, span)
        _construct_elements(cx, place, type_, 0, span)
    elif (text := _text_for(type_, arguments[0])) is not None:
        if not isinstance(type_.count, int) or len(text) >= type_.count:
            message = f"this string and its closing zero do not fit in {cpp.quote(type_)}"
            raise error(codes.TYPE_MISMATCH, arguments[0].span, message, "leave the size out: `[]`")
        initialization.zero(cx, place, span)
        for index, byte in enumerate(text):
            element = values.element(place, values.const(ir.I32, index, span), span)
            cx.builder.emit(ir.Store(span, element, values.const(element.type, byte, span)))
    elif isinstance(arguments[0].operand, BracedList):
        initialize(cx, place, type_, arguments[0].operand)
    else:
        raise _needs_braces(type_, arguments[0].span)


def _construct_elements(
    cx: Context, place: ir.Place, type_: cpp.Array, first: int, span: Span
) -> None:
    if classes.is_trivial(type_, Special.DEFAULT) or not isinstance(type_.count, int):
        return
    count = values.const(ir.I32, type_.count, span)
    place = cx.builder.pin(place)
    with lifetimes.counting(cx, values.const(ir.I32, first, span), count, span) as index:
        initialization.initialize(cx, values.element(place, index, span), type_.element, None, span)
