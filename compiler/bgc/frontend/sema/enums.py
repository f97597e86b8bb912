"""Enumerations."""

from __future__ import annotations

from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import constants, cpp, lookup, typenames
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.entities import Constant, EnumInfo, Scope, TypeName
from bgc.frontend.syntax import tree
from bgc.ir.evaluate import fit

_WIDENING = (cpp.INT, cpp.UNSIGNED, cpp.LONG, cpp.SIZE)


def _smallest(numbers: list[int]) -> cpp.Arithmetic:
    holding = (
        t for t in _WIDENING if all(fit(number, cpp.lower(t)) == number for number in numbers)
    )
    return next(holding, cpp.SIZE)


def declare(cx: Context, node: tree.EnumSpecifier, typedef_name: str = "") -> cpp.Type:
    identifier = node.name.parts[-1].identifier if node.name else ""
    earlier = cx.scope.tags.get(identifier)
    if isinstance(earlier, cpp.Enum) and not earlier.info.scope.names:
        type_ = earlier
    else:
        name = cx.scope.qualify(identifier or typedef_name or "unnamed enum")
        type_ = cpp.Enum(EnumInfo(name, Scope(cx.scope, f"{name}::"), node.scoped))
    info = type_.info
    cx.scope.tags[typenames.specifier_key(node)] = type_
    if identifier:
        lookup.add(cx, cx.scope, identifier, TypeName(type_), node.span)
        cx.scope.tags[identifier] = type_
    fixed = (
        typenames.resolve(cx, node.underlying)
        if node.underlying
        else cpp.INT
        if node.scoped
        else None
    )
    if fixed is not None and not cpp.is_integral(fixed):
        raise error(
            codes.INVALID_DECLARATION, node.span, "an enum must be based on an integer type"
        )
    numbers = _enumerate(cx.within(info.scope), node, fixed)
    info.fixed = fixed
    info.promoted = cpp.promoted(fixed) if fixed else _smallest(list(numbers.values()))
    never_negative = info.promoted == cpp.INT and min(numbers.values(), default=0) >= 0
    info.underlying = fixed or (cpp.UNSIGNED if never_negative else info.promoted)
    for enumerator in node.enumerators:
        number = numbers[enumerator.name]
        if fit(number, cpp.lower(type_)) != number:
            message = f"{number} does not fit in {cpp.quote(info.underlying)}"
            raise error(codes.INVALID_DECLARATION, enumerator.span, message)
        info.scope.names[enumerator.name] = constant = Constant(type_, number)
        if not node.scoped:
            lookup.add(cx, cx.scope, enumerator.name, constant, enumerator.span)
    return type_


def _enumerate(cx: Context, node: tree.EnumSpecifier, fixed: cpp.Type | None) -> dict[str, int]:
    """Inside the braces, an enumerator is an integer of the type that its value has."""
    numbers: dict[str, int] = {}
    number = -1
    type_: cpp.Type = cpp.INT
    for enumerator in node.enumerators:
        number += 1
        if enumerator.value is not None:
            value = constants.typed(cx, cx.parse(enumerator.value), "an enumerator's value")
            number, type_ = constants.as_integer(value, enumerator.value.span), value.type
        elif fit(number, cpp.lower(type_)) != number:
            type_ = _smallest([number])
        lookup.add(cx, cx.scope, enumerator.name, Constant(fixed or type_, number), enumerator.span)
        numbers[enumerator.name] = number
    return numbers
