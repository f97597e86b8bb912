"""`std::min` and `std::max` of numbers, which are common in hot loops."""

from __future__ import annotations

from dataclasses import replace

from bgc import ir
from bgc.diagnostics import Span
from bgc.frontend.sema import cpp, lookup, values
from bgc.frontend.sema.context import Context
from bgc.frontend.sema.entities import Function
from bgc.frontend.sema.values import Argument, Category, FunctionSet, Value


def with_mixed(cx: Context, callee: FunctionSet, arguments: list[Argument]) -> FunctionSet:
    """Two types, which C++ refuses, go to CUDA's `min` or `max`."""
    if callee.identifier not in ("min", "max") or len(arguments) != 2:
        return callee
    one, other = (each.type and cpp.unqualified(each.type) for each in arguments)
    if one == other or not any(f.library and not f.owner for f in callee.functions):
        return callee
    cudas = lookup.library_functions(cx.unit, callee.identifier)
    return replace(callee, functions=list(dict.fromkeys(callee.functions + cudas)))


def compared_number(function: Function, result: cpp.Type) -> cpp.Type | None:
    """The type, if this is `std::min` or `std::max` of numbers."""
    is_ours = function.library and function.identifier in ("min", "max")
    if is_ours and isinstance(result, cpp.Reference) and isinstance(result.target, cpp.Arithmetic):
        return result.target
    return None


def choose(
    cx: Context,
    which: str,
    arguments: list[Argument],
    operands: list[ir.Expr],
    type_: cpp.Type,
    span: Span,
) -> Value:
    """As a call, it would take its operands' addresses and so keep them out of registers."""

    def read(argument: Argument, place: ir.Place) -> ir.Expr:
        given = argument.operand
        if isinstance(given, Value) and isinstance(given.known, ir.Const):
            return values.convert(given.known, place.type)
        # An inner call, as in a clamp, has its value at hand, unless the other operand changes it.
        is_settled = not any(each.effects for each in arguments if each is not argument)
        if isinstance(given, Value) and given.place and given.known and is_settled:
            return cx.builder.spill(values.convert(given.known, place.type))
        return cx.builder.spill(values.load(place))

    places = [cx.builder.pin(values.deref(each, span)) for each in operands]
    first, second = map(read, arguments, places)
    wide = cpp.lower(cpp.common_arithmetic(type_, type_))
    left, right = (values.convert(each, wide) for each in (first, second))
    takes_second = values.binary("<" if which == "max" else ">", left, right, span)
    one, other = (values.address(each, span) for each in places)
    place = values.deref(values.select(takes_second, other, one, span), span)
    known = values.select(takes_second, second, first, span)
    return Value(type_, span, Category.LVALUE, place, known)
