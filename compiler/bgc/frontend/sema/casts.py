"""Explicit conversions."""

from __future__ import annotations

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    aggregates,
    classes,
    constants,
    conversions,
    cpp,
    expressions,
    guides,
    initialization,
    ranking,
    typenames,
    values,
)
from bgc.frontend.sema.context import Context, error, unsupported
from bgc.frontend.sema.values import Argument, BracedList, Category, Value
from bgc.frontend.syntax import tree

_REINTERPRETING = ("", "reinterpret_cast", "const_cast")


def cast(cx: Context, node: tree.Cast) -> Value:
    if node.keyword == "dynamic_cast":
        raise unsupported(node.span, "dynamic_cast", "use `static_cast`, or a virtual function")
    type_ = typenames.resolve(cx, node.type, variable_length=cx.builder.on_host)
    return _convert(cx, expressions.argument(cx, node.operand), type_, node.keyword, node.span)


def construct(cx: Context, node: tree.Construct) -> Value:
    arguments = expressions.arguments(cx, node.arguments)
    if node.braced:
        inner = arguments[0].operand if len(arguments) == 1 else None
        designated = isinstance(inner, BracedList) and inner.designators
        arguments = arguments if designated else [Argument(BracedList(node.span, arguments))]
    else:
        arguments = initialization.in_parentheses(arguments)
    type_ = guides.deduce(cx, node.type, arguments) or typenames.resolve(cx, node.type)
    if len(arguments) == 1 and not node.braced:
        return _convert(cx, arguments[0], type_, "", node.span)
    if isinstance(type_, cpp.Void):
        return values.nothing(node.span)
    type_ = aggregates.sized(cx, type_, arguments)
    return initialization.temporary(cx, cpp.unqualified(type_), arguments, node.span, explicit=True)


def _convert(cx: Context, source: Argument, type_: cpp.Type, keyword: str, span: Span) -> Value:
    if isinstance(type_, cpp.Void):
        cx.builder.emit(*source.effects)
        return values.nothing(span)
    if isinstance(type_, cpp.Reference):
        return _to_reference(cx, source, type_, keyword, span)
    type_ = cpp.unqualified(type_)
    if not cpp.is_scalar(type_):
        return initialization.temporary(cx, type_, [source], span, explicit=True)
    cx.builder.emit(*source.effects)
    operand = source.operand
    if keyword != "reinterpret_cast" and ranking.rank(cx, operand, type_, explicit=True):
        result = conversions.scalar(cx, operand, type_, explicit=True)
        return Value(type_, span, Category.PRVALUE, known=result)
    value = conversions.as_builtin(cx, expressions.as_value(cx, operand))
    given = cpp.decayed(value.type)
    if not _is_allowed(given, type_, keyword):
        message = f"cannot cast {cpp.quote(value.type)} to {cpp.quote(type_)}"
        possible = keyword == "static_cast" and _is_allowed(given, type_, "")
        raise error(codes.TYPE_MISMATCH, span, message, "use `reinterpret_cast`" * possible)
    result = conversions.read(cx, value)
    if isinstance(result, ir.Address) and cpp.is_integral(type_):
        # `offsetof` takes the address of a field of a null pointer.
        distance = constants.attempt(cx, [], result)
        result = result if distance is None else values.const(ir.U64, distance, span)
    if (
        keyword != "reinterpret_cast"
        and isinstance(given, cpp.Pointer)
        and isinstance(type_, cpp.Pointer)
    ):
        if down := classes.base_path(type_.target, given.target):
            result = classes.shift_pointer(cx, result, -classes.offset_along(down), type_)
        elif up := classes.base_path(given.target, type_.target):
            result = classes.shift_pointer(cx, result, classes.offset_along(up), type_)
    return Value(type_, span, Category.PRVALUE, known=values.convert(result, cpp.lower(type_)))


def _is_allowed(source: cpp.Type, target: cpp.Type, keyword: str) -> bool:
    if not cpp.is_scalar(source):
        return False
    pointers = [
        each for each in (source, target) if isinstance(each, cpp.Pointer | cpp.NullPointer)
    ]
    if not pointers:
        return keyword != "reinterpret_cast" or source == target
    if keyword in _REINTERPRETING:
        return not cpp.is_floating(source) and not cpp.is_floating(target)
    if not isinstance(source, cpp.Pointer) or not isinstance(target, cpp.Pointer):
        return False
    return isinstance(source.target, cpp.Void) or bool(
        classes.base_path(target.target, source.target)
    )


def _to_reference(
    cx: Context, source: Argument, type_: cpp.Reference, keyword: str, span: Span
) -> Value:
    operand, target = source.operand, type_.target
    category = Category.XVALUE if type_.rvalue else Category.LVALUE
    if isinstance(operand, Value) and operand.place is not None and operand.bits is None:
        up = ranking.binds_directly(operand, target)
        down = classes.base_path(target, operand.type)
        converts = keyword != "reinterpret_cast" and (
            up or down or ranking.rank(cx, operand, type_)
        )
        if up or down or (not converts and keyword in _REINTERPRETING):
            cx.builder.emit(*source.effects)
            if not converts:
                place = values.reinterpret(operand.place, cpp.lower(target), span)
            elif up:
                place = classes.as_base(operand, target).location
            else:
                place = classes.shift_place(
                    operand.place, -classes.offset_along(down or []), target
                )
            return Value(target, span, category, place)
    return Value(target, span, category, conversions.bind(cx, source, type_))
