"""Finding what a name means."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from bgc.diagnostics import Code, Label, Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import classes, cpp, provided, templates, traits, unknown_names
from bgc.frontend.sema.context import Context, Rejected, Unit, error
from bgc.frontend.sema.entities import (
    ClassInfo,
    Constant,
    Entity,
    Field,
    Function,
    Namespace,
    Object,
    Overloads,
    Pack,
    Placeholder,
    Poisoned,
    Provided,
    Scope,
    Template,
    TypeName,
)
from bgc.frontend.syntax import tree
from bgc.frontend.syntax.tree import NameKind

_VALUES = Object, Constant, Field, Overloads


def declared(unit: Unit, scope: Scope, identifier: str) -> Entity | None:
    """What `scope` itself declares under this name."""
    for waiting in scope.pending.pop(identifier, ()):
        if not waiting.started:
            waiting.started = True
            waiting.declare()
    return scope.names.get(identifier)


def merge(first: Entity | None, second: Entity | None) -> Entity | None:
    """The overloads of both, or else the first."""
    if isinstance(first, Overloads) and isinstance(second, Overloads):
        return Overloads(list(dict.fromkeys(first.functions + second.functions)))
    return first or second


def is_global(unit: Unit, scope: Scope | None) -> bool:
    """Each of a program's files has a global scope of its own."""
    return scope is not None and scope.parent is unit.library and scope.prefix == ""


def in_scope(unit: Unit, scope: Scope, identifier: str) -> Entity | None:
    """A member of `scope`, of its bases, or of the namespaces that it uses."""
    found = declared(unit, scope, identifier)
    if scope.owner is not None:
        for base in scope.owner.bases:
            found = found or in_scope(unit, base.info.scope, identifier)
        return found
    visible = list(scope.used_namespaces)
    if is_global(unit, scope):
        visible.append(unit.library)
    for other in visible:
        if found is not None and not isinstance(found, Overloads):
            break
        found = merge(found, declared(unit, other, identifier))
        visible += [used for used in other.used_namespaces if used not in visible]
    return found


def find(cx: Context, identifier: str) -> Entity | None:
    """Unqualified lookup. What `using namespace` brings in overloads the global functions."""
    found: Entity | None = None
    inherited: Entity | None = None
    used: list[Scope] = []
    for scope in cx.scope.outward():
        if scope.prefix is None:
            # What a block uses appears further out, so members of the class around it come first.
            here = declared(cx.unit, scope, identifier)
            used += scope.used_namespaces
        else:
            here = in_scope(cx.unit, scope, identifier)
            for other in used:
                if scope.prefix == "" or scope in other.outward():
                    here = merge(here, in_scope(cx.unit, other, identifier))
        if here is None and found is None:
            continue
        if here and scope.owner and _is_from_dependent_base(cx.unit, scope.owner, identifier):
            inherited = inherited or here  # C++ needs `this->` for it, so any other comes first.
            continue
        found = merge(found, here)
        if found and (not isinstance(found, Overloads) or identifier in scope.names or scope.owner):
            return found
    return found or inherited or provided.find(identifier)


def _is_from_dependent_base(unit: Unit, info: ClassInfo, identifier: str) -> bool:
    return identifier not in info.scope.names and not any(
        in_scope(unit, base.info.scope, identifier) for base in info.bases if not base.dependent
    )


def scope_of(cx: Context, entity: Entity, span: Span) -> Scope:
    """The scope that `entity::` looks in."""
    match entity:
        case Namespace(scope):
            return scope
        case TypeName(cpp.Class(info)):
            classes.define(info)
            return info.scope
        case TypeName(cpp.Enum(info)):
            return info.scope
        case Poisoned(causes):
            raise Rejected(*causes)
    raise error(codes.NO_MEMBER, span, "what comes before '::' is not a class or namespace")


def qualifier(cx: Context, name: tree.Name) -> Scope | None:
    """The scope that all but the last part of a name denote; None if it is unqualified."""
    scope = None
    if name.rooted:
        scope = cx.unit.library if name.span.file.library else cx.unit.globals
    for part in name.parts[:-1]:
        if part.identifier == "decltype":
            (type_,) = templates.resolve_arguments(cx, part.arguments or [])
            scope = scope_of(cx, type_, name.span)
            continue
        entity = _find_in(cx, scope, part.identifier)
        if scope is None and isinstance(entity, _VALUES):
            # Before `::`, a variable such as `float std` hides nothing.
            outer = (find(cx.within(each), part.identifier) for each in cx.scope.outward())
            entity = next((e for e in outer if e and not isinstance(e, _VALUES)), entity)
        if entity is None:
            raise unknown_names.not_found(cx, scope, part.identifier, name.span)
        scope = scope_of(cx, templates.applied(cx, entity, part, name.span), name.span)
    return scope


def _find_in(cx: Context, scope: Scope | None, identifier: str) -> Entity | None:
    if scope is None:
        return find(cx, identifier)
    # What a namespace itself declares hides what `using namespace` brings into it.
    own = declared(cx.unit, scope, identifier) if scope.prefix is not None else None
    if isinstance(own, Overloads) and scope is cx.unit.globals:
        own = merge(own, declared(cx.unit, cx.unit.library, identifier))
    found = own or in_scope(cx.unit, scope, identifier)
    if scope.prefix in ("std::", "cuda::std::") and identifier not in ("min", "max"):
        # The C library is declared once, globally. CUDA's `min` and `max` there are not C++'s.
        return merge(found, declared(cx.unit, cx.unit.library, identifier))
    return found or (provided.find(identifier) if scope.prefix == "" else None)


def maybe(cx: Context, name: tree.Name) -> Entity | None:
    """What a name means, before the template arguments of its last part."""
    return _find_in(cx, qualifier(cx, name), name.parts[-1].identifier)


def resolve(cx: Context, name: tree.Name, code: Code = codes.UNDECLARED_NAME) -> Entity:
    scope, identifier = qualifier(cx, name), name.parts[-1].identifier
    entity = _find_in(cx, scope, identifier)
    if entity is None:
        raise unknown_names.not_found(cx, scope, identifier, name.span, code)
    if isinstance(entity, Poisoned):
        raise Rejected(*entity.causes)
    return entity


def library_entity(unit: Unit, *path: str) -> Entity | None:
    entity: Entity | None = Namespace(unit.library)
    for identifier in path:
        entity = declared(unit, entity.scope, identifier) if isinstance(entity, Namespace) else None
    return entity


def library_functions(unit: Unit, *path: str) -> list[Function]:
    found = library_entity(unit, *path)
    return found.functions if isinstance(found, Overloads) else []


def classify(cx: Context, name: tree.Name) -> NameKind:
    try:
        return _kind(maybe(cx, name))
    except Rejected:
        return NameKind.UNKNOWN


def _kind(entity: Entity | None) -> NameKind:
    match entity:
        case Object() | Constant() | Field():
            return NameKind.VALUE
        case TypeName(cpp.Class(info)) if (
            info.template is not None and info.scope.names.get(info.identifier) is entity
        ):
            return NameKind.TYPE_TEMPLATE
        case TypeName():
            return NameKind.TYPE
        case Overloads(functions):
            generic = any(function.template_parameters is not None for function in functions)
            return NameKind.VALUE_TEMPLATE if generic else NameKind.VALUE
        case Template():
            is_type = entity.is_class or entity.is_alias
            return NameKind.TYPE_TEMPLATE if is_type else NameKind.VALUE_TEMPLATE
        case Namespace():
            return NameKind.NAMESPACE
        case Placeholder(kind):
            return kind
        case Pack(elements) if elements:
            return _kind(elements[0])
        case Provided(name):
            return NameKind.VALUE_TEMPLATE if name in traits.ARITY else NameKind.VALUE
    return NameKind.UNKNOWN


def by_arguments(unit: Unit, identifier: str, types: Iterable[cpp.Type | None]) -> list[Function]:
    """Argument-dependent lookup."""
    scopes = dict.fromkeys(scope for type_ in types for scope in _associated(type_))
    if unit.library in scopes:  # To C++, `float4` and its like are global.
        scopes[unit.globals] = None
    found = (declared(unit, scope, identifier) for scope in scopes)
    return [f for each in found if isinstance(each, Overloads) for f in each.functions]


def _associated(type_: cpp.Type | None) -> Iterator[Scope]:
    match type_:
        case cpp.Pointer(inner) | cpp.Array(inner):
            yield from _associated(inner)
        case cpp.Enum():
            yield from _enclosing(type_)
        case cpp.Class(info):
            classes.define(info)
            yield from (info.friends, *_enclosing(type_))
            for base in info.bases:
                yield from _associated(cpp.Class(base.info))
            for each in info.arguments:
                if isinstance(each, TypeName) and isinstance(each.type, cpp.Class | cpp.Enum):
                    yield from _enclosing(each.type)


def _enclosing(type_: cpp.Class | cpp.Enum) -> Iterator[Scope]:
    """The namespace of a type, and the friends of the class that it is a member of."""
    outside = type_.info.scope.parent or type_.info.scope
    yield outside.namespace
    if outside.owner is not None:
        yield outside.owner.friends


def declared_before(cx: Context, functions: list[Function], use: Span) -> list[Function]:
    """A template or lambda is analysed late, yet only its arguments may add later functions."""
    in_lambda = cx.builder.function is not None and cx.builder.function.captures is not None
    if use.file.library or not (in_lambda or templates.is_instance(cx.scope)):
        return functions
    earlier = [
        each
        for each in functions
        if each.owner or each.span.file is not use.file or each.span.start <= use.start
    ]
    return earlier or functions


def add(cx: Context, scope: Scope, identifier: str, entity: Entity, span: Span) -> None:
    """Declares a name. A variable or function may share it with a struct, as in C."""
    old = scope.names.get(identifier)
    hides_tag = identifier in scope.tags and not isinstance(entity, TypeName)
    if old is not None and old != entity and not hides_tag and not isinstance(old, Poisoned):
        earlier = (
            [Label(old.span, "first declared here")] if isinstance(old, Object | Field) else []
        )
        hint = "give it another name, or leave out the type to assign to the first one"
        raise error(codes.REDEFINITION, span, f"redefinition of '{identifier}'", hint, *earlier)
    scope.names[identifier] = entity


def check_access(cx: Context, member: Field | Function, span: Span) -> None:
    """Protected members, and any member of a class with friends, are left unchecked."""
    owner = member.owner
    if not member.private or owner is None or owner.has_friends:
        return
    # The library's traits ask about a user's class as any other outsider would.
    if span.file.library and (owner.span.file.library or not cx.builder.unevaluated):
        return
    if not any(scope.owner is owner for scope in cx.scope.outward()):
        name = member.name if isinstance(member, Field) else member.identifier
        message = f"'{name}' is a private member of '{owner.name}'"
        raise error(codes.INACCESSIBLE, span, message, "declare it after `public:`")
