"""What comes before a declarator: the type, storage words and attributes, in any order."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import product

from bgc.diagnostics import CompileError, Span
from bgc.diagnostics.codes import syntax as codes
from bgc.frontend.syntax import classes, expression, keywords, name, tree
from bgc.frontend.syntax.cursor import Cursor

_ATTRIBUTE_NAMES = {
    "alignas": "aligned",
    "align": "aligned",
    "aligned": "aligned",
    "packed": "packed",
    "bgc_pack": "pack",
    "launch_bounds": "launch_bounds",
    "noreturn": "noreturn",
}
_WIDE_INTEGERS = ("__int128", "__int128_t", "__uint128_t")
# Dropping one of these would silently change what a program does.
_UNSUPPORTED_ATTRIBUTES = ("vector_size", "mode", "cleanup", "constructor", "destructor")


def _builtin_spellings() -> dict[tuple[str, ...], str]:
    """Each valid set of type keywords, sorted, and the one way that the tree spells it."""
    plain = ("void", "bool", "auto", "float", "double", "long double")
    spellings = {text: text for text in (*plain, "char", "signed char", "unsigned char")}
    sizes = ("short", "", "long", "long long")
    for sign, size, int_ in product(("", "signed", "unsigned"), sizes, ("", "int")):
        spellings[f"{sign} {size} {int_}"] = "unsigned " * (sign == "unsigned") + (size or "int")
    return {tuple(sorted(words.split())): text for words, text in spellings.items()}


_BUILTINS = _builtin_spellings()


@dataclass
class Specifiers:
    words: set[str] = field(default_factory=set)
    attributes: list[tree.Attribute] = field(default_factory=list)
    type: tree.TypeExpr | None = None

    def required_type(self, p: Cursor) -> tree.TypeExpr:
        if self.type is None:
            raise p.expected("a type")
        return self.type


def parse_specifiers(p: Cursor, owner: str | None = None) -> Specifiers:
    """`owner` is given where a constructor may be declared: its class's name, or "" outside."""
    start = p.position
    result = Specifiers()
    builtin: list[str] = []
    qualifiers: set[str] = set()
    while True:
        qualifiers |= parse_decorations(p, result)
        if p.text in _WIDE_INTEGERS:
            raise p.unsupported("128-bit integers", "`__umul64hi` gives a product's high half")
        if p.text in keywords.BUILTIN_TYPES and result.type is None:
            builtin.append(p.take())
        elif builtin or result.type or (found := _type_specifier(p, owner)) is None:
            break
        else:
            result.type = found
    if builtin:
        result.type = _builtin_type(builtin, p.span_from(start))
    if result.type:
        result.type = qualified(result.type, qualifiers, p.span_from(start))
    return result


def qualified(inner: tree.TypeExpr, qualifiers: set[str], span: Span) -> tree.TypeExpr:
    const, volatile = "const" in qualifiers, "volatile" in qualifiers
    return tree.Qualified(span, inner, const, volatile) if const or volatile else inner


def parse_decorations(p: Cursor, into: Specifiers) -> set[str]:
    """Takes storage words, attributes and qualifiers, and returns the qualifiers."""
    qualifiers = set()
    while True:
        if p.text in keywords.SPECIFIERS:
            word = p.take()
            into.words.add("inline" if word.startswith("__inline") else word)
        elif p.text in keywords.QUALIFIERS:
            qualifiers.add(p.take())
        elif at_attribute(p):
            into.attributes += parse_attributes(p)
        else:
            return qualifiers


def at_attribute(p: Cursor) -> bool:
    return p.text in keywords.ATTRIBUTES or p.text == "[" == p.peek()


def parse_attributes(p: Cursor) -> list[tree.Attribute]:
    found: list[tree.Attribute | None] = []
    while at_attribute(p):
        if p.text in ("[", "__attribute__"):
            opener, closer = ("(", ")") if p.accept("__attribute__") else ("[", "]")
            p.expect(opener)
            p.expect(opener)
            found += p.separated(_attribute, closer, "attribute")
            p.expect(closer)
        else:
            found.append(_attribute(p))
    return [attribute for attribute in found if attribute]


def _attribute(p: Cursor) -> tree.Attribute | None:
    start = p.position
    if not p.text.isidentifier():
        raise p.expected("an attribute")
    if p.peek() == "::" and p.peek(2).isidentifier():
        p.seek(start + 2)
    if p.text.strip("_") in _UNSUPPORTED_ATTRIBUTES:
        raise p.unsupported(f"'{p.text}' attributes")
    known = _ATTRIBUTE_NAMES.get(p.take().strip("_"))
    if known is None:
        if p.text == "(":
            p.skip()
        return None
    arguments = p.separated(_attribute_argument, ")", "argument") if p.accept("(") else []
    return tree.Attribute(p.span_from(start), known, arguments)


def _attribute_argument(p: Cursor) -> tree.TypeExpr | tree.Expr:
    return name.optional_type(p, (")",)) or expression.assignment(p)


def _builtin_type(words: list[str], span: Span) -> tree.TypeExpr:
    spelling = _BUILTINS.get(tuple(sorted(words)))
    if spelling is None:
        raise CompileError(codes.SYNTAX_ERROR.error(span, f"'{' '.join(words)}' is not a type"))
    return tree.BuiltinType(span, spelling)


def _type_specifier(p: Cursor, owner: str | None) -> tree.TypeExpr | None:
    start = p.position
    if p.text in keywords.CLASS_KEYS:
        return classes.class_specifier(p)
    if p.text == "enum":
        return classes.enum_specifier(p)
    if p.text in keywords.DECLTYPE and not name.at_name(p):
        return decltype(p)
    if not (p.accept("typename") or p.at_identifier() or p.text in ("::", "decltype")):
        return None
    found = name.parse_name(p, name.Place.DECLARATION, "a type")
    if owner is not None and _names_special_member(p, found, owner):
        p.seek(start)
        return None
    return tree.NamedType(found.span, found)


def _names_special_member(p: Cursor, found: tree.Name, owner: str) -> bool:
    *scopes, last = (part.identifier for part in found.parts)
    if last == "operator" or last.startswith("~"):
        return True
    return last == (scopes[-1] if scopes else owner) and p.text == "(" and p.peek() != "*"


def decltype(p: Cursor) -> tree.TypeExpr:
    start = p.position
    word = p.take()
    if start in p.decltypes:
        p.skip()
        return p.decltypes[start]
    p.expect("(", f"after '{word}'")
    is_typeof = word != "decltype"
    written = name.optional_type(p, (")",)) if is_typeof else None
    operand = None if written or p.accept("auto") else expression.full(p)
    p.expect(")", "after expression")
    p.decltypes[start] = written or tree.Decltype(p.span_from(start), operand, is_typeof)
    return p.decltypes[start]
