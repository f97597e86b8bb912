"""Class and enum specifiers."""

from __future__ import annotations

from bgc.frontend.syntax import declaration, expression, keywords, name, specifiers, tree
from bgc.frontend.syntax.cursor import Cursor


def class_specifier(p: Cursor) -> tree.TypeExpr:
    start = p.position
    keyword = p.take()
    attributes = specifiers.parse_attributes(p)
    found = name.parse_name(p, name.Place.DECLARATION) if name.at_name(p) else None
    if p.text == "final" and p.peek() in (":", "{"):
        p.take()
    bases: list[tree.BaseClass] = []
    while p.accept("," if bases else ":"):
        bases.append(_base_class(p))
    members = None
    if p.text == "{":
        members = declaration.braced(p, found.parts[-1].identifier if found else keyword)
        attributes += specifiers.parse_attributes(p)
    elif bases or not found:
        raise p.expected("'{'" if bases else f"a name or '{{' after '{keyword}'")
    return tree.ClassSpecifier(p.span_from(start), keyword, found, bases, members, attributes)


def _base_class(p: Cursor) -> tree.BaseClass:
    start = p.position
    virtual = p.accept("virtual")
    if p.text in keywords.ACCESS:  # Inheritance is always public.
        p.take()
    virtual |= p.accept("virtual")
    base = name.parse_name(p, name.Place.DECLARATION, "a base class")
    return tree.BaseClass(p.span_from(start), base, virtual, p.accept("..."))


def enum_specifier(p: Cursor) -> tree.TypeExpr:
    start = p.position
    p.take()
    scoped = p.accept("class") or p.accept("struct")
    if any(attribute.name == "packed" for attribute in specifiers.parse_attributes(p)):
        raise p.unsupported("packed enums", "give the enum a type, as in 'enum E : char'")
    found = name.parse_name(p, name.Place.DECLARATION) if name.at_name(p) else None
    underlying = specifiers.parse_specifiers(p).required_type(p) if p.accept(":") else None
    if found and not (scoped or underlying or p.text == "{"):
        return tree.NamedType(found.span, found)
    enumerators = []
    if not (found and p.text == ";"):
        p.expect("{", "to start the enumerators")
        enumerators = p.separated(_enumerator, "}", "enumerator")
    return tree.EnumSpecifier(p.span_from(start), found, scoped, underlying, enumerators)


def _enumerator(p: Cursor) -> tree.Enumerator:
    span = p.token.span
    identifier = p.identifier("an enumerator")
    specifiers.parse_attributes(p)
    value = None
    if p.accept("="):
        value = p.defer(declaration.clause_end(p), expression.assignment)
    p.declared.add(identifier)
    return tree.Enumerator(span, identifier, value)
