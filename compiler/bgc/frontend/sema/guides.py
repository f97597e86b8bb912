"""Deducing a class template's arguments from an initialiser, by its guides and constructors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    classes,
    cpp,
    deduction,
    functions,
    lookup,
    opaque,
    overloads,
    templates,
)
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.entities import Entity, Function, Template, TypeName
from bgc.frontend.sema.matching import Matcher
from bgc.frontend.sema.values import Argument, Arguments, BracedList
from bgc.frontend.syntax import tree

_BOTH_SIDES = frozenset({"__host__", "__device__"})


def declare(
    cx: Context, node: tree.DeductionGuide, parameters: list[tree.TemplateParameter] | None
) -> None:
    template = lookup.resolve(cx, node.name)
    if not isinstance(template, Template):
        message = f"'{node.name.span.text}' is not a class template, so it has no deduction guides"
        raise error(codes.INVALID_DECLARATION, node.name.span, message)
    name = template.identifier
    guide = Function(name, name, node.name.span, cx.scope, node.type, _BOTH_SIDES)
    guide.template_parameters = parameters
    template.guides.append(guide)


def can_deduce(cx: Context, entity: Entity | None) -> bool:
    """The library's sets and maps are aliases, and have guides."""
    if not isinstance(entity, Template):
        return False
    lookup.declared(cx.unit, entity.scope, tree.guides_of(entity.identifier))
    return entity.is_class or bool(entity.guides)


def bare_template(cx: Context, written: tree.TypeExpr) -> Template | None:
    if not isinstance(written, tree.NamedType) or written.name.parts[-1].arguments is not None:
        return None
    found = lookup.maybe(cx, written.name)
    return found if isinstance(found, Template) and can_deduce(cx, found) else None


def deduce(cx: Context, written: tree.TypeExpr, arguments: Arguments) -> cpp.Type | None:
    """The class that a template's bare name means."""
    if (template := bare_template(cx, written)) is None:
        return None
    whole = items = arguments or []
    listed = whole[0].operand if len(whole) == 1 else None
    if isinstance(listed, BracedList) and not listed.parenthesized:
        items = listed.items
    copied = _copied(cx, template, items)
    if items and items is not whole and copied is None:
        if guides := overloads.best(cx, _list_takers(cx, template.guides), whole):
            return functions.signature(cx.unit, guides[0]).result
        implicit = _implicit_guides(cx, template) if _mentions_list(template) else []
        takers = _list_takers(cx, implicit)
        if found := _by_constructors(cx, template, takers, whole, written.span):
            return found
    guides = overloads.best(cx, template.guides, items)
    if copied and (not guides or _takes_anything(guides[0])):
        return copied
    if guides:
        return functions.signature(cx.unit, guides[0]).result
    found = _by_constructors(cx, template, _implicit_guides(cx, template), items, written.span)
    if found is None and not items and all(each.default for each in template.parameters):
        return _instance(cx, template, (), written.span)
    return found


def _copied(cx: Context, template: Template, items: list[Argument]) -> cpp.Type | None:
    """The type of a lone argument that is an instance of the template already."""
    only = items[0].type if len(items) == 1 else None
    if not isinstance(only, cpp.Class):
        return None
    if template.is_class:
        fits = only.info.template is template
    else:
        meant = template.declaration.declarators[0].type
        fits = _matcher(cx, template, exact=True).type(meant, cpp.unqualified(only))
    return cpp.unqualified(only) if fits else None


def _takes_anything(guide: Function) -> bool:
    """As `tuple(T...)` does, which is less specialised than a copy."""
    written = guide.type.parameters[0].type
    inner = tree.unqualified(written.inner if isinstance(written, tree.ReferenceTo) else written)
    return isinstance(inner, tree.NamedType) and inner.name.parts[-1].arguments is None


def _mentions_list(template: Template) -> bool:
    """Told from the words, since a class that has guides may be invalid for opaque arguments."""
    written = template.declaration.base
    members = written.members if isinstance(written, tree.ClassSpecifier) else None
    return any("initializer_list" in each.words for each in members or ())


def _list_takers(cx: Context, guides: list[Function]) -> list[Function]:
    return [each for each in guides if overloads.takes_list(cx, each)]


def _matcher(cx: Context, template: Template, exact: bool = False) -> Matcher:
    unknown = (each.name for each in template.parameters)
    return Matcher(cx.unit.context(template.scope), unknown, exact)


def _implicit_guides(cx: Context, template: Template) -> list[Function]:
    """Each constructor as a function template, whose first parameters are the class's."""
    if not template.is_class:
        return []
    arguments = opaque.arguments_for(cx.unit, template.parameters)
    tried = _instance(cx, template, arguments, template.span)
    assert isinstance(tried, cpp.Class)
    classes.define(tried.info)
    matcher, guides = _matcher(cx, template), []
    for each in tried.info.constructors:
        if each.special is None:
            parameters = [_not_forwarding(matcher, p) for p in each.type.parameters]
            type_ = replace(each.type, parameters=parameters)
            guide = Function(each.identifier, each.name, each.span, each.scope, type_, _BOTH_SIDES)
            guide.template_parameters = template.parameters + (each.template_parameters or [])
            guides.append(guide)
    return guides


def _not_forwarding(matcher: Matcher, parameter: tree.Parameter) -> tree.Parameter:
    """The `T &&` of a class's own `T` takes only rvalues, so `T` is made to look qualified."""
    written = parameter.type
    if isinstance(written, tree.ReferenceTo) and matcher.parameter(written.inner):
        inner = tree.Qualified(written.span, written.inner)
        return replace(parameter, type=replace(written, inner=inner))
    return parameter


def _by_constructors(
    cx: Context, template: Template, guides: list[Function], arguments: list[Argument], span: Span
) -> cpp.Type | None:
    implied: dict[Function, cpp.Type] = {}
    for guide in guides:
        matcher = _matcher(cx, template)
        if overloads.wrong_count(guide, len(arguments)) or not deduction.match_call(
            cx, matcher, guide.type, arguments
        ):
            continue
        given = [matcher.found.get(each.name) for each in template.parameters]
        pairs = zip(given, template.parameters, strict=True)
        if all(found or each.default for found, each in pairs):
            implied[guide] = _instance(cx, template, given, span)
    types = list(implied.values())
    if all(each == types[0] for each in types):
        return types[0] if types else None
    return implied[_best(cx, list(implied), arguments)]


def _best(cx: Context, guides: list[Function], arguments: list[Argument]) -> Function:
    """A parameter that uses the class's typedefs cannot be ranked, and is taken to fit."""
    unranked = []
    for guide in guides:
        if found := deduction.for_call(cx, guide, [], arguments):
            types = functions.signature(cx.unit, found).types[: len(arguments)]
            unranked += [guide] * opaque.occurs_in(cx.unit, types)
    winners = [] if guides[0] in unranked else overloads.best(cx, guides, arguments)
    return next(filter(None, [*(each.template for each in winners), *unranked]), guides[0])


def _instance(
    cx: Context, template: Template, given: Sequence[Entity | None], span: Span
) -> cpp.Type:
    instance = templates.instance(cx, template, given, span)
    assert isinstance(instance, TypeName)
    return instance.type
