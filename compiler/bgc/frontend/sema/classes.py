"""Declaring structs, classes and unions, and the relations between them."""

from __future__ import annotations

from bgc import ir
from bgc.diagnostics import Label, Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import cpp, lookup, members, typenames, values
from bgc.frontend.sema.context import Context, Rejected, error
from bgc.frontend.sema.entities import Base, ClassInfo, Scope, Special, TypeName
from bgc.frontend.sema.values import Value
from bgc.frontend.syntax import tree


def new_class(cx: Context, name: str, identifier: str, span: Span) -> ClassInfo:
    scope = Scope(cx.scope, f"{name}::")
    scope.owner = info = ClassInfo(name, identifier, cx.unit.new_struct(name), scope, span)
    scope.names[identifier] = TypeName(cpp.Class(info))
    return info


def define(info: ClassInfo) -> None:
    """Completes a class whose definition has waited until it was needed."""
    if info.define is not None:
        definition, info.define = info.define, None
        definition()
    if info.flaws:
        raise Rejected(*info.flaws)


def declare(
    cx: Context, node: tree.ClassSpecifier, typedef_name: str = "", alone: bool = False
) -> cpp.Type:
    """`alone` is for `struct A;`. An unnamed class is known by its `typedef_name`."""
    if node.name is None:
        name = typedef_name or f"unnamed {node.keyword} at line {node.span.line}"
        type_: cpp.Type = cpp.Class(new_class(cx, cx.scope.qualify(name), "", node.span))
    elif node.members is None and not alone:
        type_ = _mentioned(cx, node.name)
    elif len(node.name.parts) > 1:
        type_ = typenames.named(cx, node.name)
    else:
        identifier = node.name.parts[0].identifier
        known = cx.scope.tags.get(identifier) or _of_library(cx, node, identifier)
        type_ = known or _introduce(cx, identifier, node.name.span)
    if isinstance(type_, cpp.Class) and not type_.info.complete:
        type_.info.is_union = node.keyword == "union"
    if node.members is None:
        return type_
    span = node.name.span if node.name else node.span
    if not isinstance(type_, cpp.Class) or type_.info.complete or type_.info.define:
        earlier = (
            [Label(type_.info.span, "first declared here")] if isinstance(type_, cpp.Class) else []
        )
        raise error(codes.REDEFINITION, span, f"redefinition of {cpp.quote(type_)}", "", *earlier)
    info = type_.info
    cx.scope.tags[typenames.specifier_key(node)] = type_
    info.define = lambda: members.define(cx.unit, info, node)
    if not node.span.file.library:
        define(info)
    return type_


def _of_library(cx: Context, node: tree.ClassSpecifier, identifier: str) -> cpp.Type | None:
    """`struct float4;` declares CUDA's again, though the library has a scope of its own."""
    if node.members is not None or not lookup.is_global(cx.unit, cx.scope):
        return None
    entity = lookup.declared(cx.unit, cx.unit.library, identifier)
    type_ = entity.type if isinstance(entity, TypeName) else None
    return type_ if isinstance(type_, cpp.Class) else None


def _introduce(cx: Context, identifier: str, span: Span) -> cpp.Type:
    type_ = cpp.Class(new_class(cx, cx.scope.qualify(identifier), identifier, span))
    if identifier not in cx.scope.names or isinstance(cx.scope.names[identifier], TypeName):
        lookup.add(cx, cx.scope, identifier, TypeName(type_), span)
    cx.scope.tags[identifier] = type_
    return type_


def _mentioned(cx: Context, name: tree.Name) -> cpp.Type:
    """`struct A` within a declaration, which declares `A` if nothing has."""
    identifier = name.parts[0].identifier
    if len(name.parts) > 1 or name.parts[0].arguments is not None:
        return typenames.named(cx, name)
    if isinstance(entity := lookup.find(cx, identifier), TypeName):
        return entity.type
    tagged = next(
        (scope.tags[identifier] for scope in cx.scope.outward() if identifier in scope.tags), None
    )
    return tagged or _introduce(cx.within(cx.scope.namespace), identifier, name.span)


def base_path(derived: cpp.Type | None, base: cpp.Type) -> list[Base] | None:
    """The bases that lead from one class to another: empty for the same class, else None."""
    if not isinstance(derived, cpp.Class) or not isinstance(base, cpp.Class):
        return None
    if derived.info is base.info:
        return []
    define(derived.info)
    for each in derived.info.bases:
        if (rest := base_path(cpp.Class(each.info), base)) is not None:
            return [each, *rest]
    return None


def offset_along(path: list[Base]) -> int:
    return sum(base.field.offset for base in path if base.field is not None)


def as_base(value: Value, base: cpp.Type) -> Value:
    path = base_path(value.type, base)
    if not path:
        return value
    place = value.location
    for step in path:
        if step.field is None:
            place = values.reinterpret(place, step.info.struct, value.span)
        else:
            place = values.member(place, step.field, value.span)
    category = values.Category.LVALUE if value.is_lvalue else values.Category.XVALUE
    return Value(cpp.with_cv(base, value.type.cv), value.span, category, place)


def shift_place(place: ir.Place, distance: int, to: cpp.Type) -> ir.Place:
    address = values.address(place, place.span)
    return values.deref(values.shifted(address, distance, cpp.lower(cpp.Pointer(to))), place.span)


def shift_pointer(cx: Context, pointer: ir.Expr, distance: int, to: cpp.Pointer) -> ir.Expr:
    """Converts between a class and its base. Null stays null."""
    shifted = values.shifted(pointer, distance, cpp.lower(to))
    this = cx.builder.this
    never_null = isinstance(pointer, ir.Address) or (
        this and pointer is values.address(this.place, pointer.span)
    )
    if not distance or never_null:
        return shifted
    null = values.const(shifted.type, 0, pointer.span)
    return values.select(values.convert(pointer, ir.BOOL), shifted, null, pointer.span)


def is_trivial(type_: cpp.Type, *operations: Special) -> bool:
    inner = cpp.innermost(type_)
    if not isinstance(inner, cpp.Class):
        return True
    define(inner.info)
    return inner.info.nontrivial.isdisjoint(operations)


def passed_by_address(type_: cpp.Type) -> bool:
    if not is_trivial(type_, Special.COPY, Special.MOVE, Special.DESTROY):
        return True
    return isinstance(type_, cpp.Class) and type_.info.lacking >= {Special.COPY, Special.MOVE}


def has_union(type_: cpp.Type) -> bool:
    inner = cpp.innermost(type_)
    return isinstance(inner, cpp.Class) and (
        inner.info.is_union or any(has_union(field.type) for field in inner.info.fields)
    )
