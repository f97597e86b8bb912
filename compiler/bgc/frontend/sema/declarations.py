"""Declarations, at any scope."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from bgc.diagnostics import Diagnostic, Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    bodies,
    classes,
    constants,
    cpp,
    enums,
    expressions,
    guides,
    lookup,
    opaque,
    prototypes,
    templates,
    typenames,
    values,
    variables,
)
from bgc.frontend.sema.context import Context, Rejected, Unit, error
from bgc.frontend.sema.entities import (
    Field,
    Namespace,
    Object,
    Overloads,
    Pending,
    Poisoned,
    Scope,
    TypeName,
)
from bgc.frontend.syntax import tree


def declare_all(unit: Unit, scope: Scope, deferred: Iterable[tree.DeferredDeclaration]) -> None:
    """The declarations of a file or namespace. The library's wait until they are looked up."""
    for each in deferred:
        if not each.in_library:
            if unit.files.is_new(scope, each):
                _declare_deferred(unit, scope, each)
                bodies.check_pending(unit)
            continue
        target = unit.library if scope is unit.globals else scope
        if not each.declares:
            _declare_deferred(unit, target, each)
            continue
        waiting = Pending(partial(_declare_deferred, unit, target, each))
        for identifier in each.declares:
            target.pending.setdefault(identifier, []).append(waiting)


def _declare_deferred(unit: Unit, scope: Scope, deferred: tree.DeferredDeclaration) -> None:
    cx = unit.context(scope)
    with unit.recovering(deferred.span):
        try:
            declare(cx, cx.parse(deferred))
        except Rejected as rejection:
            clashes = any(each.code == codes.REDEFINITION.name for each in rejection.diagnostics)
            if clashes and not deferred.in_library and unit.files.hide(scope, deferred):
                _declare_deferred(unit, scope, deferred)
                return
            if unit.salvaging:
                _quarantine(cx, deferred, rejection.diagnostics)
            else:
                poison(cx, deferred.declares or deferred.identifiers)
            raise


def _quarantine(
    cx: Context, deferred: tree.DeferredDeclaration, causes: tuple[Diagnostic, ...]
) -> None:
    """Whatever uses a failed declaration must fail too, and for the same cause."""
    cx.unit.failed_declarations[deferred.span] = list(causes)
    for identifier in deferred.declares or ():
        found = lookup.find(cx, identifier)
        if found is None or isinstance(found, Object):
            cx.scope.names[identifier] = Poisoned(causes)


def poison(cx: Context, identifiers: Iterable[str]) -> None:
    """After an error, keeps the names that it may have declared from causing more."""
    for identifier in set(identifiers):
        if lookup.find(cx, identifier) is None:
            cx.scope.names[identifier] = Poisoned()


def declare(cx: Context, node: tree.Decl) -> None:
    match node:
        case tree.Declaration():
            _declaration(cx, node)
        case tree.Template():
            templates.declare(cx, node)
        case tree.DeductionGuide():
            guides.declare(cx, node, None)
        case tree.Namespace():
            scope = cx.scope
            for name in node.names:
                if node.inline:  # Its members are its parent's, so its name is an alias.
                    scope.names[name] = Namespace(scope)
                else:
                    scope = _namespace(cx, scope, name, node.span)
            declare_all(cx.unit, scope, node.declarations)
        case tree.NamespaceAlias():
            cx.scope.names[node.alias] = Namespace(_namespace_named(cx, node.target))
        case tree.Using():
            _using(cx, node)
        case tree.StaticAssert() if not opaque.in_class(cx):
            if not constants.truth(cx, node.condition, "the condition of 'static_assert'"):
                message = f"static assertion failed: {node.message or node.condition.span.text}"
                raise error(codes.STATIC_ASSERT, node.condition.span, message)


def _namespace(cx: Context, parent: Scope, name: str, span: Span) -> Scope:
    found = lookup.declared(cx.unit, parent, name)
    if found is None and parent is cx.unit.globals:
        found = lookup.declared(cx.unit, cx.unit.library, name)
    if not isinstance(found, Namespace):
        found = Namespace(Scope(parent, f"{parent.prefix}{name}::"))
        lookup.add(cx, parent, name, found, span)
    if not span.file.library and cx.unit.globals not in found.scope.outward():
        # The user adds to one of the library's: the same members, but seeing the user's names.
        return replace(found.scope, parent=parent)
    return found.scope


def _namespace_named(cx: Context, name: tree.Name) -> Scope:
    found = lookup.resolve(cx, name)
    if not isinstance(found, Namespace):
        raise error(codes.UNDECLARED_NAME, name.span, f"'{name.span.text}' is not a namespace")
    return found.scope


def _using(cx: Context, node: tree.Using) -> None:
    if node.namespace:
        cx.scope.used_namespaces.append(_namespace_named(cx, node.name))
        return
    entity, identifier = lookup.resolve(cx, node.name), node.name.parts[-1].identifier
    existing = cx.scope.names.get(identifier)
    if isinstance(entity, Overloads) and isinstance(existing, Overloads):
        entity = lookup.merge(existing, entity) or entity
    cx.scope.names[identifier] = entity


def _declaration(cx: Context, node: tree.Declaration) -> None:
    is_typedef = "typedef" in node.specifiers
    base = node.base and tree.unqualified(node.base)
    first = node.declarators[0].name if node.declarators and is_typedef else None
    typedef_name = first.parts[-1].identifier if first else ""
    if isinstance(base, tree.EnumSpecifier):
        enums.declare(cx, base, typedef_name)
    elif isinstance(base, tree.ClassSpecifier):
        type_ = classes.declare(cx, base, typedef_name, alone=not node.declarators)
        if base.name is None and not node.declarators and cx.builder.function is not None:
            _anonymous_union(cx, type_, node.span)
    elif base is not None and not node.declarators:
        typenames.resolve(cx, base)  # It declares nothing, but must be a type.
    for declarator in node.declarators:
        if is_typedef and declarator.name is not None:
            identifier = declarator.name.parts[-1].identifier
            type_ = typenames.aliased(cx, declarator.type, cx.scope.qualify(identifier))
            alias = TypeName(type_, typenames.declared_alignment(cx, node, declarator))
            cx.unit.aligns_aliases |= alias.align > 0
            lookup.add(cx, cx.scope, identifier, alias, declarator.name.span)
        elif isinstance(declarator.type, tree.FunctionOf):
            prototypes.declare(cx, node, declarator)
        else:
            variables.declare(cx, node, declarator)


def _anonymous_union(cx: Context, type_: cpp.Type, span: Span) -> None:
    assert isinstance(type_, cpp.Class)
    whole = values.lvalue(type_, cx.builder.declare(type_.info.struct, span))
    for name, field in type_.info.scope.names.items():
        if isinstance(field, Field):
            part = expressions.field_of(cx, whole, field, span)
            lookup.add(
                cx, cx.scope, name, Object(part.type, part.location, span, builder=cx.builder), span
            )
