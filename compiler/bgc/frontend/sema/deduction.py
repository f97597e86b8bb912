"""Deducing template arguments."""

from __future__ import annotations

from itertools import zip_longest

from bgc.diagnostics import NOWHERE
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    cpp,
    expressions,
    functions,
    lookup,
    mismatches,
    overloads,
    ranking,
    templates,
    typenames,
)
from bgc.frontend.sema.context import Context, Rejected, Unit, error
from bgc.frontend.sema.entities import (
    Constant,
    Entity,
    Function,
    Specialization,
    Template,
    TypeName,
)
from bgc.frontend.sema.matching import Matcher
from bgc.frontend.sema.values import Argument, BracedList, FunctionSet, Operand
from bgc.frontend.syntax import tree


def matcher_for(
    unit: Unit, function: Function, explicit: list[Entity], exact: bool = False
) -> Matcher:
    """A matcher for the parameters that `explicit` leaves open."""
    parameters = function.template_parameters or []
    given = templates.group(parameters, explicit, function.span)
    cx = unit.context(templates.bind(parameters, given, function.scope)).unevaluated()
    matcher = Matcher(cx, (each.name for each in parameters[len(given) :]), exact)
    matcher.explicit = given
    return matcher


def _specialize(cx: Context, function: Function, matcher: Matcher) -> Function:
    parameters = function.template_parameters or []
    known = {**matcher.cx.scope.names, **matcher.found}
    given = [
        known.get(each.name) if each.name else explicit
        for each, explicit in zip_longest(parameters, matcher.explicit)
    ]
    arguments = templates.complete_arguments(cx, parameters, given, function.scope, function.span)
    return functions.specialization(cx.unit, function, arguments)


def _match_operand(cx: Context, matcher: Matcher, pattern: tree.TypeExpr, operand: Operand) -> bool:
    if not matcher.depends(pattern):
        return True
    by_reference = isinstance(pattern, tree.ReferenceTo)
    inner = pattern.inner if isinstance(pattern, tree.ReferenceTo) else pattern
    if isinstance(operand, BracedList):
        return _match_list(cx, matcher, inner, operand)
    if isinstance(operand, FunctionSet):
        try:
            function = overloads.only_function(cx, operand)
        except Rejected as rejection:
            rejection.raise_if_unknown()
            return True
        operand = ranking.stand_in(cpp.Reference(functions.type_of(cx.unit, function)), operand)
    actual = operand.type if by_reference else cpp.decayed(operand.type)
    if (
        isinstance(pattern, tree.ReferenceTo)
        and pattern.rvalue
        and matcher.parameter(inner)
        and operand.is_lvalue
    ):
        actual = cpp.Reference(actual)
    return matcher.type(inner if by_reference else tree.decayed(inner), actual)


def _match_list(cx: Context, matcher: Matcher, pattern: tree.TypeExpr, source: BracedList) -> bool:
    pattern = tree.unqualified(pattern)
    element: object = None
    if isinstance(pattern, tree.ArrayOf):
        element = pattern.inner
        if pattern.count and not matcher.argument(
            pattern.count, Constant(cpp.SIZE, len(source.items))
        ):
            return False
    elif (
        isinstance(pattern, tree.NamedType)
        and pattern.name.parts[-1].identifier == "initializer_list"
    ):
        element = next(iter(pattern.name.parts[-1].arguments or ()), None)
    if not isinstance(element, tree.TypeExpr):
        return True
    return all(_match_operand(cx, matcher, element, item.operand) for item in source.items)


def match_call(
    cx: Context, matcher: Matcher, type_: tree.FunctionOf, arguments: list[Argument]
) -> bool:
    for index, parameter in enumerate(type_.parameters):
        if parameter.pack:
            rest = arguments[index:]
            elements = [matcher.element_matcher() for _ in rest]
            pairs = zip(elements, rest, strict=True)
            return all(
                _match_operand(cx, each, parameter.type, given.operand) for each, given in pairs
            ) and (matcher.gather(parameter.type, elements))
        if index < len(arguments) and not _match_operand(
            cx, matcher, parameter.type, arguments[index].operand
        ):
            return False
    return True


def for_call(
    cx: Context, function: Function, explicit: list[Entity], arguments: list[Argument]
) -> Function | None:
    """The specialisation for these arguments; None if there is none, for whatever reason."""
    try:
        matcher = matcher_for(cx.unit, function, explicit)
        return (
            _specialize(cx, function, matcher)
            if match_call(cx, matcher, function.type, arguments)
            else None
        )
    except Rejected as rejection:
        rejection.raise_if_unknown()
        return None


def for_arguments(
    cx: Context, function: Function, explicit: list[Entity] | None
) -> Function | None:
    if function.template_parameters is None:
        return function if explicit is None else None
    return for_call(cx, function, explicit or [], [])


def for_type(
    cx: Context, function: Function, explicit: list[Entity], wanted: cpp.Function
) -> Function | None:
    """The function, or its specialisation, that has the wanted parameters."""
    try:
        if function.template_parameters is not None:
            matcher = matcher_for(cx.unit, function, explicit)
            if not matcher.type(function.type, wanted):
                return None
            function = _specialize(cx, function, matcher)
        return (
            function if functions.signature(cx.unit, function).types == wanted.parameters else None
        )
    except Rejected as rejection:
        rejection.raise_if_unknown()
        return None


def for_conversion(cx: Context, function: Function, target: cpp.Type) -> Function | None:
    if function.template_parameters is None or function.type.inner is None:
        return function
    try:
        matcher = matcher_for(cx.unit, function, [])
        matched = matcher.type(function.type.inner, cpp.unqualified(cpp.without_reference(target)))
        return _specialize(cx, function, matcher) if matched else None
    except Rejected as rejection:
        rejection.raise_if_unknown()
        return None


def for_auto(cx: Context, written: tree.TypeExpr, source: Argument) -> cpp.Type:
    auto = typenames.find_auto(written)
    key = typenames.auto_key(auto) if auto else None
    if key is None:
        return typenames.type_with_category(expressions.as_value(cx, source.operand))
    matcher, operand = Matcher(cx, [key]), source.operand
    if isinstance(operand, BracedList):
        template = lookup.library_entity(cx.unit, "std", "initializer_list")
        if operand.items and operand.items[0].type and isinstance(template, Template):
            element = TypeName(cpp.decayed(operand.items[0].type))
            matcher.bind(key, templates.instance(cx, template, [element], operand.span))
    else:
        _match_operand(cx, matcher, written, operand)
    if key not in matcher.found:
        message = f"cannot work out 'auto' from {mismatches.describe(operand)}"
        raise error(codes.TYPE_MISMATCH, source.span, message, "write the type out")
    inner = cx.nested()
    inner.scope.names.update(matcher.found)
    return typenames.resolve(inner, written)


def for_specialization(
    unit: Unit, template: Template, candidate: Specialization, arguments: tuple[Entity, ...]
) -> tuple[Entity, ...] | None:
    """The specialisation's own arguments, if it fits those of the template."""
    cx = unit.context(candidate.scope).unevaluated()
    matcher = Matcher(cx, (each.name for each in candidate.parameters), exact=True)
    try:
        if not matcher.arguments(candidate.pattern, templates.flattened(arguments)):
            return None
        given = [matcher.found.get(each.name) for each in candidate.parameters]
        own = templates.complete_arguments(
            cx, candidate.parameters, given, candidate.scope, NOWHERE
        )
        found = substituted(unit, template, candidate, own)
        return own if templates.identity(found) == templates.identity(arguments) else None
    except Rejected as rejection:
        rejection.raise_if_unknown()
        return None


def substituted(
    unit: Unit, template: Template, candidate: Specialization, own: tuple[Entity, ...]
) -> tuple[Entity, ...]:
    cx = unit.context(templates.bind(candidate.parameters, own, candidate.scope)).unevaluated()
    given = templates.group(
        template.parameters, templates.resolve_arguments(cx, candidate.pattern), NOWHERE
    )
    return templates.complete_arguments(cx, template.parameters, given, template.scope, NOWHERE)
