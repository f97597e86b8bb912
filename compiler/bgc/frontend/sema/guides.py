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
    ranking,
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


def deduce(
    cx: Context, written: tree.TypeExpr, arguments: Arguments, explicit: bool = True
) -> cpp.Type | None:
    """The class that a template's bare name means. `explicit` admits explicit constructors."""
    if (template := bare_template(cx, written)) is None:
        return None
    whole = items = arguments or []
    listed = whole[0].operand if len(whole) == 1 else None
    if isinstance(listed, BracedList) and not listed.parenthesized:
        items = listed.items
    span, copied = written.span, _copied(cx, template, items)
    if items and items is not whole and copied is None:
        guides = overloads.best(cx, _list_takers(cx, template.guides), whole)
        has_list = _mentions(template, "initializer_list") and not (guides and guides[0].library)
        takers = _list_takers(cx, _implicit_guides(cx, template) if has_list else [])
        if guides:
            return _by_guide(cx, template, guides[0], takers, whole, span)
        if found := _by_constructors(cx, template, takers, whole, span):
            return found
    guides = overloads.best(cx, template.guides, items)
    if copied and not (guides and _beats_copy(cx, guides[0], copied)):
        return copied
    if guides:
        # The library's guides are written to stand for its constructors.
        needed = [each.name for each in template.parameters if not (each.default or each.pack)]
        has_rivals = not guides[0].library and _mentions(template, template.identifier, *needed)
        rivals = _implicit_guides(cx, template) if has_rivals else []
        if not explicit and items is whole:
            rivals = [each for each in rivals if "explicit" not in each.specifiers]
        return _by_guide(cx, template, guides[0], rivals, items, span)
    found = _by_constructors(cx, template, _implicit_guides(cx, template), items, span)
    if found is None and not items and all(each.default for each in template.parameters):
        return _instance(cx, template, (), span)
    return found


def _by_guide(
    cx: Context,
    template: Template,
    guide: Function,
    constructors: list[Function],
    arguments: list[Argument],
    span: Span,
) -> cpp.Type | None:
    """What the guide gives, unless a constructor fits better."""
    better = [each for each in constructors if _beats(cx, template, each, guide, arguments)]
    found = _by_constructors(cx, template, better, arguments, span)
    return found or functions.signature(cx.unit, guide).result


def _beats(
    cx: Context,
    template: Template,
    constructor: Function,
    guide: Function,
    arguments: list[Argument],
) -> bool:
    """The guide wins a tie."""
    fitting = _with_real_types(cx, template, constructor, arguments)
    own = overloads.argument_ranks(cx, fitting, arguments) if fitting else None
    if own is None:
        return False
    order = list(map(ranking.compare, own, overloads.argument_ranks(cx, guide, arguments) or ()))
    if any(order):
        return max(order) <= 0
    return guide.template is not None and opaque.is_clearly_more_specialized(
        cx, constructor, guide.template
    )


def _with_real_types(
    cx: Context, template: Template, constructor: Function, arguments: list[Argument]
) -> Function | None:
    """A parameter that uses the class's typedefs has its type only in the deduced class."""
    if overloads.wrong_count(constructor, len(arguments)):
        return None
    found = deduction.for_call(cx, constructor, [], arguments)
    if found is None or not opaque.occurs_in(cx.unit, functions.signature(cx.unit, found).types):
        return found
    real = _instance(cx, template, found.arguments[: len(template.parameters)], constructor.span)
    assert isinstance(real, cpp.Class)
    classes.define(real.info)
    return next((each for each in real.info.constructors if each.span == constructor.span), None)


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


def _beats_copy(cx: Context, guide: Function, copied: cpp.Type) -> bool:
    """It must take the class itself. `tuple(T...)` does, but is less specialised than a copy."""
    types = functions.signature(cx.unit, guide).types
    if not types or cpp.unqualified(cpp.without_reference(types[0])) != copied:
        return False
    written = guide.type.parameters[0].type
    inner = tree.unqualified(written.inner if isinstance(written, tree.ReferenceTo) else written)
    takes_anything = isinstance(inner, tree.NamedType) and inner.name.parts[-1].arguments is None
    return not (guide.template and takes_anything)


def _mentions(template: Template, *words: str) -> bool:
    """Whether one member has them all. If none does, the class need not be tried."""
    written = template.declaration.base
    members = written.members if isinstance(written, tree.ClassSpecifier) else None
    return any(set(each.words).issuperset(words) for each in members or ())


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
    cx.unit.reading_constructors += 1
    try:
        classes.define(tried.info)
    finally:
        cx.unit.reading_constructors -= 1
    matcher, guides = _matcher(cx, template), []
    for each in tried.info.constructors:
        if each.special is None:
            parameters = [_not_forwarding(matcher, p) for p in each.type.parameters]
            type_ = replace(each.type, parameters=parameters)
            specifiers = _BOTH_SIDES | each.specifiers
            guide = Function(each.identifier, each.name, each.span, each.scope, type_, specifiers)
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
