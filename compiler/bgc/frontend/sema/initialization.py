"""Giving an object its first value."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    aggregates,
    calls,
    classes,
    conversions,
    cpp,
    expressions,
    functions,
    lifetimes,
    mismatches,
    overloads,
    ranking,
    special_members,
    typenames,
    values,
)
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.entities import Function, Special
from bgc.frontend.sema.values import Argument, Arguments, BracedList, Category, Value
from bgc.frontend.syntax import tree
from bgc.ir import walk


def arguments_of(cx: Context, initializer: tree.Initializer | None) -> Arguments:
    if initializer is None:
        return None
    arguments = expressions.arguments(cx, cx.parse(initializer.arguments))
    return in_parentheses(arguments) if initializer.form == "(" else arguments


def in_parentheses(arguments: list[Argument]) -> list[Argument]:
    if len(arguments) == 1 and isinstance(only := arguments[0].operand, BracedList):
        only.parenthesized = True
    return arguments


def is_direct(initializer: tree.Initializer | None) -> bool:
    return initializer is None or initializer.form != "="


def initialize(
    cx: Context,
    place: ir.Place,
    type_: cpp.Type,
    arguments: Arguments,
    span: Span,
    explicit: bool = True,
) -> None:
    """`explicit` admits explicit constructors and conversions, as parentheses do."""
    if isinstance(type_, cpp.Class):
        typenames.require_complete(type_, span)
        _class(cx, place, cpp.Class(type_.info), arguments, span, explicit)
    elif isinstance(type_, cpp.Array):
        aggregates.initialize_array(cx, place, type_, arguments, span)
    elif isinstance(type_, cpp.Reference):
        target = conversions.bind(cx, sole_argument(type_, arguments, span), type_)
        cx.builder.emit(ir.Store(span, place, values.address(target, span)))
    elif arguments is not None:
        cx.builder.emit(ir.Store(span, place, scalar(cx, type_, arguments, span, explicit)))


def sole_argument(type_: cpp.Type, arguments: Arguments, span: Span) -> Argument:
    if arguments is None or len(arguments) != 1:
        message = f"{cpp.quote(type_)} must be initialised with exactly one value"
        raise error(codes.INVALID_DECLARATION, span, message)
    only = arguments[0].operand
    if isinstance(only, BracedList):
        return ranking.referred_item(only, cpp.without_reference(type_)) or arguments[0]
    return arguments[0]


def scalar(
    cx: Context, type_: cpp.Type, arguments: list[Argument], span: Span, explicit: bool
) -> ir.Expr:
    if not arguments:
        return values.const(cpp.lower(type_), 0, span)
    argument = sole_argument(type_, arguments, span)
    cx.builder.emit(*argument.effects)
    operand = argument.operand
    if isinstance(type_, cpp.Enum) and isinstance(operand, BracedList) and len(operand.items) == 1:
        type_ = type_.info.underlying
    return conversions.scalar(cx, operand, type_, explicit)


def temporary(
    cx: Context, type_: cpp.Type, arguments: list[Argument], span: Span, explicit: bool = False
) -> Value:
    if cpp.is_scalar(type_):
        return Value(
            type_, span, Category.PRVALUE, known=scalar(cx, type_, arguments, span, explicit)
        )
    if len(arguments) == 1 and _is_fresh(arguments[0], type_):
        return expressions.evaluated(cx, arguments[0])
    if isinstance(type_, cpp.Reference):
        place = conversions.bind(cx, sole_argument(type_, arguments, span), type_)
        return values.referent(type_, values.address(place, span), span)
    typenames.require_complete(type_, span)
    place = cx.builder.declare(cpp.lower(type_), span)
    initialize(cx, place, type_, arguments, span, explicit)
    lifetimes.register(cx, type_, place, temporary=True)
    return Value(type_, span, Category.PRVALUE, place)


def _is_fresh(argument: Argument, type_: cpp.Type) -> bool:
    value = argument.operand
    return (
        isinstance(value, Value)
        and value.category is Category.PRVALUE
        and cpp.unqualified(value.type) == cpp.unqualified(type_)
    )


def zero(cx: Context, place: ir.Place, span: Span) -> None:
    if not isinstance(place.type, ir.StructType) or place.type.fields:
        cx.builder.emit(ir.Store(span, place, ir.Const(place.type, span, 0)))


def _class(
    cx: Context, place: ir.Place, type_: cpp.Class, arguments: Arguments, span: Span, explicit: bool
) -> None:
    only = arguments[0] if arguments and len(arguments) == 1 else None
    if only is not None and isinstance(only.operand, BracedList):
        source = replace(only.operand, parenthesized=False)
        if only.operand.parenthesized and (taker := _taking_whole(cx, type_, source)):
            construct(cx, place, type_, taker, [Argument(source)], span)
        else:
            _from_list(cx, place, type_, source, span)
    elif only is not None and _is_fresh(only, type_) and _elide(cx, place, only):
        return
    elif only is not None and not explicit and classes.base_path(only.type, type_) is None:
        _converted(cx, place, type_, only, span)
    elif only is not None and _needs_explicit_conversion(cx, only, type_):
        _converted(cx, place, type_, only, span, explicit=True)
    else:
        chosen = overloads.constructor(cx, type_.info, arguments or [], span)
        if arguments == [] and chosen.special is Special.DEFAULT:
            zero(cx, place, span)
        construct(cx, place, type_, chosen, arguments or [], span, calls.starts_from_last(cx))


def _taking_whole(cx: Context, type_: cpp.Class, source: BracedList) -> Function | None:
    """The constructor whose one argument is this list, unless it would only copy the class."""
    found = overloads.best(cx, type_.info.constructors, [Argument(source)])
    taken = functions.signature(cx.unit, found[0]).types[:1] if len(found) == 1 else ()
    is_other = any(cpp.unqualified(cpp.without_reference(each)) != type_ for each in taken)
    return found[0] if is_other else None


def _needs_explicit_conversion(cx: Context, source: Argument, type_: cpp.Class) -> bool:
    """As in `(float2)pair`, where no constructor takes a pair and it has an `explicit operator`."""
    if not isinstance(source.type, cpp.Class) or classes.base_path(source.type, type_) is not None:
        return False
    found = ranking.rank(cx, source.operand, type_, explicit=True)
    if found is None or found.via is None or "explicit" not in found.via.specifiers:
        return False
    return not overloads.best(cx, type_.info.constructors, [source])


def _converted(
    cx: Context,
    place: ir.Place,
    type_: cpp.Class,
    source: Argument,
    span: Span,
    explicit: bool = False,
) -> None:
    found = ranking.rank(cx, source.operand, type_, explicit=explicit)
    if found is None or found.via is None:
        raise mismatches.mismatch(source.operand, type_)
    if found.via.is_constructor:
        construct(cx, place, type_, found.via, [source], span)
        return
    with cx.builder.capture() as effects:
        result = calls.convert_through(cx, found.via, expressions.evaluated(cx, source))
    _class(cx, place, type_, [Argument(result, effects)], span, explicit=True)


def _from_list(
    cx: Context, place: ir.Place, type_: cpp.Class, source: BracedList, span: Span
) -> None:
    items = source.items
    if (element := ranking.list_element(type_)) is not None and not (
        len(items) == 1 and classes.base_path(items[0].type, type_) is not None
    ):
        _initializer_list(cx, place, element, source)
    elif type_.info.aggregate or ranking.list_element(type_):
        if len(items) == 1 and classes.base_path(items[0].type, type_) is not None:
            _class(cx, place, type_, items, span, explicit=True)
        else:
            aggregates.initialize(cx, place, type_, source)
    elif (chosen := overloads.list_constructor(cx, type_.info, source)) and chosen[1]:
        construct(cx, place, type_, *chosen, span)
    else:
        _class(cx, place, type_, items, span, explicit=True)


def _initializer_list(cx: Context, place: ir.Place, element: cpp.Type, source: BracedList) -> None:
    span, count = source.span, len(source.items)
    assert isinstance(place.type, ir.StructType)
    first, size = (values.member(place, field, span) for field in place.type.fields)
    pointer: ir.Expr = values.const(first.type, 0, span)
    if count:
        array = temporary(cx, cpp.Array(element, count), [Argument(source)], span)
        pointer = conversions.read(cx, array)
    cx.builder.emit(ir.Store(span, first, pointer))
    cx.builder.emit(ir.Store(span, size, values.const(size.type, count, span)))


def construct(
    cx: Context,
    place: ir.Place,
    type_: cpp.Class,
    constructor: Function,
    arguments: list[Argument],
    span: Span,
    right_to_left: bool = False,
) -> None:
    target = values.lvalue(type_, place)
    calls.invoke(cx, constructor, [Argument(target), *arguments], span, right_to_left)
    if constructor.owner is not type_.info:
        special_members.finish_inherited(cx, target, constructor, span)


def _elide(cx: Context, place: ir.Place, source: Argument) -> bool:
    """Builds a temporary in `place` instead, so that there is nothing to copy."""
    assert isinstance(source.operand, Value)
    built = source.operand.place
    if not isinstance(built, ir.Var):
        return False
    for index, statement in enumerate(source.effects):
        if isinstance(statement, ir.Declare) and statement.variable is built.variable:
            if statement.value is not None:
                return False
            target = cx.builder.pin(place)

            def redirect(node: Any, target: ir.Place = target) -> Any:
                if isinstance(node, ir.Var) and node.variable is built.variable:
                    return target
                return (
                    values.address(node.place, node.span) if isinstance(node, ir.Address) else node
                )

            cx.builder.emit(*source.effects[:index])
            building = lifetimes.forget(cx, built.variable, source.effects[index + 1 :])
            cx.builder.emit(*(walk.rewrite(each, redirect) for each in building))
            return True
    return False
