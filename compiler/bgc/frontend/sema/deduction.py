"""Deducing template arguments, and ordering templates by how specialised they are."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest

from bgc.diagnostics import NOWHERE
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    classes,
    conversions,
    cpp,
    expressions,
    functions,
    lookup,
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
    Pack,
    Specialization,
    Template,
    TypeName,
)
from bgc.frontend.sema.matching import Matcher
from bgc.frontend.sema.values import Argument, BracedList, FunctionSet, Operand
from bgc.frontend.syntax import tree

# Far from any round number or favourite prime, so that it stands for an unknown value.
_OPAQUE_NUMBER = 1_348_740
_NEAR_OPAQUE = frozenset(range(_OPAQUE_NUMBER - 2, _OPAQUE_NUMBER + 32))  # Such as `N - 1`.


def _matcher(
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
        except Rejected:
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
        matcher = _matcher(cx.unit, function, explicit)
        return (
            _specialize(cx, function, matcher)
            if match_call(cx, matcher, function.type, arguments)
            else None
        )
    except Rejected as rejection:
        _raise_if_unknown(rejection)
        return None


def _raise_if_unknown(rejection: Rejected) -> None:
    """A substitution that needs what bgc lacks may have succeeded in C++."""
    for each in rejection.diagnostics:
        if each.code == codes.UNSUPPORTED_FEATURE.name and not each.span.file.library:
            raise rejection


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
            matcher = _matcher(cx.unit, function, explicit)
            if not matcher.type(function.type, wanted):
                return None
            function = _specialize(cx, function, matcher)
        return (
            function if functions.signature(cx.unit, function).types == wanted.parameters else None
        )
    except Rejected:
        return None


def for_conversion(cx: Context, function: Function, target: cpp.Type) -> Function | None:
    if function.template_parameters is None or function.type.inner is None:
        return function
    try:
        matcher = _matcher(cx.unit, function, [])
        matched = matcher.type(function.type.inner, cpp.unqualified(cpp.without_reference(target)))
        return _specialize(cx, function, matcher) if matched else None
    except Rejected:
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
        message = f"cannot work out 'auto' from {conversions.describe(operand)}"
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
        found = _substituted(unit, template, candidate, own)
        return own if templates.identity(found) == templates.identity(arguments) else None
    except Rejected as rejection:
        _raise_if_unknown(rejection)
        return None


def _substituted(
    unit: Unit, template: Template, candidate: Specialization, own: tuple[Entity, ...]
) -> tuple[Entity, ...]:
    cx = unit.context(templates.bind(candidate.parameters, own, candidate.scope)).unevaluated()
    given = templates.group(
        template.parameters, templates.resolve_arguments(cx, candidate.pattern), NOWHERE
    )
    return templates.complete_arguments(cx, template.parameters, given, template.scope, NOWHERE)


def opaque(unit: Unit, parameters: list[tree.TemplateParameter]) -> tuple[Entity, ...]:
    """Arguments about which nothing is known."""
    result: list[Entity] = []
    for index, parameter in enumerate(parameters):
        if index == len(unit.opaque_types):
            info = classes.new_class(unit.context(unit.library), f"T{index}", "", NOWHERE)
            info.complete = True
            unit.opaque_types.append(cpp.Class(info))
        argument: Entity = TypeName(unit.opaque_types[index])
        if parameter.type is not None:
            argument = Constant(cpp.INT, _OPAQUE_NUMBER + 2 * index)
        result.append(Pack((argument,)) if parameter.pack else argument)
    return tuple(result)


def in_opaque_class(cx: Context) -> bool:
    """Whether this class exists only because a template was tried on opaque arguments."""
    return cx.scope.owner is not None and has_opaque(cx.unit, [cpp.Class(cx.scope.owner)])


def has_opaque(unit: Unit, types: Iterable[cpp.Type]) -> bool:
    """Whether any of these is built from an opaque argument, at any depth."""
    pending, seen = list(types), set()
    for type_ in pending:
        match type_:
            case cpp.Pointer(inner) | cpp.Reference(inner) | cpp.Array(inner):
                pending.append(inner)
            case cpp.Function(result, parameters):
                pending += [result, *parameters]
            case cpp.Class(info) if info not in seen:
                seen.add(info)
                if cpp.Class(info) in unit.opaque_types:
                    return True
                owners = filter(None, (scope.owner for scope in info.scope.outward()))
                for each in templates.flattened(a for owner in owners for a in owner.arguments):
                    if isinstance(each, TypeName):
                        pending.append(each.type)
                    elif isinstance(each, Constant) and each.value in _NEAR_OPAQUE:
                        return True
    return False


def is_narrower(
    unit: Unit, template: Template, first: Specialization, second: Specialization
) -> bool:
    """Whether everything that fits the first specialisation fits the second."""
    try:
        arguments = _substituted(unit, template, first, opaque(unit, first.parameters))
    except Rejected:
        return False
    return for_specialization(unit, template, second, arguments) is not None


def opaque_parameters(unit: Unit, function: Function) -> list[cpp.Type | None]:
    """A template's parameter types, with None for one that needs to know its arguments."""
    parameters = function.template_parameters or []
    cx = unit.context(
        templates.bind(parameters, opaque(unit, parameters), function.scope)
    ).unevaluated()
    types: list[cpp.Type | None] = []
    for parameter in function.type.parameters:
        try:
            found = typenames.parameters(cx, replace(function.type, parameters=[parameter]))
            types += [cpp.unqualified(each.type) for each in found]
        except Rejected:
            types.append(None)
    return types


def constraints(unit: Unit, function: Function) -> list[cpp.Type | list[str | int]]:
    """What tells templates with the same parameters apart, such as an `enable_if`.

    Where a type needs to know the arguments, it is its words, with parameters by their number.
    """
    parameters = function.template_parameters or []
    scope = templates.bind(parameters, opaque(unit, parameters), function.scope)
    names = [each.name for each in parameters] + [each.name for each in function.type.parameters]
    found: list[cpp.Type | list[str | int]] = []
    for written in filter(None, [function.type.inner, *(each.type for each in parameters)]):
        try:
            found.append(typenames.resolve(unit.context(scope).unevaluated(), written))
        except Rejected:
            words = re.findall(r"\w+|\S", tree.written(written).partition("<")[2])
            found.append([names.index(word) if word in names else word for word in words])
    return found


def _covers(unit: Unit, general: Function, specific: Function) -> bool:
    patterns = general.type.parameters
    types = opaque_parameters(unit, specific)
    if general.has_this != specific.has_this:
        patterns, types = patterns[specific.has_this :], types[general.has_this :]
    matcher = _matcher(unit, general, [], exact=True)
    for index, type_ in enumerate(types if patterns else ()):
        parameter = patterns[min(index, len(patterns) - 1)]
        if type_ is None or (index >= len(patterns) and not parameter.pack):
            continue
        if isinstance(parameter.type, tree.ReferenceTo):
            pattern = tree.unqualified(parameter.type.inner)
        else:
            pattern = tree.decayed(parameter.type)
        each = matcher.element_matcher() if parameter.pack else matcher
        if not each.type(pattern, cpp.unqualified(cpp.without_reference(type_))):
            return False
    return True


def _tie_breaks(function: Function) -> tuple[bool, int]:
    """Fixed parameters beat a pack, `&` beats `&&`, and `const &` beats `&`."""
    parameters = function.type.parameters
    references = [each.type for each in parameters if isinstance(each.type, tree.ReferenceTo)]
    score = sum(isinstance(each.inner, tree.Qualified) - each.rvalue for each in references)
    return not any(each.pack for each in parameters), score - sum(
        each.pack for each in parameters
    ) + len(parameters)


def takes_less(cx: Context, first: Function, second: Function) -> bool:
    """Whether the second takes all that the first does, and more."""
    return _covers(cx.unit, second, first) and not _covers(cx.unit, first, second)


def is_more_specialized(cx: Context, first: Function, second: Function) -> bool:
    if not _covers(cx.unit, second, first):
        return False
    return not _covers(cx.unit, first, second) or _tie_breaks(first) > _tie_breaks(second)
