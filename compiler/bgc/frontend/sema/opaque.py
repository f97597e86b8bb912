"""Comparing templates, by trying them on arguments about which nothing is known."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from bgc.diagnostics import NOWHERE, Diagnostic
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import classes, cpp, deduction, templates, typenames
from bgc.frontend.sema.context import Context, Rejected, Unit
from bgc.frontend.sema.entities import (
    Constant,
    Entity,
    Function,
    Pack,
    Specialization,
    Template,
    TypeName,
)
from bgc.frontend.syntax import tree

# Far from any round number or favourite prime, so that it stands for an unknown value.
_OPAQUE_NUMBER = 1_348_740
_NEAR_OPAQUE = frozenset(range(_OPAQUE_NUMBER - 2, _OPAQUE_NUMBER + 32))  # Such as `N - 1`.
_BELOW_OPAQUE = frozenset(range(_OPAQUE_NUMBER - 64, _OPAQUE_NUMBER - 2))
# A name that an opaque argument lacks, as in `typename T::type`, has another code.
_UNDECLARED = (codes.UNDECLARED_NAME.name, codes.UNKNOWN_TYPE.name)


def arguments_for(unit: Unit, parameters: list[tree.TemplateParameter]) -> tuple[Entity, ...]:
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


def in_class(cx: Context) -> bool:
    """Whether this class exists only because a template was tried on opaque arguments."""
    return cx.scope.owner is not None and occurs_in(cx.unit, [cpp.Class(cx.scope.owner)])


def counts_down(arguments: tuple[Entity, ...]) -> bool:
    """As `Chain<N - 1>` in `Chain<N>` comes to. From an opaque `N` it would never end."""
    return any(isinstance(each, Constant) and each.value in _BELOW_OPAQUE for each in arguments)


def occurs_in(unit: Unit, types: Iterable[cpp.Type]) -> bool:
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
        arguments = deduction.substituted(
            unit, template, first, arguments_for(unit, first.parameters)
        )
    except Rejected:
        return False
    return deduction.for_specialization(unit, template, second, arguments) is not None


def parameter_types(unit: Unit, function: Function) -> list[cpp.Type | None]:
    """A template's parameter types, with None for one that needs to know its arguments."""
    parameters = function.template_parameters or []
    cx = unit.context(
        templates.bind(parameters, arguments_for(unit, parameters), function.scope)
    ).unevaluated()
    types: list[cpp.Type | None] = []
    for parameter in function.type.parameters:
        try:
            found = typenames.parameters(cx, replace(function.type, parameters=[parameter]))
            types += [cpp.unqualified(each.type) for each in found]
        except Rejected:
            types.append(None)
    return types


def unknown_names(unit: Unit, function: Function) -> list[Diagnostic]:
    """The names in a template's parameters that are declared nowhere, whatever its arguments."""
    parameters = function.template_parameters or []
    scope = templates.bind(parameters, arguments_for(unit, parameters), function.scope)
    found: list[Diagnostic] = []
    for parameter in function.type.parameters:
        try:
            alone = replace(function.type, parameters=[parameter])
            typenames.parameters(unit.context(scope).unevaluated(), alone)
        except Rejected as rejection:
            found += [each for each in rejection.diagnostics if each.code in _UNDECLARED]
    return found


def constraints(unit: Unit, function: Function) -> list[cpp.Type | list[str | int]]:
    """What tells templates with the same parameters apart, such as an `enable_if`.

    Where a type needs to know the arguments, it is its words, with parameters by their number.
    """
    parameters = function.template_parameters or []
    scope = templates.bind(parameters, arguments_for(unit, parameters), function.scope)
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
    types = parameter_types(unit, specific)
    if general.has_this != specific.has_this:
        patterns, types = patterns[specific.has_this :], types[general.has_this :]
    matcher = deduction.matcher_for(unit, general, [], exact=True)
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


def is_clearly_more_specialized(cx: Context, first: Function, second: Function) -> bool:
    """As C++ has it, where a reference and a value tie. A call would just be ambiguous there."""
    references, packs = set(), set()
    for parameters in (first.type.parameters, second.type.parameters):
        references.add(tuple(isinstance(each.type, tree.ReferenceTo) for each in parameters))
        packs.add(any(each.pack for each in parameters))
    if len(references) == 1 or len(packs) == 2:
        return is_more_specialized(cx, first, second)
    return takes_less(cx, first, second)
